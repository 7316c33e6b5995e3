"""Turns kernels into machine code with numba and LLVM. Only the compiling process imports it."""
