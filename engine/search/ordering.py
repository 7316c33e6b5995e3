"""Handing out moves, likeliest first, in stages: a cut-off spares generating the rest."""

from engine.board.attacks import KNIGHT_ATTACKS, PAWN_ATTACKS, pawn_attacks, piece_attacks
from engine.board.bitboards import EMPTY, Bitboard, contains, rank_mask, squares
from engine.board.exchange import immediate_gain, see_ge
from engine.board.legality import is_legal
from engine.board.movegen import append_noisy_moves, append_quiet_moves
from engine.board.moves import (
    MAX_MOVES,
    NO_MOVE,
    Move,
    MoveList,
    is_promotion,
    origin_of,
    promoted_type,
    target_of,
)
from engine.board.pieces import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    PieceType,
    opponent,
    type_of,
)
from engine.board.position import (
    Position,
    is_noisy,
    king_square,
    moved_piece,
    occupied_squares,
    officers,
    pieces,
)
from engine.board.sliders import bishop_attacks, rook_attacks
from engine.native import (
    BLOCK,
    Array,
    Int32,
    Record,
    UInt16,
    array,
    compiled,
    inline,
    largest_in_block,
    local,
    record,
)
from engine.search.history import capture_history, quiet_history
from engine.search.parameters import UNIT
from engine.search.path import prefetch_tt_after
from engine.search.state import UNKNOWN_THREATS, Node, Worker

TT_MOVE, LIST_NOISY, GOOD_NOISY, KILLER, LIST_QUIET, QUIET, BAD_NOISY = range(7)

# A rank is a move's priority above its place in the list, so that one `max` finds both.
_PLACE_BITS = 9
_TAKEN = -(1 << 31)


@record
class MovePicker(Record):
    stage: int
    tt_move: Move
    killer: Move
    skip_quiets: bool
    first: int  # where the moves of this stage begin in the list
    left: int
    bad_count: int
    next_bad: int
    listed: MoveList
    ranks: Array[Int32] = array(MAX_MOVES + BLOCK)
    bad: Array[UInt16] = array(MAX_MOVES)  # losing captures, which wait until last


@record
class _SquaresByType(Record):
    by_type: Array[Bitboard] = array(6)


@inline
def start_picking(picker: MovePicker, tt_move: Move, killer: Move, skip_quiets: bool) -> None:
    picker.stage, picker.skip_quiets = TT_MOVE, skip_quiets
    picker.tt_move, picker.killer = tt_move, killer
    picker.first = picker.bad_count = picker.next_bad = picker.listed.count = 0


@inline
def _take_best(picker: MovePicker) -> Move:
    """Selection beats sorting, since most nodes use only their first few moves."""
    if picker.left == 0:
        return NO_MOVE
    best = _TAKEN
    for start in range(picker.first, picker.listed.count, BLOCK):
        best = max(best, largest_in_block(picker.ranks, start))
    place = best & MAX_MOVES - 1
    picker.ranks[place] = _TAKEN
    picker.left -= 1
    return picker.listed.moves[place]


@inline
def _close_ranks(picker: MovePicker) -> None:
    """Pad the new moves to a whole number of blocks."""
    picker.left = picker.listed.count - picker.first
    for place in range(picker.listed.count, picker.listed.count + BLOCK):
        picker.ranks[place] = _TAKEN


@compiled
def _list_noisy(worker: Worker, node: Node, picker: MovePicker) -> None:
    append_noisy_moves(picker.listed, node.pos)
    for place in range(picker.listed.count):
        move = picker.listed.moves[place]
        priority = worker.params.victim_weight * immediate_gain(node.pos, move)
        picker.ranks[place] = priority + capture_history(worker, node, move) << _PLACE_BITS | place
    _close_ranks(picker)


@inline
def _find_check_squares(checks: _SquaresByType, pos: Position) -> None:
    them = opponent(pos.side)
    king, occupied, by_type = king_square(pos, them), occupied_squares(pos), checks.by_type
    by_type[PAWN], by_type[KNIGHT] = PAWN_ATTACKS[them][king], KNIGHT_ATTACKS[king]
    by_type[BISHOP], by_type[ROOK] = bishop_attacks(king, occupied), rook_attacks(king, occupied)
    by_type[QUEEN], by_type[KING] = by_type[BISHOP] | by_type[ROOK], 0


@inline
def _reach(pos: Position, sources: Bitboard, piece_type: PieceType) -> Bitboard:
    reach = EMPTY
    for square in squares(sources):
        reach |= piece_attacks(piece_type, square, occupied_squares(pos))
    return reach


