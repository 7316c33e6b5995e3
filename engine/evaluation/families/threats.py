"""Threats: pieces that are attacked now, or that one safe move would attack."""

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
from engine.evaluation.families.activity import firmly_held
from engine.evaluation.state import EvalState, add_for_each, add_for_side, defer_feature
from engine.native import Array, Record, array, bits_at, inline, local, lowest_bit, popcount, record


@record
class _AttackBoards(Record):
    boards: Array[Bitboard] = array(8)


@inline
def _minor_attacks(state: EvalState, us: Color) -> Bitboard:
    return state.attacks_by[us][KNIGHT] | state.attacks_by[us][BISHOP]


@inline
def _map_attackers_and_defenders(boards: Array[Bitboard], state: EvalState, us: Color) -> None:
    """Fill eight bitboards, so that their bits at a square describe the attack on that square.

    Bitboard `n` supplies bit `n` of a number for each square. Bits 0 and 1 grade the enemy's
    defence: undefended (0), outnumbered (1), defended (2), or defended by a pawn (3). Bits 2 to 6
    say whether our pawn, minor piece, rook, queen or king attacks the square.
    """
    them, by = opponent(us), state.attacks_by[us]
    by_pawn, defended = state.attacks_by[them][PAWN], state.attacks[them]
    outnumbered = defended & ~by_pawn & state.double_attacks[us] & ~state.double_attacks[them]
    boards[0], boards[1] = outnumbered | by_pawn, defended ^ outnumbered
    boards[2], boards[3], boards[4] = by[PAWN], _minor_attacks(state, us), by[ROOK]
    boards[5], boards[6], boards[7] = by[QUEEN], by[KING], EMPTY


@inline
def _count_attacked(state: EvalState, pos: Position, us: Color, to_move: bool) -> None:
    them, contest = opponent(us), local(_AttackBoards).boards
    _map_attackers_and_defenders(contest, state, us)
    for square in squares(pos.by_color[them] & ~pos.by_type[KING] & state.attacks[us]):
        victim, bits = type_of(pos.piece_on[square]), bits_at(contest, square)
        # `bits` indexes the table's last two dimensions at once: attackers and defence.
        defer_feature(state, us, square, terms.THREAT[to_move, victim, 0, 0] + bits)
        defer_feature(state, us, square, terms.TARGET[victim, square ^ state.view[them], bits & 3])
    by_cheaper = state.attacks_by[us][PAWN] | _minor_attacks(state, us) & straight_sliders(pos)
    by_cheaper |= state.attacks_by[us][ROOK] & pos.by_type[QUEEN]
    hanging = non_pawn_pieces(pos, them) & (by_cheaper | state.attacks[us] & ~state.attacks[them])
    add_for_side(state, us, terms.HANGING[to_move, popcount(hanging)], 1)
    state.wins_a_piece[us] = hanging != 0


@inline
def _count_pawn_pushes(state: EvalState, pos: Position, us: Color, to_move: bool) -> None:
    """Count the enemy pieces that a safe pawn push would attack."""
    them, empty = opponent(us), ~occupied_squares(pos)
    pushes = forward(us, pieces(pos, us, PAWN)) & empty & ~rank_mask(us, 7)
    pushes |= forward(us, pushes & rank_mask(us, 2)) & empty
    safe = ~state.attacks_by[them][PAWN] & (state.attacks[us] | ~state.attacks[them])
    targets = pawn_attacks(us, pushes & safe) & pos.by_color[them] & ~pos.by_type[PAWN]
    add_for_each(state, us, targets, terms.PAWN_PUSH_THREAT[to_move])


@inline
def _count_queen_harassment(state: EvalState, pos: Position, us: Color, to_move: bool) -> None:
    """Count the safe moves by knights, bishops and rooks that would attack the enemy queen."""
    queens = pieces(pos, opponent(us), QUEEN)
    if popcount(queens) != 1:
        return
    queen, occupied, by = lowest_bit(queens), occupied_squares(pos), state.attacks_by[us]
    safe = ~pos.by_color[us] & ~firmly_held(state, opponent(us))
    # The queen attacks back along the same line, so the bishop or rook needs a defender on its new
    # square.
    backed = safe & state.double_attacks[us]
    knights = popcount(KNIGHT_ATTACKS[queen] & by[KNIGHT] & safe)
    bishops = popcount(bishop_attacks(queen, occupied) & by[BISHOP] & backed)
    rooks = popcount(rook_attacks(queen, occupied) & by[ROOK] & backed)
    add_for_side(state, us, terms.QUEEN_HARASSED[to_move, 0], knights)
    add_for_side(state, us, terms.QUEEN_HARASSED[to_move, 1], bishops)
    add_for_side(state, us, terms.QUEEN_HARASSED[to_move, 2], rooks)


@inline
def count_threats(state: EvalState, pos: Position, us: Color) -> None:
    to_move = pos.side == us
    _count_attacked(state, pos, us, to_move)
    _count_pawn_pushes(state, pos, us, to_move)
    _count_queen_harassment(state, pos, us, to_move)
    loose = pos.by_color[us] & ~state.attacks[us]
    add_for_each(state, us, loose & pos.by_type[PAWN], terms.UNDEFENDED[0])
    add_for_each(
        state, us, loose & (pos.by_type[KNIGHT] | pos.by_type[BISHOP]), terms.UNDEFENDED[1]
    )
