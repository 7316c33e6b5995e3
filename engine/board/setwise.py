"""Counts the replies to eight moves at once, with one move in each lane of a SIMD vector.

Vector code cannot branch or look up a table cheaply, so this file uses only shifts and masks, one
direction at a time. No two pieces can reach the same square in the same direction, so the
population count of the target squares is the number of moves. Sliders use Kogge-Stone fills:
https://www.chessprogramming.org/Kogge-Stone_Algorithm

In this file, `color` and "own" mean the side that replies, and the "enemy" has just moved.
"""

from engine.board.attacks import BETWEEN, pawn_attacks
from engine.board.bitboards import (
    EMPTY,
    EVERYWHERE,
    FILE_A,
    FILE_H,
    Bitboard,
    bit,
    pawn_step,
    rank_mask,
    several,
    sideways,
    squares,
)
from engine.board.moves import (
    NORMAL,
    Move,
    MoveList,
    castled_squares,
    kind_of,
    origin_of,
    target_of,
)
from engine.board.pieces import KING, KNIGHT, PAWN, Color, opponent
from engine.board.position import (
    Position,
    diagonal_sliders,
    king_square,
    occupied_squares,
    pieces,
    straight_sliders,
)
from engine.native import (
    VECTOR_LANES,
    Array,
    Record,
    UInt64,
    array,
    clear,
    inline,
    local,
    popcount,
    record,
    table,
    vectorized,
)

BATCH_SIZE = 64  # `count_batch` reports its skipped moves as the bits of one 64-bit word.

# A step is the difference between two square numbers. These four steps move one square along a
# rank, an antidiagonal, a file and a diagonal.
_RANK, _ANTIDIAGONAL, _FILE, _DIAGONAL = 1, 7, 8, 9
_WRAPPED = {1: FILE_A, 2: FILE_A | FILE_A << 1, 6: FILE_H | FILE_H >> 1, 7: FILE_H}
# This table holds the squares that a step can reach without wrapping around the edge of the board.
# The index is the step modulo 8.
_LANDING: Array[Bitboard] = table(Bitboard, (8,), lambda step: EVERYWHERE ^ _WRAPPED.get(step, 0))


@record
class _Castling(Record):
    rook: Bitboard  # This is empty if there is no right to castle on this side.
    must_be_empty: Bitboard
    must_be_safe: Bitboard


@record
class _CastlingRights(Record):
    sides: Array[_Castling] = array(2)


@record
class _Child(Record):
    """The position after the enemy's move."""

    own: Bitboard
    empty: Bitboard
    king: Bitboard
    attacked: Bitboard  # The enemy attacks these squares. Its sliders x-ray through the king.
    checkers: Bitboard
    # A square is "contested" if it lies between the king and an enemy slider, and both have an open
    # line to it. It either holds a pinned piece, or is an empty square on which a check can be
    # blocked. The index is the step of the line, such as `_FILE`.
    contested: Array[Bitboard] = array(_DIAGONAL + 1)
    all_contested: Bitboard
    targets: Bitboard  # Pieces other than the king may move to these squares.


@inline
def _shift(board: Bitboard, step: int) -> Bitboard:
    return board << step if step > 0 else board >> -step


@inline
def _step(board: Bitboard, step: int) -> Bitboard:
    return _shift(board, step) & _LANDING[step & 7]


@inline
def _slide(sliders: Bitboard, empty: Bitboard, step: int) -> Bitboard:
    """Return the squares that the sliders attack in one direction."""
    empty &= _LANDING[step & 7]
    sliders |= empty & _shift(sliders, step)
    empty &= _shift(empty, step)
    sliders |= empty & _shift(sliders, 2 * step)
    empty &= _shift(empty, 2 * step)
    return _step(sliders | empty & _shift(sliders, 4 * step), step)


@inline
def _knight_attacks(knights: Bitboard) -> Bitboard:
    one_file, two_files = sideways(knights), _step(knights, 2) | _step(knights, -2)
    return one_file << 16 | one_file >> 16 | two_files << 8 | two_files >> 8


