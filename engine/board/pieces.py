"""Colours, piece types and pieces."""

from typing import TypeAlias

from engine.native import inline

Color: TypeAlias = int
WHITE, BLACK = range(2)

PieceType: TypeAlias = int
PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, NO_PIECE_TYPE = range(7)

Piece: TypeAlias = int
PIECE_COUNT = 12
NO_PIECE = 2 * NO_PIECE_TYPE


@inline
def opponent(color: Color) -> Color:
    return color ^ 1


@inline
def make_piece(color: Color, piece_type: PieceType) -> Piece:
    return 2 * piece_type + color


@inline
def type_of(piece: Piece) -> PieceType:
    return piece >> 1


@inline
def color_of(piece: Piece) -> Color:
    return piece & 1
