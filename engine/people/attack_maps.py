"""What each side attacks in a position, and how much danger each piece is in."""

from engine.board.attacks import PAWN_ATTACKS, piece_attacks
from engine.board.bitboards import (
    EMPTY,
    Bitboard,
    Square,
    contains,
    eastward,
    forward,
    squares,
    westward,
)
from engine.board.pieces import (
    BISHOP,
    KING,
    KNIGHT,
    NO_PIECE_TYPE,
    PAWN,
    Color,
    Piece,
    PieceType,
    color_of,
    opponent,
    type_of,
)
from engine.board.position import Position, occupied_squares, pieces
from engine.native import Array, Record, array, inline, outline, record

# These are the degrees of danger that a piece can be in:
# - A DEFENDED piece is not attacked. Nor is a LOOSE piece, but that one has no defender.
# - A HELD piece is defended, and is attacked only by more valuable pieces.
# - A TRADABLE piece is defended, and is attacked by a piece of equal value.
# - An OUTNUMBERED piece has one defender and at least two attackers.
# - A HANGING piece is attacked and has no defender.
# - An OUTRANKED piece is attacked by a less valuable piece.
DEFENDED, LOOSE, HELD, TRADABLE, OUTNUMBERED, HANGING, OUTRANKED = range(7)


@record
class AttackMaps(Record):
    """The squares that each side attacks. Every array is indexed by colour first.

    `by_type` holds the attacks of one type of piece, and `by_lesser` those of all the pieces that
    are worth less than that type. `in_danger` holds the pieces that are attacked and undefended, or
    are attacked by a less valuable piece.
    """

    once: Array[Bitboard] = array(2)
    twice: Array[Bitboard] = array(2)
    by_type: Array[Array[Bitboard]] = array(2, 6)
    by_lesser: Array[Array[Bitboard]] = array(2, 6)
    in_danger: Array[Bitboard] = array(2)


@outline
def attacks_of(piece: Piece, square: Square, occupied: Bitboard) -> Bitboard:
    if type_of(piece) == PAWN:
        return PAWN_ATTACKS[color_of(piece)][square]
    return piece_attacks(type_of(piece), square, occupied)


@inline
def _map_side(maps: AttackMaps, pos: Position, color: Color) -> None:
    ahead, by_type = forward(color, pieces(pos, color, PAWN)), maps.by_type[color]
    once, twice = westward(ahead) | eastward(ahead), westward(ahead) & eastward(ahead)
    maps.by_lesser[color][PAWN], by_type[PAWN] = EMPTY, once
    for piece_type in range(KNIGHT, KING + 1):
        maps.by_lesser[color][piece_type], by_type[piece_type] = once, EMPTY
        for square in squares(pieces(pos, color, piece_type)):
            attacks = piece_attacks(piece_type, square, occupied_squares(pos))
            by_type[piece_type] |= attacks
            twice |= once & attacks
            once |= attacks
    maps.by_lesser[color][BISHOP] = by_type[PAWN]
    maps.once[color], maps.twice[color] = once, twice


@outline
def map_attacks(maps: AttackMaps, pos: Position) -> None:
    for color in range(2):
        _map_side(maps, pos, color)
    for color in range(2):
        unsafe = maps.once[opponent(color)] & ~maps.once[color]
        for piece_type in range(KNIGHT, KING):
            unsafe |= maps.by_lesser[opponent(color)][piece_type] & pos.by_type[piece_type]
        maps.in_danger[color] = unsafe & pos.by_color[color] & ~pos.by_type[KING]


@outline
def danger_of(maps: AttackMaps, piece: Piece, square: Square) -> int:
    us, them = color_of(piece), opponent(color_of(piece))
    if not contains(maps.once[them], square):
        return DEFENDED if contains(maps.once[us], square) else LOOSE
    if contains(maps.by_lesser[them][type_of(piece)], square):
        return OUTRANKED
    if not contains(maps.once[us], square):
        return HANGING
    by_equal = maps.by_type[them][type_of(piece)]
    if KNIGHT <= type_of(piece) <= BISHOP:
        by_equal = maps.by_type[them][KNIGHT] | maps.by_type[them][BISHOP]
    if contains(by_equal, square):
        return TRADABLE
    return OUTNUMBERED if contains(maps.twice[them] & ~maps.twice[us], square) else HELD


@outline
def least_type(pos: Position, among: Bitboard) -> PieceType:
    least = NO_PIECE_TYPE
    for piece_type in range(KING, PAWN - 1, -1):
        least = piece_type if among & pos.by_type[piece_type] else least
    return least


@outline
def greatest_type(pos: Position, among: Bitboard) -> PieceType:
    greatest = NO_PIECE_TYPE
    for piece_type in range(PAWN, KING + 1):
        greatest = piece_type if among & pos.by_type[piece_type] else greatest
    return greatest
