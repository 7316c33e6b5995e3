"""Pieces under attack, now or after one safe move."""

from engine.board.attacks import KNIGHT_ATTACKS, pawn_attacks
from engine.board.bitboards import EMPTY, Bitboard, forward, rank_mask, squares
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
from engine.native import Array, Record, array, bits_at, inline, local, lowest_bit, popcount, record


@record
class _Contest(Record):
    boards: Array[Bitboard] = array(8)


@inline
def _minor_attacks(tally: Tally, us: Color) -> Bitboard:
    return tally.attacks_by[us][KNIGHT] | tally.attacks_by[us][BISHOP]


@inline
def _map_contest(boards: Array[Bitboard], tally: Tally, us: Color) -> None:
    """Two bits of defence, from 0 for none to 3 for a pawn's, and then the kinds of attacker."""
    them, by = opponent(us), tally.attacks_by[us]
    by_pawn, defended = tally.attacks_by[them][PAWN], tally.attacks[them]
    outnumbered = defended & ~by_pawn & tally.double_attacks[us] & ~tally.double_attacks[them]
    boards[0], boards[1] = outnumbered | by_pawn, defended ^ outnumbered
    boards[2], boards[3], boards[4] = by[PAWN], _minor_attacks(tally, us), by[ROOK]
    boards[5], boards[6], boards[7] = by[QUEEN], by[KING], EMPTY


@inline
def _count_attacked(tally: Tally, pos: Position, us: Color, to_move: bool) -> None:
    them, contest = opponent(us), local(_Contest).boards
    _map_contest(contest, tally, us)
    for square in squares(pos.by_color[them] & ~pos.by_type[KING] & tally.attacks[us]):
        victim, bits = type_of(pos.piece_on[square]), bits_at(contest, square)
        # The bits are the term's last two axes in one.
        credit_later(tally, us, square, terms.THREAT[to_move, victim, 0, 0] + bits)
        credit_later(tally, us, square, terms.TARGET[victim, square ^ tally.view[them], bits & 3])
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
