"""Playing for the opponent's mistakes when perfect play promises nothing.

Each move that is nearly as good as the best leads to a chance node. Its outcomes are the replies
that a level of the opponent's rating would play, and each is searched more deeply than that level
would. An outcome is worth the points that it may be expected to bring. Those depend on the material
left as well as on the score, since every piece that stays on gives the opponent more moves to err.
"""

import itertools
import math
from collections.abc import Iterable, Sequence

import chess

from engine.core import EngineCore
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener, Report, Variation
from engine.player.levels import level_for, move_odds
from engine.reference.minimax import State, minimax
from engine.search.scores import is_decisive

LOST_SCORE, DRAWN_SCORE = -200, 8
DEFAULT_RATING = 1800
# A swindle takes this share more than the move would have had.
EXTRA_SHARE = 0.4
# Where a search of this depth finds the position lost, the usual one is cut to this share of its
# time or nodes. It would only refine a defence against perfect play, so the swindle has the rest.
_PROBE_DEPTH, _SHORT_SHARE = 2, 0.1
# With less than this for the move, the many small searches of a swindle would see nothing.
_LEAST_NODES, _LEAST_SECONDS = 2000, 0.02
# A swindle plans to use no more than this share of the time up to the hard limit.
_SAFE_SHARE = 0.8
# Of the swindle's nodes, this share finds the candidates, and the rest weighs them.
_CANDIDATE_SHARE = 0.3
# In a drawn position, this share makes sure that the chosen move still draws.
_DRAW_CHECK_SHARE = 0.35
# Of a candidate's nodes, at most this share goes on predicting the reply.
_PREDICTION_SHARE = 0.17
_CANDIDATES, _REPLIES, _LEAST_ODDS = 5, 4, 0.12
# In a lost position a candidate may be worse than the best defence by this share of the deficit.
_STAKE = 0.25
# What each of its own pieces is worth to the swindler beyond the score, in typical errors of the
# opponent. These and the scale are rounded from a logistic fit to the results of lost positions.
_PRACTICAL_VALUES = {
    chess.PAWN: 1.0,
    chess.KNIGHT: 1.5,
    chess.BISHOP: 1.5,
    chess.ROOK: 2.25,
    chess.QUEEN: 3.0,
}
_MOST_ERROR, _LOGISTIC_SCALE = 60, 250
# In a position that is merely level there is still a game to play; one with this few pieces, or
# this long without progress, is dead.
_DEAD_PIECES, _DEAD_HALFMOVES = 12, 16


class _Outcome(State):
    """A position with the points that the swindler may expect from it."""

    def __init__(self, points: float) -> None:
        self._points = points

    def successors(self) -> Iterable[State]:
        return ()

    def value_without_moves(self) -> float:
        return self._points


class _ChanceNode(_Outcome):
    """The position after a candidate move, with each likely reply's odds and points."""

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
    """Once the mate is in sight, the longest defence is the best that there is."""
    return line.score <= LOST_SCORE and not is_decisive(line.score)


