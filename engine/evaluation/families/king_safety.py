"""King safety: the pawn shelter and storm, and the attack on the king.

In the functions that count an attack, `us` is the attacker.
https://www.chessprogramming.org/King_Safety
"""

from engine.board.attacks import KNIGHT_ATTACKS
from engine.board.bitboards import NO_SQUARE, Bitboard, bit, edge_distance, file_of, rank_of
from engine.board.pieces import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    Color,
    PieceType,
    opponent,
)
from engine.board.position import Position, occupied_squares, pieces
from engine.board.sliders import bishop_attacks, rook_attacks
from engine.evaluation import merged_terms, terms
from engine.evaluation.families.pawn_structure import rearmost_rank
from engine.evaluation.orientation import pattern_around
from engine.evaluation.state import (
    EvalState,
    add_feature,
    add_for_side,
    add_merged,
    defer_feature,
    defer_merged,
)
from engine.evaluation.zones import FILE_AHEAD, KING_FLANK
from engine.native import inline, popcount


@inline
def count_king_square(state: EvalState, us: Color) -> None:
    """Count the king's piece-square term.

    The piece-square terms of the other pieces are counted through the tables in `merged_terms`.
    """
    king = state.king[us]
    add_feature(state, us, king, terms.PIECE_SQUARE[KING, king ^ state.view[us]])


@inline
def count_shelter(state: EvalState, pos: Position, us: Color) -> None:
    """Count the nearest own and enemy pawn on each of the three files in front of our king."""
    king = state.king[us]
    middle = max(1, min(file_of(king), 6))
    for file in range(middle - 1, middle + 2):
        beside = 8 * rank_of(king) + file
        pawns = pos.by_type[PAWN] & (FILE_AHEAD[us][beside] | bit(beside))
        own = rearmost_rank(us, pawns & pos.by_color[us])
        enemy = rearmost_rank(us, pawns & ~pos.by_color[us])
        row = merged_terms.KING_FILE[file == file_of(king), edge_distance(file), own, enemy]
        add_merged(state, us, king, row)


@inline
def count_castling_rights(state: EvalState, pos: Position, us: Color) -> None:
    ways = popcount(pos.castling_rooks & pos.by_color[us])
    add_feature(state, us, state.king[us], terms.CASTLING_RIGHTS[ways])


@inline
def _weak_squares(state: EvalState, us: Color) -> Bitboard:
    """Return the squares that we attack and that the enemy defends weakly.

    A weak square has no defender, or its only defender is the king or the queen.
    """
    them = opponent(us)
    royal = state.attacks_by[them][KING] | state.attacks_by[them][QUEEN]
    return state.attacks[us] & ~state.double_attacks[them] & (~state.attacks[them] | royal)


@inline
def _count_checks(
    state: EvalState, pos: Position, us: Color, by: PieceType, lines: Bitboard
) -> int:
    """Count the feature for the unsafe checks by the piece type `by`.

    Return the number of safe checks, capped at 2. `lines` holds the squares from which this piece
    type would give check.
    """
    has_queen, kind = pieces(pos, us, QUEEN) != 0, by - KNIGHT
    checks = lines & state.attacks_by[us][by] & ~pos.by_color[us]
    safe = ~state.attacks[opponent(us)] | _weak_squares(state, us) & state.double_attacks[us]
    add_for_side(state, us, terms.UNSAFE_CHECK[has_queen, kind], popcount(checks & ~safe))
    return min(popcount(checks & safe), 2)


@inline
def _count_flank(state: EvalState, us: Color, has_queen: bool) -> None:
    """Count the attacks and the defended squares on the enemy king's side of the board."""
    them = opponent(us)
    flank = KING_FLANK[them][state.king[them]]
    attacks = popcount(flank & state.attacks[us]) + popcount(flank & state.double_attacks[us])
    covered = popcount(flank & state.attacks[them])
    defer_merged(state, us, NO_SQUARE, merged_terms.FLANK[has_queen, attacks, covered])


@inline
def _count_lines(state: EvalState, pos: Position, us: Color, has_queen: bool) -> int:
    """Count the open lines to the enemy king and our checks. Return the number of safe checks."""
    them = opponent(us)
    king, blockers = state.king[them], occupied_squares(pos) ^ pieces(pos, them, QUEEN)
    diagonals, straights = bishop_attacks(king, blockers), rook_attacks(king, blockers)
    open_lines = popcount((diagonals | straights) & ~pos.by_color[them])
    add_for_side(state, us, terms.OPEN_LINES[has_queen, open_lines], 1)
    knight = _count_checks(state, pos, us, KNIGHT, KNIGHT_ATTACKS[king])
    bishop = _count_checks(state, pos, us, BISHOP, diagonals)
    rook = _count_checks(state, pos, us, ROOK, straights)
    queen = _count_checks(state, pos, us, QUEEN, diagonals | straights)
    safe_checks = merged_terms.SAFE_CHECKS[has_queen, pos.side == us, knight, bishop, rook, queen]
    add_merged(state, us, NO_SQUARE, safe_checks)
    return knight + bishop + rook + queen


@inline
def _count_zone(state: EvalState, us: Color, has_queen: bool, checks: int) -> None:
    attackers = state.zone_attackers[us]
    weak = popcount(_weak_squares(state, us) & state.king_zone[opponent(us)])
    # King danger grows faster than linearly with the number of attacks. `pressure` sums the attacks
    # and indexes a table of weights, so the fit can learn that curve while the evaluation stays
    # linear in its weights.
    state.pressure[us] = state.zone_hits[us] + 2 * (attackers + weak) + 3 * checks
    row = merged_terms.KING_ATTACK[has_queen, attackers, weak, state.pressure[us]]
    defer_merged(state, us, NO_SQUARE, row)


@inline
def _ring(state: EvalState, us: Color, board: Bitboard) -> int:
    """Return the 8-bit pattern of the squares next to the enemy king that are in `board`."""
    return pattern_around(state, opponent(us), state.king[opponent(us)], board)


@inline
def count_king_attack(state: EvalState, pos: Position, us: Color) -> None:
    them, has_queen = opponent(us), pieces(pos, us, QUEEN) != 0
    checks = _count_lines(state, pos, us, has_queen)
    state.safe_checks[us] = checks
    _count_zone(state, us, has_queen, checks)
    flights = state.attacks_by[them][KING] & ~pos.by_color[them] & ~state.attacks[us]
    defer_feature(state, us, NO_SQUARE, terms.KING_RING[0, _ring(state, us, state.attacks[us])])
    weak = _weak_squares(state, us)
    defer_feature(state, us, NO_SQUARE, terms.KING_RING[1, _ring(state, us, weak)])
    defer_merged(state, us, NO_SQUARE, merged_terms.FLIGHTS[checks > 0, _ring(state, us, flights)])
    _count_flank(state, us, has_queen)
