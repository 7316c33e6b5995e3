"""A move in 16 bits: origin, target and kind. Castling is the king taking its own rook."""

from typing import TypeAlias

from engine.board.bitboards import Square
from engine.board.pieces import KNIGHT, PieceType
from engine.native import MOST_LISTED, Array, Record, UInt16, array, inline, record

Move: TypeAlias = int
NO_MOVE = 0

# The four kinds from PROMOTION up promote to a knight, bishop, rook and queen.
NORMAL, CASTLING, EN_PASSANT, PROMOTION = 0, 1, 2, 4

# Enough for any placement at all: a square is reached along at most eight lines, and a knight,
# which adds eight moves, takes away the square that it stands on.
MAX_MOVES = 512


@record
class MoveList(Record):
    count: int
    moves: Array[UInt16] = array(MAX_MOVES + MOST_LISTED)  # `list_bits` writes past the last move


@inline
def encode_move(origin: Square, target: Square, kind: int) -> Move:
    return origin | target << 6 | kind << 12


@inline
def promotion_kind(piece_type: PieceType) -> int:
    return PROMOTION + piece_type - KNIGHT


@inline
def origin_of(move: Move) -> Square:
    return move & 63


@inline
def target_of(move: Move) -> Square:
    return move >> 6 & 63


@inline
def kind_of(move: Move) -> int:
    return move >> 12


@inline
def is_promotion(move: Move) -> bool:
    return kind_of(move) >= PROMOTION


@inline
def promoted_type(move: Move) -> PieceType:
    return kind_of(move) - PROMOTION + KNIGHT


@inline
def castled_squares(king: Square, rook: Square) -> tuple[Square, Square]:
    """Where king and rook end up: the g and f files, or the c and d files."""
    a_file = king & 56
    return (a_file + 6, a_file + 5) if rook > king else (a_file + 2, a_file + 3)
