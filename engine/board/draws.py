"""The three ways in which a game is drawn with moves still to play."""

from engine.board.bitboards import DARK_SQUARES, several
from engine.board.movegen import count_legal_moves
from engine.board.pieces import BISHOP, KNIGHT, PAWN
from engine.board.position import Position, straight_sliders
from engine.board.zobrist import Key
from engine.native import Array, inline

FIFTY_MOVES = 100


@inline
def is_insufficient_material(pos: Position) -> bool:
    """No sequence of moves can mate: a lone minor piece, or only bishops of one shade."""
    if pos.by_type[PAWN] | straight_sliders(pos):
        return False
    knights, bishops = pos.by_type[KNIGHT], pos.by_type[BISHOP]
    if knights:
        return not several(knights | bishops)
    return not bishops & DARK_SQUARES or not bishops & ~DARK_SQUARES


@inline
def is_fifty_move_draw(pos: Position) -> bool:
    """A mate delivered on the last move stands."""
    return pos.halfmove_clock >= FIFTY_MOVES and (not pos.checkers or count_legal_moves(pos) > 0)


@inline
def is_repetition(pos: Position, keys: Array[Key], now: int, searched_plies: int) -> bool:
    """Whether this position, whose place in `keys` is `now`, stands for the third time.

    Within the last `searched_plies` the second time is enough: whoever chose to repeat can do it
    again.
    """
    seen_before = False
    for distance in range(4, min(pos.reversible_plies, now) + 1, 2):
        if keys[now - distance] == pos.key:
            if seen_before or distance < searched_plies:
                return True
            seen_before = True
    return False


@inline
def is_draw(pos: Position, keys: Array[Key], now: int, searched_plies: int) -> bool:
    return (
        is_repetition(pos, keys, now, searched_plies)
        or is_fifty_move_draw(pos)
        or is_insufficient_material(pos)
    )
