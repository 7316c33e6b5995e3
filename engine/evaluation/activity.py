"""What knights, bishops, rooks and queens can do. Also fills in the attack maps."""

from engine.board.attacks import KING_ATTACKS, pawn_attacks, piece_attacks
from engine.board.bitboards import (
    CENTER,
    Bitboard,
    Square,
    all_ahead,
    contains,
    eastward,
    forward,
    same_shade,
    several,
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
    occupied_squares,
    officers,
    pieces,
    straight_sliders,
)
from engine.board.sliders import bishop_attacks
from engine.evaluation import terms
from engine.evaluation.placement import place
from engine.evaluation.tally import Tally, credit, credit_side
from engine.evaluation.zones import ENEMY_HALF, FILE_AHEAD, HOME_CENTER, KING_ZONE, OUTPOST_RANKS
from engine.native import inline, popcount


@inline
def map_pawn_and_king_attacks(tally: Tally, pos: Position, us: Color) -> None:
    ahead = forward(us, pieces(pos, us, PAWN))
    by_pawns, by_king = pawn_attacks(us, pieces(pos, us, PAWN)), KING_ATTACKS[tally.king[us]]
    by_two_pawns = westward(ahead) & eastward(ahead)
    tally.attacks_by[us][PAWN], tally.attacks_by[us][KING] = by_pawns, by_king
    tally.attacks[us] = by_pawns | by_king
    tally.double_attacks[us] = by_two_pawns | by_pawns & by_king
    tally.pawn_reach[us] = by_pawns | all_ahead(us, by_pawns)
    tally.king_zone[us] = KING_ZONE[tally.king[us]] & ~by_two_pawns
    tally.zone_attackers[us] = tally.zone_hits[us] = 0


@inline
def _blocked_pawns(pos: Position, us: Color) -> Bitboard:
    return pieces(pos, us, PAWN) & forward(opponent(us), occupied_squares(pos))


@inline
def _blockers(pos: Position, us: Color, piece_type: PieceType) -> Bitboard:
    """A bishop or rook sees through the pieces that it backs up, and through an enemy queen."""
    if piece_type == BISHOP:
        return occupied_squares(pos) ^ pos.by_type[QUEEN]
    if piece_type == ROOK:
        return occupied_squares(pos) ^ pos.by_type[QUEEN] ^ pieces(pos, us, ROOK)
    return occupied_squares(pos)


@inline
def _count_mobility(
    tally: Tally, pos: Position, us: Color, officer: int, square: Square, attacks: Bitboard
) -> None:
    useless = tally.attacks_by[opponent(us)][PAWN] | _blocked_pawns(pos, us) | pieces(pos, us, KING)
    useful = attacks & ~useless
    credit(tally, us, square, terms.MOBILITY[officer, popcount(useful)])
    if tally.with_retired:
        credit(
            tally, us, square, terms.FORWARD_MOBILITY[officer, popcount(useful & ENEMY_HALF[us])]
        )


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
    moves = popcount(attacks & ~forbidden)
    # Coarser for a piece with more moves, so that each spans the same few levels.
    shift = (piece_type > KNIGHT) + (piece_type == QUEEN)
    slot = terms.SAFE_MOBILITY[piece_type - KNIGHT, square ^ tally.view[us], moves + shift >> shift]
    credit(tally, us, square, slot)


@inline
def _count_zone_attack(
    tally: Tally, pos: Position, us: Color, officer: int, square: Square, attacks: Bitboard
) -> None:
    hits = popcount(attacks & tally.king_zone[opponent(us)])
    tally.zone_attackers[us] += hits > 0
    tally.zone_hits[us] += hits
    has_queen = pieces(pos, us, QUEEN) != 0
    credit(tally, us, square, terms.ZONE_ATTACK[has_queen, officer, hits])


@inline
def _count_file_and_hole(tally: Tally, pos: Position, us: Color, officer: int, at: Square) -> None:
    pawns_ahead = FILE_AHEAD[us][at] & pos.by_type[PAWN]
    own, enemy = pawns_ahead & pos.by_color[us] != 0, pawns_ahead & ~pos.by_color[us] != 0
    holes = OUTPOST_RANKS[us] & ~tally.pawn_reach[opponent(us)]
    security = contains(holes, at) + contains(holes & tally.attacks_by[us][PAWN], at)
    credit(tally, us, at, terms.FILE_AND_HOLE[officer, own, enemy, security])


@inline
def _count_knight(tally: Tally, pos: Position, us: Color, attacks: Bitboard) -> None:
    outposts = OUTPOST_RANKS[us] & ~tally.pawn_reach[opponent(us)] & tally.attacks_by[us][PAWN]
    credit_side(tally, us, terms.REACHES_OUTPOST, attacks & outposts & ~pos.by_color[us] != 0)


@inline
def _count_bishop(tally: Tally, pos: Position, us: Color, square: Square) -> None:
    pawns = pos.by_type[PAWN] & same_shade(square)
    own = popcount(pawns & pos.by_color[us])
    blocked = popcount(pawns & _blocked_pawns(pos, us))
    credit(tally, us, square, terms.BISHOP_PAWNS[own, blocked])
    credit(tally, us, square, terms.BISHOP_TARGETS[popcount(pawns & ~pos.by_color[us])])
    sees_across = several(bishop_attacks(square, pos.by_type[PAWN]) & CENTER)
    credit_side(tally, us, terms.LONG_DIAGONAL, sees_across)


@inline
def _count_type(tally: Tally, pos: Position, us: Color, piece_type: PieceType) -> None:
    tally.attacks_by[us][piece_type] = 0
    officer = piece_type - KNIGHT
    for square in squares(pieces(pos, us, piece_type)):
        attacks = piece_attacks(piece_type, square, _blockers(pos, us, piece_type))
        tally.attacks_by[us][piece_type] |= attacks
        tally.double_attacks[us] |= tally.attacks[us] & attacks
        tally.attacks[us] |= attacks
        place(tally, pos, us, piece_type, square)
        _count_mobility(tally, pos, us, officer, square, attacks)
        _count_safe_moves(tally, pos, us, piece_type, square, attacks)
        _count_zone_attack(tally, pos, us, officer, square, attacks)
        _count_file_and_hole(tally, pos, us, officer, square)
        if piece_type == KNIGHT:
            _count_knight(tally, pos, us, attacks)
        elif piece_type == BISHOP:
            _count_bishop(tally, pos, us, square)
        elif piece_type == ROOK:
            partners = straight_sliders(pos) & pos.by_color[us]
            credit_side(tally, us, terms.ROOKS_CONNECTED, attacks & partners != 0)


@inline
def _count_both_sides(tally: Tally, pos: Position, piece_type: PieceType) -> None:
    _count_type(tally, pos, WHITE, piece_type)
    _count_type(tally, pos, BLACK, piece_type)


@inline
def count_officers(tally: Tally, pos: Position) -> None:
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
    behind_pawns = all_ahead(them, pieces(pos, us, PAWN))
    room = popcount(HOME_CENTER[us] & behind_pawns & ~tally.attacks[them])
    credit_side(tally, us, terms.SPACE[popcount(officers(pos, us))], room)
    contested = tally.attacks[us] & tally.attacks[them] & ~firmly_held(tally, them)
    credit_side(tally, us, terms.RESTRICTED, popcount(contested))
