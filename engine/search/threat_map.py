"""The threat score of a quiet move, from what it attacks, defends and leaves hanging.

History tables record only how well a move did in other positions. The threat score adds information
from the attack maps of the current position. It has the same unit as a history score, and moves are
ordered by the sum of the two.
"""

from engine.board.attacks import KING_ATTACKS, KNIGHT_ATTACKS, PAWN_ATTACKS, pawn_attacks
from engine.board.bitboards import (
    EMPTY,
    Bitboard,
    all_ahead,
    rank_mask,
    several,
    sideways,
    squares,
)
from engine.board.moves import Move, origin_of, target_of
from engine.board.pieces import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, opponent, type_of
from engine.board.position import (
    Position,
    diagonal_sliders,
    king_square,
    moved_piece,
    non_pawn_pieces,
    occupied_squares,
    pieces,
    straight_sliders,
)
from engine.board.sliders import bishop_attacks, rook_attacks
from engine.evaluation.zones import ENEMY_HALF
from engine.native import Array, Int32, Record, array, bits_at, clear, inline, local, record
from engine.search.parameters import Parameters

# The flags of a target square, for one piece type. On that square the piece would:
#   CHECKS         give check
#   ATTACKS        attack a more valuable piece
#   LOOSE_ATTACKS  attack an undefended piece, or advance as a passed pawn
#   RESCUES        defend one of our pieces that is attacked and undefended
#   EXPOSED        be attacked by a less valuable piece
#   UNGUARDED      be attacked and have no defender
CHECKS, ATTACKS, LOOSE_ATTACKS, RESCUES, EXPOSED, UNGUARDED = range(_TARGET_FLAGS := 6)
# The flags of an origin square. The piece on it:
#   OUTRANKED       is attacked by a less valuable piece
#   UNDEFENDED      is attacked, but not by a less valuable piece, and has no defender
#   LEAVES_HANGING  would, by moving, leave behind another piece that is OUTRANKED or UNDEFENDED
OUTRANKED, UNDEFENDED, LEAVES_HANGING = range(_ORIGIN_FLAGS := 3)


@record
class _Defence(Record):
    """The squares that the side to move attacks at least once, and at least twice."""

    once: Bitboard
    twice: Bitboard


@record
class ThreatMap(Record):
    """For each flag, the bitboard of squares that have it. The arrays are padded for SIMD."""

    targets: Array[Array[Bitboard]] = array(6, 8)  # The indices are the piece type and the flag.
    origins: Array[Bitboard] = array(4)


@record
class ThreatScores(Record):
    """The threat score for each combination of origin flags and target flags."""

    by_flags: Array[Array[Int32]] = array(1 << _ORIGIN_FLAGS, 1 << _TARGET_FLAGS)


@inline
def _add_defence(defence: _Defence, attacks: Bitboard) -> None:
    defence.twice |= defence.once & attacks
    defence.once |= attacks


@inline
def _map_defence(defence: _Defence, pos: Position) -> None:
    us, occupied = pos.side, occupied_squares(pos)
    defence.once, defence.twice = pawn_attacks(us, pieces(pos, us, PAWN)), EMPTY
    _add_defence(defence, KING_ATTACKS[king_square(pos, us)])
    for square in squares(pieces(pos, us, KNIGHT)):
        _add_defence(defence, KNIGHT_ATTACKS[square])
    for square in squares(diagonal_sliders(pos) & pos.by_color[us]):
        _add_defence(defence, bishop_attacks(square, occupied))
    for square in squares(straight_sliders(pos) & pos.by_color[us]):
        _add_defence(defence, rook_attacks(square, occupied))


@inline
def _find_attacking_squares(
    threat_map: ThreatMap, flag: int, pos: Position, subjects: Bitboard
) -> None:
    """Set `flag` on the squares from which each piece type would attack or defend `subjects`."""
    them, occupied, by_type = opponent(pos.side), occupied_squares(pos), threat_map.targets
    knight = bishop = rook = king = EMPTY
    for square in squares(subjects):
        knight |= KNIGHT_ATTACKS[square]
        bishop |= bishop_attacks(square, occupied)
        rook |= rook_attacks(square, occupied)
        king |= KING_ATTACKS[square]
    by_type[PAWN][flag] = pawn_attacks(them, subjects & ~rank_mask(them, 7))
    by_type[KNIGHT][flag], by_type[BISHOP][flag], by_type[ROOK][flag] = knight, bishop, rook
    by_type[QUEEN][flag], by_type[KING][flag] = bishop | rook, king


@inline
def _find_checks(threat_map: ThreatMap, pos: Position) -> None:
    them, by_type = opponent(pos.side), threat_map.targets
    king, occupied = king_square(pos, them), occupied_squares(pos)
    bishop, rook = bishop_attacks(king, occupied), rook_attacks(king, occupied)
    by_type[PAWN][CHECKS], by_type[KNIGHT][CHECKS] = PAWN_ATTACKS[them][king], KNIGHT_ATTACKS[king]
    by_type[BISHOP][CHECKS], by_type[ROOK][CHECKS] = bishop, rook
    by_type[QUEEN][CHECKS] = bishop | rook


