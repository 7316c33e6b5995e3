"""The running sum of an evaluation, and the ways of adding to it.

Play, tuning and `explain` all go through these lines. `tracing` is a constant in each build of
them, so play only adds, and a trace only records.
"""

from engine.board.bitboards import NO_SQUARE, Bitboard, Square, squares
from engine.board.pieces import Color
from engine.evaluation import joints, terms
from engine.evaluation.contexts import GUARD_LANE, LANE_OF
from engine.evaluation.weighing import BLANK_ROW, StageWeights, Vector
from engine.native import (
    Array,
    Int16,
    Int32,
    Record,
    Ref,
    UInt8,
    UInt16,
    add_saturating,
    array,
    inline,
    popcount,
    prefetch,
    record,
)

FULL_SCALE = 64
# Twice what 64 pieces can produce, at under 30 entries each.
MAX_TRACE = 4096
# One side can have at most every pair of squares.
MAX_PAIRS = 64 * 63 // 2
# Awaited rows are added this many at a time, so that the end of the loop is more often predicted.
_STRIDE = 8
assert BLANK_ROW < 1 << 16


@record
class TraceEntry(Record):
    slot: Int32
    count: Int16
    color: UInt8
    square: UInt8  # NO_SQUARE if the feature belongs to no one square


@record
class Trace(Record):
    """Every feature of one position, with the factors that blend and shrink their sum."""

    contexts: Array[Vector] = array(2)
    stage: int
    scale: int
    length: int  # past MAX_TRACE if entries were lost, which its readers must refuse
    entries: Array[TraceEntry] = array(MAX_TRACE + 1)
    view: Array[int] = array(2)
    pair_counts: Array[int] = array(2)
    pairs: Array[Array[Int32]] = array(2, MAX_PAIRS)


@record
class AwaitedRows(Record):
    """Rows of weights that are on their way from memory. No piece has more than six, and a side
    has a dozen of its own.
    """

    by_color: Array[Array[UInt16]] = array(2, 6 * 64 + 12 + _STRIDE)


@record
class Tally(Record):
    """Each side's sums so far, and what the families have learnt about the position."""

    sums: Array[Vector] = array(2)
    contexts: Array[Vector] = array(2)
    stage: int
    weights: Ref[StageWeights]
    awaited: Ref[AwaitedRows]
    awaited_count: Array[int] = array(2)
    tracing: bool
    trace: Ref[Trace]
    king: Array[Square] = array(2)
    view: Array[int] = array(2)  # xor with a square to see it as the weights do
    king_zone: Array[Bitboard] = array(2)
    attacks_by: Array[Array[Bitboard]] = array(2, 6)
    attacks: Array[Bitboard] = array(2)
    double_attacks: Array[Bitboard] = array(2)
    # Squares with an own pawn ahead, those with an enemy pawn ahead, the holes and the outposts.
    pawn_cover: Array[Array[Bitboard]] = array(2, 4)
    zone_attackers: Array[int] = array(2)  # of this colour, on the other's king zone
    zone_hits: Array[int] = array(2)
    pressure: Array[int] = array(2)
    safe_checks: Array[int] = array(2)
    wins_a_piece: Array[int] = array(2)  # 1 if this colour threatens to
    passed_pawns: Bitboard
    free_passer: Array[int] = array(2)  # the best rank of one that is free to advance, or 0
    runner: Array[int] = array(2)  # and of one that the king cannot catch
    scale: int


@inline
def _note(trace: Trace, color: Color, square: Square, slot: int, count: int) -> None:
    entry = trace.entries[min(trace.length, MAX_TRACE)]
    entry.slot, entry.count, entry.color, entry.square = slot, count, color, square
    trace.length += count != 0


@inline
def _count(tally: Tally, color: Color, square: Square, slot: int, count: int) -> None:
    if tally.tracing:
        _note(tally.trace, color, square, slot, count)
    else:
        add_saturating(tally.sums[color].lanes, tally.weights.features[slot].lanes, count)


@inline
def credit(tally: Tally, color: Color, square: Square, slot: int) -> None:
    """Count a feature of the piece on `square`."""
    _count(tally, color, square, slot, 1)


@inline
def credit_later(tally: Tally, color: Color, square: Square, slot: int) -> None:
    """As `credit`, for a table too large to stay in the cache. Its row is added at the end."""
    if tally.tracing:
        _note(tally.trace, color, square, slot, 1)
    else:
        prefetch(tally.weights.features, slot)
        tally.awaited.by_color[color][tally.awaited_count[color]] = slot
        tally.awaited_count[color] += 1


@inline
def add_awaited_rows(tally: Tally, color: Color) -> None:
    rows, count = tally.awaited.by_color[color], tally.awaited_count[color]
    for step in range(_STRIDE):
        rows[count + step] = BLANK_ROW
    for first in range(0, count, _STRIDE):
        for step in range(_STRIDE):
            _count(tally, color, NO_SQUARE, rows[first + step], 1)


@inline
def credit_jointly(tally: Tally, color: Color, square: Square, row: int) -> None:
    """Count each feature in a row of a joint table. `square` may be `NO_SQUARE`."""
    if tally.tracing:
        parts = joints.PARTS[row - terms.SLOT_COUNT]
        for place in range(1, parts[0] + 1):
            _note(tally.trace, color, square, parts[place], 1)
    else:
        _count(tally, color, square, row, 1)


@inline
def credit_jointly_later(tally: Tally, color: Color, square: Square, row: int) -> None:
    if tally.tracing:
        credit_jointly(tally, color, square, row)
    else:
        credit_later(tally, color, square, row)


@inline
def credit_each(tally: Tally, color: Color, owners: Bitboard, slot: int) -> None:
    """Count a feature once for each piece in `owners`."""
    if tally.tracing:
        for square in squares(owners):
            _note(tally.trace, color, square, slot, 1)
    else:
        _count(tally, color, NO_SQUARE, slot, popcount(owners))


@inline
def credit_side(tally: Tally, color: Color, slot: int, count: int) -> None:
    """Count a feature of a whole side, at most 64 times."""
    _count(tally, color, NO_SQUARE, slot, count)


@inline
def set_context(values: Vector, stage: int, context: int, value: int) -> None:
    """Where `stage` is a constant and lacks the context, `value` is never worked out."""
    if (lane := LANE_OF[stage][context]) != GUARD_LANE:
        values.lanes[lane] = value
