"""Scores as winning chances, errors and accuracy, by the measures that Lichess publishes."""

import math
import statistics
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import chess
import chess.pgn

from engine.driver.report import Variation

_SLOPE = 0.00368208
# Beyond this the game is decided, and further centipawns are not counted as lost.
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
# By the share of a point that a move gives away.
THRESHOLDS = {Mark.BLUNDER: 0.15, Mark.MISTAKE: 0.10, Mark.INACCURACY: 0.05}


def winning_chances(centipawns: float) -> float:
    return 0.5 + 0.5 * math.tanh(_SLOPE * centipawns / 2)


class Score(NamedTuple):
    """For White, unless `of` has turned it."""

    centipawns: int  # as the search has them, even for a mate
    mate: int | None  # in moves; 0 when it is on the board

    @classmethod
    def found(cls, line: Variation, turn: chess.Color) -> "Score":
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
        """As `[%eval]` has it: `0.25`, or `#-3`."""
        return f"{self.centipawns / 100:.2f}" if self.mate is None else f"#{self.mate}"


def mark_for(before: Score, after: Score) -> Mark | None:
    """Both are the mover's. A mate that is missed or allowed is marked however the game stood."""
    if before.mates and not after.mates and not after.is_mated:
        margin = after.centipawns
    elif after.is_mated and not before.is_mated:
        margin = -before.centipawns
    else:
        loss = before.chances - after.chances
        return next((mark for mark, least in THRESHOLDS.items() if loss >= least), None)
    if margin >= DECIDED:
        return Mark.INACCURACY
    return Mark.MISTAKE if margin > _CLEARLY_WON else Mark.BLUNDER


def move_accuracy(before: Score, after: Score) -> float:
    """Both are the mover's. One point is added, to allow for the noise of a short search."""
    lost = winning_chances(before.bounded) - winning_chances(after.bounded)
    return max(0.0, min(103.1668 * math.exp(-4.354415 * lost) - 3.1669 + 1, 100.0))


def volatilities(scores: Sequence[Score]) -> list[float]:
    """For each move, how sharply the chances swung up to it. `scores` begins before the first."""
    chances, plies = [winning_chances(score.bounded) for score in scores], len(scores) - 1
    width = max(2, min(plies // 10, 8))
    windows = (chances[max(ply + 2 - width, 0) :][:width] for ply in range(plies))
    return [max(0.005, min(statistics.pstdev(window), 0.12)) for window in windows]


def game_accuracy(accuracies: Sequence[float], weights: Sequence[float]) -> float:
    """The harmonic mean keeps many easy moves from hiding one that lost the game."""
    harmonic = statistics.harmonic_mean([max(accuracy, 1.0) for accuracy in accuracies])
    return (statistics.fmean(accuracies, weights) + harmonic) / 2
