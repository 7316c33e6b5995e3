"""The trace: the list of a position's features, which the fitter and `explain` read."""

from engine.board.bitboards import Square
from engine.board.pieces import Color
from engine.evaluation.weight_layout import Vector
from engine.native import (
    Array,
    Int16,
    Int32,
    Record,
    UInt8,
    array,
    inline,
    record,
)

# This scale factor leaves a score unchanged. Drawish endings have a smaller factor.
FULL_SCALE = 64
# A piece has fewer than 30 features, so this is twice what a board of 64 pieces needs.
MAX_TRACE = 4096
# The evaluation has a feature for each pair of pieces. One side's list of these features cannot be
# longer than the number of pairs of squares.
MAX_PAIRS = 64 * 63 // 2


@record
class TraceEntry(Record):
    slot: Int32
    count: Int16
    color: UInt8
    square: UInt8  # This is NO_SQUARE if the feature belongs to no particular piece.


@record
class Trace(Record):
    """A list of everything that the evaluation counts in one position.

    The features' weights are multiplied by `contexts`, which are numbers such as the game phase,
    and by `scale`, the factor for drawish endings.
    """

    contexts: Array[Vector] = array(2)
    stage: int
    scale: int
    length: int  # If this exceeds MAX_TRACE, features were lost and the list must not be used.
    entries: Array[TraceEntry] = array(MAX_TRACE + 1)
    view: Array[int] = array(2)
    pair_counts: Array[int] = array(2)
    pairs: Array[Array[Int32]] = array(2, MAX_PAIRS)


@inline
def record_feature(trace: Trace, color: Color, square: Square, slot: int, count: int) -> None:
    """Append a feature to the list in `trace`, unless its count is zero."""
    entry = trace.entries[min(trace.length, MAX_TRACE)]
    entry.slot, entry.count, entry.color, entry.square = slot, count, color, square
    trace.length += count != 0
