"""Loading machine code with llvmlite alone, and binding the exported kernels to it."""

import ctypes
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm

from engine.native.kernels import Kernel
from engine.native.records import ArrayOf, Scalar, ctype_of, layout_of
from engine.native.target import OVERRUN_SYMBOL, Target

# Loaded code lives as long as its execution engine, and daemon threads may run it to the very end.
_ENGINES: list[llvm.ExecutionEngine] = []


def load(code: bytes, exports: list[Kernel], target: Target) -> None:
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target.machine())
    _ENGINES.append(engine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    overrun = ctypes.c_char_p.from_address(engine.get_global_value_address(OVERRUN_SYMBOL))
    for kernel in exports:
        bind(kernel, engine.get_function_address(kernel.symbol))
        if target.checked:
            kernel.call = _raising_overruns(kernel.call, overrun)


def bind(kernel: Kernel, address: int) -> None:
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
    def call(*args: Any) -> Any:
        result = function(*args)
        if site := overrun.value:
            overrun.value = None
            raise IndexError(f"index out of bounds in {site.decode()}")
        return result

    return call
