"""Flips and mirrors the board for each side, so that both colours and wings share their weights."""

from engine.board.attacks import KING_ATTACKS
from engine.board.bitboards import Bitboard, Square, file_of, relative_square
from engine.board.pieces import BLACK, WHITE, Color
from engine.evaluation.state import EvalState
from engine.native import Array, UInt8, inline, rotate_left, table

_MIRROR_FILES = 7


@inline
def view_of(color: Color, king: Square) -> int:
    """Return the XOR mask that converts a square to `color`'s view of the board.

    In that view, `color`'s back rank is rank 1 and its king is on files e to h.
    """
    return relative_square(color, _MIRROR_FILES if file_of(king) < 4 else 0)


@inline
def on_opposite_wings(state: EvalState) -> bool:
    return (state.view[WHITE] ^ state.view[BLACK]) & _MIRROR_FILES != 0


def _pattern_in_view(view: int, block: int) -> int:
    """Convert a 3x3 block of bits to an 8-bit pattern of the squares around its centre.

    The block has its top rank in the lowest bits. Bit 1 of `view` is set for Black, and bit 0 is
    set if the files are mirrored.
    """
    rows = (0, 1, 2) if view & 2 else (2, 1, 0)
    columns = (2, 1, 0) if view & 1 else (0, 1, 2)
    around = [3 * row + column for row in rows for column in columns if (row, column) != (1, 1)]
    return sum((block >> place & 1) << index for index, place in enumerate(around))


_PATTERN: Array[Array[UInt8]] = table(UInt8, (4, 512), _pattern_in_view)


@inline
def pattern_around(state: EvalState, us: Color, square: Square, board: Bitboard) -> int:
    """Return an 8-bit pattern of the squares next to `square` that are in `board`.

    The pattern is oriented as `us` sees the board.
    """
    corner = rotate_left(board & KING_ATTACKS[square], 9 - square)
    # The multiplication packs the three rows of three bits into the top nine bits. It reverses the
    # order of the rows, because in that order the partial products never overlap or carry.
    block = corner * (1 << 61 | 1 << 50 | 1 << 39) >> 55
    return _PATTERN[2 * us + (state.view[us] & 1)][block]
