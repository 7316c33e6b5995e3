"""Searching every position of a game, and confirming each error before it is reported."""

from collections.abc import Callable
from typing import NamedTuple

import chess

from engine.driver.limits import Limits
from engine.driver.report import Variation
from plumbline.explain.lines import line_through
from plumbline.review.marking import mark_of
from plumbline.review.scale import THRESHOLDS, Mark, winning_chances
from plumbline.review.searching import (
    DRAW,
    Searcher,
    best_line,
    deeper_limits,
    is_draw_by_rule,
    replies_at_one_depth,
)

# A small error may be only search noise. An error is therefore checked with a deeper search if it
# loses less expected score (0 to 1) than `_CLOSE_CALL`. Large scores are less exact, so if one side
# leads by `_LARGE_LEAD` centipawns both before and after the move, every error except a blunder is
# checked. There is no deeper search if the best line is a mate.
_CLOSE_CALL, _LARGE_LEAD = 0.08, 250


class SearchedMove(NamedTuple):
    best: Variation  # This is the best line before the move, scored for the mover.
    reply: Variation  # This is the best line after the move, scored for the opponent.

    @property
    def loss(self) -> float:
        """The winning chances that the move gave away, where a win is 1."""
        return winning_chances(self.best.score) - winning_chances(-self.reply.score)

    @property
    def is_close_call(self) -> bool:
        is_lopsided = max(-self.best.score, -self.reply.score) >= _LARGE_LEAD
        least = THRESHOLDS[Mark.BLUNDER] if is_lopsided else _CLOSE_CALL
        return self.loss < least and not self.best.mate


class SearchedGame(NamedTuple):
    moves: list[SearchedMove]
    # This has the best line of each position, including the first and the last.
    lines: list[Variation]


def search_game(
    searcher: Searcher, limits: Limits, end: chess.Board, on_position: Callable[[], None]
) -> SearchedGame:
    """Search the game that led to `end`, and call `on_position` after each position.

    Positions are searched from last to first, so that each search finds the results for the later
    positions in the hash table.
    """
    searcher.new_game()
    board, moves = end.copy(), list[SearchedMove]()
    lines = [DRAW if is_draw_by_rule(board) else best_line(searcher, board, limits)]
    on_position()
    while board.move_stack:
        # A move that allows a draw claim is scored as a draw, even if the game continued.
        reply = DRAW if is_draw_by_rule(board) else lines[-1]
        move = board.pop()
        searched = SearchedMove(best_line(searcher, board, limits), reply)
        if mark_of(board, move, *searched):
            searched = _confirm(searcher, limits, board, move, searched.best)
        if mark_of(board, move, *searched) and searched.is_close_call:
            searched = _confirm(searcher, deeper_limits(limits), board, move, searched.best)
        moves.append(searched)
        lines.append(searched.best)
        on_position()
    return SearchedGame(moves[::-1], lines[::-1])


def _confirm(
    searcher: Searcher, limits: Limits, board: chess.Board, played: chess.Move, best: Variation
) -> SearchedMove:
    """Search the best move and the played move to the same depth.

    In the first pass, the best move's score comes from the position before the move, where the
    effort is divided among all moves. The played move's score comes from the position after it, so
    that search sees further. This difference in depth alone can look like an error.
    """

    def against(rival: chess.Move) -> SearchedMove:
        after_rival, reply = replies_at_one_depth(searcher, board, limits, [rival, played])
        lines = line_through(played, reply), line_through(rival, after_rival)
        return SearchedMove(max(lines, key=lambda line: line.score), reply)

    found = against(best.moves[0])
    fall = winning_chances(best.score) - winning_chances(found.best.score)
    if fall >= THRESHOLDS[Mark.INACCURACY]:
        # The deeper search has refuted the best move, so a third move may be better than both.
        third = best_line(searcher, board, limits).moves[0]
        if third not in (played, best.moves[0]):
            return max(found, against(third), key=lambda searched: searched.best.score)
    return found