@inline
def _compare_piece_values(threat_map: ThreatMap, pos: Position) -> None:
    """Set the `ATTACKS` and `EXPOSED` flags for each piece type."""
    them, occupied, by_type = opponent(pos.side), occupied_squares(pos), threat_map.targets
    by_pawns = by_minors = pawn_attacks(them, pieces(pos, them, PAWN))
    by_rooks = knight = bishop = rook = EMPTY
    for square in squares(pieces(pos, them, KNIGHT)):
        by_minors |= KNIGHT_ATTACKS[square]
    for square in squares(pieces(pos, them, BISHOP)):
        by_minors |= bishop_attacks(square, occupied)
    for square in squares(pieces(pos, them, ROOK)):
        by_rooks |= rook_attacks(square, occupied)
        knight |= KNIGHT_ATTACKS[square]
        bishop |= bishop_attacks(square, occupied)
    for square in squares(pieces(pos, them, QUEEN)):
        knight |= KNIGHT_ATTACKS[square]
        bishop |= bishop_attacks(square, occupied)
        rook |= rook_attacks(square, occupied)
    by_type[PAWN][ATTACKS] = pawn_attacks(them, non_pawn_pieces(pos, them) & ~rank_mask(them, 7))
    by_type[KNIGHT][ATTACKS], by_type[BISHOP][ATTACKS] = knight, bishop
    by_type[ROOK][ATTACKS] = rook
    by_type[KNIGHT][EXPOSED] = by_type[BISHOP][EXPOSED] = by_pawns
    by_type[ROOK][EXPOSED], by_type[QUEEN][EXPOSED] = by_minors, by_minors | by_rooks


@inline
def _find_dangers(
    threat_map: ThreatMap, pos: Position, threats: Bitboard, defence: _Defence
) -> None:
    """Set the `UNGUARDED` flags, and flag the squares on which our pieces are in danger."""
    own, outranked = pos.by_color[pos.side], EMPTY
    for piece_type in range(KNIGHT, KING):
        outranked |= own & pos.by_type[piece_type] & threat_map.targets[piece_type][EXPOSED]
        # The moving piece already attacks its own target square. So another piece defends that
        # square only if we attack it twice.
        threat_map.targets[piece_type][UNGUARDED] = threats & ~defence.twice
    threat_map.targets[PAWN][UNGUARDED] = threats & ~defence.once
    undefended = own & threats & ~(defence.once | outranked | pos.by_type[KING])
    threat_map.origins[OUTRANKED], threat_map.origins[UNDEFENDED] = outranked, undefended
    if hanging := (outranked | undefended) & ~pos.by_type[PAWN]:
        threat_map.origins[LEAVES_HANGING] = own if several(hanging) else own ^ hanging


@inline
def map_threats(threat_map: ThreatMap, pos: Position, threats: Bitboard) -> None:
    """Fill `threat_map` for the side to move. `threats` holds the opponent's attacks."""
    them, defence = opponent(pos.side), local(_Defence)
    clear(threat_map)
    _map_defence(defence, pos)
    _find_checks(threat_map, pos)
    _compare_piece_values(threat_map, pos)
    _find_dangers(threat_map, pos, threats, defence)
    loose = pos.by_color[them] & ~(threats | defence.once | pos.by_type[KING])
    _find_attacking_squares(threat_map, LOOSE_ATTACKS, pos, loose)
    _find_attacking_squares(threat_map, RESCUES, pos, threat_map.origins[UNDEFENDED])
    stopped = all_ahead(them, pieces(pos, them, PAWN))
    threat_map.targets[PAWN][LOOSE_ATTACKS] |= ENEMY_HALF[pos.side] & ~(stopped | sideways(stopped))


@inline
def _score_flags(params: Parameters, origin: int, target: int) -> int:
    flees = origin >> UNDEFENDED & 1
    return (
        params.check_order_bonus * (target >> CHECKS & 1)
        + params.attack_order_bonus * (target >> ATTACKS & 1)
        + params.loose_attack_order_bonus * (target >> LOOSE_ATTACKS & 1)
        + params.rescue_order_bonus * (target >> RESCUES & 1) * (1 - flees)
        - params.exposed_order_penalty * (target >> EXPOSED & 1)
        - params.unguarded_order_penalty * (target >> UNGUARDED & 1)
        + params.pawn_threat_order * (origin >> OUTRANKED & 1)
        + params.flight_order_bonus * flees
        - params.hanging_order_penalty * (origin >> LEAVES_HANGING & 1)
    )


@inline
def tabulate_threat_scores(scores: ThreatScores, params: Parameters) -> None:
    for origin in range(1 << _ORIGIN_FLAGS):
        for target in range(1 << _TARGET_FLAGS):
            scores.by_flags[origin][target] = _score_flags(params, origin, target)


@inline
def threat_score(scores: ThreatScores, threat_map: ThreatMap, pos: Position, move: Move) -> int:
    origin = bits_at(threat_map.origins, origin_of(move))
    target = bits_at(threat_map.targets[type_of(moved_piece(pos, move))], target_of(move))
    return scores.by_flags[origin][target]
