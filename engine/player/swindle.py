"""Playing for the opponent's mistakes when perfect play promises nothing.

The usual search comes first. Each move that is nearly as good as its choice then leads to a chance
node, whose outcomes are the replies that look good at a glance, as they would to a hurried
opponent. Each is worth what a deeper search says.
"""

import math
from collections.abc import Iterable, Sequence

import chess

from engine.core import Engine
from engine.driver.limits import Control, Limits
from engine.driver.report import Report, Variation
from engine.reference.minimax import State, minimax
from engine.search.scores import is_decisive

LOST_SCORE, DRAWN_SCORE = -200, 8
DEFAULT_RATING = 1800
# The work of a swindle, as a share of the search before it.
EXTRA_SHARE = 0.4
_CANDIDATES, _REPLIES = 3, 2
# In a lost position a candidate may be worse than the best defence by this share of the deficit.
_STAKE = 0.08
# The usual choice was searched more deeply, so a rival must promise this many centipawns more.
_LOYALTY = 30
# No single hope counts for more, or any chance of a blunder would outweigh all else.
_MOST_HOPE = 400
# In a position that is merely level there is still a game to play; one with this few pieces, or
# this long without progress, is dead.
_DEAD_PIECES, _DEAD_HALFMOVES = 12, 16


class _Outcome(State):
    """A position with its deep score for the opponent."""

    def __init__(self, score: float) -> None:
        self._score = score

    def successors(self) -> Iterable[State]:
        return ()

    def value_without_moves(self) -> float:
        return self._score


class _Gamble(_Outcome):
    """The chance node after a candidate move."""

    def __init__(self, replies: Sequence[tuple[float, int]]) -> None:
        total = sum(odds for odds, _ in replies)
        self._chances = [(odds / total, _Outcome(score)) for odds, score in replies]

    def chances(self) -> Sequence[tuple[float, State]]:
        return self._chances


def carelessness(rating: int) -> float:
    """The centipawns by which a reply must look worse to be e times less likely."""
    return 120 * math.pow(0.5, (max(400, min(rating, 3200)) - 1000) / 700)


def foresight(rating: int) -> int:
    """The plies of the shallow search by which replies are judged."""
    return 1 + max(rating - 1200, 0) // 500


def is_hopeless(board: chess.Board, best: Variation) -> bool:
    dead = board.occupied.bit_count() <= _DEAD_PIECES or board.halfmove_clock >= _DEAD_HALFMOVES
    is_drawn = abs(best.score) <= DRAWN_SCORE and (dead or best.score == 0)
    return bool(best.moves) and (is_drawn or best.score <= LOST_SCORE)


class Swindler:
    """`glance` is a second engine, kept ignorant of what the deep searches have found."""

    def __init__(self, engine: Engine, glance: Engine, rating: int, control: Control) -> None:
        self._engine, self._glance, self._control = engine, glance, control
        self._carelessness, self._glance_depth = carelessness(rating), foresight(rating)
        self._deadline: float | None = None
        self._nodes = 0

    def choose(self, board: chess.Board, limits: Limits, usual: Report) -> Report:
        """`usual` is the ordinary search's answer, and stands if there is no time for more."""
        self._deadline = self._engine.budget(board, limits).hard if limits.is_timed else None
        self._nodes, best = usual.nodes, usual.best
        half = round(usual.nodes * EXTRA_SHARE / 2)
        if len(candidates := self._candidates(board, limits, best, half)) > 1:
            nodes = half // (len(candidates) * _REPLIES)
            hopes = [self._hope(board, line, nodes) for line in candidates]
            hopes[0] += _LOYALTY
            if not self._is_late():
                best = candidates[hopes.index(max(hopes))]
        return usual._replace(lines=[best], nodes=self._nodes, seconds=self._control.elapsed())

    def _candidates(
        self, board: chess.Board, limits: Limits, best: Variation, nodes: int
    ) -> list[Variation]:
        """The usual choice, and then the moves that are nearly as good."""
        moves = [x for x in limits.root_moves or board.legal_moves if x != best.moves[0]]
        if not moves or is_decisive(best.score) or self._is_late():
            return [best]
        rivals = self._deep(board, nodes, _CANDIDATES - 1, moves)
        floor = min(best.score * (1 + _STAKE), -DRAWN_SCORE)
        # A rival that seems better has only been searched less.
        near = [x._replace(score=min(x.score, best.score)) for x in rivals if x.score >= floor]
        return [best, *(x for x in near if 2 * x.depth >= best.depth)]

    def _hope(self, board: chess.Board, line: Variation, nodes: int) -> float:
        """What the move may be expected to score against this opponent."""
        return -minimax(_Gamble(self._replies(board, line, nodes)), depth=1)

    def _replies(self, board: chess.Board, line: Variation, nodes: int) -> list[tuple[float, int]]:
        """Each likely reply's odds and deep score, for the opponent."""
        if len(line.moves) < 2 or self._is_late():
            return [(1.0, -line.score)]
        after = board.copy(stack=board.halfmove_clock)
        after.push(line.moves[0])
        looks = self._looks(after)
        # The refutation may be found even if it looks no better than the last of the others.
        replies = [(looks.pop(line.moves[1], min(looks.values())), -line.score)]
        for move, odds in looks.items():
            score = self._deep(after, nodes, 1, [move])[0].score
            replies.append((odds, max(-line.score - _MOST_HOPE, min(score, -line.score))))
        return replies

    def _looks(self, board: chess.Board) -> dict[chess.Move, float]:
        limits = Limits(move_time=self._deadline, depth=self._glance_depth, lines=_REPLIES)
        glance = self._glance.search(board, limits, self._control)
        self._nodes += glance.nodes
        best = max(line.score for line in glance.lines)
        return {x.moves[0]: math.exp((x.score - best) / self._carelessness) for x in glance.lines}

    def _deep(
        self, board: chess.Board, nodes: int, lines: int, moves: Sequence[chess.Move]
    ) -> list[Variation]:
        limits = Limits(
            move_time=self._deadline, nodes=max(nodes, 1), lines=lines, root_moves=tuple(moves)
        )
        report = self._engine.search(board, limits, self._control)
        self._nodes += report.nodes
        return report.lines

    def _is_late(self) -> bool:
        return self._control.stopped or self._control.on_the_clock() >= (self._deadline or math.inf)
