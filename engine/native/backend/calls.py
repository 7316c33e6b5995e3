"""Calls between kernels (compiled functions), and from them to Python.

A call is typed from the callee's annotations and emitted as a call to its symbol. Each kernel is
therefore compiled exactly once and on its own, in any order, and recursion needs no special case.
"""

import functools
import inspect
from typing import Any, get_args, get_origin

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.errors import TypingError
from numba.core.typing.templates import Signature
from numba.extending import lower_builtin, models, register_model, type_callable, typeof_impl

from engine.native.backend.memory import type_of
from engine.native.callbacks import call_back
from engine.native.kernels import Kernel
from engine.native.records import layout_of


def _annotated_type(annotation: Any) -> types.Type:
    if annotation is None:
        return types.none
    if get_origin(annotation) is tuple:
        return types.BaseTuple.from_types([_annotated_type(x) for x in get_args(annotation)])
    return type_of(layout_of(annotation))


@functools.cache
def signature_of(kernel: Kernel) -> Signature:
    python = inspect.signature(kernel.function)
    args = tuple(_annotated_type(p.annotation) for p in python.parameters.values())
    return Signature(_annotated_type(python.return_annotation), args, None, python)


def declare(context: Any, module: ir.Module, kernel: Kernel) -> ir.Function:
    """Declare the kernel's symbol as a C-style function, without numba's status codes."""
    signature = signature_of(kernel)
    returns_nothing = signature.return_type == types.none
    result = ir.VoidType() if returns_nothing else context.get_value_type(signature.return_type)
    kind = ir.FunctionType(result, [context.get_value_type(arg) for arg in signature.args])
    return cgutils.get_or_insert_function(module, kind, kernel.symbol)


class KernelType(types.Callable, types.Dummy):
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        super().__init__(kernel.symbol)

    def get_call_type(self, context: Any, args: Any, keywords: Any) -> Signature:
        signature = signature_of(self.kernel)
        given = signature.pysig.bind(*args, **dict(keywords)).arguments
        for (name, actual), wanted in zip(given.items(), signature.args, strict=True):
            truncates = isinstance(actual, types.Float) and not isinstance(wanted, types.Float)
            if truncates or context.can_convert(actual, wanted) is None:
                raise TypingError(f"{self.name} takes {name} as {wanted}, not {actual}")
        # With `recvr` set, numba passes this type to `_call` as an extra first argument. `_call`
        # needs it to find the kernel's symbol.
        return signature.replace(recvr=self)

    def get_call_signatures(self) -> tuple[list[Signature], bool]:
        return [signature_of(self.kernel)], False

    def get_impl_key(self, signature: Signature) -> type:
        return KernelType


register_model(KernelType)(models.OpaqueModel)
typeof_impl.register(Kernel)(lambda kernel, context: KernelType(kernel))


@lower_builtin(KernelType, KernelType, types.VarArg(types.Any))
def _call(context: Any, builder: Any, call: Signature, args: Any) -> ir.Value | None:
    result = builder.call(declare(context, builder.module, call.args[0].kernel), args[1:])
    return None if call.return_type == types.none else result


type_callable(call_back)(
    lambda context: lambda address, first, second: types.none(types.int64, types.int64, types.int64)
)


@lower_builtin(call_back, types.int64, types.int64, types.int64)
def _call_back(context: Any, builder: Any, call: Signature, args: Any) -> None:
    address, *operands = args
    kind = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
    builder.call(builder.inttoptr(address, kind.as_pointer()), operands)
