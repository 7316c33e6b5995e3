"""A weight for every two pieces on their squares.

Each side counts, as it sees the board, its pieces with each other and with the enemy's. That is
hundreds of pairs, but a move changes only those of the pieces that it moves or takes.
"""

from engine.board.bitboards import EMPTY, Bitboard, Square, bit, squares
from engine.board.moves import Move, origin_of, target_of
from engine.board.pieces import BLACK, KING, NO_PIECE, WHITE, Color, color_of, opponent, type_of
from engine.board.position import Position, king_square, occupied_squares
from engine.evaluation.contexts import PAIR_LANES
from engine.evaluation.placement import view_of
from engine.evaluation.tally import Trace
from engine.evaluation.weighing import (
    EnemyPair,
    PairRow,
    PairVector,
    Weights,
    enemy_pair_slot,
    own_pair_slot,
)
from engine.native import (
    Array,
    Int32,
    Record,
    add_lanes,
    array,
    clear,
    compiled,
    inline,
    local,
    lowest_bit,
    outline,
    prefetch,
    record,
)


@record
class PairSum(Record):
    """Wide enough for the largest weights on a full board."""

    lanes: Array[Int32] = array(PAIR_LANES)


@record
class PairSums(Record):
    by_color: Array[PairSum] = array(2)


@record
class _Change(Record):
    """Two rows of bytes cannot overflow these."""

    ours: PairVector
    theirs: PairVector


@inline
def _view(pos: Position, us: Color) -> int:
    return view_of(us, king_square(pos, us))


@inline
def _wings(pos: Position) -> int:
    """1 if the kings are on opposite ones."""
    return (_view(pos, WHITE) ^ _view(pos, BLACK)) & 1


@inline
def _place(pos: Position, square: Square, view: int) -> int:
    return 64 * type_of(pos.piece_on[square]) + (square ^ view)


@inline
def _add_enemy_pair(change: _Change, pair: EnemyPair, sign: int) -> None:
    add_lanes(change.ours.lanes, pair.ours.lanes, sign)
    add_lanes(change.theirs.lanes, pair.theirs.lanes, sign)


@inline
def _add_change(sums: PairSums, us: Color, change: _Change, sign: int) -> None:
    add_lanes(sums.by_color[us].lanes, change.ours.lanes, sign)
    add_lanes(sums.by_color[opponent(us)].lanes, change.theirs.lanes, sign)


@compiled
def _count_piece(
    sums: PairSums, weights: Weights, pos: Position, square: Square, others: Bitboard, sign: int
) -> None:
    """Add, or take away, the pairs that the piece on `square` makes with `others`."""
    us, change = color_of(pos.piece_on[square]), local(_Change)
    view, wings = _view(pos, us), _wings(pos)
    row = weights.pairs[_place(pos, square, view)]
    clear(change)
    for other in squares(others & pos.by_color[us]):
        add_lanes(change.ours.lanes, row.own[_place(pos, other, view)].lanes, 1)
    for other in squares(others & ~pos.by_color[us]):
        _add_enemy_pair(change, row.enemy[wings][_place(pos, other, view)], 1)
    _add_change(sums, us, change, sign)


@outline
def recount_pairs(sums: PairSums, weights: Weights, pos: Position) -> None:
    clear(sums)
    counted = EMPTY
    for square in squares(occupied_squares(pos)):
        _count_piece(sums, weights, pos, square, counted, 1)
        counted |= bit(square)


@inline
def _move_piece(
    sums: PairSums, pos: Position, old: PairRow, new: PairRow, others: Bitboard
) -> None:
    """`_count_piece` out of one row and into another, in a single pass. `pos` is after the move."""
    us, change = opponent(pos.side), local(_Change)
    view, wings = _view(pos, us), _wings(pos)
    clear(change)
    for other in squares(others & pos.by_color[us]):
        add_lanes(change.ours.lanes, new.own[_place(pos, other, view)].lanes, 1)
        add_lanes(change.ours.lanes, old.own[_place(pos, other, view)].lanes, -1)
    for other in squares(others & pos.by_color[pos.side]):
        _add_enemy_pair(change, new.enemy[wings][_place(pos, other, view)], 1)
        _add_enemy_pair(change, old.enemy[wings][_place(pos, other, view)], -1)
    _add_change(sums, us, change, 1)


@inline
def _prefetch_rows(first: PairRow, second: PairRow, pos: Position, us: Color) -> None:
    view, wings = _view(pos, us), _wings(pos)
    for other in squares(pos.by_color[us]):
        prefetch(first.own, _place(pos, other, view))
        prefetch(second.own, _place(pos, other, view))
    for other in squares(pos.by_color[opponent(us)]):
        prefetch(first.enemy[wings], _place(pos, other, view))
        prefetch(second.enemy[wings], _place(pos, other, view))


@inline
def prefetch_pairs(weights: Weights, before: Position, move: Move) -> None:
    """Start fetching what `follow_move` will read for an ordinary move."""
    us, origin, target = before.side, origin_of(move), target_of(move)
    old = _place(before, origin, _view(before, us))
    _prefetch_rows(weights.pairs[old], weights.pairs[old ^ origin ^ target], before, us)
    if before.piece_on[target] != NO_PIECE:
        victim = weights.pairs[_place(before, target, _view(before, opponent(us)))]
        _prefetch_rows(victim, victim, before, opponent(us))


@inline
def _changed_squares(before: Position, after: Position) -> Bitboard:
    """In Chess960 the king may castle onto its rook's square, which keeps its colour."""
    changed = before.by_color[WHITE] ^ after.by_color[WHITE]
    changed |= before.by_color[BLACK] ^ after.by_color[BLACK]
    return changed | before.by_type[KING] ^ after.by_type[KING]


@inline
def follow_move(sums: PairSums, weights: Weights, before: Position, after: Position) -> None:
    """Bring the sums of a position to those of its child, after any move or a pass."""
    if not (changed := _changed_squares(before, after)):
        return
    mover, view = before.side, _view(before, before.side)
    if view != _view(after, mover):
        recount_pairs(sums, weights, after)
        return
    origin = lowest_bit(changed & before.by_color[mover])
    target = lowest_bit(changed & after.by_color[mover])
    present = occupied_squares(before)
    for square in squares(changed & present ^ bit(origin)):
        present ^= bit(square)
        _count_piece(sums, weights, before, square, present, -1)
    present ^= bit(origin)
    old, new = _place(before, origin, view), _place(after, target, view)
    _move_piece(sums, after, weights.pairs[old], weights.pairs[new], present)
    for square in squares(changed & occupied_squares(after) ^ bit(target)):
        _count_piece(sums, weights, after, square, present | bit(target), 1)


@inline
def trace_pairs(trace: Trace, pos: Position, us: Color) -> None:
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
