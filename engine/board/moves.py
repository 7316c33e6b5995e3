"""The 16-bit encoding of a move: origin square, target square and kind.

Castling is encoded as the king capturing its own rook.
"""

from typing import TypeAlias

from engine.board.bitboards import Square
from engine.board.pieces import KNIGHT, PieceType
from engine.native import MOST_LISTED, Array, Record, UInt16, array, inline, record

Move: TypeAlias = int
NO_MOVE = 0

# The four kinds from PROMOTION upwards are promotions to a knight, bishop, rook and queen.
NORMAL, CASTLING, EN_PASSANT, PROMOTION = 0, 1, 2, 4

# This bound holds for any placement of pieces. Each of the 64 squares can be reached along at most
# eight directions, which gives 512 moves. A knight adds up to eight moves, but its own square
# cannot be a target, which removes eight of those 512. So knights do not raise the bound.
MAX_MOVES = 512


@record
class MoveList(Record):
    count: int
    # The extra room is for `list_bits`, which writes past the last move.
    moves: Array[UInt16] = array(MAX_MOVES + MOST_LISTED)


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
    """Return the king's and the rook's squares after castling: files g and f, or c and d."""
    a_file = king & 56
    return (a_file + 6, a_file + 5) if rook > king else (a_file + 2, a_file + 3)
