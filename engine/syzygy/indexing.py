"""The computation of a position's index in a table.

The board is first reflected so that the leading pieces, which are the first group in the table's
piece order, stand in a standard region. The index is then a mixed-radix number. One digit is the
placement of the leading pieces. Each other digit belongs to one group of identical pieces, and says
which combination of the remaining free squares that group occupies.
"""

import functools
import itertools
import math

from engine.board.bitboards import (
    EMPTY,
    Bitboard,
    Square,
    bit,
    edge_distance,
    file_of,
    king_distance,
    rank_of,
    squares,
)
from engine.board.pieces import PAWN, Piece, color_of, type_of
from engine.board.position import Position, pieces
from engine.native import Array, Int16, Int32, inline, lowest_bit, popcount, table
from engine.syzygy.layout import MAX_PIECES, Numbering

# A `view` is a bitwise OR of these reflections. The first two constants are also the XOR masks that
# apply their reflections to a square.
_FLIP_FILES, _FLIP_RANKS, _FLIP_DIAGONAL = 7, 56, 64
_PAWN_SQUARES = 48


@functools.cache
def _leading_placements(count: int) -> dict[tuple[Square, ...], int]:
    """Number the placements of the two kings, or of three different pieces, up to symmetry.

    Symmetry is removed by two rules. The first piece must be in the quarter a1-d4. Among the pieces
    that are not on the a1-h8 diagonal, the first must be below that diagonal.
    """
    numbered = []
    for first, others in itertools.product(range(16), itertools.permutations(range(64), count - 1)):
        placement = (8 * (first >> 2) + (first & 3), *others)
        heights = [(square >> 3) - (square & 7) for square in placement]
        on_diagonal = next((place for place, height in enumerate(heights) if height), count)
        is_above = on_diagonal < count and heights[on_diagonal] > 0
        kings_touch = count == 2 and king_distance(*placement) == 1
        if not (is_above or kings_touch or placement[0] in others):
            numbered.append((on_diagonal, placement))
    return {placement: number for number, (_, placement) in enumerate(sorted(numbered))}


def _leading_number(rank: int, file: int, *others: Square) -> int:
    return _leading_placements(1 + len(others)).get((8 * rank + file, *others), 0)


@inline
def _pawn_precedence(square: Square) -> int:
    """Return the priority of a pawn's square. The leading pawn has the highest priority.

    The pawn nearest to the a or h file comes first. A tie goes to the less advanced pawn, and then
    to the pawn on the queenside.
    """
    file = file_of(square)
    return _PAWN_SQUARES - 1 - 12 * edge_distance(file) - 2 * (rank_of(square) - 1) - (file >> 2)


def _placements_before(followers: int, leader: Square) -> int:
    """Count the placements of the table's first group of pawns that are numbered before `leader`.

    The leading pawn is the pawn with the highest `_pawn_precedence`. The counted placements have
    their leading pawn on the same file as the square `leader`, but on a lower rank. `followers` is
    the number of other pawns in the group.
    """
    behind = range(8 + file_of(leader), leader, 8)
    return sum(math.comb(_pawn_precedence(square), followers) for square in behind)


def leading_pawn_placements(count: int, file: int) -> int:
    return _placements_before(count - 1, 56 + file)


_KINGS: Array[Array[Array[Int16]]] = table(Int16, (4, 4, 64), _leading_number)
_TRIPLES: Array[Array[Array[Array[Int16]]]] = table(Int16, (4, 4, 64, 64), _leading_number)
_PAWNS_BEFORE: Array[Array[Int32]] = table(Int32, (MAX_PIECES - 2, 56), _placements_before)
_CHOOSE: Array[Array[Int32]] = table(Int32, (MAX_PIECES, 64), lambda k, n: math.comb(n, k))


@inline
def _oriented(view: int, square: Square) -> Square:
    """Apply the reflections in `view` to a square."""
    square ^= view & 63
    return file_of(square) << 3 | rank_of(square) if view & _FLIP_DIAGONAL else square


