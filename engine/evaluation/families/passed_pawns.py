"""Passed pawns: their rank, the kings and pieces near them, and the obstacles in their path."""

from engine.board.bitboards import (
    DISTANCE,
    Square,
    contains,
    edge_distance,
    file_of,
    pawn_step,
    relative_rank,
    relative_square,
    squares,
)
from engine.board.pieces import BLACK, KNIGHT, WHITE, Color, color_of, opponent, type_of
from engine.board.position import Position, non_pawn_pieces, occupied_squares, straight_sliders
from engine.board.sliders import rook_attacks
from engine.evaluation import terms
from engine.evaluation.contexts import MIDDLE
from engine.evaluation.families.pawn_structure import best_passer_rank
from engine.evaluation.state import EvalState, add_feature, defer_feature
from engine.evaluation.zones import FILE_AHEAD
from engine.native import inline, popcount

_FREE_STEP = 1  # The pawn can safely advance one square if `_obstruction` is at most this.


@inline
def _files_apart(one: Square, other: Square) -> int:
    return abs(file_of(one) - file_of(other))


@inline
def _count_king_place(state: EvalState, us: Color, pawn: Square, whose: Color) -> None:
    """Count where the king of the colour `whose` stands relative to our passed pawn."""
    king, is_inner = state.king[whose], edge_distance(file_of(pawn)) > 0
    rank, king_rank, files = (
        relative_rank(us, pawn),
        relative_rank(us, king),
        _files_apart(king, pawn),
    )
    slot = terms.PASSED_KING_PLACE[whose != us, is_inner, rank, king_rank, files]
    defer_feature(state, us, pawn, slot)


@inline
def count_passer_and_kings(state: EvalState, us: Color, square: Square, connected: bool) -> None:
    """Count the passed pawn features that depend only on pawns and kings, for the pawn cache."""
    rank, stop = relative_rank(us, square), square + pawn_step(us)
    add_feature(state, us, square, terms.PASSED[rank, edge_distance(file_of(square))])
    if connected:
        add_feature(state, us, square, terms.PASSED_CONNECTED[rank])
    own_king, enemy_king = DISTANCE[stop][state.king[us]], DISTANCE[stop][state.king[opponent(us)]]
    add_feature(state, us, square, terms.PASSED_OWN_KING[rank, own_king])
    add_feature(state, us, square, terms.PASSED_ENEMY_KING[rank, enemy_king])
    defer_feature(state, us, square, terms.PASSED_KINGS[rank, own_king, enemy_king])
    _count_king_place(state, us, square, us)
    _count_king_place(state, us, square, opponent(us))


@inline
def _obstruction(state: EvalState, pos: Position, us: Color, square: Square) -> int:
    """Grade the obstacles in front of a passed pawn.

    Return 0 if its whole path is free, 1 if only the next square is, 2 if the next square is
    attacked, and 3 if it is occupied.
    """
    stop, occupied = square + pawn_step(us), occupied_squares(pos)
    obstacles = occupied | state.attacks[opponent(us)]
    on_path = FILE_AHEAD[us][square] & obstacles != 0
    return on_path + contains(obstacles, stop) + contains(occupied, stop)


@inline
def _outruns_king(state: EvalState, pos: Position, us: Color, square: Square) -> bool:
    """Test whether the enemy king is too far away to catch the pawn (the rule of the square).

    The test allows for a double push from the second rank.
    """
    promotion = relative_square(us, 56 + file_of(square))
    king_steps = DISTANCE[promotion][state.king[opponent(us)]] - (pos.side != us)
    return min(7 - relative_rank(us, square), 5) < king_steps


@inline
def _count_path(state: EvalState, pos: Position, us: Color, square: Square) -> None:
    """Count how many squares on the way to promotion each side controls."""
    them, path = opponent(us), FILE_AHEAD[us][square]
    theirs = popcount(path & (state.attacks[them] | pos.by_color[them]))
    ours, is_barred = popcount(path & state.attacks[us]), path & state.double_attacks[them] != 0
    slot = terms.PASSED_PATH[relative_rank(us, square), theirs, ours, is_barred]
    defer_feature(state, us, square, slot)


@inline
def _count_piece_places(state: EvalState, pos: Position, us: Color, pawn: Square) -> None:
    """Count where each piece stands relative to a passed pawn.

    The terms for any two pieces on their squares (see `pairs`) cannot express this, because they do
    not distinguish passed pawns from other pawns.
    """
    rank = relative_rank(us, pawn)
    for at in squares(non_pawn_pieces(pos, WHITE) | non_pawn_pieces(pos, BLACK)):
        is_enemy, kind = color_of(pos.piece_on[at]) != us, type_of(pos.piece_on[at]) - KNIGHT
        piece_rank, files = relative_rank(us, at), _files_apart(at, pawn)
        add_feature(
            state, us, pawn, terms.PASSED_PIECE_PLACE[is_enemy, kind, rank, piece_rank, files]
        )


@inline
def count_passers_and_pieces(state: EvalState, pos: Position, us: Color) -> None:
    """Count the passed pawn features that depend on other pieces, and so cannot be cached."""
    them = opponent(us)
    state.free_passer[us] = state.runner[us] = 0
    for square in squares(state.passed_pawns & pos.by_color[us]):
        rank, obstruction = relative_rank(us, square), _obstruction(state, pos, us, square)
        covered = contains(state.attacks[us], square + pawn_step(us))
        add_feature(
            state, us, square, terms.PASSED_ADVANCE[pos.side == us, rank, obstruction, covered]
        )
        state.free_passer[us] = max(state.free_passer[us], rank * (obstruction <= _FREE_STEP))
        _count_path(state, pos, us, square)
        if state.stage > MIDDLE and rank == best_passer_rank(state, pos, us):
            _count_piece_places(state, pos, us, square)
        behind = rook_attacks(square, occupied_squares(pos)) & FILE_AHEAD[them][square]
        if heavy := behind & straight_sliders(pos):
            add_feature(state, us, square, terms.PASSED_ROOK[heavy & pos.by_color[them] != 0, rank])
        if _outruns_king(state, pos, us, square):
            defenders = min(popcount(non_pawn_pieces(pos, them)), 2)
            add_feature(state, us, square, terms.PASSED_RUNS[defenders, rank])
            state.runner[us] = max(state.runner[us], rank)
