"""Finding the position where another engine's counts part from ours."""

from collections.abc import Callable
from typing import NamedTuple

import chess

from engine.errors import PlumblineError
from engine.measuring.counting import Counter
from uci.client.engine import position_command
from uci.client.perft import Rival


class Difference(NamedTuple):
    """An engine that gives only totals shows how many moves it has, but not which."""

    board: chess.Board
    missing: list[str]
    extra: list[str]
    their_count: int


class _Lead(NamedTuple):
    """A move whose count is wrong at this depth."""

    move: str
    depth: int
    theirs: int
    ours: int


def find_difference(
    counter: Counter, rival: Rival, start: chess.Board, depth: int, tell: Callable[[str], None]
) -> Difference | None:
    """Follow a move with a wrong count, down to the position whose list of moves is wrong."""
    board = start.copy()
    examine = _by_moves if rival.dialect and rival.dialect.lists_moves else _by_totals
    if (found := examine(counter, rival, board, depth)) is None:
        return None
    while isinstance(found, _Lead):
        tell(f"depth {found.depth}: {found.move} has {found.theirs}, not {found.ours}")
        board.push_uci(found.move)
        if found.depth == 1 or not (found := examine(counter, rival, board, found.depth - 1)):
            raise _elusive(board)
    return found


def _elusive(board: chess.Board) -> PlumblineError:
    return PlumblineError(
        f"the count is wrong after '{position_command(board, by_fen=True)}' but right when asked "
        "from there: suspect unmaking moves, or a hash table"
    )


def _by_moves(
    counter: Counter, rival: Rival, board: chess.Board, depth: int
) -> Difference | _Lead | None:
    ours = {move.uci(): count for move, count in counter.divide(board, depth)}
    theirs = rival.count(board, depth).moves
    extra = [move for move, _ in theirs]
    missing = [move for move in ours if move not in extra]
    for move in ours.keys() - missing:
        extra.remove(move)
    if missing or extra:
        return Difference(board, missing, extra, len(theirs))
    if not (wrong := [(count, move) for move, count in theirs if count != ours[move]]):
        return None
    count, move = min(wrong)
    return _Lead(move, depth, count, ours[move])


def _by_totals(
    counter: Counter, rival: Rival, board: chess.Board, most: int
) -> Difference | _Lead | None:
    """The shallowest wrong depth is taken, so that no move is sent that the engine lacks."""
    for depth in range(1, most + 1):
        if (total := rival.count(board, depth).total) != counter.total(board, depth):
            break
    else:
        return None
    if depth == 1:
        return Difference(board, [], [], total)
    for move, ours in list(counter.divide(board, depth)):
        (child := board.copy()).push(move)
        if (theirs := rival.count(child, depth - 1).total) != ours:
            return _Lead(move.uci(), depth, theirs, ours)
    raise _elusive(board)
