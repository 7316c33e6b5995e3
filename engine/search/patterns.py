"""Hashes of parts of a position, by which the search knows one that is like it in that part.

A hash is the sum of a random number for each piece in its part. They lie side by side, so that a
move updates them all with three vector instructions.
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
# The regions are four squares by four, and each overlaps its neighbours by half.
REGION_COUNT = 9
PART_COUNT = FIRST_REGION + REGION_COUNT
SLOT_COUNT = 1 << 13
_LANES = 16


@record
class Patterns(Record):
    hashes: Array[Int16] = array(_LANES)


def is_in_part(piece: int, square: int, part: int) -> bool:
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


def _share(piece: int, square: int, part: int) -> int:
    key = random_key("pattern", piece, square, part)
    return key % SLOT_COUNT if is_in_part(piece, square, part) else 0


_SHARES: Array[Array[Array[Int16]]] = table(Int16, (NO_PIECE + 1, 64, _LANES), _share)


@outline
def recount_patterns(patterns: Patterns, pos: Position) -> None:
    clear(patterns)
    for square in squares(occupied_squares(pos)):
        add_lanes(patterns.hashes, _SHARES[pos.piece_on[square]][square], 1)


@inline
def follow_patterns(patterns: Patterns, before: Position, move: Move, after: Position) -> None:
    """Bring the hashes of a position to those of its child."""
    if kind_of(move) != NORMAL:
        recount_patterns(patterns, after)
        return
    piece, target = moved_piece(before, move), target_of(move)
    add_lanes(patterns.hashes, _SHARES[piece][origin_of(move)], -1)
    add_lanes(patterns.hashes, _SHARES[before.piece_on[target]][target], -1)
    add_lanes(patterns.hashes, _SHARES[piece][target], 1)


@inline
def slot_of(patterns: Patterns, part: int) -> int:
    return patterns.hashes[part] & SLOT_COUNT - 1