class Swindler:
    """For one move. `model` plays the opponent, and knows nothing of what `engine` has found."""

    def __init__(
        self, engine: EngineCore, model: EngineCore, rating: int, control: Control
    ) -> None:
        self._engine, self._model, self._control = engine, model, control
        self._level = level_for(rating)
        self._deadline: float | None = None
        self._nodes = 0

    def choose(self, board: chess.Board, limits: Limits, listener: Listener) -> Report:
        budget = self._engine.budget(board, limits)
        self._deadline = budget.hard if limits.is_timed else None
        seconds = min(budget.soft, budget.hard)
        if seconds < _LEAST_SECONDS or (limits.nodes or math.inf) < _LEAST_NODES:
            return self._engine.search(board, limits, self._control, listener)
        began = self._control.elapsed()
        usual, nodes = self._usual_search(board, limits, seconds, listener)
        if not is_hopeless(board, usual.best):
            return usual
        if self._deadline is not None:
            left = _SAFE_SHARE * self._deadline - self._control.on_the_clock()
            nodes = min(nodes, left * self._nodes / (self._control.elapsed() - began))
        line = self._best_gamble(board, limits, usual.best, nodes)
        report = usual._replace(lines=[line], nodes=self._nodes, seconds=self._control.elapsed())
        listener.report(report)
        return report

    def _usual_search(
        self, board: chess.Board, limits: Limits, seconds: float, listener: Listener
    ) -> tuple[Report, float]:
        """Its report, and the nodes that a swindle may then use. `seconds` are the move's due."""
        probe = Limits(move_time=self._deadline, depth=_PROBE_DEPTH)
        if not limits.depth and _is_lost(self._search(self._model, board, probe).best):
            end = self._control.on_the_clock() + seconds * _SHORT_SHARE
            short = Limits(
                move_time=self._deadline and min(end, self._deadline),
                nodes=limits.nodes and math.ceil(limits.nodes * _SHORT_SHARE),
                root_moves=limits.root_moves,
            )
            report = self._search(self._engine, board, short, listener)
            # It may have overrun its nodes in the first depth, or have been starved of time.
            due = min(report.nodes, short.nodes or math.inf) / _SHORT_SHARE
            if _is_lost(report.best) and due >= _LEAST_NODES:
                return report, due * (1 + EXTRA_SHARE - _SHORT_SHARE)
        # A fixed time cannot be exceeded, so the usual search must leave some of it.
        move_time = limits.move_time and limits.move_time / (1 + EXTRA_SHARE)
        report = self._search(self._engine, board, limits._replace(move_time=move_time), listener)
        return report, report.nodes * EXTRA_SHARE

    def _best_gamble(
        self, board: chess.Board, limits: Limits, usual: Variation, nodes: float
    ) -> Variation:
        """The best defence stands if there is no time to weigh the others."""
        candidates = self._candidates(board, limits, usual, nodes * _CANDIDATE_SHARE)
        if len(candidates) == 1:
            return candidates[0]
        best = candidates[0]
        checking = 0 if _is_lost(best) else nodes * _DRAW_CHECK_SHARE
        each = (nodes * (1 - _CANDIDATE_SHARE) - checking) / len(candidates)
        values = [minimax(_ChanceNode(self._replies(board, x, each)), depth=1) for x in candidates]
        choice = candidates[values.index(max(values))]
        if checking and choice is not best and not self._is_late():
            # The candidates were searched too briefly to stake a draw on.
            (choice,) = self._lines(board, checking, 1, (choice.moves[0],))
            if choice.score < -DRAWN_SCORE or 2 * choice.depth < best.depth:
                return best
        return best if self._is_late() else choice

    def _candidates(
        self, board: chess.Board, limits: Limits, usual: Variation, nodes: float
    ) -> list[Variation]:
        """The best defence, and then the moves that give little away, and never a draw."""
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
        """Each likely reply's odds, and the points that may be expected after it."""
        after = board.copy(stack=board.halfmove_clock)
        after.push(line.moves[0])
        refutation = _LEAST_ODDS, self._points(after, line.moves[1:], line.score)
        if len(line.moves) < 2 or self._is_late():
            return [refutation]
        odds = self._predict(after, nodes * _PREDICTION_SHARE)
        lines = self._lines(after, nodes * (1 - _PREDICTION_SHARE), len(odds), tuple(odds))
        replies = [(odds[x.moves[0]], self._points(after, x.moves, -x.score)) for x in lines]
        # The best reply may be found even though it does not look it.
        return replies if line.moves[1] in odds else [*replies, refutation]

    def _predict(self, board: chess.Board, most_nodes: float) -> dict[chess.Move, float]:
        nodes = max(1, min(self._level.soft_nodes, round(most_nodes)))
        lines = min(self._level.candidates, _REPLIES)
        limits = Limits(move_time=self._deadline, soft_nodes=nodes, lines=lines)
        seen = self._search(self._model, board, limits).lines
        odds = zip(seen, move_odds(seen, self._level), strict=True)
        return {line.moves[0]: share for line, share in odds if share >= _LEAST_ODDS}

    def _points(self, board: chess.Board, moves: list[chess.Move], score: int) -> float:
        """For the swindler, who has just moved on `board` and whose score this is."""
        end = board.copy(stack=False)
        # The rest of the line is too unlikely for its exchanges to count.
        for move in itertools.takewhile(end.is_capture, moves):
            end.push(move)
        values = _PRACTICAL_VALUES.items()
        material = sum(value * len(end.pieces(piece, not board.turn)) for piece, value in values)
        practical = score + material * min(self._level.error, _MOST_ERROR)
        return (1 + math.tanh(practical / (2 * _LOGISTIC_SCALE))) / 2

    def _lines(
        self, board: chess.Board, nodes: float, count: int, moves: tuple[chess.Move, ...]
    ) -> list[Variation]:
        limits = Limits(
            move_time=self._deadline, nodes=math.ceil(nodes), lines=count, root_moves=moves
        )
        return self._search(self._engine, board, limits).lines

    def _search(
        self,
        engine: EngineCore,
        board: chess.Board,
        limits: Limits,
        listener: Listener | None = None,
    ) -> Report:
        report = engine.search(board, limits, self._control, listener)
        self._nodes += report.nodes
        return report

    def _is_late(self) -> bool:
        return self._control.stopped or self._control.on_the_clock() >= (self._deadline or math.inf)
