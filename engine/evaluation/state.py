"""The working state of one evaluation, and the functions that add a feature to it.

The search, tuning and `explain` all count features through these functions. In a search they add
the feature's weights to a sum. If `EvalState.tracing` is set, they list the feature in a `Trace`
instead. The flag is a constant wherever they are inlined, so testing it costs no time.
"""

from engine.board.bitboards import NO_SQUARE, Bitboard, Square, squares
from engine.board.pieces import Color
from engine.evaluation import merged_terms, terms
from engine.evaluation.contexts import GUARD_LANE, LANE_OF
from engine.evaluation.trace import Trace, record_feature
from engine.evaluation.weight_layout import BLANK_ROW, StageWeights, Vector
from engine.native import (
    Array,
    Record,
    Ref,
    UInt16,
    add_saturating,
    array,
    inline,
    popcount,
    prefetch,
    record,
)

# Prefetched weight vectors are added in groups of this size. The loop then has only a few possible
# lengths, so the processor predicts its end more often.
_STRIDE = 8
assert BLANK_ROW < 1 << 16


@record
class DeferredRows(Record):
    """The indices of weight vectors that have been prefetched and are still to be added.

    The capacity allows six vectors for each piece, and twelve more for the side as a whole.
    """

    by_color: Array[Array[UInt16]] = array(2, 6 * 64 + 12 + _STRIDE)


@record
class EvalState(Record):
    """Each side's sum of weights so far, and the attack maps and counts that several terms use.

    The first index of each array is a colour.
    """

    sums: Array[Vector] = array(2)
    contexts: Array[Vector] = array(2)
    stage: int
    weights: Ref[StageWeights]
    deferred: Ref[DeferredRows]
    deferred_count: Array[int] = array(2)
    tracing: bool
    trace: Ref[Trace]
    king: Array[Square] = array(2)
    # XOR with this mask flips a square so that the side's back rank is rank 1 and its king is on
    # files e to h.
    view: Array[int] = array(2)
    king_zone: Array[Bitboard] = array(2)
    attacks_by: Array[Array[Bitboard]] = array(2, 6)
    attacks: Array[Bitboard] = array(2)
    double_attacks: Array[Bitboard] = array(2)
    # Each side has four bitboards, at the indices `OWN_PAWN_AHEAD`, `ENEMY_PAWN_AHEAD`, `HOLE` and
    # `OUTPOST`.
    pawn_maps: Array[Array[Bitboard]] = array(2, 4)
    zone_attackers: Array[int] = array(2)  # This many pieces attack the enemy king zone.
    zone_hits: Array[int] = array(2)  # The side's pieces have this many attacks on that zone.
    pressure: Array[int] = array(2)  # This is the total strength of the attack on the enemy king.
    safe_checks: Array[int] = array(2)
    wins_a_piece: Array[int] = array(2)  # This is 1 if the side threatens to win a piece.
    passed_pawns: Bitboard
    # This is the rank of the most advanced passed pawn whose next square is empty and not attacked.
    # It is 0 if there is none.
    free_passer: Array[int] = array(2)
    # This is the rank of the most advanced passed pawn that the enemy king cannot catch, or 0.
    runner: Array[int] = array(2)
    scale: int  # This is the scale factor for drawish endings, out of `FULL_SCALE`.


@inline
def _count(state: EvalState, color: Color, square: Square, slot: int, count: int) -> None:
    if state.tracing:
        record_feature(state.trace, color, square, slot, count)
    else:
        add_saturating(state.sums[color].lanes, state.weights.features[slot].lanes, count)


@inline
def add_feature(state: EvalState, color: Color, square: Square, slot: int) -> None:
    """Count one feature that belongs to the piece on `square`."""
    _count(state, color, square, slot, 1)


@inline
def defer_feature(state: EvalState, color: Color, square: Square, slot: int) -> None:
    """Count a feature like `add_feature`, but prefetch its weights now and add them later.

    Use this for a large table, whose weights are unlikely to be in the processor's cache.
    """
    if state.tracing:
        record_feature(state.trace, color, square, slot, 1)
    else:
        prefetch(state.weights.features, slot)
        state.deferred.by_color[color][state.deferred_count[color]] = slot
        state.deferred_count[color] += 1


@inline
def add_deferred_rows(state: EvalState, color: Color) -> None:
    """Add the weights that `defer_feature` postponed.

    Their list is first padded with `BLANK_ROW`, whose weights are zero, so that the loop can always
    add `_STRIDE` vectors at a time.
    """
    rows, count = state.deferred.by_color[color], state.deferred_count[color]
    for step in range(_STRIDE):
        rows[count + step] = BLANK_ROW
    for first in range(0, count, _STRIDE):
        for step in range(_STRIDE):
            _count(state, color, NO_SQUARE, rows[first + step], 1)


@inline
def add_merged(state: EvalState, color: Color, square: Square, row: int) -> None:
    """Count several features at once, by an entry of `merged_terms` that holds their sum.

    `square` is the square of the piece that the features belong to, or `NO_SQUARE`.
    """
    if state.tracing:
        parts = merged_terms.PARTS[row - terms.SLOT_COUNT]
        for place in range(1, parts[0] + 1):
            record_feature(state.trace, color, square, parts[place], 1)
    else:
        _count(state, color, square, row, 1)


@inline
def defer_merged(state: EvalState, color: Color, square: Square, row: int) -> None:
    """Count features like `add_merged`, but prefetch their weights now and add them later."""
    if state.tracing:
        add_merged(state, color, square, row)
    else:
        defer_feature(state, color, square, row)


@inline
def add_for_each(state: EvalState, color: Color, owners: Bitboard, slot: int) -> None:
    """Count a feature once for each piece in `owners`."""
    if state.tracing:
        for square in squares(owners):
            record_feature(state.trace, color, square, slot, 1)
    else:
        _count(state, color, NO_SQUARE, slot, popcount(owners))


@inline
def add_for_side(state: EvalState, color: Color, slot: int, count: int) -> None:
    """Count a feature that belongs to no particular piece. `count` must be at most 64."""
    _count(state, color, NO_SQUARE, slot, count)


@inline
def set_context(values: Vector, stage: int, context: int, value: int) -> None:
    """Store one context (a multiplier of the weights), unless this game stage does not use it.

    If `stage` is a compile-time constant, the compiler removes the calculation of an unused value.
    """
    if (lane := LANE_OF[stage][context]) != GUARD_LANE:
        values.lanes[lane] = value
