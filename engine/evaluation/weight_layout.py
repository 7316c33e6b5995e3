"""The memory layout in which the search reads the weights, and the code that builds it.

A feature has one 16-bit weight for each context (a multiplier such as the game phase). These
weights are the lanes (elements) of a vector, which one SIMD instruction adds to the running sum. A
16-bit sum could overflow, so the last lane (`GUARD_LANE`) holds an upper bound on the magnitude of
the other lanes. If the sum of these bounds is small enough, no other lane has overflowed.
"""

from engine.board.pieces import KING
from engine.evaluation import merged_terms, terms
from engine.evaluation.contexts import GUARD_LANE, LANES, PAIR_LANES, STAGE_COUNT
from engine.native import (
    Array,
    Int8,
    Int16,
    Record,
    add_lanes,
    add_saturating,
    array,
    clear,
    exported,
    inline,
    record,
)

# Weights are stored as integers, in a unit called a step. `MAX_WEIGHT` and `MAX_PAIR_WEIGHT` are in
# centipawns.
STEPS_PER_CENTIPAWN = 2
MAX_WEIGHT = 10000
# The speed of the piece-pair terms is limited mostly by memory traffic, so the search stores each
# of their weights in one byte.
MAX_PAIR_WEIGHT = 127 / STEPS_PER_CENTIPAWN
# The last SIMD lane of a weight vector is used to detect overflow. It holds the largest absolute
# weight in the vector, divided by `_GUARD_STEP`. The division keeps this lane itself within 16
# bits, even if a feature with the largest allowed weight is counted 64 times.
_GUARD_STEP = 40
SAFE_GUARD_SUM = ((1 << 15) - 1) // _GUARD_STEP
assert 64 * STEPS_PER_CENTIPAWN * MAX_WEIGHT // _GUARD_STEP < 1 << 15

# The weight vector with this index is all zeros. It pads the lists in `state.DeferredRows`.
BLANK_ROW = merged_terms.ROW_COUNT

# A place is a piece type on a square, numbered `64 * piece_type + square`.
PLACES = 64 * (KING + 1)
# This place marks an empty entry in a piece list. All of its pair weights are zero.
NO_PLACE = PLACES
_ROW_LENGTH = PLACES + 8  # The padding makes a row fill whole cache lines.
_OTHER_SIDE, _OTHER_WING = 56, 7

# The mode says how the features must be counted for a given set of weights. WITH_RETIRED also
# counts the terms in `terms.RETIRED`. PLAIN is a textbook evaluation that another engine can copy:
# it has no piece-pair terms, no known endings and no drawish scaling, and the files are not
# mirrored according to the king's position.
Mode = int
STANDARD, WITH_RETIRED, PLAIN = range(3)


@record
class Vector(Record):
    """A SIMD vector with one 16-bit number for each context, such as middlegame or endgame.

    It holds a feature's weights, a sum of weights, or the values of the contexts.
    """

    lanes: Array[Int16] = array(LANES)


@record
class PairVector(Record):
    lanes: Array[Int16] = array(PAIR_LANES)


@record
class PairRow(Record):
    """The weights for one piece on one square, paired with any other piece on any square.

    The index is `64 * piece_type + square` of the other piece, with the square oriented as that
    piece's own side sees the board.
    """

    own: Array[Array[Int8]] = array(_ROW_LENGTH, PAIR_LANES)
    # The first index is 1 if the kings are on opposite wings, in which case the board is mirrored
    # for only one of the sides. Each entry has two vectors: the weights for this piece's side, and
    # those for the enemy.
    enemy: Array[Array[Array[Array[Int8]]]] = array(2, _ROW_LENGTH, 2, PAIR_LANES)


@record
class StoredWeights(Record):
    """The layout of the buffer in which a `WeightSet` holds its weights."""

    features: Array[Array[Vector]] = array(terms.SLOT_COUNT, STAGE_COUNT)
    pairs: Array[PairVector] = array(terms.PAIR_SLOT_COUNT)


@record
class StageWeights(Record):
    # The cells of the ordinary tables come first, then the sums in `merged_terms`, then BLANK_ROW.
    features: Array[Vector] = array(BLANK_ROW + 1)


@record
class Weights(Record):
    # The weights of a pair of pieces are stored under both pieces, so a move reads only the
    # `PairRow`s of the moved piece.
    pairs: Array[PairRow] = array(PLACES)
    stages: Array[StageWeights] = array(STAGE_COUNT)
    mode: Mode


@inline
def own_pair_slot(first: int, second: int) -> int:
    """Return the table cell for two different pieces of one side, given in either order.

    Each piece is given as `64 * piece_type + square`.
    """
    low, high = min(first, second), max(first, second)
    return terms.OWN_PAIR[(high * (high - 1) >> 1) + low]


@inline
def enemy_pair_slot(own: int, enemy: int) -> int:
    return terms.ENEMY_PAIR[own, enemy]


@inline
def _lay_out_pairs(weights: Weights, stored: StoredWeights, first: int) -> None:
    """Fill the piece-pair weights of the piece `first`, which is `64 * piece_type + square`."""
    clear(row := weights.pairs[first])
    for second in range(PLACES):
        if second != first:
            add_lanes(row.own[second], stored.pairs[own_pair_slot(first, second)].lanes, 1)
        for wings in range(2):
            pair, turn = row.enemy[wings][second], _OTHER_SIDE + _OTHER_WING * wings
            add_lanes(pair[0], stored.pairs[enemy_pair_slot(first, second ^ turn)].lanes, 1)
            add_lanes(pair[1], stored.pairs[enemy_pair_slot(second, first ^ turn)].lanes, 1)


@inline
def _lay_out_feature(vector: Vector, stored: Vector) -> None:
    """Copy a feature's weights, and put a bound on their magnitude in the last SIMD lane."""
    vector.lanes, largest = stored.lanes, 0
    for lane in range(GUARD_LANE):
        largest = max(largest, abs(stored.lanes[lane]))
    vector.lanes[GUARD_LANE] = (largest + _GUARD_STEP - 1) // _GUARD_STEP


@inline
def _lay_out_merged_rows(features: Array[Vector]) -> None:
    """Fill each entry of `merged_terms` with the summed weights of the features that it merges.

    The bounds in `GUARD_LANE` are summed too, so an overflow here is detected when the entry is
    used.
    """
    for row in range(terms.SLOT_COUNT, merged_terms.ROW_COUNT):
        parts = merged_terms.PARTS[row - terms.SLOT_COUNT]
        clear(features[row])
        for place in range(1, parts[0] + 1):
            add_saturating(features[row].lanes, features[parts[place]].lanes, 1)


@exported
def lay_out(weights: Weights, stored: StoredWeights, mode: Mode) -> None:
    """Convert stored weights to the layout that the search uses."""
    weights.mode = mode
    for first in range(PLACES):
        _lay_out_pairs(weights, stored, first)
    for slot in range(terms.SLOT_COUNT):
        for stage in range(STAGE_COUNT):
            _lay_out_feature(weights.stages[stage].features[slot], stored.features[slot][stage])
    for stage in range(STAGE_COUNT):
        _lay_out_merged_rows(weights.stages[stage].features)
