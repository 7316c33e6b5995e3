"""Playing for the opponent's mistakes when perfect play promises nothing.

Each candidate move leads to a chance node. Its outcomes are the replies that look good to a
shallow search, as they would to a hurried opponent, and each is worth what a deep search says.
"""

import math
from collections.abc import Iterable, Sequence

import chess

from engine.clock import Budget
from engine.core import Engine
from engine.limits import Control, Limits
from engine.reference.minimax import State, minimax
from engine.report import Report, Variation
from engine.search.parameters import default_parameters

LOST_SCORE, DRAWN_SCORE = -200, 8
DEFAULT_RATING = 1800
_CANDIDATES, _REPLIES = 4, 4
# In a lost position, a candidate may be this much worse than the best defence.
_STAKE = 120
# The first look takes this share of the time or nodes; it is repeated once and then twice over.
_FIRST_SHARE = 0.25
# Wider than the usual curve, so that hopeless positions still differ.
_HOPE_SCALE = 250
# In a position that is merely level there is still a game to play; one with this few pieces, or
# this long without progress, is dead.
_DEAD_PIECES, _DEAD_HALFMOVES = 12, 16


class _Outcome(State):
    """A position with its deep value: the opponent's expected result, from -1 to 1."""

    def __init__(self, score: int) -> None:
        self._value = math.tanh(score / (2 * _HOPE_SCALE))

    def successors(self) -> Iterable[State]:
        return ()

    def value_without_moves(self) -> float:
        return self._value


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


def first_look(limits: Limits) -> Limits:
    budget = Budget(limits, default_parameters())
    seconds = min(2 * budget.soft, budget.hard) * _FIRST_SHARE if limits.is_timed else None
    nodes = limits.nodes and max(round(limits.nodes * _FIRST_SHARE), 1)
    return Limits(move_time=seconds, depth=limits.depth, nodes=nodes, root_moves=limits.root_moves)


def is_hopeless(board: chess.Board, best: Variation) -> bool:
    dead = board.occupied.bit_count() <= _DEAD_PIECES or board.halfmove_clock >= _DEAD_HALFMOVES
    return bool(best.moves) and (
        best.score <= LOST_SCORE or (abs(best.score) <= DRAWN_SCORE and (dead or best.score == 0))
    )


class Swindler:
    """`glance` is a second engine, kept ignorant of what the deep searches have found."""

    def __init__(self, engine: Engine, glance: Engine, rating: int, control: Control) -> None:
        self._engine, self._glance, self._control = engine, glance, control
        self._carelessness, self._glance_depth = carelessness(rating), foresight(rating)
        self._deadline: float | None = None
        self._nodes = 0

    def choose(self, board: chess.Board, limits: Limits, first: Report) -> Report:
        """`first` is the result of `first_look`, and stands if there is no time for more."""
        hard = Budget(limits, default_parameters()).hard
        self._deadline, self._nodes = hard if limits.is_timed else None, first.nodes
        lines = self._deep(board, first.nodes, _CANDIDATES, limits.root_moves)
        drawn = lines[0].score >= -DRAWN_SCORE
        floor = -DRAWN_SCORE if drawn else lines[0].score - _STAKE
        candidates = [line for line in lines if line.score >= floor and line.depth]
        best, best_value = first.best, -math.inf
        for line in candidates if not self._is_late() else ():
            replies = self._replies(board, line, 2 * first.nodes // len(candidates))
            if self._is_late():
                break
            still_drawn = max(score for _, score in replies) <= DRAWN_SCORE
            value = -minimax(_Gamble(replies), depth=1)
            if value > best_value and (still_drawn or not drawn):
                best, best_value = line, value
        return first._replace(lines=[best], nodes=self._nodes, seconds=self._control.elapsed())

    def _replies(self, board: chess.Board, line: Variation, nodes: int) -> list[tuple[float, int]]:
        """Each likely reply's odds and deep score, for the opponent."""
        if len(line.moves) < 2:
            return [(1.0, -line.score)]
        after = board.copy(stack=board.halfmove_clock)
        after.push(line.moves[0])
        self._glance.new_game()
        limits = Limits(move_time=self._deadline, depth=self._glance_depth, lines=_REPLIES)
        glance = self._glance.search(after, limits, self._control)
        self._nodes += glance.nodes
        looks = {x.moves[0]: x.score - glance.best.score for x in glance.lines}
        # The refutation may be found even if it looks no better than the last of these.
        looks.setdefault(line.moves[1], min(looks.values()))
        return [
            (math.exp(looks[reply.moves[0]] / self._carelessness), reply.score)
            for reply in self._deep(after, nodes, len(looks), tuple(looks))
        ]

    def _deep(
        self, board: chess.Board, nodes: int, lines: int, moves: tuple[chess.Move, ...]
    ) -> list[Variation]:
        limits = Limits(
            move_time=self._deadline, nodes=max(nodes, 1), lines=lines, root_moves=moves
        )
        report = self._engine.search(board, limits, self._control)
        self._nodes += report.nodes
        return report.lines

    def _is_late(self) -> bool:
        return self._control.stopped or self._control.on_the_clock() >= (self._deadline or math.inf)
