"""Playing for the opponent's mistakes in a position that is lost or dead drawn.

Each move that is nearly as good as the best leads to a chance node. Its outcomes are the replies
that a person of the opponent's rating is likely to play, with the probabilities that the model of
people gives them. The value of an outcome is the expected result of the game, from 0 to 1. That
depends on the material left as well as on the score, because every piece that stays on the board
gives the opponent more chances to make a mistake.
"""

import heapq
import itertools
import math
from collections.abc import Iterable, Sequence

import chess

from engine.core import EngineCore
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener, Report, Variation
from engine.people.recent import RECENT_PLIES
from engine.player.model import PeopleModel
from engine.player.prediction import Prediction, predict
from engine.reference.minimax import State, minimax

LOST_SCORE, DRAWN_SCORE = -200, 8
DEFAULT_RATING = 1800
# The search for a swindle (a move that invites a mistake) may add this fraction to the time or the
# nodes that a move would usually take.
EXTRA_SHARE = 0.4
# If the shallow search for predicting moves already shows that the position is lost, the usual
# search gets only this share of its time or nodes, and the search for a swindle gets the rest. A
# longer search would only refine the defence against perfect play.
_SHORT_SHARE = 0.1
# No swindle is tried if the move has fewer nodes or seconds than this, because the swindle's many
# small searches would be too shallow.
_LEAST_NODES, _LEAST_SECONDS = 2000, 0.02
# A swindle plans to use no more than this share of the time up to the hard limit.
_SAFE_SHARE = 0.8
# This share of the swindle's nodes finds the candidate moves, and the rest searches the replies.
_CANDIDATE_SHARE = 0.3
# In a drawn position, this share of the nodes is used to check that the chosen move still draws.
_DRAW_CHECK_SHARE = 0.35
_CANDIDATES, _REPLIES = 5, 4
# A reply that is less likely than this is not searched.
_LEAST_PROBABILITY = 0.05
# In a lost position, a candidate move may score below the best defence by this fraction of the best
# defence's score. For example, if the best defence scores -400, a candidate may score -500.
_STAKE = 0.25
# Each piece that the swindler keeps gives the opponent more chances to make a mistake, so it adds a
# bonus to the score. The bonus is the value below times the opponent's typical error in centipawns.
# These values and `_LOGISTIC_SCALE` are rounded from a logistic fit to games from lost positions.
_PRACTICAL_VALUES = {
    chess.PAWN: 1.0,
    chess.KNIGHT: 1.5,
    chess.BISHOP: 1.5,
    chess.ROOK: 2.25,
    chess.QUEEN: 3.0,
}
_LOGISTIC_SCALE = 250
# An opponent rated up to `_ERRING_RATING` typically errs by `_MOST_ERROR` centipawns. The error
# halves with every `_RATING_STEP` points above that rating.
_MOST_ERROR, _ERRING_RATING, _RATING_STEP = 60, 2000, 300
# An equal position is still worth playing normally. It counts as dead drawn only if it has at most
# `_DEAD_PIECES` pieces, or has gone `_DEAD_HALFMOVES` plies without a capture or a pawn move.
_DEAD_PIECES, _DEAD_HALFMOVES = 12, 16


class _Outcome(State):
    """A leaf of the tree, which holds the swindler's expected result."""

    def __init__(self, points: float) -> None:
        self._points = points

    def successors(self) -> Iterable[State]:
        return ()

    def value_without_moves(self) -> float:
        return self._points


class _ChanceNode(_Outcome):
    """The position after a candidate move, with each likely reply's probability and result."""

    def __init__(self, replies: Sequence[tuple[float, float]]) -> None:
        total = sum(odds for odds, _ in replies)
        self._chances = [(odds / total, _Outcome(points)) for odds, points in replies]

    def chances(self) -> Sequence[tuple[float, State]]:
        return self._chances


