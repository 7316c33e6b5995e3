"""The searches that a review makes, with Plumbline or with any UCI engine."""

from collections.abc import Collection
from typing import Protocol

import chess

from engine.driver.limits import Limits
from engine.driver.report import Report, Variation

# Enough to see the end of an exchange that begins where a line that is shown ends.
KEPT_PLIES = 16
# A side search gets this share of the time or nodes, or is this many plies shallower.
_SIDE_SHARE, _SIDE_PLIES = 1 / 3, 2


class Searcher(Protocol):
    def new_game(self) -> None: ...

    def search(self, board: chess.Board, limits: Limits) -> Report: ...


def best_line(searcher: Searcher, board: chess.Board, limits: Limits) -> Variation:
    if not all(board.move_stack):  # Few engines take a null move.
        board = board.copy(stack=board.move_stack[::-1].index(chess.Move.null()))
    best = searcher.search(board, limits).best
    return Variation(best.moves[:KEPT_PLIES], best.score, best.depth)


def best_among(
    searcher: Searcher, board: chess.Board, limits: Limits, moves: Collection[chess.Move]
) -> Variation | None:
    """None if there are no such moves, or if the engine ignores `searchmoves`."""
    if not moves:
        return None
    line = best_line(searcher, board, limits._replace(root_moves=tuple(moves)))
    return line if line.moves[0] in moves else None


def side_limits(limits: Limits) -> Limits:
    """For the moves that were not played. The table still holds the main search's work."""
    return limits._replace(
        move_time=limits.move_time and limits.move_time * _SIDE_SHARE,
        nodes=limits.nodes and max(round(limits.nodes * _SIDE_SHARE), 1),
        depth=limits.depth and max(limits.depth - _SIDE_PLIES, 1),
    )
