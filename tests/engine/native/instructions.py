"""Each primitive behind a door of its own, to be run both compiled and as Python."""

from engine.native import (
    Array,
    Int8,
    Int16,
    Int32,
    Record,
    UInt16,
    UInt64,
    add_lanes,
    add_saturating,
    array,
    bits_at,
    clear,
    dot_lanes,
    exp,
    exported,
    gap_below,
    gather_bits,
    has_fast_compress,
    has_fast_gather,
    highest_bit,
    list_bits,
    lowest_bit,
    multiply_high,
    popcount,
    record,
    rotate_left,
    scatter_bits,
    set_bits,
    sqrt,
)
from engine.native.program import Program

PROGRAM = Program(__name__, ("engine/native", "tests/engine/native/instructions.py"))


@record
class Lanes(Record):
    small: Array[Int8] = array(8)
    middle: Array[Int16] = array(32)
    wide: Array[Int32] = array(32)
    rows: Array[Array[Int8]] = array(2, 8)
    listed: Array[UInt16] = array(48)
    four: Array[UInt64] = array(4)
    eight: Array[UInt64] = array(8)


@exported
def run_popcount(bits: UInt64, _: UInt64) -> int:
    return popcount(bits)


@exported
def run_lowest_bit(bits: UInt64, _: UInt64) -> int:
    return lowest_bit(bits)


@exported
def run_highest_bit(bits: UInt64, _: UInt64) -> int:
    return highest_bit(bits)


@exported
def run_set_bits(bits: UInt64, _: UInt64) -> int:
    digest = 0
    for index in set_bits(bits):
        digest = (67 * digest + index + 1) % 1_000_003
    return digest


@exported
def run_rotate_left(bits: UInt64, other: UInt64) -> UInt64:
    return rotate_left(bits, int(other & 127) - 64)


@exported
def run_multiply_high(bits: UInt64, other: UInt64) -> int:
    return multiply_high(bits, other >> 1)


@exported
def can_gather() -> int:
    return has_fast_gather()


@exported
def run_gather_bits(bits: UInt64, mask: UInt64) -> UInt64:
    return gather_bits(bits, mask) if has_fast_gather() else bits


@exported
def run_scatter_bits(bits: UInt64, mask: UInt64) -> UInt64:
    return scatter_bits(bits, mask) if has_fast_gather() else bits


@exported
def can_compress() -> int:
    return has_fast_compress()


@exported
def run_list_bits(lanes: Lanes, other: Lanes, number: int) -> None:
    list_bits(lanes.listed, number + 8, other.four[0] >> 7 * (number + 8) % 64, number, 65)


@exported
def root_of_exp(x: float) -> float:
    return sqrt(exp(x))


@exported
def run_gap_below(lanes: Lanes, _: Lanes, number: int) -> int:
    return gap_below(lanes.wide, number + 8, number << 27)


@exported
def run_add_lanes(lanes: Lanes, other: Lanes, number: int) -> None:
    add_lanes(lanes.wide, other.small, number)
    add_lanes(lanes.wide, other.rows, number)


@exported
def run_add_saturating(lanes: Lanes, other: Lanes, _: int) -> None:
    add_saturating(lanes.middle, other.middle, 1)


@exported
def run_dot_lanes(lanes: Lanes, other: Lanes, _: int) -> int:
    return dot_lanes(lanes.middle, other.small)


@exported
def run_clear(lanes: Lanes, _: Lanes, __: int) -> None:
    clear(lanes.middle)


@exported
def run_bits_at(lanes: Lanes, other: Lanes, number: int) -> int:
    return bits_at(lanes.eight, 4 * number & 63) << 4 | bits_at(other.four, number & 63)