def is_hopeless(board: chess.Board, best: Variation) -> bool:
    dead = board.occupied.bit_count() <= _DEAD_PIECES or board.halfmove_clock >= _DEAD_HALFMOVES
    is_drawn = abs(best.score) <= DRAWN_SCORE and (dead or best.score == 0)
    return bool(best.moves) and (is_drawn or _is_lost(best))


def _is_lost(line: Variation) -> bool:
    """Test for a losing score that is not a forced mate.

    Against a forced mate, the longest defence is better than a swindle.
    """
    return line.score <= LOST_SCORE and line.mate is None


class Swindler:
    """Chooses a move that invites a mistake. `model` predicts the replies at this rating."""

    def __init__(
        self, engine: EngineCore, model: PeopleModel | None, rating: int, control: Control
    ) -> None:
        self._engine, self._model, self._control = engine, model, control
        self._rating = rating
        self._error = _MOST_ERROR * 0.5 ** (max(rating - _ERRING_RATING, 0) / _RATING_STEP)
        self._deadline: float | None = None
        self._nodes = 0

    def choose(self, board: chess.Board, limits: Limits, listener: Listener) -> Report:
        budget = self._engine.budget(board, limits)
        self._deadline = budget.hard if limits.is_timed else None
        seconds = min(budget.soft, budget.hard)
        if seconds < _LEAST_SECONDS or (limits.nodes or math.inf) < _LEAST_NODES:
            return self._engine.search(board, limits, self._control, listener)
        began = self._control.elapsed()
        glance = self._predict(board)
        looks_lost = _is_lost(Variation([], glance.score))
        usual, nodes = self._usual_search(board, limits, seconds, looks_lost, listener)
        nodes -= glance.nodes
        if nodes < _LEAST_NODES or not is_hopeless(board, usual.best):
            return usual
        if self._deadline is not None:
            left = _SAFE_SHARE * self._deadline - self._control.on_the_clock()
            nodes = min(nodes, left * self._nodes / (self._control.elapsed() - began))
        line = self._best_gamble(board, limits, usual.best, nodes)
        report = usual._replace(lines=[line], nodes=self._nodes, seconds=self._control.elapsed())
        listener.report(report)
        return report

    def _usual_search(
        self,
        board: chess.Board,
        limits: Limits,
        seconds: float,
        looks_lost: bool,
        listener: Listener,
    ) -> tuple[Report, float]:
        """Return the search's report, and the nodes that a swindle may then use.

        `seconds` is the time that the move would have had without a swindle.
        """
        if not limits.depth and looks_lost:
            end = self._control.on_the_clock() + seconds * _SHORT_SHARE
            short = Limits(
                move_time=self._deadline and min(end, self._deadline),
                nodes=limits.nodes and math.ceil(limits.nodes * _SHORT_SHARE),
                root_moves=limits.root_moves,
            )
            report = self._search(board, short, listener)
            # `due` estimates how many nodes a search with the full budget would use. The short
            # search may have exceeded its node limit at depth 1, or have run out of time before
            # that limit, so the estimate uses the smaller of its node count and its limit.
            due = min(report.nodes, short.nodes or math.inf) / _SHORT_SHARE
            if _is_lost(report.best) and due >= _LEAST_NODES:
                return report, due * (1 + EXTRA_SHARE - _SHORT_SHARE)
        # A fixed move time must not be exceeded, so the usual search gets only part of that time,
        # and the rest is left for the swindle.
        move_time = limits.move_time and limits.move_time / (1 + EXTRA_SHARE)
        report = self._search(board, limits._replace(move_time=move_time), listener)
        return report, report.nodes * EXTRA_SHARE

    def _best_gamble(
        self, board: chess.Board, limits: Limits, usual: Variation, nodes: float
    ) -> Variation:
        """Return the candidate with the most expected points, or the best defence if time is up."""
        candidates = self._candidates(board, limits, usual, nodes * _CANDIDATE_SHARE)
        if len(candidates) == 1:
            return candidates[0]
        best = candidates[0]
        checking = 0 if _is_lost(best) else nodes * _DRAW_CHECK_SHARE
        each = (nodes * (1 - _CANDIDATE_SHARE) - checking) / len(candidates)
        values = [minimax(_ChanceNode(self._replies(board, x, each)), depth=1) for x in candidates]
        choice = candidates[values.index(max(values))]
        if checking and choice is not best and not self._is_late():
            # The candidates' search was shallow, so check that the choice really keeps the draw.
            (choice,) = self._lines(board, checking, 1, (choice.moves[0],))
            if choice.score < -DRAWN_SCORE or 2 * choice.depth < best.depth:
                return best
        return best if self._is_late() else choice

    def _candidates(
        self, board: chess.Board, limits: Limits, usual: Variation, nodes: float
    ) -> list[Variation]:
        """Return the best defence, and then the moves that are nearly as good and keep any draw."""
        choices = len(limits.root_moves) or board.legal_moves.count()
        if choices == 1 or nodes < 1 or self._is_late():
            return [usual]
        lines = self._lines(board, nodes, _CANDIDATES, limits.root_moves)
        best = lines[0] if lines[0].depth >= usual.depth else usual
        if not is_hopeless(board, best):
            return [best]
        floor = min(best.score * (1 + _STAKE), -DRAWN_SCORE)
        least_depth = best.depth / 2 if _is_lost(best) else 0
        near = [x for x in lines if x.score >= floor and x.depth >= least_depth]
        return [best, *(x for x in near if x.moves[0] != best.moves[0])][:_CANDIDATES]

    def _replies(
        self, board: chess.Board, line: Variation, nodes: float
    ) -> list[tuple[float, float]]:
        """Return each likely reply's probability, and the points to be expected after it."""
        after = board.copy(stack=max(board.halfmove_clock, RECENT_PLIES))
        after.push(line.moves[0])
        against_best_play = self._points(after, line.moves[1:], line.score)
        if len(line.moves) < 2 or self._is_late():
            return [(1, against_best_play)]
        chances, _, spent = self._predict(after)
        likeliest = heapq.nlargest(_REPLIES, chances, key=chances.__getitem__)
        likely = tuple(x for x in likeliest if chances[x] >= _LEAST_PROBABILITY) or (likeliest[0],)
        with self._engine.searching_for_opponent():
            lines = self._lines(after, max(nodes - spent, nodes / 4), len(likely), likely)
        replies = [(chances[x.moves[0]], self._points(after, x.moves, -x.score)) for x in lines]
        # The replies that were not searched are taken to be as good as the best one.
        return [*replies, (1 - sum(chance for chance, _ in replies), against_best_play)]

    def _predict(self, board: chess.Board) -> Prediction:
        prediction = predict(self._engine, board, self._rating, self._model)
        self._nodes += prediction.nodes
        return prediction

    def _points(self, board: chess.Board, moves: list[chess.Move], score: int) -> float:
        """Return the expected points of the swindler, who has just moved and has this score."""
        end = board.copy(stack=False)
        # Count the material after the captures at the start of the line. Later captures are
        # ignored, because the game is less likely to follow the line that far.
        for move in itertools.takewhile(end.is_capture, moves):
            end.push(move)
        values = _PRACTICAL_VALUES.items()
        material = sum(value * len(end.pieces(piece, not board.turn)) for piece, value in values)
        practical = score + material * self._error
        return (1 + math.tanh(practical / (2 * _LOGISTIC_SCALE))) / 2

    def _lines(
        self, board: chess.Board, nodes: float, count: int, moves: tuple[chess.Move, ...]
    ) -> list[Variation]:
        limits = Limits(
            move_time=self._deadline, nodes=math.ceil(nodes), lines=count, root_moves=moves
        )
        return self._search(board, limits).lines

    def _search(
        self,
        board: chess.Board,
        limits: Limits,
        listener: Listener | None = None,
    ) -> Report:
        report = self._engine.search(board, limits, self._control, listener)
        self._nodes += report.nodes
        return report

    def _is_late(self) -> bool:
        return self._control.stopped or self._control.on_the_clock() >= (self._deadline or math.inf)
