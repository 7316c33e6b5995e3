"""The last few moves of the game, which draw a person's attention."""

from engine.board.bitboards import Square
from engine.board.moves import (
    CASTLING,
    Move,
    castled_squares,
    encode_move,
    kind_of,
    origin_of,
    target_of,
)
from engine.board.play import make_move
from engine.board.position import Position
from engine.native import Array, Record, UInt16, array, inline, outline, record

RECENT_PLIES = 12
# A piece's age is the number of its side's moves since it last moved. A piece that did not move in
# the recent plies has the age `LONG_AGO`, or `UNKNOWN_AGE` if the game's moves are not known.
LONG_AGO, UNKNOWN_AGE = RECENT_PLIES // 2, RECENT_PLIES // 2 + 1


@record
class RecentMoves(Record):
    """The arrays run backwards: `moves[n]` led from `positions[n + 1]` to `positions[n]`.

    The target of a castling move here is the king's new square, and not the rook's old one.
    """

    count: int
    positions: Array[Position] = array(RECENT_PLIES + 1)
    moves: Array[UInt16] = array(RECENT_PLIES)


@inline
def _as_people_see_it(move: Move) -> Move:
    if kind_of(move) != CASTLING:
        return move
    king = origin_of(move)
    return encode_move(king, castled_squares(king, target_of(move))[0], CASTLING)


@outline
def replay(recent: RecentMoves, start: Position, moves: Array[UInt16], count: int) -> None:
    """Play the first `count` moves from `start`, and keep the last `RECENT_PLIES` in `recent`."""
    recent.count = min(count, RECENT_PLIES)
    recent.positions[recent.count] = start
    for ply in range(count - recent.count):
        make_move(recent.positions[recent.count], moves[ply])
    for back in range(recent.count - 1, -1, -1):
        move = moves[count - 1 - back]
        recent.moves[back] = _as_people_see_it(move)
        recent.positions[back] = recent.positions[back + 1]
        make_move(recent.positions[back], move)


@inline
def _arrival(recent: RecentMoves, square: Square) -> int:
    """Return how many plies ago a move last went to this square, or `recent.count` if none did."""
    for back in range(recent.count):
        if target_of(recent.moves[back]) == square:
            return back
    return recent.count


@outline
def moves_since_arrival(recent: RecentMoves, square: Square) -> int:
    """Return 0 for the piece that its side moved last, 1 for the one before, and so on."""
    if (back := _arrival(recent, square)) < recent.count:
        return back // 2
    return LONG_AGO if recent.count >= 2 else UNKNOWN_AGE


@inline
def goes_back(recent: RecentMoves, move: Move) -> bool:
    """Test whether the piece returns to the square that it last came from."""
    back = _arrival(recent, origin_of(move))
    return back < recent.count and origin_of(recent.moves[back]) == target_of(move)
