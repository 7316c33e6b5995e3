"""Lowers (translates) one kernel, which is a function marked for compilation, to LLVM IR.

This file drives numba's compiler passes, so it is the likeliest to break when numba is upgraded.
"""

from collections.abc import Callable, Iterator
from typing import Any

from llvmlite import ir
from numba.core import compiler, lowering, typed_passes, types, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.interpreter import Interpreter
from numba.core.ir import Branch as NumbaBranch
from numba.core.registry import cpu_target

from engine.native.backend import intrinsics, vectors  # noqa: F401  (importing registers them)
from engine.native.backend.branch_names import branch_names
from engine.native.backend.branches import Branch
from engine.native.backend.calls import declare, signature_of
from engine.native.backend.vectorizing import request_vectorization
from engine.native.kernels import Kernel

# A marker is a callback that receives each kernel's symbol and branches. It may add branch weights
# or profiling code to the branches.
Marker = Callable[[str, list[Branch]], None]


class _Interpreter(Interpreter):
    def _remove_unused_temporaries(self) -> None:
        """Disable this step of numba's bytecode interpreter.

        The step has two unwanted effects. It loses the value of a `:=` expression, and after `x =
        CONSTANT` it gives `x` a literal type, which can hold only that one value.
        """


@register_pass(mutates_CFG=True, analysis_only=False)
class _Translate(FunctionPass):
    _name = "plumbline_translate_bytecode"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        state.func_ir = _Interpreter(state.func_id).interpret(state.bc)
        return True


class _Lower(lowering.Lower):
    def lower_block(self, block: Any) -> None:
        """Lower a block. If it ends in a Python branch, record that branch's LLVM instructions."""
        first = self.builder.block
        super().lower_block(block)
        if isinstance(block.terminator, NumbaBranch):
            # A `for` loop has two LLVM branches on the same condition. The first is inside the
            # iterator's code, at the end of the block `first`.
            is_loop = any(block.find_exprs("iternext"))
            ends = dict.fromkeys([first] * is_loop + [self.builder.block])
            self.library.branches.append([end.terminator for end in ends])


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "plumbline_lowering"
    lowering_class = _Lower


class _LeanCompiler(compiler.CompilerBase):
    """numba's pipeline without the passes for features that our compiled code does not use."""

    def define_pipelines(self) -> list[PassManager]:
        manager = PassManager("plumbline")
        for step in (
            _Translate,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            typed_passes.NopythonTypeInference,
            typed_passes.IRLegalization,
            typed_passes.AnnotateTypes,
            _Lowering,
            typed_passes.NoPythonBackend,
        ):
            manager.add_pass(step)
        manager.finalize()
        return [manager]


class _Collector(JITCodeLibrary):
    """A code library that collects a function's IR, instead of compiling it to machine code."""

    def __init__(self, name: str) -> None:
        super().__init__(cpu_target.target_context.codegen(), name)
        self.modules: list[ir.Module] = []
        self.helpers: list[Any] = []
        self.branches: list[list[ir.ConditionalBranch]] = []  # These are in the bytecode's order.

    def add_ir_module(self, module: ir.Module) -> None:
        self.modules.append(module)

    def add_linking_library(self, library: Any) -> None:
        self.helpers.append(library)

    def finalize(self) -> None:
        pass


def lower(kernel: Kernel, mark: Marker) -> Iterator[str]:
    """Yield the IR of the kernel, and then of each numba built-in that it uses, such as `min`."""
    signature, library = signature_of(kernel), _Collector(kernel.symbol)
    result = compiler.compile_extra(
        cpu_target.typing_context,
        cpu_target.target_context,
        kernel.function,
        signature.args,
        signature.return_type,
        _flags(),
        locals={},
        library=library,
        pipeline_class=_LeanCompiler,
    )
    (module,) = library.modules
    named = zip(branch_names(kernel), library.branches, strict=True)
    mark(kernel.symbol, [Branch(*pair) for pair in named])
    if kernel.is_vectorized:
        request_vectorization(module.get_global(result.fndesc.llvm_func_name))
    _define_symbol(result, module, kernel)
    yield str(module)
    yield from (helper.get_llvm_str() for helper in library.helpers)


def _flags() -> compiler.Flags:
    flags = compiler.Flags()
    flags.nrt = False
    flags.error_model = "numpy"
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    return flags


def _define_symbol(result: Any, module: ir.Module, kernel: Kernel) -> None:
    """Define the kernel's symbol as a wrapper around the function that numba generated.

    numba's function returns a status code. The wrapper returns the kernel's result directly.
    """
    context, signature = result.target_context, result.signature
    body = module.get_global(result.fndesc.llvm_func_name)
    body.attributes.add("alwaysinline")
    function = declare(context, module, kernel)
    function.attributes.add("nounwind")
    if kernel.inlining:
        function.attributes.add(kernel.inlining)
    builder = ir.IRBuilder(function.append_basic_block())
    _, value = context.call_conv.call_function(
        builder, body, signature.return_type, signature.args, function.args
    )
    if signature.return_type == types.none:
        builder.ret_void()
        return
    if signature.return_type == types.boolean and kernel.is_exported:
        raise TypeError(f"{kernel.symbol}: an exported function must return a number or nothing")
    builder.ret(value)
