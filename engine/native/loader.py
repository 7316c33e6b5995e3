"""Loads machine code with llvmlite, without numba, and binds the `@exported` functions to it."""

import ctypes
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm

from engine.errors import PlumblineError
from engine.native.kernels import Kernel
from engine.native.records import ArrayOf, Scalar, ctype_of, layout_of
from engine.native.target import OVERRUN_SYMBOL, Target


def require_executable_memory() -> None:
    """Raise an error that names the cause if a security policy forbids loading machine code."""
    try:
        llvm.check_jit_execution()
    except OSError:
        raise PlumblineError(
            "the engine cannot be loaded, because this system forbids executable memory "
            "(for example through SELinux, or systemd's MemoryDenyWriteExecute)"
        ) from None


def load(code: bytes, exports: list[Kernel], target: Target) -> None:
    """Load an object file, and make the `@exported` Python functions call its machine code."""
    # With `use_lmm`, llvmlite's memory manager puts the code and the tables in one block of memory,
    # so the code can reach the tables with 32-bit offsets.
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target.machine(), use_lmm=True)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    overrun = ctypes.c_char_p.from_address(engine.get_global_value_address(OVERRUN_SYMBOL))
    for kernel in exports:
        bind(kernel, engine.get_global_value_address(kernel.symbol))
        if target.checked:
            kernel.call = _raising_overruns(kernel.call, overrun)
    # Never free the code, because daemon threads may run it until the process exits.
    engine.detach()


def bind(kernel: Kernel, address: int) -> None:
    """Make calls to `kernel` run the machine code at `address`."""
    annotations = dict(kernel.function.__annotations__)
    result = annotations.pop("return")
    prototype = ctypes.CFUNCTYPE(result and _ctype(result), *map(_ctype, annotations.values()))
    kernel.call = prototype(address)


def _ctype(annotation: Any) -> Any:
    layout = layout_of(annotation)
    if isinstance(layout, Scalar):
        return layout.ctype
    return ctypes.c_void_p if isinstance(layout, ArrayOf) else ctypes.POINTER(ctype_of(layout))


def _raising_overruns(function: Callable[..., Any], overrun: ctypes.c_char_p) -> Callable[..., Any]:
    """Wrap a function that has bounds checks, so that a bad index raises `IndexError`."""

    def call(*args: Any) -> Any:
        result = function(*args)
        if site := overrun.value:
            overrun.value = None
            raise IndexError(f"index out of bounds in {site.decode()}")
        return result

    return call
