"""What knights, bishops, rooks and queens can do. Also fills in the attack maps."""

from engine.board.attacks import KING_ATTACKS, pawn_attacks, piece_attacks
from engine.board.bitboards import (
    CENTER,
    Bitboard,
    Square,
    all_ahead,
    eastward,
    forward,
    same_shade,
    several,
    sideways,
    squares,
    westward,
)
from engine.board.pieces import (
    BISHOP,
    BLACK,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    Color,
    PieceType,
    opponent,
)
from engine.board.position import (
    Position,
    non_pawn_pieces,
    occupied_squares,
    pieces,
    straight_sliders,
)
from engine.board.sliders import bishop_attacks
from engine.evaluation import joints, terms
from engine.evaluation.tally import Tally, credit, credit_jointly, credit_jointly_later, credit_side
from engine.evaluation.zones import HOME_CENTER, KING_ZONE, OUTPOST_RANKS
from engine.native import Array, bits_at, inline, popcount


@inline
def _map_pawn_cover(cover: Array[Bitboard], pos: Position, us: Color) -> None:
    """A hole is a square that no enemy pawn can ever attack, and an outpost one that ours holds."""
    ours, them = pieces(pos, us, PAWN), opponent(us)
    cover[joints.OWN_PAWN_AHEAD] = all_ahead(them, ours)
    cover[joints.ENEMY_PAWN_AHEAD] = all_ahead(them, pieces(pos, them, PAWN))
    cover[joints.HOLE] = OUTPOST_RANKS[us] & ~sideways(cover[joints.ENEMY_PAWN_AHEAD])
    cover[joints.OUTPOST] = cover[joints.HOLE] & pawn_attacks(us, ours)


@inline
def map_pawn_and_king_attacks(tally: Tally, pos: Position, us: Color) -> None:
    ahead = forward(us, pieces(pos, us, PAWN))
    by_pawns, by_king = pawn_attacks(us, pieces(pos, us, PAWN)), KING_ATTACKS[tally.king[us]]
    by_two_pawns = westward(ahead) & eastward(ahead)
    tally.attacks_by[us][PAWN], tally.attacks_by[us][KING] = by_pawns, by_king
    tally.attacks[us] = by_pawns | by_king
    tally.double_attacks[us] = by_two_pawns | by_pawns & by_king
    _map_pawn_cover(tally.pawn_cover[us], pos, us)
    tally.king_zone[us] = KING_ZONE[tally.king[us]] & ~by_two_pawns
    tally.zone_attackers[us] = tally.zone_hits[us] = 0


@inline
def _blocked_pawns(pos: Position, us: Color) -> Bitboard:
    return pieces(pos, us, PAWN) & forward(opponent(us), occupied_squares(pos))


@inline
def blockers_of(pos: Position, us: Color, piece_type: PieceType) -> Bitboard:
    """A bishop or rook sees through the pieces that it backs up, and through an enemy queen."""
    if piece_type == BISHOP:
        return occupied_squares(pos) ^ pos.by_type[QUEEN]
    if piece_type == ROOK:
        return occupied_squares(pos) ^ pos.by_type[QUEEN] ^ pieces(pos, us, ROOK)
    return occupied_squares(pos)


@inline
def useful_squares(tally: Tally, pos: Position, us: Color) -> Bitboard:
    """Those that count towards a piece's mobility."""
    return ~(tally.attacks_by[opponent(us)][PAWN] | _blocked_pawns(pos, us) | pieces(pos, us, KING))


@inline
def _mobility_level(piece_type: PieceType, moves: int) -> int:
    """From 0 to 7, and so coarser for a piece that has more moves."""
    if piece_type == KNIGHT:
        return min(moves, 7)
    return (moves + 2) >> 2 if piece_type == QUEEN else (moves + 1) >> 1


@inline
def _count_safe_moves(
    tally: Tally, pos: Position, us: Color, piece_type: PieceType, square: Square, attacks: Bitboard
) -> None:
    by = tally.attacks_by[opponent(us)]
    forbidden = pos.by_color[us] | by[PAWN]
    if piece_type >= ROOK:
        forbidden |= by[KNIGHT] | by[BISHOP]
    if piece_type == QUEEN:
        forbidden |= by[ROOK]
    level = _mobility_level(piece_type, popcount(attacks & ~forbidden))
    post = joints.PIECE_POST[piece_type - KNIGHT, square ^ tally.view[us], level]
    credit_jointly_later(tally, us, square, post)


