"""Compiles functions (kernels) with numba and LLVM. Only the compiling process imports it.

Most files here depend on `numba.core`, which is not a stable interface of numba.
"""
