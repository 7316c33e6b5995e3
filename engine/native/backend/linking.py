"""From exported kernels to one optimised object file."""

import types
from collections.abc import Callable, Iterable, Iterator, Sequence

import llvmlite.binding as llvm
from llvmlite import ir

from engine.native.backend.lowering import Marker, lower
from engine.native.backend.optimising import optimised_object
from engine.native.backend.targeting import lowering_for
from engine.native.constants import Table
from engine.native.kernels import Kernel
from engine.native.records import CACHE_LINE
from engine.native.target import OVERRUN_SYMBOL, Target

# The share of the time that goes before the optimiser starts, for the progress report.
_LOWERING_SHARE = 0.6


def build_object(
    exports: list[Kernel], target: Target, progress: Callable[[float], None], mark: Marker
) -> bytes:
    (bitcode,) = link_for(exports, [target], lambda share: progress(_LOWERING_SHARE * share), mark)
    progress(_LOWERING_SHARE)
    return optimised_object(bitcode, target)


def link_for(
    exports: list[Kernel],
    targets: Sequence[Target],
    progress: Callable[[float], None],
    mark: Marker,
) -> list[bytes]:
    """The bitcode of the whole program for each target. They must all be of one architecture."""
    kernels, tables = reachable(exports)
    machine = targets[0].machine()
    common = llvm.parse_assembly(_data_module(tables))
    common.triple, common.data_layout = machine.triple, str(machine.target_data)
    linked: set[str] = set()
    particular = []  # the kernels that differ by target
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
    """Many kernels bring along the same built-ins."""
    for text in texts:
        if text not in linked:
            linked.add(text)
            _link(module, text)


def _link(module: llvm.ModuleRef, text: str) -> None:
    part = llvm.parse_assembly(text)
    part.triple, part.data_layout = module.triple, module.data_layout
    for function in part.functions:
        # numba's built-ins carry their own copies of what they share with each other.
        if not function.is_declaration and function.name.startswith(("_ZN", "cfunc.", "NRT_")):
            function.linkage = "weak_odr"
    module.link_in(part)


def _hide_all_but(module: llvm.ModuleRef, public: set[str]) -> None:
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name not in public:
            symbol.linkage = "internal"
