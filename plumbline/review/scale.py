"""Converts scores to winning chances, error marks and accuracy, by Lichess's published formulas."""

import math
import statistics
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import chess
import chess.pgn

from engine.driver.report import Variation

_SLOPE = 0.00368208
# A lead of this many centipawns decides the game. Scores are clamped to it when a move's centipawn
# loss and accuracy are computed.
DECIDED = 1000
_CLEARLY_WON = 700


class Mark(StrEnum):
    INACCURACY = "inaccuracy"
    MISTAKE = "mistake"
    BLUNDER = "blunder"


NAGS = {
    Mark.INACCURACY: chess.pgn.NAG_DUBIOUS_MOVE,
    Mark.MISTAKE: chess.pgn.NAG_MISTAKE,
    Mark.BLUNDER: chess.pgn.NAG_BLUNDER,
}
# A move is an error of each grade if it loses at least this much expected score (0 to 1).
THRESHOLDS = {Mark.BLUNDER: 0.15, Mark.MISTAKE: 0.10, Mark.INACCURACY: 0.05}


def winning_chances(centipawns: float) -> float:
    return 0.5 + 0.5 * math.tanh(_SLOPE * centipawns / 2)


class Score(NamedTuple):
    """A score for White, unless `of` has converted it to Black's point of view."""

    centipawns: int  # For a mate, this is the search's large internal mate score.
    mate: int | None  # This is the number of moves to mate, or 0 if the position is checkmate.

    @classmethod
    def found(cls, line: Variation, turn: chess.Color) -> "Score":
        """Convert the result of a search in which `turn` was to move."""
        return cls(line.score, line.mate).of(turn)

    def of(self, color: chess.Color) -> "Score":
        return self if color == chess.WHITE else Score(-self.centipawns, self.mate and -self.mate)

    @property
    def bounded(self) -> int:
        return max(-DECIDED, min(self.centipawns, DECIDED))

    @property
    def chances(self) -> float:
        return winning_chances(self.centipawns)

    @property
    def mates(self) -> bool:
        return self.mate is not None and self.centipawns > 0

    @property
    def is_mated(self) -> bool:
        return self.mate is not None and self.centipawns < 0

    def __str__(self) -> str:
        """Format the score as `[%eval]` does: `0.25`, or `#-3`."""
        return f"{self.centipawns / 100:.2f}" if self.mate is None else f"#{self.mate}"


def mark_for(before: Score, after: Score) -> Mark | None:
    """Classify a move from the mover's scores before and after it.

    Missing or allowing a mate is at least a mistake, unless the game is decided anyway.
    """
    if before.mates and not after.mates and not after.is_mated:
        margin = after.centipawns
    elif after.is_mated and not before.is_mated:
        margin = -before.centipawns
    else:
        loss = before.chances - after.chances
        return next((mark for mark, least in THRESHOLDS.items() if loss >= least), None)
    if margin >= DECIDED:
        return None
    return Mark.MISTAKE if margin > _CLEARLY_WON else Mark.BLUNDER


def move_accuracy(before: Score, after: Score) -> float:
    """Rate a move from 0 to 100, given the mover's scores before and after it.

    The formula adds 1, so that a tiny loss, which may be search noise, still rates 100.
    """
    lost = winning_chances(before.bounded) - winning_chances(after.bounded)
    return max(0.0, min(103.1668 * math.exp(-4.354415 * lost) - 3.1669 + 1, 100.0))


def volatilities(scores: Sequence[Score]) -> list[float]:
    """Return, for each move, the standard deviation of the winning chances around that move.

    These values weight the moves in `game_accuracy`. `scores` starts with the position before the
    first move.
    """
    chances, plies = [winning_chances(score.bounded) for score in scores], len(scores) - 1
    width = max(2, min(plies // 10, 8))
    windows = (chances[max(ply + 2 - width, 0) :][:width] for ply in range(plies))
    return [max(0.005, min(_deviation(window), 0.12)) for window in windows]


def _deviation(values: Sequence[float]) -> float:
    """Return the standard deviation, about 20 times as fast as the exact `statistics.pstdev`."""
    mean = statistics.fmean(values)
    return math.sqrt(statistics.fmean((value - mean) ** 2 for value in values))


def game_accuracy(accuracies: Sequence[float], weights: Sequence[float]) -> float:
    """Return the average of the weighted mean and the harmonic mean of the moves' accuracies.

    The harmonic mean prevents many easy moves from hiding the one move that lost the game.
    """
    harmonic = statistics.harmonic_mean([max(accuracy, 1.0) for accuracy in accuracies])
    return (statistics.fmean(accuracies, weights) + harmonic) / 2
