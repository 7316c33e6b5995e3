"""Playing at a rating.

A level (a setting of playing strength) picks a move at random, with the probabilities that people
of that rating would give it. The strongest levels, and any level that is slow to finish a won game,
then check the move with a search. The more the move loses, the likelier it is to be rejected, and
another is drawn (rejection sampling). Nothing here depends on the clock, so a level is as strong on
a slow machine as on a fast one.
"""

import itertools
import math
import random
from typing import NamedTuple

import chess

from engine.core import TOKEN_DEPTH, EngineCore
from engine.driver.limits import Control, Limits
from engine.driver.report import Report, Variation
from engine.player.prediction import Prediction

MIN_ELO, MAX_ELO = 600, 3200
FULL_SKILL, _TOP_SKILL_ELO = 20, 3000
# After this many randomly chosen moves have been rejected as too bad, the search's own move is
# played.
_MOST_DRAWS = 3
# A side that leads by this many centipawns is expected to win.
_WINNING_SCORE = 300
# If the losing side has more than a king and pawns, the winning side may need time to manoeuvre. So
# this many plies without a capture or a pawn move are not counted as lack of progress.
_MANOEUVRING_PLIES = 10
# Against only a king and pawns, the count of plies without progress begins at this number, so the
# winning side checks every move with a search.
_HEAD_START = 3
# When a won game has made no progress for `Level.patience` plies, each move is checked by a search
# of `_FINISHING_NODES` nodes, and `Level.strictness` is raised by `_FINISHING_STRICTNESS`.
# `_finishing` scales both numbers down for fewer plies without progress, and up for more.
_FINISHING_NODES, _FINISHING_STRICTNESS = 3000, 10
# Delaying a mate by one ply counts as a loss of this many centipawns. Missing the mate altogether
# counts as `_MISSED_MATE`, so that a lenient level can overlook one as people do. If the move's
# score is negative, its absolute value is added to the loss.
_PLY_OF_MATE, _MISSED_MATE = 25, 1000
# One depth can take many times the soft node limit, and would make the move slow. So a search is
# cut off at `_OVERRUN` times that limit, plus `_SPARE_NODES` so that the first depth can finish.
_OVERRUN, _SPARE_NODES = 2, 1000


class Level(NamedTuple):
    sharpness: float  # The model's probabilities are raised to this power.
    nodes: float  # This is the soft node limit of the search that checks a move.
    strictness: float  # A move that loses `n` pawns is accepted with chance exp(-n * strictness).
    patience: float  # After this many plies without progress, a won game is played carefully.


# These are the settings for some ratings, and those for other ratings are interpolated.
# `docs/measurements.md` lists the matches that were played to calibrate them.
_ANCHORS = (
    (MIN_ELO, Level(0.92, 100, 0, 120)),
    (1200, Level(0.97, 100, 0, 24)),
    (1600, Level(1.02, 100, 0, 12)),
    (2000, Level(1.17, 200, 0, 10)),
    (2200, Level(1.17, 350, 0.07, 8)),
    (2400, Level(1.17, 600, 0.26, 8)),
    (2600, Level(1.17, 1100, 0.62, 8)),
    (2800, Level(1.17, 1700, 1.25, 8)),
    (3000, Level(1.17, 3000, 2.6, 8)),
    (MAX_ELO, Level(1.17, 5500, 5.8, 8)),
)


def elo_of_skill(skill: int) -> int:
    return MIN_ELO + (_TOP_SKILL_ELO - MIN_ELO) * skill // (FULL_SKILL - 1)


def level_for(elo: int) -> Level:
    elo = max(MIN_ELO, min(elo, MAX_ELO))
    (low, weaker), (high, stronger) = next(
        pair for pair in itertools.pairwise(_ANCHORS) if elo <= pair[1][0]
    )
    share = (elo - low) / (high - low)
    return Level(*(a + (b - a) * share for a, b in zip(weaker, stronger, strict=True)))


def _idle_plies(board: chess.Board, score: int) -> int:
    """Count the plies without a capture or a pawn move, if the side to move is winning."""
    if score < _WINNING_SCORE:
        return 0
    if board.occupied_co[not board.turn] & ~(board.pawns | board.kings):
        return max(board.halfmove_clock - _MANOEUVRING_PLIES, 0)
    return board.halfmove_clock + _HEAD_START


