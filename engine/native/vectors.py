"""Arithmetic on whole short arrays, which compiles to vector instructions on any processor.

Each function takes arrays of declared length, and works on as many lanes (elements) as the shorter
array has. The Python bodies define the results.
"""

import ctypes
from typing import Any

from engine.native.records import Array, Int16, UInt64

_INT16_RANGE = (-(1 << 15), (1 << 15) - 1)


def _flat(lanes: Any) -> Any:
    if not isinstance(row := lanes[0], ctypes.Array):
        return lanes
    return (row._type_ * (len(lanes) * len(row))).from_buffer(lanes)


def add_lanes(total: Array[Any], values: Array[Any], times: float) -> None:
    """Add `values * times` to `total`, element by element.

    If `total` holds integers, each product is truncated. A 2D array is treated as flat.
    """
    total, values = _flat(total), _flat(values)
    for lane, (old, value) in enumerate(zip(total, values, strict=False)):
        total[lane] = old + type(old)(value * times)


def add_saturating(total: Array[Int16], values: Array[Int16], times: int) -> None:
    """Add `values * times` to `total`, clamping each sum. Each product must fit in 16 bits."""
    low, high = _INT16_RANGE
    for lane, (old, value) in enumerate(zip(total, values, strict=False)):
        total[lane] = max(low, min(old + value * times, high))


def dot_lanes(first: Array[Any], second: Array[Any]) -> Any:
    """Return the dot product. Integers are summed at twice the width of the wider element."""
    return sum(a * b for a, b in zip(first, second, strict=False))


def bits_at(words: Array[UInt64], index: int) -> int:
    """Collect bit `index` of each word into one number. The first word gives the lowest bit."""
    return sum((word >> index & 1) << lane for lane, word in enumerate(words))
