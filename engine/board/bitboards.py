"""Squares, and sets of squares as 64-bit words: a1 is bit 0 and h8 is bit 63."""

from typing import TypeAlias

from engine.board.pieces import WHITE, Color
from engine.native import Array, Int8, UInt64, inline, rotate_left, set_bits, table, uint64

Square: TypeAlias = int
Bitboard: TypeAlias = UInt64

NO_SQUARE = 64
EMPTY = uint64(0)
EVERYWHERE = uint64(-1)
FILE_A = uint64(0x0101010101010101)
FILE_H = uint64(FILE_A << 7)
RANK_1 = uint64(0xFF)
DARK_SQUARES = uint64(0xAA55AA55AA55AA55)
CENTER = uint64(0x0000001818000000)

squares = set_bits


@inline
def bit(square: Square) -> Bitboard:
    return uint64(1) << square


@inline
def contains(board: Bitboard, square: Square) -> bool:
    return board >> square & 1 != 0


@inline
def several(board: Bitboard) -> bool:
    return board & (board - 1) != 0


@inline
def file_of(square: Square) -> int:
    return square & 7


@inline
def rank_of(square: Square) -> int:
    return square >> 3


@inline
def relative_square(color: Color, square: Square) -> Square:
    """Flip the square vertically for Black, so that `color`'s back rank becomes rank 1."""
    return square ^ 56 * color


@inline
def relative_rank(color: Color, square: Square) -> int:
    return rank_of(relative_square(color, square))


@inline
def edge_distance(line: int) -> int:
    """Return the distance, 0 to 3, from a file or rank to the nearer edge."""
    return min(line, 7 - line)


@inline
def file_mask(square: Square) -> Bitboard:
    return FILE_A << file_of(square)


@inline
def rank_mask(color: Color, rank: int) -> Bitboard:
    """Return the bitboard of the rank that is `rank` steps from `color`'s back rank."""
    return RANK_1 << relative_square(color, 8 * rank)


@inline
def squares_of_same_color(square: Square) -> Bitboard:
    """Return all the squares that have the same colour as `square`."""
    return DARK_SQUARES if contains(DARK_SQUARES, square) else ~DARK_SQUARES


@inline
def pawn_step(color: Color) -> int:
    return 8 - 16 * color


@inline
def forward(color: Color, board: Bitboard) -> Bitboard:
    """Shift a bitboard one rank forwards for `color`.

    The shift is done by a rotation, which handles both colours without a branch. So `board` must
    have no square on the last rank: that square would wrap around to the first rank.
    """
    return rotate_left(board, pawn_step(color))


@inline
def westward(board: Bitboard) -> Bitboard:
    return (board & ~FILE_A) >> 1


@inline
def eastward(board: Bitboard) -> Bitboard:
    return (board & ~FILE_H) << 1


@inline
def sideways(board: Bitboard) -> Bitboard:
    return westward(board) | eastward(board)


@inline
def all_ahead(color: Color, board: Bitboard) -> Bitboard:
    """Return the front span: all squares that are ahead of a square of `board` on its file."""
    if color == WHITE:
        board |= board << 8
        board |= board << 16
        # The mask is needed when this runs as plain Python, whose integers do not wrap.
        return (board | board << 32) << 8 & EVERYWHERE
    board |= board >> 8
    board |= board >> 16
    return (board | board >> 32) >> 8


def king_distance(a: Square, b: Square) -> int:
    return max(abs(file_of(a) - file_of(b)), abs(rank_of(a) - rank_of(b)))


DISTANCE: Array[Array[Int8]] = table(Int8, (64, 64), king_distance)
