"""Bitboards for regions of the board that several evaluation terms use."""

import chess

from engine.board.bitboards import (
    Bitboard,
    Square,
    all_ahead,
    bit,
    file_of,
    rank_mask,
    rank_of,
    sideways,
)
from engine.board.pieces import Color
from engine.native import Array, table


def _ranks(color: Color, first: int, last: int) -> Bitboard:
    return sum(rank_mask(color, rank) for rank in range(first, last + 1))


def _files(first: int, last: int) -> Bitboard:
    return sum(chess.BB_FILES[first : last + 1])


def _king_zone(king: Square) -> Bitboard:
    """Return the 3x3 block around the king, moved inwards at an edge to keep nine squares."""
    middle = 8 * max(1, min(rank_of(king), 6)) + max(1, min(file_of(king), 6))
    return chess.BB_KING_ATTACKS[middle] | bit(middle)


def _king_flank(color: Color, king: Square) -> Bitboard:
    """Return the four files on the king's side of the board, on `color`'s first five ranks."""
    first_file = (0, 0, 0, 2, 2, 4, 4, 4)[file_of(king)]
    return _files(first_file, first_file + 3) & _ranks(color, 0, 4)


KING_ZONE: Array[Bitboard] = table(Bitboard, (64,), _king_zone)
KING_FLANK: Array[Array[Bitboard]] = table(Bitboard, (2, 64), _king_flank)
FILE_AHEAD: Array[Array[Bitboard]] = table(
    Bitboard, (2, 64), lambda color, square: all_ahead(color, bit(square))
)
NEIGHBOUR_FILES_AHEAD: Array[Array[Bitboard]] = table(
    Bitboard, (2, 64), lambda color, square: sideways(all_ahead(color, bit(square)))
)
ENEMY_HALF: Array[Bitboard] = table(Bitboard, (2,), lambda color: _ranks(color, 4, 7))
OUTPOST_RANKS: Array[Bitboard] = table(Bitboard, (2,), lambda color: _ranks(color, 3, 5))
HOME_CENTER: Array[Bitboard] = table(
    Bitboard, (2,), lambda color: _files(2, 5) & _ranks(color, 1, 4)
)
