"""The pawns before a king, and the attack on it."""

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
from engine.evaluation import joints, terms
from engine.evaluation.placement import pattern_around
from engine.evaluation.structure import rearmost_rank
from engine.evaluation.tally import (
    Tally,
    credit,
    credit_jointly,
    credit_jointly_later,
    credit_later,
    credit_side,
)
from engine.evaluation.zones import FILE_AHEAD, KING_FLANK
from engine.native import inline, popcount


@inline
def count_shelter(tally: Tally, pos: Position, us: Color) -> None:
    """Cached with the pawn structure."""
    king = tally.king[us]
    middle = max(1, min(file_of(king), 6))
    for file in range(middle - 1, middle + 2):
        beside = 8 * rank_of(king) + file
        pawns = pos.by_type[PAWN] & (FILE_AHEAD[us][beside] | bit(beside))
        own = rearmost_rank(us, pawns & pos.by_color[us])
        enemy = rearmost_rank(us, pawns & ~pos.by_color[us])
        row = joints.KING_FILE[file == file_of(king), edge_distance(file), own, enemy]
        credit_jointly(tally, us, king, row)


@inline
def count_castling_rights(tally: Tally, pos: Position, us: Color) -> None:
    ways = popcount(pos.castling_rooks & pos.by_color[us])
    credit(tally, us, tally.king[us], terms.CASTLING_RIGHTS[ways])


@inline
def _weak_squares(tally: Tally, us: Color) -> Bitboard:
    """What we attack and they defend with at most a king or a queen, which dare not recapture."""
    them = opponent(us)
    royal = tally.attacks_by[them][KING] | tally.attacks_by[them][QUEEN]
    return tally.attacks[us] & ~tally.double_attacks[them] & (~tally.attacks[them] | royal)


@inline
def _count_checks(tally: Tally, pos: Position, us: Color, by: PieceType, lines: Bitboard) -> int:
    """Counts the unsafe checks, and returns the number of safe ones, up to 2."""
    has_queen, kind = pieces(pos, us, QUEEN) != 0, by - KNIGHT
    checks = lines & tally.attacks_by[us][by] & ~pos.by_color[us]
    safe = ~tally.attacks[opponent(us)] | _weak_squares(tally, us) & tally.double_attacks[us]
    credit_side(tally, us, terms.UNSAFE_CHECK[has_queen, kind], popcount(checks & ~safe))
    return min(popcount(checks & safe), 2)


@inline
def _count_flank(tally: Tally, us: Color, has_queen: bool) -> None:
    them = opponent(us)
    flank = KING_FLANK[them][tally.king[them]]
    attacks = popcount(flank & tally.attacks[us]) + popcount(flank & tally.double_attacks[us])
    covered = popcount(flank & tally.attacks[them])
    credit_jointly_later(tally, us, NO_SQUARE, joints.FLANK[has_queen, attacks, covered])


@inline
def _count_lines(tally: Tally, pos: Position, us: Color, has_queen: bool) -> int:
    """Returns the number of safe checks."""
    them = opponent(us)
    king, blockers = tally.king[them], occupied_squares(pos) ^ pieces(pos, them, QUEEN)
    diagonals, straights = bishop_attacks(king, blockers), rook_attacks(king, blockers)
    open_lines = popcount((diagonals | straights) & ~pos.by_color[them])
    credit_side(tally, us, terms.OPEN_LINES[has_queen, open_lines], 1)
    knight = _count_checks(tally, pos, us, KNIGHT, KNIGHT_ATTACKS[king])
    bishop = _count_checks(tally, pos, us, BISHOP, diagonals)
    rook = _count_checks(tally, pos, us, ROOK, straights)
    queen = _count_checks(tally, pos, us, QUEEN, diagonals | straights)
    safe_checks = joints.SAFE_CHECKS[has_queen, pos.side == us, knight, bishop, rook, queen]
    credit_jointly(tally, us, NO_SQUARE, safe_checks)
    return knight + bishop + rook + queen


@inline
def _count_zone(tally: Tally, us: Color, has_queen: bool, checks: int) -> None:
    attackers = tally.zone_attackers[us]
    weak = popcount(_weak_squares(tally, us) & tally.king_zone[opponent(us)])
    # Dangers compound. A table over their rough sum draws that curve and keeps the score linear.
    tally.pressure[us] = tally.zone_hits[us] + 2 * (attackers + weak) + 3 * checks
    siege = joints.SIEGE[has_queen, attackers, weak, tally.pressure[us]]
    credit_jointly_later(tally, us, NO_SQUARE, siege)


@inline
def _ring(tally: Tally, us: Color, board: Bitboard) -> int:
    """The pattern that `board` makes around the enemy king."""
    return pattern_around(tally, opponent(us), tally.king[opponent(us)], board)


@inline
def count_king_attack(tally: Tally, pos: Position, us: Color) -> None:
    them, has_queen = opponent(us), pieces(pos, us, QUEEN) != 0
    checks = _count_lines(tally, pos, us, has_queen)
    tally.safe_checks[us] = checks
    _count_zone(tally, us, has_queen, checks)
    flights = tally.attacks_by[them][KING] & ~pos.by_color[them] & ~tally.attacks[us]
    credit_later(tally, us, NO_SQUARE, terms.KING_RING[0, _ring(tally, us, tally.attacks[us])])
    weak = _weak_squares(tally, us)
    credit_later(tally, us, NO_SQUARE, terms.KING_RING[1, _ring(tally, us, weak)])
    credit_jointly_later(
        tally, us, NO_SQUARE, joints.FLIGHTS[checks > 0, _ring(tally, us, flights)]
    )
    _count_flank(tally, us, has_queen)
