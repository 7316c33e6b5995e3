"""From exported kernels to one optimised object file."""

import types
from collections.abc import Callable, Iterable, Iterator

import llvmlite.binding as llvm
from llvmlite import ir

from engine.native.backend.lowering import Marker, lower
from engine.native.constants import Table
from engine.native.kernels import Kernel
from engine.native.records import CACHE_LINE
from engine.native.target import OVERRUN_SYMBOL, Target

# What LLVM may call behind our back. The C library of every host has them.
_C_RUNTIME = {"memcpy", "memmove", "memset", "bzero", "exp", "__chkstk"}
# The share of the time that goes before the optimiser starts, for the progress report.
_LOWERING_SHARE = 0.65


def build_object(
    exports: list[Kernel], target: Target, progress: Callable[[float], None], mark: Marker
) -> bytes:
    kernels, tables = reachable(exports)
    machine = target.machine()
    module = llvm.parse_assembly(_data_module(tables))
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    linked: set[str] = set()
    for done, kernel in enumerate(kernels):
        progress(_LOWERING_SHARE * done / len(kernels))
        for text in lower(kernel, mark):
            if text not in linked:
                linked.add(text)
                _link(module, text)
    _hide_all_but(module, {kernel.symbol for kernel in exports} | {OVERRUN_SYMBOL})
    progress(_LOWERING_SHARE)
    _optimise(module, machine)
    _refuse_undefined(module)
    progress((1 + _LOWERING_SHARE) / 2)
    code: bytes = machine.emit_object(module)
    return code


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


def _optimise(module: llvm.ModuleRef, machine: llvm.TargetMachine) -> None:
    module.verify()
    # LLVM would turn selects back into branches, which chess positions make unpredictable.
    if machine.triple.startswith("x86_64"):
        llvm.set_option("plumbline", "-x86-cmov-converter=false")
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    # The loops of a chess engine are too short to repay the set-up that these add.
    options.loop_vectorization = options.loop_interleaving = False
    options.slp_vectorization = False
    llvm.set_option("plumbline", "-unroll-runtime=false")
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)


def _refuse_undefined(module: llvm.ModuleRef) -> None:
    """The code is loaded without numba, so it must need nothing of numba's or Python's."""
    symbols = (*module.functions, *module.global_variables)
    undefined = {x.name for x in symbols if x.is_declaration and not x.name.startswith("llvm.")}
    if unexpected := undefined - _C_RUNTIME:
        raise RuntimeError(f"the compiled code needs {', '.join(sorted(unexpected))}")