def _finishing(level: Level, idle_plies: int) -> Level:
    """Return settings that reject more bad moves as a won game goes longer without progress.

    People know how to play the basic mates. The model of human moves has no plan, because it judges
    one move at a time, so without a search it could fail to finish a won game.
    """
    urgency = idle_plies / level.patience
    return level._replace(
        nodes=max(level.nodes, _FINISHING_NODES * min(urgency, 2)),
        strictness=level.strictness + _FINISHING_STRICTNESS * urgency**2,
    )


def _repeats(board: chess.Board, move: chess.Move) -> bool:
    board.push(move)
    repeats = board.is_repetition(2)
    board.pop()
    return repeats


def _pawns_lost(best: Variation, line: Variation) -> float:
    loss = max(best.score - line.score, 0)
    if (best.mate or 0) > 0:
        loss = min(loss * _PLY_OF_MATE, _MISSED_MATE + max(-line.score, 0))
    return loss / 100


def _with_nodes(limits: Limits, soft_nodes: float) -> Limits:
    hard_nodes = min(_OVERRUN * soft_nodes + _SPARE_NODES, limits.nodes or math.inf)
    return limits._replace(soft_nodes=round(soft_nodes), nodes=round(hard_nodes))


class LevelPlayer:
    """Chooses one move. Its searches use one thread and no tablebases."""

    def __init__(
        self, engine: EngineCore, board: chess.Board, control: Control, rng: random.Random
    ) -> None:
        self._engine, self._board, self._control, self._rng = engine, board, control, rng
        self._nodes = 0

    def choose(self, elo: int, prediction: Prediction, limits: Limits) -> Report:
        """The chosen move is the report's first line, even if another line has a better score."""
        idle_plies = _idle_plies(self._board, prediction.score)
        level = _finishing(level_for(elo), idle_plies)
        weights = {
            move: probability**level.sharpness + math.ulp(0)
            for move, probability in prediction.probabilities.items()
            if move in limits.root_moves or not limits.root_moves
        }
        self._nodes, one_line = prediction.nodes, limits._replace(lines=1)
        if idle_plies:
            chosen = self._progressing_line(level, weights, one_line)
        elif level.strictness:
            chosen = self._checked_line(level, weights, one_line)
        else:
            drawn = one_line._replace(root_moves=(self._draw(weights),))
            chosen = self._search(drawn, TOKEN_DEPTH)[0]
        others = self._search(limits, TOKEN_DEPTH) if limits.lines > 1 else []
        lines = [chosen, *(line for line in others if line.moves[0] != chosen.moves[0])]
        return Report(lines[: limits.lines], self._nodes, self._control.elapsed())

    def _draw(self, weights: dict[chess.Move, float]) -> chess.Move:
        return self._rng.choices(list(weights), list(weights.values()))[0]

    def _progressing_line(
        self, level: Level, weights: dict[chess.Move, float], limits: Limits
    ) -> Variation:
        """Choose among the moves that repeat no position. If that loses the win, allow any move."""
        board = self._board.copy(stack=self._board.halfmove_clock)
        fresh = {move: weight for move, weight in weights.items() if not _repeats(board, move)}
        if 0 < len(fresh) < len(weights):
            line = self._checked_line(level, fresh, limits._replace(root_moves=tuple(fresh)))
            if line.score >= _WINNING_SCORE:
                return line
        return self._checked_line(level, weights, limits)

    def _checked_line(
        self, level: Level, weights: dict[chess.Move, float], limits: Limits
    ) -> Variation:
        best = self._search(_with_nodes(limits, level.nodes))[0]
        limits = _with_nodes(limits, level.nodes / _MOST_DRAWS)
        for _ in range(min(_MOST_DRAWS, len(weights))):
            if (move := self._draw(weights)) == best.moves[0]:
                break
            line = self._search(limits._replace(root_moves=(move,)), best.depth)[0]
            if self._rng.random() < math.exp(-level.strictness * _pawns_lost(best, line)):
                return line
            del weights[move]
        return best

    def _search(self, limits: Limits, depth: int | None = None) -> list[Variation]:
        depths = [each for each in (depth, limits.depth) if each]
        limits = limits._replace(depth=min(depths, default=None))
        report = self._engine.search(self._board, limits, self._control, unaided=True)
        self._nodes += report.nodes
        return report.lines
