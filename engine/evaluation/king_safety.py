"""The pawns before a king, and the attack on it."""

from engine.board.attacks import KNIGHT_ATTACKS
from engine.board.bitboards import Bitboard, bit, edge_distance, file_of, rank_of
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
from engine.evaluation import terms
from engine.evaluation.placement import pattern_around
from engine.evaluation.structure import rearmost_rank
from engine.evaluation.tactics import count_forking_checks
from engine.evaluation.tally import Tally, credit, credit_side
from engine.evaluation.zones import FILE_AHEAD, KING_FLANK
from engine.native import Record, inline, local, popcount, record


@record
class _Checks(Record):
    count: int  # of safe ones, up to two for each kind of piece
    safe_kinds: int  # a bit for each kind
    risky_kinds: int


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
        credit(tally, us, king, terms.SHELTER[file == file_of(king), edge_distance(file), own])
        resistance = (own > 0) + ((own > 0) & (enemy == own + 1))
        credit(tally, us, king, terms.STORM[resistance, edge_distance(file), enemy])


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
def _count_checks(
    tally: Tally, pos: Position, us: Color, by: PieceType, lines: Bitboard, found: _Checks
) -> None:
    has_queen, officer = pieces(pos, us, QUEEN) != 0, by - KNIGHT
    checks = lines & tally.attacks_by[us][by] & ~pos.by_color[us]
    safe = ~tally.attacks[opponent(us)] | _weak_squares(tally, us) & tally.double_attacks[us]
    safe_checks = min(popcount(checks & safe), 2)
    credit_side(tally, us, terms.SAFE_CHECK[has_queen, pos.side == us, officer, safe_checks], 1)
    credit_side(tally, us, terms.UNSAFE_CHECK[has_queen, officer], popcount(checks & ~safe))
    if by != KNIGHT:
        count_forking_checks(tally, pos, us, by, checks & safe)
    found.count += safe_checks
    found.safe_kinds += (checks & safe != 0) << officer
    found.risky_kinds += (checks & ~safe != 0) << officer


@inline
def _count_lines(tally: Tally, pos: Position, us: Color, found: _Checks) -> None:
    them, has_queen = opponent(us), pieces(pos, us, QUEEN) != 0
    king, blockers = tally.king[them], occupied_squares(pos) ^ pieces(pos, them, QUEEN)
    diagonals, straights = bishop_attacks(king, blockers), rook_attacks(king, blockers)
    found.count = found.safe_kinds = found.risky_kinds = 0
    _count_checks(tally, pos, us, KNIGHT, KNIGHT_ATTACKS[king], found)
    _count_checks(tally, pos, us, BISHOP, diagonals, found)
    _count_checks(tally, pos, us, ROOK, straights, found)
    _count_checks(tally, pos, us, QUEEN, diagonals | straights, found)
    open_lines = popcount((diagonals | straights) & ~pos.by_color[them])
    credit_side(tally, us, terms.OPEN_LINES[has_queen, open_lines], 1)


@inline
def _kinds_bearing_on(tally: Tally, color: Color, zone: Bitboard) -> int:
    by = tally.attacks_by[color]
    minors = (by[KNIGHT] & zone != 0) + 2 * (by[BISHOP] & zone != 0)
    return minors + 4 * (by[ROOK] & zone != 0) + 8 * (by[QUEEN] & zone != 0)


@inline
def _count_zone(tally: Tally, us: Color, has_queen: bool, checks: int) -> None:
    them, attackers = opponent(us), tally.zone_attackers[us]
    zone = tally.king_zone[them]
    weak = popcount(_weak_squares(tally, us) & zone)
    credit_side(tally, us, terms.KING_ATTACKERS[has_queen, attackers, weak], 1)
    ours, theirs = _kinds_bearing_on(tally, us, zone), _kinds_bearing_on(tally, them, zone)
    credit_side(tally, us, terms.ZONE_FORCES[ours, theirs, weak], 1)
    # Dangers compound. A table over their rough sum draws that curve and keeps the score linear.
    tally.pressure[us] = tally.zone_hits[us] + 2 * (attackers + weak) + 3 * checks
    credit_side(tally, us, terms.KING_PRESSURE[has_queen, tally.pressure[us]], 1)


@inline
def _ring(tally: Tally, them: Color, board: Bitboard) -> int:
    return pattern_around(tally, them, tally.king[them], board)


@inline
def _count_ring(tally: Tally, us: Color, flights: Bitboard) -> None:
    them, twice = opponent(us), tally.double_attacks
    credit_side(tally, us, terms.KING_RING[0, _ring(tally, them, tally.attacks[us])], 1)
    credit_side(tally, us, terms.KING_RING[1, _ring(tally, them, _weak_squares(tally, us))], 1)
    credit_side(tally, us, terms.KING_RING[2, _ring(tally, them, flights)], 1)
    by_queen = tally.attacks_by[us][QUEEN]
    credit_side(tally, us, terms.RING_CONTEST[0, _ring(tally, them, twice[us])], 1)
    credit_side(tally, us, terms.RING_CONTEST[1, _ring(tally, them, twice[them])], 1)
    credit_side(tally, us, terms.RING_CONTEST[2, _ring(tally, them, by_queen)], 1)


@inline
def _count_flank(tally: Tally, us: Color, has_queen: bool) -> None:
    them = opponent(us)
    flank = KING_FLANK[them][tally.king[them]]
    attacks = popcount(flank & tally.attacks[us]) + popcount(flank & tally.double_attacks[us])
    credit_side(tally, us, terms.FLANK_ATTACK[has_queen, attacks], 1)
    credit_side(tally, us, terms.FLANK_DEFENCE[has_queen, popcount(flank & tally.attacks[them])], 1)


@inline
def count_king_attack(tally: Tally, pos: Position, us: Color) -> None:
    them, has_queen, checks = opponent(us), pieces(pos, us, QUEEN) != 0, local(_Checks)
    _count_lines(tally, pos, us, checks)
    _count_zone(tally, us, has_queen, checks.count)
    flights = tally.attacks_by[them][KING] & ~pos.by_color[them] & ~tally.attacks[us]
    credit_side(tally, us, terms.KING_FLIGHTS[checks.count > 0, popcount(flights)], 1)
    slot = terms.CHECKS[pos.side == us, checks.safe_kinds, checks.risky_kinds, popcount(flights)]
    credit_side(tally, us, slot, 1)
    _count_ring(tally, us, flights)
    _count_flank(tally, us, has_queen)