@inline
def _all_oriented(view: int, group: Bitboard) -> Bitboard:
    seen = EMPTY
    for square in squares(group):
        seen |= bit(_oriented(view, square))
    return seen


@inline
def _group(pos: Position, piece: Piece, swapped: bool) -> Bitboard:
    return pieces(pos, color_of(piece) ^ swapped, type_of(piece))


@inline
def _combination(chosen: Bitboard, taken: Bitboard) -> int:
    """Return the index of the set `chosen` among all sets of its size that avoid `taken`."""
    number, count = 0, 0
    for square in squares(chosen):
        count += 1  # noqa: SIM113  (compiled code has no `enumerate`)
        number += _CHOOSE[count][square - popcount(taken & bit(square) - 1)]
    return number


@inline
def _later_digits(
    numbering: Numbering, pos: Position, swapped: bool, view: int, taken: Bitboard
) -> int:
    """Return what all groups of pieces except the first add to the position's table index.

    A group is the pieces of one type and colour, and its squares give one digit of the mixed-radix
    index. `view` holds the board's reflections, and `taken` the squares of the first group.
    """
    index, place = 0, numbering.group_size[0]
    while place < numbering.piece_count:
        piece = numbering.pieces[place]
        group = _all_oriented(view, _group(pos, piece, swapped))
        skipped = 8 * (type_of(piece) == PAWN)  # For pawns, leave out the first rank.
        index += numbering.group_weight[place] * _combination(group >> skipped, taken >> skipped)
        taken |= group
        place += numbering.group_size[place]
    return index


@inline
def _height(view: int, square: Square) -> int:
    """Return how many ranks above the a1-h8 diagonal the square is, after flipping by `view`."""
    return rank_of(square ^ view) - file_of(square ^ view)


@inline
def index_without_pawns(numbering: Numbering, pos: Position, swapped: bool) -> int:
    is_triple = numbering.group_size[0] == 3
    first = lowest_bit(_group(pos, numbering.pieces[0], swapped))
    second = lowest_bit(_group(pos, numbering.pieces[1], swapped))
    third = lowest_bit(_group(pos, numbering.pieces[2], swapped)) if is_triple else second
    view = _FLIP_FILES * (file_of(first) > 3) | _FLIP_RANKS * (rank_of(first) > 3)
    if (_height(view, first) or _height(view, second) or _height(view, third)) > 0:
        view |= _FLIP_DIAGONAL
    first, second, third = _oriented(view, first), _oriented(view, second), _oriented(view, third)
    rank, file = rank_of(first), file_of(first)
    digit = _TRIPLES[rank][file][second][third] if is_triple else _KINGS[rank][file][second]
    taken = bit(first) | bit(second) | bit(third)
    return numbering.group_weight[0] * digit + _later_digits(numbering, pos, swapped, view, taken)


@inline
def leading_pawn(numbering: Numbering, pos: Position, swapped: bool) -> Square:
    """Return the leading pawn's square, with the ranks flipped if the colours are swapped."""
    pawns = _all_oriented(_FLIP_RANKS * swapped, _group(pos, numbering.pieces[0], swapped))
    leader = lowest_bit(pawns)
    for square in squares(pawns):
        leader = square if _pawn_precedence(square) > _pawn_precedence(leader) else leader
    return leader


@inline
def index_with_pawns(numbering: Numbering, pos: Position, swapped: bool, leader: Square) -> int:
    mirror = _FLIP_FILES * (file_of(leader) > 3)
    view, leader = _FLIP_RANKS * swapped | mirror, leader ^ mirror
    pawns, followers = _all_oriented(view, _group(pos, numbering.pieces[0], swapped)), EMPTY
    for square in squares(pawns ^ bit(leader)):
        followers |= bit(_pawn_precedence(square))
    digit = _PAWNS_BEFORE[popcount(followers)][leader] + _combination(followers, EMPTY)
    return numbering.group_weight[0] * digit + _later_digits(numbering, pos, swapped, view, pawns)
