"""Pieces under attack, now or after one safe move."""

from engine.board.attacks import KNIGHT_ATTACKS, pawn_attacks
from engine.board.bitboards import Bitboard, Square, contains, forward, rank_mask, squares
from engine.board.pieces import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, Color, opponent, type_of
from engine.board.position import (
    Position,
    non_pawn_pieces,
    occupied_squares,
    pieces,
    straight_sliders,
)
from engine.board.sliders import bishop_attacks, rook_attacks
from engine.evaluation import terms
from engine.evaluation.activity import firmly_held
from engine.evaluation.tally import Tally, credit_each, credit_later, credit_side
from engine.native import inline, lowest_bit, popcount


@inline
def _minor_attacks(tally: Tally, us: Color) -> Bitboard:
    return tally.attacks_by[us][KNIGHT] | tally.attacks_by[us][BISHOP]


@inline
def _attacker_set(tally: Tally, us: Color, square: Square) -> int:
    by = tally.attacks_by[us]
    light = contains(by[PAWN], square) + 2 * contains(_minor_attacks(tally, us), square)
    heavy = 4 * contains(by[ROOK], square) + 8 * contains(by[QUEEN], square)
    return light + heavy + 16 * contains(by[KING], square)


@inline
def _defence(tally: Tally, them: Color, square: Square) -> int:
    """From 0 for undefended to 3 for defended by a pawn."""
    by_pawn, defended = tally.attacks_by[them][PAWN], tally.attacks[them]
    outnumbered = tally.double_attacks[opponent(them)] & ~tally.double_attacks[them]
    enough = by_pawn | defended & ~outnumbered
    return contains(defended, square) + contains(enough, square) + contains(by_pawn, square)


@inline
def _count_attacked(tally: Tally, pos: Position, us: Color, to_move: bool) -> None:
    them = opponent(us)
    for square in squares(pos.by_color[them] & ~pos.by_type[KING] & tally.attacks[us]):
        victim, attackers = type_of(pos.piece_on[square]), _attacker_set(tally, us, square)
        slot = terms.THREAT[to_move, victim, attackers, _defence(tally, them, square)]
        credit_later(tally, us, square, slot)
        seen = square ^ tally.view[them]
        credit_later(tally, us, square, terms.TARGET[victim, seen, _defence(tally, them, square)])
    by_cheaper = tally.attacks_by[us][PAWN] | _minor_attacks(tally, us) & straight_sliders(pos)
    by_cheaper |= tally.attacks_by[us][ROOK] & pos.by_type[QUEEN]
    hanging = non_pawn_pieces(pos, them) & (by_cheaper | tally.attacks[us] & ~tally.attacks[them])
    credit_side(tally, us, terms.HANGING[to_move, popcount(hanging)], 1)
    tally.wins_a_piece[us] = hanging != 0


@inline
def _count_pawn_pushes(tally: Tally, pos: Position, us: Color, to_move: bool) -> None:
    them, empty = opponent(us), ~occupied_squares(pos)
    pushes = forward(us, pieces(pos, us, PAWN)) & empty & ~rank_mask(us, 7)
    pushes |= forward(us, pushes & rank_mask(us, 2)) & empty
    safe = ~tally.attacks_by[them][PAWN] & (tally.attacks[us] | ~tally.attacks[them])
    targets = pawn_attacks(us, pushes & safe) & pos.by_color[them] & ~pos.by_type[PAWN]
    credit_each(tally, us, targets, terms.PAWN_PUSH_THREAT[to_move])


@inline
def _count_queen_harassment(tally: Tally, pos: Position, us: Color, to_move: bool) -> None:
    queens = pieces(pos, opponent(us), QUEEN)
    if popcount(queens) != 1:
        return
    queen, occupied, by = lowest_bit(queens), occupied_squares(pos), tally.attacks_by[us]
    safe = ~pos.by_color[us] & ~firmly_held(tally, opponent(us))
    # A slider that attacks the queen is attacked back, so it needs a defender.
    backed = safe & tally.double_attacks[us]
    knights = popcount(KNIGHT_ATTACKS[queen] & by[KNIGHT] & safe)
    bishops = popcount(bishop_attacks(queen, occupied) & by[BISHOP] & backed)
    rooks = popcount(rook_attacks(queen, occupied) & by[ROOK] & backed)
    credit_side(tally, us, terms.QUEEN_HARASSED[to_move, 0], knights)
    credit_side(tally, us, terms.QUEEN_HARASSED[to_move, 1], bishops)
    credit_side(tally, us, terms.QUEEN_HARASSED[to_move, 2], rooks)


@inline
def count_threats(tally: Tally, pos: Position, us: Color) -> None:
    to_move = pos.side == us
    _count_attacked(tally, pos, us, to_move)
    _count_pawn_pushes(tally, pos, us, to_move)
    _count_queen_harassment(tally, pos, us, to_move)
    loose = pos.by_color[us] & ~tally.attacks[us]
    credit_each(tally, us, loose & pos.by_type[PAWN], terms.UNDEFENDED[0])
    credit_each(tally, us, loose & (pos.by_type[KNIGHT] | pos.by_type[BISHOP]), terms.UNDEFENDED[1])
