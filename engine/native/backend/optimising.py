"""From a linked module to an object file for one target."""

import llvmlite.binding as llvm

from engine.native.target import Target

# What LLVM may call behind our back. The C library of the system that it compiles for has them.
_C_RUNTIME = {"memcpy", "memmove", "memset", "exp", "__chkstk", "bzero", "memset_pattern16"}


def optimised_object(bitcode: bytes, target: Target) -> bytes:
    """It takes bitcode, so that several targets can be given to several processes."""
    module, machine = llvm.parse_bitcode(bitcode), target.machine()
    _optimise(module, machine)
    _refuse_undefined(module)
    code: bytes = machine.emit_object(module)
    return code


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
