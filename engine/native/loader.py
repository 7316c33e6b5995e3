"""Loading machine code without numba, and binding the exported kernels to it."""

import ctypes
from collections.abc import Callable
from typing import Any

from engine.native.elf import load_object
from engine.native.kernels import Kernel
from engine.native.records import ArrayOf, Scalar, ctype_of, layout_of
from engine.native.target import IS_X86_ELF, OVERRUN_SYMBOL, Target

# Code that LLVM loads lives as long as its execution engine, and daemon threads may run it to the
# very end.
_EXECUTION_ENGINES: list[object] = []


def load(code: bytes, exports: list[Kernel], target: Target) -> None:
    address_of = load_object(code).__getitem__ if IS_X86_ELF else _load_with_llvm(code, target)
    overrun = ctypes.c_char_p.from_address(address_of(OVERRUN_SYMBOL))
    for kernel in exports:
        bind(kernel, address_of(kernel.symbol))
        if target.checked:
            kernel.call = _raising_overruns(kernel.call, overrun)


def _load_with_llvm(code: bytes, target: Target) -> Callable[[str], int]:
    import llvmlite.binding as llvm

    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target.machine())
    _EXECUTION_ENGINES.append(engine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return lambda symbol: int(engine.get_global_value_address(symbol))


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
