"""What the attack maps say of a quiet move: what it attacks, saves and leaves hanging.

The histories know only how a move has fared elsewhere. Threat scores are in the same unit.
"""

from engine.board.attacks import KING_ATTACKS, KNIGHT_ATTACKS, PAWN_ATTACKS, pawn_attacks
from engine.board.bitboards import (
    EMPTY,
    Bitboard,
    all_ahead,
    bit,
    contains,
    rank_mask,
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
from engine.native import Array, Record, array, inline, local, record
from engine.search.parameters import Parameters


@record
class _SquaresByType(Record):
    by_type: Array[Bitboard] = array(6)


@record
class _Cover(Record):
    once: Bitboard
    twice: Bitboard


@record
class ThreatMap(Record):
    """Squares for each type of piece to go to, and the pieces that are in danger where they are."""

    checks: _SquaresByType
    attacks: _SquaresByType  # on a greater piece
    loose_attacks: _SquaresByType  # attacks on an undefended piece, and a passed pawn's advance
    rescues: _SquaresByType  # defends one of `undefended`
    exposed: _SquaresByType  # to a lesser piece
    unguarded: _SquaresByType  # attacked, and not defended once the piece stands there
    outranked: Bitboard  # attacked by a lesser piece
    undefended: Bitboard  # attacked by no lesser piece, but with no defender


@inline
def _add_cover(cover: _Cover, attacks: Bitboard) -> None:
    cover.twice |= cover.once & attacks
    cover.once |= attacks


@inline
def _map_cover(cover: _Cover, pos: Position) -> None:
    us, occupied = pos.side, occupied_squares(pos)
    cover.once, cover.twice = pawn_attacks(us, pieces(pos, us, PAWN)), EMPTY
    _add_cover(cover, KING_ATTACKS[king_square(pos, us)])
    for square in squares(pieces(pos, us, KNIGHT)):
        _add_cover(cover, KNIGHT_ATTACKS[square])
    for square in squares(diagonal_sliders(pos) & pos.by_color[us]):
        _add_cover(cover, bishop_attacks(square, occupied))
    for square in squares(straight_sliders(pos) & pos.by_color[us]):
        _add_cover(cover, rook_attacks(square, occupied))


@inline
def _find_approaches(found: _SquaresByType, pos: Position, targets: Bitboard) -> None:
    """From where each type of piece would attack, or defend, one of `targets`."""
    them, occupied, by_type = opponent(pos.side), occupied_squares(pos), found.by_type
    knight = bishop = rook = king = EMPTY
    for square in squares(targets):
        knight |= KNIGHT_ATTACKS[square]
        bishop |= bishop_attacks(square, occupied)
        rook |= rook_attacks(square, occupied)
        king |= KING_ATTACKS[square]
    by_type[PAWN] = pawn_attacks(them, targets & ~rank_mask(them, 7))
    by_type[KNIGHT], by_type[BISHOP], by_type[ROOK] = knight, bishop, rook
    by_type[QUEEN], by_type[KING] = bishop | rook, king


@inline
def _find_checks(checks: _SquaresByType, pos: Position) -> None:
    them = opponent(pos.side)
    king, occupied, by_type = king_square(pos, them), occupied_squares(pos), checks.by_type
    by_type[PAWN], by_type[KNIGHT] = PAWN_ATTACKS[them][king], KNIGHT_ATTACKS[king]
    by_type[BISHOP], by_type[ROOK] = bishop_attacks(king, occupied), rook_attacks(king, occupied)
    by_type[QUEEN], by_type[KING] = by_type[BISHOP] | by_type[ROOK], EMPTY


@inline
def _compare_ranks(threat_map: ThreatMap, pos: Position) -> None:
    """Where a piece would attack a greater one, and where a lesser one would attack it."""
    them, occupied = opponent(pos.side), occupied_squares(pos)
    attacks, exposed = threat_map.attacks.by_type, threat_map.exposed.by_type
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
    attacks[PAWN] = pawn_attacks(them, non_pawn_pieces(pos, them) & ~rank_mask(them, 7))
    attacks[KNIGHT], attacks[BISHOP], attacks[ROOK] = knight, bishop, rook
    attacks[QUEEN] = attacks[KING] = exposed[PAWN] = exposed[KING] = EMPTY
    exposed[KNIGHT] = exposed[BISHOP] = by_pawns
    exposed[ROOK], exposed[QUEEN] = by_minors, by_minors | by_rooks


@inline
def _find_dangers(threat_map: ThreatMap, pos: Position, threats: Bitboard, cover: _Cover) -> None:
    own, outranked = pos.by_color[pos.side], EMPTY
    for piece_type in range(KNIGHT, KING):
        outranked |= pos.by_type[piece_type] & threat_map.exposed.by_type[piece_type]
        # A piece covers the square that it goes to, so it needs another to cover it as well.
        threat_map.unguarded.by_type[piece_type] = threats & ~cover.twice
    threat_map.unguarded.by_type[PAWN], threat_map.unguarded.by_type[KING] = (
        threats & ~cover.once,
        EMPTY,
    )
    threat_map.outranked = own & outranked
    threat_map.undefended = own & threats & ~(cover.once | outranked | pos.by_type[KING])


@inline
def map_threats(threat_map: ThreatMap, pos: Position, threats: Bitboard) -> None:
    them, cover = opponent(pos.side), local(_Cover)
    _map_cover(cover, pos)
    _find_checks(threat_map.checks, pos)
    _compare_ranks(threat_map, pos)
    _find_dangers(threat_map, pos, threats, cover)
    loose = pos.by_color[them] & ~(threats | cover.once | pos.by_type[KING])
    _find_approaches(threat_map.loose_attacks, pos, loose)
    _find_approaches(threat_map.rescues, pos, threat_map.undefended)
    stopped = all_ahead(them, pieces(pos, them, PAWN))
    threat_map.loose_attacks.by_type[PAWN] |= ENEMY_HALF[pos.side] & ~(stopped | sideways(stopped))


@inline
def score_target(threat_map: ThreatMap, params: Parameters, pos: Position, move: Move) -> int:
    kind, target = type_of(moved_piece(pos, move)), target_of(move)
    return (
        params.check_order_bonus * contains(threat_map.checks.by_type[kind], target)
        + params.attack_order_bonus * contains(threat_map.attacks.by_type[kind], target)
        + params.tease_order_bonus * contains(threat_map.loose_attacks.by_type[kind], target)
        - params.exposed_order_penalty * contains(threat_map.exposed.by_type[kind], target)
        - params.unguarded_order_penalty * contains(threat_map.unguarded.by_type[kind], target)
    )


@inline
def score_escape(threat_map: ThreatMap, params: Parameters, pos: Position, move: Move) -> int:
    """Zero unless some piece is outranked or undefended."""
    kind, origin = type_of(moved_piece(pos, move)), origin_of(move)
    left = (threat_map.outranked | threat_map.undefended) & ~(pos.by_type[PAWN] | bit(origin))
    flees = contains(threat_map.undefended, origin)
    rescues = contains(threat_map.rescues.by_type[kind], target_of(move)) & (not flees)
    return (
        params.pawn_threat_order * contains(threat_map.outranked, origin)
        + params.flight_order_bonus * flees
        + params.rescue_order_bonus * rescues
        - params.hanging_order_penalty * (left != 0)
    )
