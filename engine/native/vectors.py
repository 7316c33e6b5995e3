"""Arithmetic on whole short arrays, which compiles to vector instructions on any processor.

Each takes arrays whose length is declared, and works on as many lanes as the shorter has. The
Python bodies say what they compute.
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
    """Each product is cut to a whole number if `total` holds those. Rows count end to end."""
    total, values = _flat(total), _flat(values)
    for lane, (old, value) in enumerate(zip(total, values, strict=False)):
        total[lane] = old + type(old)(value * times)


def add_saturating(total: Array[Int16], values: Array[Int16], times: int) -> None:
    """A sum sticks at the end of the range. A product past it is undefined."""
    low, high = _INT16_RANGE
    for lane, (old, value) in enumerate(zip(total, values, strict=False)):
        total[lane] = max(low, min(old + value * times, high))


def dot_lanes(first: Array[Any], second: Array[Any]) -> Any:
    """Whole numbers are summed at twice the width of the wider array."""
    return sum(a * b for a, b in zip(first, second, strict=False))


def bits_at(words: Array[UInt64], index: int) -> int:
    """Bit `index` of each word, that of the first word lowest."""
    return sum((word >> index & 1) << lane for lane, word in enumerate(words))
