"""Finds the code and tables that the exported functions use, and links them into an object file."""

import types
from collections.abc import Callable, Iterable, Iterator, Sequence

import llvmlite.binding as llvm
from llvmlite import ir

from engine.native.backend.lowering import Marker, lower
from engine.native.backend.optimising import optimised_object
from engine.native.backend.progress import CompileProgress
from engine.native.backend.targeting import lowering_for
from engine.native.constants import Table
from engine.native.kernels import Kernel
from engine.native.records import CACHE_LINE
from engine.native.target import OVERRUN_SYMBOL, Target


def build_object(
    exports: list[Kernel], target: Target, report: Callable[[float], None], mark: Marker
) -> bytes:
    """Compile for one kind of processor. `report` receives the share of the work that is done."""
    progress = CompileProgress(report)
    (bitcode,) = link_for(exports, [target], progress.lowered, mark)
    with progress.optimising():
        return optimised_object(bitcode, target)


def link_for(
    exports: list[Kernel],
    targets: Sequence[Target],
    progress: Callable[[float], None],
    mark: Marker,
) -> list[bytes]:
    """Return the whole program's bitcode for each target processor, all of one architecture."""
    kernels, tables = reachable(exports)
    machine = targets[0].machine()
    common = llvm.parse_assembly(_data_module(tables))
    common.triple, common.data_layout = machine.triple, str(machine.target_data)
    linked: set[str] = set()
    particular = []  # These functions need different LLVM IR for each target processor.
    for done, kernel in enumerate(kernels):
        progress(done / len(kernels))
        with lowering_for(targets[0]) as use:
            texts = list(lower(kernel, mark))
        if use.was_asked_for:
            particular.append(kernel)
        else:
            _link_new(common, texts, linked)
    bitcodes = []
    for target in targets:
        with lowering_for(target):
            texts = [text for kernel in particular for text in lower(kernel, mark)]
        _link_new(module := common.clone(), texts, set(linked))
        _hide_all_but(module, {kernel.symbol for kernel in exports} | {OVERRUN_SYMBOL})
        bitcodes.append(module.as_bitcode())
    return bitcodes


def reachable(exports: Iterable[Kernel]) -> tuple[list[Kernel], list[Table]]:
    """Return every compiled function and constant table that `exports` use, directly or not."""
    found: list[Kernel | Table] = list(exports)
    for item in found:
        if isinstance(item, Kernel):
            found += [used for used in dict.fromkeys(_named_by(item)) if used not in found]
    return [x for x in found if isinstance(x, Kernel)], [x for x in found if isinstance(x, Table)]


def _named_by(kernel: Kernel) -> Iterator[Kernel | Table]:
    names, scope = kernel.function.__code__.co_names, kernel.function.__globals__
    values = [scope.get(name) for name in names]
    modules = [value for value in values if isinstance(value, types.ModuleType)]
    values += [vars(module).get(name) for module in modules for name in names]
    return (value for value in values if isinstance(value, Kernel | Table))


def _data_module(tables: list[Table]) -> str:
    module = ir.Module("tables")
    for table in tables:
        contents = bytearray(table.contents())
        kind = ir.ArrayType(ir.IntType(8), len(contents))
        variable = ir.GlobalVariable(module, kind, table.symbol)
        variable.initializer = kind(contents)
        variable.global_constant, variable.align = True, CACHE_LINE
    address = ir.IntType(8).as_pointer()
    ir.GlobalVariable(module, address, OVERRUN_SYMBOL).initializer = address(None)
    return str(module)


def _link_new(module: llvm.ModuleRef, texts: list[str], linked: set[str]) -> None:
    """Link into `module` each IR module in `texts` that is not yet in `linked`.

    Duplicates are common, because many kernels use the same numba built-ins.
    """
    for text in texts:
        if text not in linked:
            linked.add(text)
            _link(module, text)


def _link(module: llvm.ModuleRef, text: str) -> None:
    part = llvm.parse_assembly(text)
    part.triple, part.data_layout = module.triple, module.data_layout
    for function in part.functions:
        # Each numba built-in has its own copy of shared helper functions. `weak_odr` makes the
        # linker keep one copy, instead of reporting a duplicate symbol.
        if not function.is_declaration and function.name.startswith(("_ZN", "cfunc.", "NRT_")):
            function.linkage = "weak_odr"
    module.link_in(part)


def _hide_all_but(module: llvm.ModuleRef, public: set[str]) -> None:
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name not in public:
            symbol.linkage = "internal"
