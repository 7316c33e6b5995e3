"""Operations that compile to single instructions. The Python bodies define their results."""

import ctypes
import math
from collections.abc import Iterator
from typing import Any, TypeVar

from engine.native.records import Array, Int32, Record, UInt16, UInt64

R = TypeVar("R", bound=Record)
ALL_BITS = (1 << 64) - 1
BLOCK = 16  # `gap_below` reads this many values.
VECTOR_LANES = 8  # An AVX-512 register holds this many 64-bit words.
MOST_LISTED = 32  # `list_bits` writes this many values.


class UnsignedConstant(int):
    """A global integer that compiled code sees as a `UInt64`."""


def uint64(value: int) -> UInt64:
    return UnsignedConstant(value & ALL_BITS)


def popcount(bits: UInt64) -> int:
    return bits.bit_count()


def lowest_bit(bits: UInt64) -> int:
    """Return the index of the lowest set bit; `bits` must not be zero."""
    return (bits & -bits).bit_length() - 1


def highest_bit(bits: UInt64) -> int:
    """Return the index of the highest set bit; `bits` must not be zero."""
    return bits.bit_length() - 1


def set_bits(bits: UInt64) -> Iterator[int]:
    """Yield the index of each set bit, lowest first."""
    return (index for index in range(64) if bits >> index & 1)


def rotate_left(bits: UInt64, distance: int) -> UInt64:
    """Rotate the bits. A negative distance rotates right, so one call can serve both colours."""
    distance %= 64
    return uint64(bits << distance | bits >> (64 - distance))


def multiply_high(a: UInt64, b: UInt64) -> int:
    """Return the high 64 bits of the 128-bit product."""
    return a * b >> 64


def exp(x: float) -> float:
    return math.exp(x)


def sqrt(x: float) -> float:
    return math.sqrt(x)


def has_fast_gather() -> bool:
    """Return whether PEXT and PDEP are fast on the target processor.

    Compiled code may call `gather_bits` and `scatter_bits` only if this is true.
    """
    return False


def gather_bits(bits: UInt64, mask: UInt64) -> UInt64:
    """Return the bits under `mask`, packed together at the low end (x86's PEXT)."""
    return sum((bits >> index & 1) << place for place, index in enumerate(set_bits(mask)))


def scatter_bits(bits: UInt64, mask: UInt64) -> UInt64:
    """Spread the low bits out to the positions of the set bits in `mask` (x86's PDEP)."""
    return sum((bits >> place & 1) << index for place, index in enumerate(set_bits(mask)))


def has_wide_vectors() -> bool:
    """Return whether the target processor runs `@vectorized` loops with SIMD instructions."""
    return False


def has_fast_compress() -> bool:
    """Return whether the processor has AVX-512 VBMI2. Only then may code call `list_bits`."""
    return False


def list_bits(out: Array[UInt16], start: int, bits: UInt64, base: int, scale: int) -> None:
    """Write `base + scale * index` to `out`, from `start` on, for the index of each set bit.

    Exactly `MOST_LISTED` values are written. Those after the last set bit are equal to `base`.
    """
    indices = [*set_bits(bits), *[0] * MOST_LISTED]
    for place in range(MOST_LISTED):
        out[start + place] = base + scale * indices[place] & 0xFFFF


def gap_below(values: Array[Int32], start: int, limit: int) -> int:
    """Return the smallest `limit - value` among the `BLOCK` values that begin at `start`.

    The subtraction is unsigned, so a value above the limit gives a very large gap. The result
    therefore identifies the largest value that does not exceed the limit, if there is one.
    """
    return min((limit - values[start + index]) % (1 << 32) for index in range(BLOCK))


def prefetch(values: Array[Any], index: int) -> None:
    """Hint that `values[index]` is about to be read."""


def local(cls: type[R]) -> R:
    """Return a record on the caller's stack. In compiled code its fields are not initialised."""
    return cls()


def clear(place: Any) -> None:
    """Zero a record or a sized array."""
    ctypes.memset(ctypes.addressof(place), 0, ctypes.sizeof(place))
