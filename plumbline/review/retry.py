"""Turning an error into a puzzle, with an answer ready for every legal move."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import chess

from engine.driver.limits import Limits
from engine.driver.report import Variation
from plumbline.explain.causes import Cause
from plumbline.explain.explainer import Explainer
from plumbline.explain.lines import line_through, reply_in
from plumbline.review.marking import mark_of
from plumbline.review.record import GameRecord, MoveError
from plumbline.review.scale import Score, mark_for
from plumbline.review.searching import Searcher, best_among, compare, reply_to, side_limits

# Each move first gets a short screening search, which refutes most moves. Only the moves that pass
# the screening get a longer search.
_SCREENING_DEPTH, _SCREENING_NODES = 4, 3000
# Winning chances hardly change when one side is far ahead. An accepted move must therefore also
# score within _LARGEST_DROP centipawns of the solution. If the solution mates, an accepted move may
# take at most _SLOWER_MATE more moves to mate.
_LARGEST_DROP, _SLOWER_MATE = 150, 2
# A move that scores more than _CHALLENGE_MARGIN centipawns above the solution may replace it. To
# decide, the best _MOST_CHALLENGERS such moves are searched again, together with the solution.
_CHALLENGE_MARGIN, _MOST_CHALLENGERS = 30, 2

_Lines = dict[chess.Move, Variation]


class Answer(NamedTuple):
    line: Variation  # The line begins with the move that is tried, and has the mover's score.
    cause: Cause | None  # This says why the move is wrong. It is None if the move is accepted.


class Puzzle(NamedTuple):
    game: GameRecord
    ply: int  # This is the ply of the error. The game's first move is ply 1.
    board: chess.Board  # This is the position before the error.
    error: MoveError
    answers: dict[chess.Move, Answer]  # The solution comes first, and no move scores above it.

    @property
    def solution(self) -> chess.Move:
        return next(iter(self.answers))


def is_accepted(board: chess.Board, best: Variation, line: Variation) -> bool:
    """Return whether the first move of `line` is about as good as the first move of `best`."""
    if (best.mate or 0) > 0:
        is_close = 0 < (line.mate or 0) <= (best.mate or 0) + _SLOWER_MATE
    else:
        is_close = best.score - line.score <= _LARGEST_DROP
    if not is_close or mark_for(Score.found(best, chess.WHITE), Score.found(line, chess.WHITE)):
        return False
    return mark_of(board, line.moves[0], best, reply_in(line)) is None


class PuzzleSetter:
    def __init__(self, searcher: Searcher, limits: Limits, explainer: Explainer) -> None:
        self._searcher, self._explainer = searcher, explainer
        self._full_limits, self._limits = limits, (side := side_limits(limits))
        self._screening = side._replace(
            depth=min(side.depth or _SCREENING_DEPTH, _SCREENING_DEPTH),
            nodes=min(side.nodes or _SCREENING_NODES, _SCREENING_NODES),
        )

    def puzzles(self, game: GameRecord, colors: Collection[chess.Color]) -> Iterator[Puzzle]:
        """Yield a puzzle for each error by `colors`, unless it repeats the player's last error."""
        for ply, (move, board) in enumerate(zip(game.moves, game.positions(), strict=False), 1):
            if (error := move.error) and not error.repeats and board.turn in colors:
                answers = self._answers(board, game.lines[ply - 1], error)
                yield Puzzle(game, ply, board.copy(), error, answers)

    def _answers(
        self, board: chess.Board, best: Variation, error: MoveError
    ) -> dict[chess.Move, Answer]:
        played = error.line.moves[0]
        others = [move for move in board.legal_moves if move not in (played, best.moves[0])]
        lines = {move: self._line(board, best, move) for move in others}
        self._look_for_sacrifices(board, best, lines)
        best = self._settle_solution(board, best, lines)
        answers = {best.moves[0]: Answer(best, None), played: Answer(error.line, error.cause)}
        for move, line in lines.items():
            if is_accepted(board, best, line):
                answers[move] = Answer(line._replace(score=min(line.score, best.score)), None)
            else:
                cause = self._explainer.quick_cause(board, move, best, reply_in(line))
                answers[move] = Answer(line, cause)
        return answers

    def _line(self, board: chess.Board, best: Variation, move: chess.Move) -> Variation:
        line = line_through(move, reply_to(self._searcher, board, self._screening, move))
        if self._screening != self._limits and is_accepted(board, best, line):
            return line_through(move, reply_to(self._searcher, board, self._limits, move))
        return line

    def _look_for_sacrifices(self, board: chess.Board, best: Variation, lines: _Lines) -> None:
        """Search the rejected moves again, because the short screening search can miss a sacrifice.

        Each pass finds the best of the rejected moves. The loop ends when that move is still not
        good enough. `lines` is updated in place.
        """
        rejected = [move for move, line in lines.items() if not is_accepted(board, best, line)]
        while self._screening != self._limits and (
            line := best_among(self._searcher, board, self._limits, rejected)
        ):
            lines[line.moves[0]] = line
            if not is_accepted(board, best, line):
                return
            rejected.remove(line.moves[0])

    def _settle_solution(self, board: chess.Board, best: Variation, lines: _Lines) -> Variation:
        """Compare `best` with the moves that seem to score higher, and return the best line.

        `lines` is updated with the new search results, and the returned move is removed from it.
        """
        margin = _CHALLENGE_MARGIN if best.mate is None else 0
        rivals = [move for move, line in lines.items() if line.score > best.score + margin]
        if not rivals:
            return best
        rivals.sort(key=lambda move: -lines[move].score)
        moves = [best.moves[0], *rivals[:_MOST_CHALLENGERS]]
        lines |= {x.moves[0]: x for x in compare(self._searcher, board, self._full_limits, moves)}
        winner = max(moves, key=lambda move: lines[move].score + margin * (move == moves[0]))
        return lines.pop(winner)
