"""Implements `engine.native.vectors` with LLVM's portable vector types."""

import ctypes
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, type_callable

from engine.native import vectors
from engine.native.backend.intrinsics import I32, call_intrinsic, splat
from engine.native.backend.memory import ArrayPlace, stored_type, tag
from engine.native.backend.unsigned import I64
from engine.native.records import ArrayOf, Scalar

_FLOAT = ir.FloatType()


def _lanes(place: ArrayPlace) -> tuple[Any, int]:
    """Return an array's element type and its number of elements. A 2D array is flattened."""
    lane, count = place.layout
    return (lane.element, count * lane.length) if isinstance(lane, ArrayOf) else (lane, count)


def _is_float(place: ArrayPlace) -> bool:
    return bool(_lanes(place)[0].loaded_as == "float")


def _lane_count(call: Any) -> int:
    return min(_lanes(place)[1] for place in call.args[:2])


def _slot(builder: Any, lane: Scalar, address: Any, count: int) -> tuple[ir.Value, int]:
    """Return the address cast to a pointer to a vector, and its alignment."""
    kind = ir.VectorType(stored_type(lane), count)
    return builder.bitcast(address, kind.as_pointer()), ctypes.sizeof(lane.ctype)


def _load(builder: Any, place: ArrayPlace, address: Any, count: int) -> ir.Value:
    slot, alignment = _slot(builder, lane := _lanes(place)[0], address, count)
    return tag(builder, builder.load(slot, align=alignment), lane)


def _store(builder: Any, place: ArrayPlace, address: Any, vector: Any) -> None:
    slot, alignment = _slot(builder, lane := _lanes(place)[0], address, vector.type.count)
    tag(builder, builder.store(vector, slot, align=alignment), lane)


def _convert(builder: Any, vector: Any, element: ir.Type) -> ir.Value:
    """Convert each SIMD lane to another width of integer, or between integer and float."""
    kind = ir.VectorType(element, vector.type.count)
    if vector.type == kind:
        return vector
    if element == _FLOAT:
        return builder.sitofp(vector, kind)
    if vector.type.element == _FLOAT:
        return builder.fptosi(vector, kind)
    return (builder.sext if element.width > vector.type.element.width else builder.trunc)(
        vector, kind
    )


def _operands(builder: Any, call: Any, args: Any) -> tuple[ir.Value, ir.Value]:
    """Return the vectors `total` and `values * times`, both in the type of `total`."""
    count, times = _lane_count(call), args[2]
    total, values = (_load(builder, call.args[n], args[n], count) for n in (0, 1))
    element = total.type.element
    if not (_is_float(call.args[0]) or _is_float(call.args[1])):
        factor = splat(builder, builder.trunc(times, element), count)
        return total, builder.mul(_convert(builder, values, element), factor)
    narrow = builder.fptrunc if isinstance(call.args[2], types.Float) else builder.sitofp
    factor = splat(builder, narrow(times, _FLOAT), count)
    product = builder.fmul(_convert(builder, values, _FLOAT), factor)
    return total, _convert(builder, product, element)


def _sum_lanes(builder: Any, vector: Any) -> ir.Value:
    """Sum the elements of a SIMD vector of floats by repeatedly adding its two halves.

    This fixed order of additions gives the same rounding on every processor.
    """
    while (half := vector.type.count // 2) > 0:
        low, high = (
            builder.shuffle_vector(vector, vector, ir.VectorType(I32, half)([*range(n, n + half)]))
            for n in (0, half)
        )
        vector = builder.fadd(low, high)
    return builder.extract_element(vector, I32(0))


type_callable(vectors.add_lanes)(lambda context: lambda total, values, times: types.none)
type_callable(vectors.add_saturating)(lambda context: lambda total, values, times: types.none)
type_callable(vectors.bits_at)(lambda context: lambda words, index: types.int64)
type_callable(vectors.dot_lanes)(
    lambda context: lambda a, b: types.float64 if _is_float(a) or _is_float(b) else types.int64
)


@lower_builtin(vectors.add_lanes, ArrayPlace, ArrayPlace, types.Number)
def _add_lanes(context: Any, builder: Any, call: Any, args: Any) -> None:
    add = builder.fadd if _is_float(call.args[0]) else builder.add
    _store(builder, call.args[0], args[0], add(*_operands(builder, call, args)))


@lower_builtin(vectors.add_saturating, ArrayPlace, ArrayPlace, types.Integer)
def _add_saturating(context: Any, builder: Any, call: Any, args: Any) -> None:
    total, added = _operands(builder, call, args)
    name = f"llvm.sadd.sat.v{total.type.count}{total.type.element}"
    _store(builder, call.args[0], args[0], call_intrinsic(builder, name, total.type, total, added))


@lower_builtin(vectors.dot_lanes, ArrayPlace, ArrayPlace)
def _dot_lanes(context: Any, builder: Any, call: Any, args: Any) -> ir.Value:
    count = _lane_count(call)
    both = [_load(builder, call.args[n], args[n], count) for n in (0, 1)]
    if call.return_type == types.float64:
        products = builder.fmul(*(_convert(builder, vector, _FLOAT) for vector in both))
        return builder.fpext(_sum_lanes(builder, products), ir.DoubleType())
    wide = ir.IntType(2 * max(vector.type.element.width for vector in both))
    products = builder.mul(*(_convert(builder, vector, wide) for vector in both))
    total = call_intrinsic(builder, f"llvm.vector.reduce.add.v{count}{wide}", wide, products)
    return builder.sext(total, I64)


@lower_builtin(vectors.bits_at, ArrayPlace, types.int64)
def _bits_at(context: Any, builder: Any, call: Any, args: Any) -> ir.Value:
    """Emit `bits_at`, which collects one bit from each word.

    The wanted bit is shifted into the sign bit, because one instruction can collect all the signs.
    """
    count = _lanes(call.args[0])[1]
    words = _load(builder, call.args[0], args[0], count)
    shifted = builder.shl(words, splat(builder, builder.xor(args[1], I64(63)), count))
    signs = builder.icmp_signed("<", shifted, words.type(None))
    return builder.zext(builder.bitcast(signs, ir.IntType(count)), I64)