@inline
def _king_area(king: Bitboard) -> Bitboard:
    row = king | sideways(king)
    return row | row << 8 | row >> 8


@inline
def _add_ray_attacks(child: _Child, enemy_sliders: Bitboard, step: int) -> Bitboard:
    """Add the enemy sliders' attacks and checks in one direction to `child`.

    Return the squares in that direction that hold a pinned piece or can block a check (see
    `_Child.contested`).
    """
    attacked = _slide(enemy_sliders, child.empty, step)
    seen_by_king = _slide(child.king, child.empty, -step)
    child.attacked |= attacked | _step(attacked & child.king, step)
    child.checkers |= seen_by_king & enemy_sliders
    return seen_by_king & attacked


@inline
def _add_line_attacks(child: _Child, enemy_sliders: Bitboard, line: int) -> None:
    child.contested[line] = _add_ray_attacks(child, enemy_sliders, line)
    child.contested[line] |= _add_ray_attacks(child, enemy_sliders, -line)
    child.all_contested |= child.contested[line]


@inline
def _after(board: Bitboard, move: Move) -> Bitboard:
    """Return a bitboard of enemy pieces as it is after `move`.

    The bitboard changes only if it contains the piece that moves.
    """
    origin = bit(origin_of(move))
    return board ^ (origin | bit(target_of(move))) if board & origin else board


@inline
def _make_child(child: _Child, pos: Position, color: Color, move: Move) -> None:
    enemy = pos.by_color[opponent(color)]
    child.own, child.king = pos.by_color[color] & ~bit(target_of(move)), pieces(pos, color, KING)
    child.empty = ~(occupied_squares(pos) ^ bit(origin_of(move)) | bit(target_of(move)))
    pawns = _after(pos.by_type[PAWN] & enemy, move)
    knights = _after(pos.by_type[KNIGHT] & enemy, move)
    child.attacked = pawn_attacks(opponent(color), pawns) | _knight_attacks(knights)
    child.attacked |= _king_area(_after(pos.by_type[KING] & enemy, move))
    child.checkers = pawns & pawn_attacks(color, child.king) | knights & _knight_attacks(child.king)
    straight = _after(straight_sliders(pos) & enemy, move)
    diagonal = _after(diagonal_sliders(pos) & enemy, move)
    child.all_contested = EMPTY
    _add_line_attacks(child, straight, _RANK)
    _add_line_attacks(child, straight, _FILE)
    _add_line_attacks(child, diagonal, _DIAGONAL)
    _add_line_attacks(child, diagonal, _ANTIDIAGONAL)
    blocks = child.all_contested & child.empty
    evasions = EMPTY if several(child.checkers) else child.checkers | blocks
    child.targets = evasions if child.checkers else ~child.own


@inline
def _movable(child: _Child, line: int) -> Bitboard:
    """Return the own pieces that may move along `line`: they are unpinned or pinned along it."""
    return child.own & (~child.all_contested | child.contested[line])


@inline
def _count_slides(child: _Child, sliders: Bitboard, line: int) -> int:
    sliders &= _movable(child, line)
    count = popcount(_slide(sliders, child.empty, line) & child.targets)
    return count + popcount(_slide(sliders, child.empty, -line) & child.targets)


@inline
def _count_jumps(child: _Child, knights: Bitboard, step: int) -> int:
    knights &= child.own & ~child.all_contested
    count = popcount(_step(knights, step) & child.targets)
    return count + popcount(_step(knights, -step) & child.targets)


@inline
def _count_pawn_targets(targets: Bitboard, color: Color) -> int:
    """Count the moves to these squares. Each square on the last rank has four promotions."""
    return popcount(targets) + 3 * popcount(targets & rank_mask(color, 7))


@inline
def _count_pawn_moves(child: _Child, pawns: Bitboard, color: Color) -> int:
    sign, victims = pawn_step(color) // _FILE, child.targets & ~child.empty
    pushes = _shift(pawns & _movable(child, _FILE), sign * _FILE) & child.empty
    pushes |= _shift(pushes & rank_mask(color, 2), sign * _FILE) & child.empty
    one_way = _step(pawns & _movable(child, _DIAGONAL), sign * _DIAGONAL)
    other_way = _step(pawns & _movable(child, _ANTIDIAGONAL), sign * _ANTIDIAGONAL)
    return (
        _count_pawn_targets(pushes & child.targets, color)
        + _count_pawn_targets(one_way & victims, color)
        + _count_pawn_targets(other_way & victims, color)
    )


