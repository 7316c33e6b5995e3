"""Tactical motifs: pins, discovered attacks and knight forks."""

from engine.board.attacks import BETWEEN, KNIGHT_ATTACKS
from engine.board.bitboards import EMPTY, Bitboard, Square, contains, squares
from engine.board.pieces import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    Color,
    opponent,
    type_of,
)
from engine.board.position import (
    Position,
    diagonal_sliders,
    non_pawn_pieces,
    occupied_squares,
    pieces,
    straight_sliders,
)
from engine.board.sliders import bishop_rays, rook_rays
from engine.evaluation import terms
from engine.evaluation.state import EvalState, add_feature, add_for_side
from engine.native import inline, lowest_bit, popcount


@inline
def _aiming_at(target: Square, diagonal: Bitboard, straight: Bitboard) -> Bitboard:
    """Return those of the given sliders that would attack `target` on an empty board."""
    return bishop_rays(target) & diagonal | rook_rays(target) & straight


@inline
def _count_lines_to_king(state: EvalState, pos: Position, us: Color) -> None:
    """Count our pins against the enemy king, and our possible discovered checks."""
    them, king = opponent(us), state.king[opponent(us)]
    snipers = _aiming_at(king, diagonal_sliders(pos), straight_sliders(pos)) & pos.by_color[us]
    for sniper in squares(snipers):
        if popcount(blockers := BETWEEN[king][sniper] & occupied_squares(pos)) != 1:
            continue
        at, slider = lowest_bit(blockers), type_of(pos.piece_on[sniper]) - BISHOP
        blocker = type_of(pos.piece_on[at])
        if blockers & pos.by_color[them]:
            add_feature(state, them, at, terms.PINNED[pos.side == them, blocker])
        else:
            add_feature(state, us, sniper, terms.DISCOVERED_CHECK[pos.side == us, slider, blocker])


@inline
def _count_lines_to_queen(state: EvalState, pos: Position, us: Color, queen: Square) -> None:
    """Count our pins and possible discovered attacks against an enemy queen."""
    for sniper in squares(_aiming_at(queen, pieces(pos, us, BISHOP), pieces(pos, us, ROOK))):
        if popcount(blockers := BETWEEN[queen][sniper] & occupied_squares(pos)) == 1:
            is_own, is_rook = blockers & pos.by_color[us] != 0, contains(pos.by_type[ROOK], sniper)
            blocker = type_of(pos.piece_on[lowest_bit(blockers)])
            add_feature(
                state, us, queen, terms.LINE_TO_QUEEN[pos.side == us, is_rook, is_own, blocker]
            )


@inline
def _count_knight_forks(state: EvalState, pos: Position, us: Color) -> None:
    """Count the safe knight moves that attack one valuable or undefended piece, or fork two."""
    them = opponent(us)
    valuable = pos.by_color[them] & (straight_sliders(pos) | pos.by_type[KING])
    once = twice = EMPTY
    for target in squares(valuable | non_pawn_pieces(pos, them) & ~state.attacks[them]):
        twice |= once & KNIGHT_ATTACKS[target]
        once |= KNIGHT_ATTACKS[target]
    supported = state.double_attacks[us] & ~state.attacks_by[them][PAWN]
    moves = state.attacks_by[us][KNIGHT] & ~pos.by_color[us] & (~state.attacks[them] | supported)
    slot = terms.KNIGHT_FORK[pos.side == us, popcount(moves & once), popcount(moves & twice)]
    add_for_side(state, us, slot, 1)


@inline
def count_tactics(state: EvalState, pos: Position, us: Color) -> None:
    _count_lines_to_king(state, pos, us)
    for queen in squares(pieces(pos, opponent(us), QUEEN)):
        _count_lines_to_queen(state, pos, us, queen)
    if pieces(pos, us, KNIGHT):
        _count_knight_forks(state, pos, us)
