"""Spending the clock as a person does: little on an obvious move, and much on a hard choice."""

import math
import random

import chess

from engine.driver.limits import Control, Limits
from engine.player.prediction import Prediction

# The usual time for a move is the clock divided by this, plus most of the increment.
_MOVES_PLANNED, _INCREMENT_SHARE = 30, 0.8
# A move takes the usual time multiplied by a random factor. The factor's logarithm is a linear
# function of the three numbers that `difficulty` returns, plus normal noise with the standard
# deviation `_SPREAD`. The values are rounded from a regression on people's thinking times, which
# `benchmarks/human_pace.py` prints.
_CONSTANT, _BY_UNCERTAINTY, _BY_OPENING, _BY_RECAPTURE, _SPREAD = -1.2, 0.7, -1.8, -0.4, 1.0
# The opening ends after this many plies, or when fewer than this many pieces are left.
_OPENING_PLIES, _OPENING_PIECES = 24, 24
# No move takes more than this share of the clock, and the last seconds are never spent waiting.
_MOST_SHARE, _RESERVE_SECONDS = 0.15, 2.0


def usual_seconds(clock: float, increment: float, moves_to_go: int | None = None) -> float:
    moves = min(moves_to_go + 1, _MOVES_PLANNED) if moves_to_go else _MOVES_PLANNED
    return clock / moves + _INCREMENT_SHARE * increment


def difficulty(
    board: chess.Board, move: chess.Move, prediction: Prediction
) -> tuple[float, float, float]:
    """Return how uncertain the choice is, how early the game is, and 1 for a recapture."""
    entropy = -sum(p * math.log(p) for p in prediction.probabilities.values() if p > 0)
    # The number of pieces is tested as well as the ply, because a FEN's move number may be wrong.
    is_early = board.occupied.bit_count() >= _OPENING_PIECES
    opening = max(1 - board.ply() / _OPENING_PLIES, 0) if is_early else 0
    return math.sqrt(max(entropy, 0)), opening, float(_is_recapture(board, move))


def _is_recapture(board: chess.Board, move: chess.Move) -> bool:
    if not board.move_stack or board.peek().to_square != move.to_square:
        return False
    before = board.copy(stack=1)
    return before.is_capture(before.pop())


def thinking_seconds(
    board: chess.Board, move: chess.Move, prediction: Prediction, limits: Limits, rng: random.Random
) -> float:
    """Return how long a person would take. The result is 0 if the search has no time limit."""
    uncertainty, opening, recaptures = difficulty(board, move, prediction)
    mean = (
        _CONSTANT
        + _BY_UNCERTAINTY * uncertainty
        + _BY_OPENING * opening
        + _BY_RECAPTURE * recaptures
    )
    share, times = rng.lognormvariate(mean, _SPREAD), []
    if limits.clock is not None:
        spare = limits.clock - limits.overhead - _RESERVE_SECONDS
        usual = usual_seconds(spare, limits.increment, limits.moves_to_go)
        times.append(min(share * usual, _MOST_SHARE * spare))
    if limits.move_time is not None:
        times.append(min(share / 2, 0.9) * (limits.move_time - limits.overhead))
    return max(min(times, default=0), 0)


def wait(seconds: float, control: Control) -> None:
    """Wait until the engine's clock has run for `seconds` on this move, or until a `stop`."""
    control.wait_for(lambda: control.stopped or not control.pondering)
    control.wait_for(lambda: control.stopped, seconds - control.on_the_clock())