@inline
def _has_own_term(
    tally: Tally, pos: Position, us: Color, piece_type: PieceType, square: Square, attacks: Bitboard
) -> bool:
    """Whether the one term that is only for this type of piece applies.

    A knight reaches an outpost, a bishop sees across the centre, or a rook backs up a piece.
    """
    if piece_type == KNIGHT:
        return attacks & tally.pawn_cover[us][joints.OUTPOST] & ~pos.by_color[us] != 0
    if piece_type == BISHOP:
        return several(bishop_attacks(square, pos.by_type[PAWN]) & CENTER)
    return piece_type == ROOK and attacks & straight_sliders(pos) & pos.by_color[us] != 0


@inline
def _count_role(
    tally: Tally, pos: Position, us: Color, piece_type: PieceType, square: Square, attacks: Bitboard
) -> None:
    """Its part in the attack on the king, its file, and how safe it is from pawns."""
    hits = popcount(attacks & tally.king_zone[opponent(us)])
    tally.zone_attackers[us] += hits > 0
    tally.zone_hits[us] += hits
    has_queen, kind = pieces(pos, us, QUEEN) != 0, piece_type - KNIGHT
    has_own_term = _has_own_term(tally, pos, us, piece_type, square, attacks)
    cover = bits_at(tally.pawn_cover[us], square)
    credit_jointly(tally, us, square, joints.PIECE_ROLE[has_queen, kind, hits, has_own_term, cover])


@inline
def _count_shade(tally: Tally, pos: Position, us: Color, bishop: Square) -> None:
    pawns = pos.by_type[PAWN] & same_shade(bishop)
    own, enemy = popcount(pawns & pos.by_color[us]), popcount(pawns & ~pos.by_color[us])
    blocked = popcount(pawns & _blocked_pawns(pos, us))
    credit_jointly(tally, us, bishop, joints.BISHOP_SHADE[own, blocked, enemy])


@inline
def _count_type(tally: Tally, pos: Position, us: Color, piece_type: PieceType) -> None:
    tally.attacks_by[us][piece_type] = 0
    kind = piece_type - KNIGHT
    for square in squares(pieces(pos, us, piece_type)):
        attacks = piece_attacks(piece_type, square, blockers_of(pos, us, piece_type))
        tally.attacks_by[us][piece_type] |= attacks
        tally.double_attacks[us] |= tally.attacks[us] & attacks
        tally.attacks[us] |= attacks
        mobility = popcount(attacks & useful_squares(tally, pos, us))
        # No piece has more moves than the table has steps, so adding them spares the clamp.
        credit(tally, us, square, terms.MOBILITY[kind, 0] + mobility)
        _count_safe_moves(tally, pos, us, piece_type, square, attacks)
        _count_role(tally, pos, us, piece_type, square, attacks)
        if piece_type == BISHOP:
            _count_shade(tally, pos, us, square)


@inline
def _count_both_sides(tally: Tally, pos: Position, piece_type: PieceType) -> None:
    _count_type(tally, pos, WHITE, piece_type)
    _count_type(tally, pos, BLACK, piece_type)


@inline
def count_piece_activity(tally: Tally, pos: Position) -> None:
    """Cheapest first, so that each knows what the lesser enemies attack."""
    # Written out so that each type gets a loop of its own, with its tests folded away.
    _count_both_sides(tally, pos, KNIGHT)
    _count_both_sides(tally, pos, BISHOP)
    _count_both_sides(tally, pos, ROOK)
    _count_both_sides(tally, pos, QUEEN)


@inline
def firmly_held(tally: Tally, color: Color) -> Bitboard:
    outnumbering = tally.double_attacks[color] & ~tally.double_attacks[opponent(color)]
    return tally.attacks_by[color][PAWN] | outnumbering


@inline
def count_space(tally: Tally, pos: Position, us: Color) -> None:
    them = opponent(us)
    behind_pawns = tally.pawn_cover[us][joints.OWN_PAWN_AHEAD]
    room = popcount(HOME_CENTER[us] & behind_pawns & ~tally.attacks[them])
    credit_side(tally, us, terms.SPACE[popcount(non_pawn_pieces(pos, us))], room)
    contested = tally.attacks[us] & tally.attacks[them] & ~firmly_held(tally, them)
    credit_side(tally, us, terms.RESTRICTED, popcount(contested))
