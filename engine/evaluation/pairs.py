"""Piece pairs: a weight for every combination of two pieces on their squares.

Each side counts the pairs among its pieces, and the pairs of one of its pieces with an enemy piece.
It uses its own view of the board, in which its back rank is rank 1 and its king is on files e to h.
A position has hundreds of pairs, so the search updates their sum incrementally: a move changes only
the pairs of the pieces that it moves or captures.
"""

from engine.board.bitboards import Square, bit, squares
from engine.board.moves import (
    CASTLING,
    EN_PASSANT,
    Move,
    castled_squares,
    kind_of,
    origin_of,
    target_of,
)
from engine.board.pieces import BLACK, NO_PIECE, WHITE, Color, opponent, type_of
from engine.board.position import Position, king_square
from engine.evaluation.contexts import PAIR_LANES
from engine.evaluation.orientation import view_of
from engine.evaluation.trace import Trace
from engine.evaluation.weight_layout import (
    NO_PLACE,
    PairRow,
    Weights,
    enemy_pair_slot,
    own_pair_slot,
)
from engine.native import (
    Array,
    Int16,
    Int32,
    Record,
    UInt8,
    UInt16,
    add_lanes,
    array,
    clear,
    compiled,
    inline,
    local,
    outline,
    prefetch,
    record,
)

# The loops read this many entries of the piece list at a time. Each side's list is padded to a
# multiple of this length.
_STRIDE = 2


@record
class PairSums(Record):
    """Each side's sum of piece-pair weights. The 32 bits cannot overflow, even on a full board."""

    by_color: Array[Array[Int32]] = array(2, PAIR_LANES)


@record
class Pairs(Record):
    """A position's sums of piece-pair weights, and its piece list, with White's pieces first.

    The list holds each piece's place, which is `64 * piece_type + square`. A captured piece's entry
    becomes `NO_PLACE` instead of being removed. The loops over the list therefore have the same
    length from node to node, and the processor predicts where they end.
    """

    sums: PairSums
    index_on: Array[UInt8] = array(64)  # This maps a square to its piece's index in `places`.
    places: Array[UInt16] = array(64 + 2 * _STRIDE)
    # These are the indices in `places` of White's start, Black's start and Black's end.
    starts: Array[UInt8] = array(3)
    view: Array[UInt8] = array(2)
    wings: UInt8  # This is 1 if the kings are on opposite wings.


@record
class _Change(Record):
    """The change that one piece makes to both sides' sums of piece-pair weights.

    `own` and `enemy[0]` go to the piece's side, and `enemy[1]` goes to the opponent. The pair
    weights have 8 bits, so even the change from moving a piece always fits in 16 bits.
    """

    own: Array[Int16] = array(PAIR_LANES)
    enemy: Array[Array[Int16]] = array(2, PAIR_LANES)


@inline
def _place(pos: Position, square: Square, view: int) -> int:
    return 64 * type_of(pos.piece_on[square]) + (square ^ view)


@inline
def _add_change(sums: PairSums, us: Color, change: _Change, sign: int) -> None:
    add_lanes(change.own, change.enemy[0], 1)
    add_lanes(sums.by_color[us], change.own, sign)
    add_lanes(sums.by_color[opponent(us)], change.enemy[1], sign)


@compiled
def _count_piece(pairs: Pairs, row: PairRow, us: Color, sign: int) -> None:
    """Add (`sign` 1) or subtract (`sign` -1) the pairs of one piece with all listed pieces."""
    them, enemy, change = opponent(us), row.enemy[pairs.wings], local(_Change)
    clear(change)
    for first in range(pairs.starts[us], pairs.starts[us + 1], _STRIDE):
        for step in range(_STRIDE):
            add_lanes(change.own, row.own[pairs.places[first + step]], 1)
    for first in range(pairs.starts[them], pairs.starts[them + 1], _STRIDE):
        for step in range(_STRIDE):
            add_lanes(change.enemy, enemy[pairs.places[first + step]], 1)
    _add_change(pairs.sums, us, change, sign)


@inline
def _lift_piece(pairs: Pairs, weights: Weights, index: int) -> PairRow:
    """Remove a piece from the list, and return the weights of all pairs that it can be in."""
    place, pairs.places[index] = pairs.places[index], NO_PLACE
    return weights.pairs[place]


@inline
def _change_rows(pairs: Pairs, old: PairRow, new: PairRow, us: Color) -> None:
    """Subtract a piece's pairs on its old square and add those on its new one, in one pass."""
    them, wings, change = opponent(us), pairs.wings, local(_Change)
    clear(change)
    for first in range(pairs.starts[us], pairs.starts[us + 1], _STRIDE):
        for step in range(_STRIDE):
            add_lanes(change.own, new.own[pairs.places[first + step]], 1)
            add_lanes(change.own, old.own[pairs.places[first + step]], -1)
    for first in range(pairs.starts[them], pairs.starts[them + 1], _STRIDE):
        for step in range(_STRIDE):
            add_lanes(change.enemy, new.enemy[wings][pairs.places[first + step]], 1)
            add_lanes(change.enemy, old.enemy[wings][pairs.places[first + step]], -1)
    _add_change(pairs.sums, us, change, 1)


