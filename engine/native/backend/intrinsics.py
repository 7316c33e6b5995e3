"""The machine instructions behind `engine.native.primitives`."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import signature
from numba.extending import lower_builtin, models, register_model, type_callable, typeof_impl

from engine.native import primitives
from engine.native.backend.memory import (
    ADDRESS,
    BYTE,
    ArrayPlace,
    Place,
    RecordPlace,
    element_of,
    tag,
)
from engine.native.backend.targeting import current_target
from engine.native.backend.unsigned import I64, set_bits_iterator, unsigned
from engine.native.records import CACHE_LINE, Record, Scalar

I16 = ir.IntType(16)
I32 = ir.IntType(32)
I128 = ir.IntType(128)


class RecordClass(types.Dummy):
    """The numba type of a record class, which is the argument of `local`."""

    def __init__(self, cls: type[Record]) -> None:
        self.cls = cls
        super().__init__(f"type[{cls.__module__}.{cls.__name__}]")


register_model(RecordClass)(models.OpaqueModel)
typeof_impl.register(type(Record))(lambda cls, context: RecordClass(cls))


def _instruction(primitive: Any, result: Any, *operands: Any) -> Callable[..., None]:
    """Return a decorator that registers a function as the LLVM IR emitter for `primitive`.

    `result` and `operands` are the numba types of the primitive's signature.
    """
    fixed = signature(result, *operands)

    def define(emit: Callable[..., ir.Value]) -> None:
        typers = (lambda: fixed, lambda a: fixed, lambda a, b: fixed)
        type_callable(primitive)(lambda context: typers[len(operands)])
        lower_builtin(primitive, *operands)(lambda context, builder, _, args: emit(builder, *args))

    return define


def call_intrinsic(builder: Any, name: str, result: ir.Type, *args: ir.Value) -> ir.Value:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def splat(builder: Any, value: Any, count: int) -> ir.Value:
    """Return a SIMD vector with `value` in each of its lanes."""
    blank = ir.VectorType(value.type, count)(ir.Undefined)
    first = builder.insert_element(blank, value, I32(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(I32, count)([0] * count))


@_instruction(primitives.uint64, unsigned, unsigned)
def _uint64(builder: Any, value: Any) -> ir.Value:
    return value


@_instruction(primitives.popcount, types.int64, unsigned)
def _popcount(builder: Any, bits: Any) -> ir.Value:
    return builder.ctpop(bits)


@_instruction(primitives.lowest_bit, types.int64, unsigned)
def _lowest_bit(builder: Any, bits: Any) -> ir.Value:
    return builder.cttz(bits, cgutils.true_bit)


@_instruction(primitives.highest_bit, types.int64, unsigned)
def _highest_bit(builder: Any, bits: Any) -> ir.Value:
    return builder.xor(builder.ctlz(bits, cgutils.true_bit), I64(63))


@_instruction(primitives.set_bits, set_bits_iterator, unsigned)
def _set_bits(builder: Any, bits: Any) -> ir.Value:
    return cgutils.alloca_once_value(builder, bits)


@_instruction(primitives.rotate_left, unsigned, unsigned, types.int64)
def _rotate_left(builder: Any, bits: Any, distance: Any) -> ir.Value:
    return call_intrinsic(builder, "llvm.fshl.i64", I64, bits, bits, distance)


@_instruction(primitives.multiply_high, types.int64, unsigned, unsigned)
def _multiply_high(builder: Any, a: Any, b: Any) -> ir.Value:
    product = builder.mul(builder.zext(a, I128), builder.zext(b, I128))
    return builder.trunc(builder.lshr(product, I128(64)), I64)


@_instruction(primitives.exp, types.float64, types.float64)
def _exp(builder: Any, x: Any) -> ir.Value:
    return call_intrinsic(builder, "llvm.exp.f64", x.type, x)


@_instruction(primitives.sqrt, types.float64, types.float64)
def _sqrt(builder: Any, x: Any) -> ir.Value:
    return call_intrinsic(builder, "llvm.sqrt.f64", x.type, x)


@_instruction(primitives.has_fast_gather, types.boolean)
def _has_fast_gather(builder: Any) -> ir.Value:
    return cgutils.bool_t(current_target().has_fast_gather)


@_instruction(primitives.gather_bits, unsigned, unsigned, unsigned)
def _gather_bits(builder: Any, bits: Any, mask: Any) -> ir.Value:
    return (
        call_intrinsic(builder, "llvm.x86.bmi.pext.64", I64, bits, mask)
        if current_target().has_fast_gather
        else I64(0)
    )


@_instruction(primitives.scatter_bits, unsigned, unsigned, unsigned)
def _scatter_bits(builder: Any, bits: Any, mask: Any) -> ir.Value:
    return (
        call_intrinsic(builder, "llvm.x86.bmi.pdep.64", I64, bits, mask)
        if current_target().has_fast_gather
        else I64(0)
    )


@_instruction(primitives.has_wide_vectors, types.boolean)
def _has_wide_vectors(builder: Any) -> ir.Value:
    return cgutils.bool_t(current_target().has_wide_vectors)


@_instruction(primitives.has_fast_compress, types.boolean)
def _has_fast_compress(builder: Any) -> ir.Value:
    return cgutils.bool_t(current_target().has("avx512vbmi2"))


type_callable(primitives.list_bits)(
    lambda context: lambda out, start, bits, base, scale: types.none
)
type_callable(primitives.gap_below)(lambda context: lambda values, start, limit: types.int64)
type_callable(primitives.prefetch)(lambda context: lambda values, index: types.none)
type_callable(primitives.clear)(lambda context: lambda place: types.none)
type_callable(primitives.local)(lambda context: lambda kind: RecordPlace(kind.cls))


@lower_builtin(
    primitives.list_bits, ArrayPlace, types.int64, unsigned, types.Integer, types.Integer
)
def _list_bits(context: Any, builder: Any, call: Any, args: Any) -> None:
    """Emit VPCOMPRESSB, which selects the indices of the set bits from the vector 0, 1, ..., 63."""
    if not current_target().has("avx512vbmi2"):
        return
    (out, start, bits), count = args[:3], primitives.MOST_LISTED
    every, words = ir.VectorType(BYTE, 64), ir.VectorType(I16, count)
    mask = builder.bitcast(bits, ir.VectorType(cgutils.bool_t, 64))
    name = "llvm.x86.avx512.mask.compress.v64i8"
    packed = call_intrinsic(builder, name, every, every([*range(64)]), every(None), mask)
    indices = builder.shuffle_vector(packed, packed, ir.VectorType(I32, count)([*range(count)]))
    base, scale = (splat(builder, builder.trunc(x, I16), count) for x in args[3:])
    listed = builder.add(base, builder.mul(builder.zext(indices, words), scale))
    # This call only checks the bounds of the last element.
    element_of(builder, call.args[0], out, builder.add(start, I64(count - 1)))
    first, lane = element_of(builder, call.args[0], out, start)
    assert isinstance(lane, Scalar)
    tag(builder, builder.store(listed, builder.bitcast(first, words.as_pointer()), align=2), lane)


@lower_builtin(primitives.gap_below, ArrayPlace, types.int64, types.int64)
def _gap_below(context: Any, builder: Any, call: Any, args: Any) -> ir.Value:
    values, start, limit = args
    last = builder.add(start, I64(primitives.BLOCK - 1))
    element_of(builder, call.args[0], values, last)  # This call only checks the bounds.
    first, _ = element_of(builder, call.args[0], values, start)
    vector = ir.VectorType(I32, primitives.BLOCK)
    block = builder.load(builder.bitcast(first, vector.as_pointer()), align=4)
    gaps = builder.sub(splat(builder, builder.trunc(limit, I32), primitives.BLOCK), block)
    least = call_intrinsic(builder, f"llvm.vector.reduce.umin.v{primitives.BLOCK}i32", I32, gaps)
    return builder.zext(least, I64)


@lower_builtin(primitives.prefetch, ArrayPlace, types.int64)
def _prefetch(context: Any, builder: Any, call: Any, args: Any) -> None:
    address, _ = element_of(builder, call.args[0], *args)
    read, keep_in_all_levels, data_cache = I32(0), I32(3), I32(1)
    call_intrinsic(
        builder, "llvm.prefetch.p0", ir.VoidType(), address, read, keep_in_all_levels, data_cache
    )


@lower_builtin(primitives.clear, Place)
def _clear(context: Any, builder: Any, call: Any, args: Any) -> None:
    cgutils.memset(builder, args[0], I64(call.args[0].size), 0)


@lower_builtin(primitives.local, RecordClass)
def _local(context: Any, builder: Any, call: Any, args: Any) -> ir.Value:
    with builder.goto_entry_block():
        slot = builder.alloca(ir.ArrayType(BYTE, call.return_type.size))
    # Align the record to a cache line. A record such as a chess position is copied with SIMD
    # stores, and a store that crosses the boundary of a cache line is slow.
    slot.align = CACHE_LINE
    return builder.bitcast(slot, ADDRESS)