@inline
def _can_castle(child: _Child, castling: _Castling) -> bool:
    # In Chess960 the castling rook may be pinned to its king along the back rank. Castling would
    # then expose the king, so it is illegal.
    has_rook = castling.rook & child.own & ~child.all_contested != 0
    obstacles = castling.must_be_empty & ~child.empty | castling.must_be_safe & child.attacked
    return has_rook & (obstacles == 0)


@inline
def _count_replies(pos: Position, rights: _CastlingRights, color: Color, move: Move) -> int:
    child = local(_Child)
    _make_child(child, pos, color, move)
    straight, diagonal, knights = straight_sliders(pos), diagonal_sliders(pos), pos.by_type[KNIGHT]
    count = _count_slides(child, straight, _RANK) + _count_slides(child, straight, _FILE)
    count += _count_slides(child, diagonal, _DIAGONAL)
    count += _count_slides(child, diagonal, _ANTIDIAGONAL)
    count += _count_jumps(child, knights, 6) + _count_jumps(child, knights, 10)
    count += _count_jumps(child, knights, 15) + _count_jumps(child, knights, 17)
    count += _count_pawn_moves(child, pos.by_type[PAWN], color)
    count += popcount(_king_area(child.king) & ~child.own & ~child.attacked)
    return count + _can_castle(child, rights.sides[0]) + _can_castle(child, rights.sides[1])


@inline
def _find_castling_rights(rights: _CastlingRights, pos: Position, color: Color) -> None:
    clear(rights)
    king = king_square(pos, color)
    for rook in squares(pos.castling_rooks & pos.by_color[color]):
        king_target, rook_target = castled_squares(king, rook)
        king_path = BETWEEN[king][king_target] | bit(king_target)
        paths = king_path | BETWEEN[rook][rook_target] | bit(rook_target)
        castling = rights.sides[int(rook > king)]
        castling.rook, castling.must_be_safe = bit(rook), king_path | bit(king)
        castling.must_be_empty = paths & ~bit(king) & ~bit(rook)


@inline
def _is_special(pos: Position, color: Color, move: Move) -> bool:
    """Return whether the move castles, promotes, captures en passant or may allow en passant."""
    unmoved_pawns = pieces(pos, opponent(color), PAWN) & rank_mask(color, 6)
    beside_pawns = sideways(pieces(pos, color, PAWN) & rank_mask(color, 4))
    is_first_push = bit(origin_of(move)) & unmoved_pawns != 0
    return (kind_of(move) != NORMAL) | is_first_push & (bit(target_of(move)) & beside_pawns != 0)


@vectorized
def _count_in_lanes(
    pos: Position, rights: _CastlingRights, color: Color, legal: MoveList, first: int
) -> tuple[int, UInt64]:
    total, skipped, size = 0, EMPTY, min(legal.count - first, BATCH_SIZE)
    # The loop runs over whole SIMD vectors, and ignores the lanes past the end of the list.
    for index in range(size + VECTOR_LANES - 1 & -VECTOR_LANES):
        move = legal.moves[first + index]
        is_listed, is_special = index < size, _is_special(pos, color, move)
        total += _count_replies(pos, rights, color, move) * (is_listed & (not is_special))
        skipped |= bit(index) if is_listed & is_special else EMPTY
    return total, skipped


@inline
def count_batch(pos: Position, color: Color, legal: MoveList, first: int) -> tuple[int, UInt64]:
    """Count the replies to up to `BATCH_SIZE` legal moves, starting at the index `first`.

    Also return a mask with a bit for each move that was skipped because `_is_special` is true for
    it. The caller must make those moves and count their replies itself.
    """
    rights = local(_CastlingRights)
    _find_castling_rights(rights, pos, color)
    return _count_in_lanes(pos, rights, color, legal, first)