@inline
def _list_side(pairs: Pairs, weights: Weights, pos: Position, us: Color) -> None:
    """Append one side's pieces to the piece list, and add their pairs to the sums.

    Each piece is paired with the pieces that are already in the list, so no pair is added twice.
    """
    index = pairs.starts[us]
    for square in squares(pos.by_color[us]):
        place = _place(pos, square, pairs.view[us])
        _count_piece(pairs, weights.pairs[place], us, 1)
        pairs.index_on[square], pairs.places[index] = index, place
        index += 1
        pairs.starts[us + 1] = pairs.starts[BLACK + 1] = index + (-index & _STRIDE - 1)


@outline
def recount_pairs(pairs: Pairs, weights: Weights, pos: Position) -> None:
    """Build the piece list and the sums from scratch."""
    clear(pairs)
    for index in range(64 + 2 * _STRIDE):
        pairs.places[index] = NO_PLACE
    for color in range(2):
        pairs.view[color] = view_of(color, king_square(pos, color))
    pairs.wings = (pairs.view[WHITE] ^ pairs.view[BLACK]) & 1
    _list_side(pairs, weights, pos, WHITE)
    _list_side(pairs, weights, pos, BLACK)


@compiled
def _move_piece(
    pairs: Pairs, weights: Weights, index: int, after: Position, target: Square
) -> None:
    us = opponent(after.side)
    place = _place(after, target, pairs.view[us])
    _change_rows(pairs, _lift_piece(pairs, weights, index), weights.pairs[place], us)
    pairs.index_on[target], pairs.places[index] = index, place


@inline
def follow_move(
    pairs: Pairs, weights: Weights, before: Position, move: Move, after: Position
) -> None:
    """Update `pairs` from the position `before` a move to the position `after` it."""
    us, origin, target = before.side, origin_of(move), target_of(move)
    # A side's squares are mirrored to keep its king on files e to h. When the king crosses the
    # middle of the board, all those squares change, so the sums are rebuilt from scratch.
    if view_of(us, king_square(after, us)) != pairs.view[us]:
        recount_pairs(pairs, weights, after)
        return
    index, victim = pairs.index_on[origin], target ^ 8 if kind_of(move) == EN_PASSANT else target
    if kind_of(move) == CASTLING:
        rook = pairs.index_on[target]
        target, rook_target = castled_squares(origin, target)
        _move_piece(pairs, weights, rook, after, rook_target)
    elif before.piece_on[victim] != NO_PIECE:
        _count_piece(pairs, _lift_piece(pairs, weights, pairs.index_on[victim]), opponent(us), -1)
    _move_piece(pairs, weights, index, after, target)


@inline
def _prefetch_rows(pairs: Pairs, old: PairRow, new: PairRow, us: Color, both: bool) -> None:
    them, wings = opponent(us), pairs.wings
    for first in range(pairs.starts[us], pairs.starts[us + 1], _STRIDE):
        for step in range(_STRIDE):
            prefetch(old.own, pairs.places[first + step])
            if both:
                prefetch(new.own, pairs.places[first + step])
    for first in range(pairs.starts[them], pairs.starts[them + 1], _STRIDE):
        for step in range(_STRIDE):
            prefetch(old.enemy[wings], pairs.places[first + step])
            if both:
                prefetch(new.enemy[wings], pairs.places[first + step])


@inline
def prefetch_pairs(pairs: Pairs, weights: Weights, before: Position, move: Move) -> None:
    """Prefetch the weights that `follow_move` will read.

    `pairs` does not have to be up to date. It may describe a similar position, because a wrong
    prefetch only wastes time.
    """
    us, origin, target = before.side, origin_of(move), target_of(move)
    old = _place(before, origin, pairs.view[us])
    _prefetch_rows(pairs, weights.pairs[old], weights.pairs[old ^ origin ^ target], us, both=True)
    if before.piece_on[target] != NO_PIECE:
        victim = weights.pairs[_place(before, target, pairs.view[opponent(us)])]
        _prefetch_rows(pairs, victim, victim, opponent(us), both=False)


@inline
def trace_pairs(trace: Trace, pos: Position, us: Color) -> None:
    """Record in `trace` the table cell of every pair of pieces that includes one of our pieces."""
    slots, count = trace.pairs[us], 0
    view, later = view_of(us, king_square(pos, us)), pos.by_color[us]
    for square in squares(pos.by_color[us]):
        first = _place(pos, square, view)
        later ^= bit(square)
        for other in squares(later):
            slots[count] = own_pair_slot(first, _place(pos, other, view))
            count += 1
        for other in squares(pos.by_color[opponent(us)]):
            slots[count] = enemy_pair_slot(first, _place(pos, other, view))
            count += 1
    trace.pair_counts[us], trace.view[us] = count, view
