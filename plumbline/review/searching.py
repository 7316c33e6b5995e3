"""The searches that a review makes, with Plumbline or with any UCI engine."""

from collections.abc import Collection, Sequence
from typing import Protocol

import chess

from engine.driver.limits import Limits
from engine.driver.report import Report, Variation
from plumbline.explain.lines import line_through

# Lines are truncated to this many plies. That is enough to include the end of an exchange that
# starts on the eighth ply.
KEPT_PLIES = 16
DRAW = Variation([], 0)
# A search of moves that were not played (see `side_limits`) gets this fraction of the time or
# nodes, and its depth limit is this many plies lower.
_SIDE_SHARE, _SIDE_PLIES = 1 / 3, 2
# When several moves are compared, the search of the first move sets the depth. To reach that depth,
# the search of each other move may use this many times the usual time or nodes.
_CATCH_UP_SHARE = 2


class Searcher(Protocol):
    def new_game(self) -> None: ...

    def search(self, board: chess.Board, limits: Limits) -> Report: ...


def is_draw_by_rule(board: chess.Board) -> bool:
    """Return whether the position is drawn by threefold repetition or the fifty-move rule.

    Engines ignore these draws in the root position, so the review must test for them itself.
    """
    return board.is_repetition(3) or board.is_fifty_moves()


def best_line(searcher: Searcher, board: chess.Board, limits: Limits) -> Variation:
    """Return the best line of a position, even if a draw could be claimed there."""
    # Few engines accept a null move, so send only the moves after the last null move.
    if not all(board.move_stack):
        board = board.copy(stack=board.move_stack[::-1].index(chess.Move.null()))
    best = searcher.search(board, limits).best
    return Variation(best.moves[:KEPT_PLIES], best.score, best.depth)


def reply_to(searcher: Searcher, board: chess.Board, limits: Limits, move: chess.Move) -> Variation:
    """Search the position after `move`. The score is the opponent's."""
    board.push(move)
    try:
        return DRAW if is_draw_by_rule(board) else best_line(searcher, board, limits)
    finally:
        board.pop()


def replies_at_one_depth(
    searcher: Searcher, board: chess.Board, limits: Limits, moves: Sequence[chess.Move]
) -> list[Variation]:
    """Search the position after each move, all to the same depth.

    The first search uses `limits`, and the depth that it reaches is the limit for the others.
    """
    first = reply_to(searcher, board, limits, moves[0])
    if first.depth:
        limits = _scaled(limits, _CATCH_UP_SHARE)._replace(depth=first.depth)
    return [first, *(reply_to(searcher, board, limits, move) for move in moves[1:])]


def compare(
    searcher: Searcher, board: chess.Board, limits: Limits, moves: Sequence[chess.Move]
) -> list[Variation]:
    """Return a line for each move, all searched to the same depth, with the best first."""
    lines = map(line_through, moves, replies_at_one_depth(searcher, board, limits, moves))
    return sorted(lines, key=lambda line: -line.score)


def best_among(
    searcher: Searcher, board: chess.Board, limits: Limits, moves: Collection[chess.Move]
) -> Variation | None:
    """Return the best line that starts with one of `moves`.

    Return None if `moves` is empty, or if the engine ignores `searchmoves` and picks another move.
    """
    if not moves:
        return None
    line = best_line(searcher, board, limits._replace(root_moves=tuple(moves)))
    return line if line.moves[0] in moves else None


def side_limits(limits: Limits) -> Limits:
    """Return reduced limits for searching a move that was not played.

    A shorter search is enough, because the main search has already filled the hash table.
    """
    depth = limits.depth and max(limits.depth - _SIDE_PLIES, 1)
    return _scaled(limits, _SIDE_SHARE)._replace(depth=depth)


def deeper_limits(limits: Limits) -> Limits:
    """Return limits that reach about one ply further."""
    return _scaled(limits, 2)._replace(depth=limits.depth and limits.depth + 1)


def _scaled(limits: Limits, factor: float) -> Limits:
    return limits._replace(
        move_time=limits.move_time and limits.move_time * factor,
        nodes=limits.nodes and max(round(limits.nodes * factor), 1),
    )
