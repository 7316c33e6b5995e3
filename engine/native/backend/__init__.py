"""Turns kernels into machine code with numba and LLVM. Only the compiling process imports it.

Most files here lean on `numba.core`, which numba does not promise to keep.
"""
