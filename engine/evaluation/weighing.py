"""The weights as play reads them, and how they are laid out from a stored set.

A feature's weights are 16 bits each, and are summed at that width so that one instruction adds them
all. To know that no such sum has overflowed, each feature carries in `GUARD_LANE` a bound on the
size of its other lanes. The sum of those bounds all the other sums.
"""

from engine.board.pieces import BLACK, KING, PAWN, PIECE_COUNT, WHITE, make_piece
from engine.evaluation import terms
from engine.evaluation.contexts import GUARD_LANE, LANES, PAIR_LANES, STAGE_COUNT
from engine.native import (
    Array,
    Int8,
    Int16,
    Record,
    add_lanes,
    array,
    clear,
    exported,
    inline,
    record,
)

STEPS_PER_CENTIPAWN = 2
MAX_WEIGHT = 10000
# Fetching pairs from memory is what they cost, so play holds each of their weights in a byte.
MAX_PAIR_WEIGHT = 127 / STEPS_PER_CENTIPAWN
# Coarse enough for the bound of the largest weight, counted once for each square, to fit its lane.
_GUARD_STEP = 40
SAFE_GUARD_SUM = ((1 << 15) - 1) // _GUARD_STEP
assert 64 * STEPS_PER_CENTIPAWN * MAX_WEIGHT // _GUARD_STEP < 1 << 15

PLACES = 64 * PIECE_COUNT


@record
class Vector(Record):
    lanes: Array[Int16] = array(LANES)


@record
class PairVector(Record):
    lanes: Array[Int16] = array(PAIR_LANES)


@record
class PairBytes(Record):
    lanes: Array[Int8] = array(PAIR_LANES)


@record
class PairRow(Record):
    by_place: Array[PairBytes] = array(PLACES)


@record
class StoredWeights(Record):
    """The buffer of a `WeightSet`."""

    features: Array[Array[Vector]] = array(terms.SLOT_COUNT, STAGE_COUNT)
    pairs: Array[PairVector] = array(terms.PAIR_SLOT_COUNT)


@record
class StageWeights(Record):
    features: Array[Vector] = array(terms.SLOT_COUNT)


@record
class Weights(Record):
    # By two places, `64 * piece + square`, with the owner as White. Each pair stands twice, so that
    # all the pairs of a piece that moves lie along one row.
    pairs: Array[PairRow] = array(PLACES)
    stages: Array[StageWeights] = array(STAGE_COUNT)
    with_retired: bool  # whether any of `terms.RETIRED` has a weight


@inline
def own_pair_slot(first: int, second: int) -> int:
    """Each is `64 * piece_type + square`, and they differ."""
    low, high = min(first, second), max(first, second)
    return terms.OWN_PAIR[(high * (high - 1) >> 1) + low]


@inline
def enemy_pair_slot(own: int, enemy: int) -> int:
    return terms.ENEMY_PAIR[own, enemy]


@inline
def _place(color: int, typed_square: int) -> int:
    return 64 * make_piece(color, typed_square >> 6) + (typed_square & 63)


@inline
def _narrow(pair: PairBytes, stored: PairVector) -> None:
    clear(pair)
    add_lanes(pair.lanes, stored.lanes, 1)


@inline
def _lay_out_pairs(weights: Weights, stored: StoredWeights, first: int) -> None:
    own_row, enemy_row = weights.pairs[_place(WHITE, first)], weights.pairs[_place(BLACK, first)]
    for second in range(64 * PAWN, 64 * KING + 64):
        own, enemy = _place(WHITE, second), _place(BLACK, second)
        if second != first:
            _narrow(own_row.by_place[own], stored.pairs[own_pair_slot(first, second)])
        _narrow(own_row.by_place[enemy], stored.pairs[enemy_pair_slot(first, second)])
        _narrow(enemy_row.by_place[own], stored.pairs[enemy_pair_slot(second, first)])


@inline
def _lay_out_feature(vector: Vector, stored: Vector) -> None:
    vector.lanes, largest = stored.lanes, 0
    for lane in range(GUARD_LANE):
        largest = max(largest, abs(stored.lanes[lane]))
    vector.lanes[GUARD_LANE] = (largest + _GUARD_STEP - 1) // _GUARD_STEP


@exported
def lay_out(weights: Weights, stored: StoredWeights, with_retired: bool) -> None:
    weights.with_retired = with_retired
    for first in range(64 * PAWN, 64 * KING + 64):
        _lay_out_pairs(weights, stored, first)
    for slot in range(terms.SLOT_COUNT):
        for stage in range(STAGE_COUNT):
            _lay_out_feature(weights.stages[stage].features[slot], stored.features[slot][stage])
