"""How a move has fared in positions like this one, used to order, prune and reduce.

Positions are alike in several ways, and each way has a table. A move's history is the sum of its
entries, and stands for the logarithm of its odds of raising alpha: see `forecast.py`.
"""

from engine.board.bitboards import contains, file_of, rank_of
from engine.board.moves import Move, origin_of, target_of
from engine.board.pieces import PIECE_COUNT, Piece, color_of, opponent, type_of
from engine.board.position import captured_type, moved_piece
from engine.board.zobrist import random_key
from engine.native import (
    Array,
    Int16,
    Int32,
    Record,
    Ref,
    UInt8,
    inline,
    local,
    multiply_high,
    record,
    table,
)
from engine.search.parameters import UNIT_BITS
from engine.search.patterns import FIRST_REGION, PAWNS, WHITE_PIECES, slot_of
from engine.search.state import (
    LIKENESS_SLOTS,
    NULL_MOVE,
    REGIONAL_ENTRIES,
    UNKNOWN_THREATS,
    MoveTable,
    Node,
    Worker,
)

_LIMIT_BITS = 14
HISTORY_LIMIT = 1 << _LIMIT_BITS
_THREAT_MIXER = random_key("threats")
# The quiet moves of one side into the middle of one region, or its captures: two cache lines.
_BLOCK = 64


def _nearest_region(square: int) -> int:
    """The one that has the square most in its middle."""
    column, row = ((line > 2) + (line > 4) for line in (file_of(square), rank_of(square)))
    return FIRST_REGION + 3 * row + column


def _regional_offset(noisy: int, piece: Piece, square: int) -> int:
    block = random_key("region", _nearest_region(square), color_of(piece), noisy)
    place = 9 * type_of(piece) + 3 * (rank_of(square) % 3) + file_of(square) % 3
    return (_BLOCK * block + place) % REGIONAL_ENTRIES


_NEAREST_REGION: Array[UInt8] = table(UInt8, (64,), _nearest_region)
_REGIONAL_OFFSET: Array[Array[Array[Int32]]] = table(Int32, (2, PIECE_COUNT, 64), _regional_offset)


@record
class Likenesses(Record):
    """The tables of the positions that have one thing in common with a node."""

    last_move: Ref[MoveTable]
    own_last_move: Ref[MoveTable]
    pawns: Ref[MoveTable]
    enemy_pieces: Ref[MoveTable]
    threats: Ref[MoveTable]


@inline
def apply_bonus(values: Array[Int16], index: int, bonus: int) -> None:
    """Move towards the limit by less the nearer it is, so that old lessons fade."""
    value = values[index]
    values[index] = value + bonus - (value * abs(bonus) >> _LIMIT_BITS)


@inline
def find_likenesses(like: Likenesses, worker: Worker, node: Node) -> None:
    us, histories, mask = node.pos.side, worker.histories, LIKENESS_SLOTS - 1
    like.last_move, like.own_last_move = node.parent.continuation, node.parent.parent.continuation
    like.pawns = histories.by_pawns[us][slot_of(node.patterns, PAWNS) & mask]
    enemy_pieces = slot_of(node.patterns, WHITE_PIECES + opponent(us))
    like.enemy_pieces = histories.by_enemy_pieces[us][enemy_pieces & mask]
    attacked = node.threats & node.pos.by_color[us]
    like.threats = histories.by_threats[us][multiply_high(attacked * _THREAT_MIXER, mask + 1)]


@inline
def _row_of(piece: Piece, noisy: bool) -> int:
    """A table serves one side, so the rows of the other side's pieces are free for its captures."""
    return 2 * type_of(piece) + noisy


@inline
def _main_entries(worker: Worker, node: Node, move: Move, noisy: bool) -> Array[Int16]:
    pos, target = node.pos, target_of(move)
    if noisy:
        return worker.histories.noisy[moved_piece(pos, move)][target][captured_type(pos, move)]
    danger = 2 * contains(node.threats, origin_of(move)) + contains(node.threats, target)
    return worker.histories.quiet[pos.side][danger]


@inline
def _main_index(node: Node, move: Move, noisy: bool) -> int:
    return contains(node.threats, target_of(move)) if noisy else move & 0xFFF


@inline
def _main_history(worker: Worker, node: Node, move: Move, noisy: bool) -> int:
    """Quiescence does not map the threats, and takes the mean of defended and undefended."""
    entries = _main_entries(worker, node, move, noisy)
    if noisy and node.threats == UNKNOWN_THREATS:
        return entries[False] + entries[True] >> 1
    return entries[_main_index(node, move, noisy)]


@inline
def _regional_index(node: Node, piece: Piece, target: int, noisy: bool) -> int:
    block = slot_of(node.patterns, _NEAREST_REGION[target])
    return _BLOCK * block + _REGIONAL_OFFSET[noisy][piece][target] & REGIONAL_ENTRIES - 1


@inline
def history_among(like: Likenesses, worker: Worker, node: Node, move: Move, noisy: bool) -> int:
    piece, target = moved_piece(node.pos, move), target_of(move)
    row = _row_of(piece, noisy)
    return (
        _main_history(worker, node, move, noisy)
        + worker.histories.by_region[_regional_index(node, piece, target, noisy)]
        + like.last_move.by_move[row][target]
        + like.own_last_move.by_move[row][target]
        + like.pawns.by_move[row][target]
        + like.enemy_pieces.by_move[row][target]
        + like.threats.by_move[row][target]
    )


@inline
def history_of(worker: Worker, node: Node, move: Move, noisy: bool) -> int:
    find_likenesses(like := local(Likenesses), worker, node)
    return history_among(like, worker, node, move, noisy)


@inline
def update_main_history(worker: Worker, node: Node, move: Move, noisy: bool, bonus: int) -> None:
    apply_bonus(_main_entries(worker, node, move, noisy), _main_index(node, move, noisy), bonus)


@inline
def _teach(values: Array[Int16], index: int, bonus: int, rate: int) -> None:
    apply_bonus(values, index, bonus * rate >> UNIT_BITS)


@inline
def update_history(worker: Worker, node: Node, move: Move, noisy: bool, bonus: int) -> None:
    params, piece, target = worker.params, moved_piece(node.pos, move), target_of(move)
    row, regional = _row_of(piece, noisy), _regional_index(node, piece, target, noisy)
    find_likenesses(like := local(Likenesses), worker, node)
    update_main_history(worker, node, move, noisy, bonus * params.main_history_rate >> UNIT_BITS)
    _teach(worker.histories.by_region, regional, bonus, params.region_history_rate)
    _teach(like.pawns.by_move[row], target, bonus, params.pawn_history_rate)
    _teach(like.enemy_pieces.by_move[row], target, bonus, params.enemy_history_rate)
    _teach(like.threats.by_move[row], target, bonus, params.threat_history_rate)
    if node.parent.move != NULL_MOVE:
        _teach(like.last_move.by_move[row], target, bonus, params.counter_history_rate)
    if node.parent.parent.move != NULL_MOVE:
        _teach(like.own_last_move.by_move[row], target, bonus, params.follow_up_history_rate)
