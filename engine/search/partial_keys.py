"""Partial keys: hashes of parts of a position, which index the correction histories.

The parts are the pawns, each side's other pieces, the minor pieces, the major pieces, and nine
regions of the board. A part's key is the sum of a random number for each piece in it. The keys are
the lanes of one SIMD vector, so a move updates all of them with three vector additions.
"""

from engine.board.bitboards import file_of, rank_of, squares
from engine.board.moves import NORMAL, Move, kind_of, origin_of, target_of
from engine.board.pieces import BISHOP, KING, KNIGHT, NO_PIECE, PAWN, color_of, type_of
from engine.board.position import Position, moved_piece, occupied_squares
from engine.board.zobrist import random_key
from engine.native import (
    Array,
    Int16,
    Record,
    add_lanes,
    array,
    clear,
    inline,
    outline,
    record,
    table,
)

PAWNS, WHITE_PIECES, BLACK_PIECES, MINORS, MAJORS, FIRST_REGION = range(6)
# Each region is a 4x4 block of squares that overlaps its neighbours by half.
REGION_COUNT = 9
PART_COUNT = FIRST_REGION + REGION_COUNT
SLOT_COUNT = 1 << 13
_LANES = 16


@record
class PartialKeys(Record):
    hashes: Array[Int16] = array(_LANES)


def is_in_part(piece: int, square: int, part: int) -> bool:
    """Test whether a piece counts in one partial hash key, such as that of the pawns.

    Kings count as both minor and major pieces.
    """
    if piece == NO_PIECE or part >= PART_COUNT:
        return False
    if part >= FIRST_REGION:
        row, column = divmod(part - FIRST_REGION, 3)
        return 0 <= file_of(square) - 2 * column < 4 and 0 <= rank_of(square) - 2 * row < 4
    if (kind := type_of(piece)) == PAWN:
        return part == PAWNS
    if part in (MINORS, MAJORS):
        return kind == KING or (kind in (KNIGHT, BISHOP)) == (part == MINORS)
    return part == WHITE_PIECES + color_of(piece)


def _piece_key(piece: int, square: int, part: int) -> int:
    key = random_key("pattern", piece, square, part)
    return key % SLOT_COUNT if is_in_part(piece, square, part) else 0


_PIECE_KEYS: Array[Array[Array[Int16]]] = table(Int16, (NO_PIECE + 1, 64, _LANES), _piece_key)


@outline
def compute_partial_keys(partial_keys: PartialKeys, pos: Position) -> None:
    clear(partial_keys)
    for square in squares(occupied_squares(pos)):
        add_lanes(partial_keys.hashes, _PIECE_KEYS[pos.piece_on[square]][square], 1)


@inline
def update_partial_keys(
    partial_keys: PartialKeys, before: Position, move: Move, after: Position
) -> None:
    """Update the keys from the position `before` a move to the position `after` it."""
    if kind_of(move) != NORMAL:
        compute_partial_keys(partial_keys, after)
        return
    piece, target = moved_piece(before, move), target_of(move)
    add_lanes(partial_keys.hashes, _PIECE_KEYS[piece][origin_of(move)], -1)
    add_lanes(partial_keys.hashes, _PIECE_KEYS[before.piece_on[target]][target], -1)
    add_lanes(partial_keys.hashes, _PIECE_KEYS[piece][target], 1)


@inline
def slot_of(partial_keys: PartialKeys, part: int) -> int:
    """Return the index of this position in the correction history for `part`."""
    return partial_keys.hashes[part] & SLOT_COUNT - 1
