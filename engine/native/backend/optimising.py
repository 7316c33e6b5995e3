"""Optimises a linked module, and emits its object file for one kind of processor."""

import llvmlite.binding as llvm

from engine.native.target import Target

# LLVM may insert calls to these functions. The C library of the target system provides them.
_C_RUNTIME = {"memcpy", "memmove", "memset", "exp", "__chkstk", "bzero", "memset_pattern16"}


def optimised_object(bitcode: bytes, target: Target) -> bytes:
    """Optimise the bitcode and return the object file.

    The input is bitcode instead of an LLVM module, so that it can be sent to another process.
    """
    module, machine = llvm.parse_bitcode(bitcode), target.machine()
    _optimise(module, machine)
    _refuse_undefined(module)
    code: bytes = machine.emit_object(module)
    return code


def _optimise(module: llvm.ModuleRef, machine: llvm.TargetMachine) -> None:
    module.verify()
    # Keep conditional moves. LLVM would turn them into branches, which are often mispredicted.
    if machine.triple.startswith("x86_64"):
        llvm.set_option("plumbline", "-x86-cmov-converter=false")
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    # The loops of a chess engine are too short to gain from vectorising or unrolling.
    options.loop_vectorization = options.loop_interleaving = False
    options.slp_vectorization = False
    llvm.set_option("plumbline", "-unroll-runtime=false")
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)


def _refuse_undefined(module: llvm.ModuleRef) -> None:
    """Raise an error if the code needs a symbol from numba or Python.

    Those symbols are not available when the code is loaded.
    """
    symbols = (*module.functions, *module.global_variables)
    undefined = {x.name for x in symbols if x.is_declaration and not x.name.startswith("llvm.")}
    if unexpected := undefined - _C_RUNTIME:
        raise RuntimeError(f"the compiled code needs {', '.join(sorted(unexpected))}")