@inline
def _find_attack_squares(attacks: _SquaresByType, pos: Position) -> None:
    """From where each type of piece would attack a greater one."""
    them, by_type = opponent(pos.side), attacks.by_type
    rooks, queens = pieces(pos, them, ROOK), pieces(pos, them, QUEEN)
    by_type[PAWN] = pawn_attacks(them, officers(pos, them) & ~rank_mask(them, 7))
    by_type[KNIGHT] = _reach(pos, rooks | queens, KNIGHT)
    by_type[BISHOP] = _reach(pos, rooks, BISHOP)
    by_type[ROOK] = by_type[QUEEN] = by_type[KING] = EMPTY


@compiled
def _list_quiet(worker: Worker, node: Node, picker: MovePicker) -> None:
    pos, params = node.pos, worker.params
    checks, attacks = local(_SquaresByType), local(_SquaresByType)
    picker.first = picker.listed.count
    append_quiet_moves(picker.listed, pos, node.threats)
    _find_check_squares(checks, pos)
    _find_attack_squares(attacks, pos)
    by_pawns = pawn_attacks(opponent(pos.side), pieces(pos, opponent(pos.side), PAWN))
    for place in range(picker.first, picker.listed.count):
        move = picker.listed.moves[place]
        piece_type, target = type_of(moved_piece(pos, move)), target_of(move)
        safe_check = contains(checks.by_type[piece_type] & ~node.threats, target)
        escape = contains(by_pawns, origin_of(move)) - contains(by_pawns, target)
        priority = quiet_history(worker, node, move) + params.check_order_bonus * safe_check
        priority += params.pawn_threat_order * escape * (piece_type != PAWN)
        safe_attack = contains(attacks.by_type[piece_type] & ~node.threats, target)
        priority += params.attack_order_bonus * safe_attack
        picker.ranks[place] = priority << _PLACE_BITS | place
    _close_ranks(picker)


@inline
def _is_good_noisy(worker: Worker, node: Node, move: Move) -> bool:
    if is_promotion(move) and promoted_type(move) != QUEEN:
        return False
    if node.threats == UNKNOWN_THREATS:
        return True  # Quiescence has cheaper tests to make before its SEE.
    params = worker.params
    slack = capture_history(worker, node, move) * params.capture_history_slack // UNIT
    return see_ge(node.pos, move, -slack - params.quiescence_exchange)


@inline
def _next_good_noisy(worker: Worker, node: Node, picker: MovePicker) -> Move:
    while move := _take_best(picker):
        if move == picker.tt_move:
            continue
        prefetch_tt_after(worker, node, move)  # Early, so that the exchange test runs meanwhile.
        if _is_good_noisy(worker, node, move):
            return move
        picker.bad[picker.bad_count] = move
        picker.bad_count += 1
    return NO_MOVE


@inline
def _next_quiet(picker: MovePicker) -> Move:
    while not picker.skip_quiets and (move := _take_best(picker)):
        if move != picker.tt_move and move != picker.killer:
            return move
    return NO_MOVE


@inline
def _is_usable_killer(pos: Position, picker: MovePicker) -> bool:
    killer = picker.killer
    if picker.skip_quiets or killer == NO_MOVE or killer == picker.tt_move:
        return False
    return not is_noisy(pos, killer) and is_legal(pos, killer)


@inline
def _next_by_stage(worker: Worker, node: Node, picker: MovePicker) -> Move:
    if picker.stage == TT_MOVE:
        picker.stage = LIST_NOISY
        if picker.tt_move != NO_MOVE and is_legal(node.pos, picker.tt_move):
            return picker.tt_move
    if picker.stage == LIST_NOISY:
        picker.stage = GOOD_NOISY
        _list_noisy(worker, node, picker)
    if picker.stage == GOOD_NOISY:
        if move := _next_good_noisy(worker, node, picker):
            return move
        picker.stage = KILLER
    if picker.stage == KILLER:
        picker.stage = LIST_QUIET
        if _is_usable_killer(node.pos, picker):
            return picker.killer
    if picker.stage == LIST_QUIET:
        picker.stage = QUIET
        if not picker.skip_quiets:
            _list_quiet(worker, node, picker)
    if picker.stage == QUIET:
        if move := _next_quiet(picker):
            return move
        picker.stage = BAD_NOISY
    if picker.next_bad == picker.bad_count:
        return NO_MOVE
    picker.next_bad += 1
    return picker.bad[picker.next_bad - 1]


@inline
def next_move(worker: Worker, node: Node, picker: MovePicker) -> Move:
    """Each legal move once, then `NO_MOVE`. Quiet moves need `node.threats` to be set."""
    if move := _next_by_stage(worker, node, picker):
        prefetch_tt_after(worker, node, move)
    return move
