"""Groups of a player's moves, and whether one has more errors than chance would give it."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import chess

from plumbline.review.clocks import MovePace
from plumbline.review.record import GameRecord, MoveRecord

ENOUGH_GAMES = 6
# A group stands out if its errors are half as frequent again as the rest's, are spread over
# several games, and would be so many by chance less than once in fifty reports.
_LEAST_RATIO, _LEAST_ERRING_GAMES, _CHANCE = 1.5, 3, 0.02


class Played(NamedTuple):
    """One of the player's moves."""

    game: int
    ply: int  # 1 for the game's first move
    text: str  # "12... Nf6"
    color: chess.Color
    opening: str
    phase: str
    pace: MovePace | None
    cause: str  # empty if it is no error
    points: float

    @classmethod
    def of(cls, game: GameRecord, ply: int, move: MoveRecord) -> "Played":
        cause, points = (move.error.cause.kind, move.error.points) if move.error else ("", 0.0)
        place = (game.number, ply, str(move.played))
        return cls(
            *place, move.played.color, game.opening, move.phase, move.timing.pace, cause, points
        )


class Group:
    HEADINGS = ("Games", "Moves", "Errors", "Per 100 moves", "Points lost")

    def __init__(self, name: str, moves: list[Played]) -> None:
        self.name, self.moves = name, moves
        self.errors = [move for move in moves if move.cause]
        self.points = sum(move.points for move in self.errors)

    @cached_property
    def games(self) -> int:
        return len({move.game for move in self.moves})

    @property
    def rate(self) -> float:
        return 100 * len(self.errors) / max(len(self.moves), 1)

    def cells(self) -> list[str]:
        """Under `HEADINGS`."""
        counts = (self.games, len(self.moves), len(self.errors))
        return [*map(str, counts), f"{self.rate:.0f}", f"{self.points:.1f}"]

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "games": self.games,
            "moves": len(self.moves),
            "errors": len(self.errors),
            "points": round(self.points, 2),
        }


def stands_out(group: Group, rest: Group, candidates: int) -> bool:
    """`candidates` is how many groups were looked at, since each is a chance of a fluke."""
    both = Group("", group.moves + rest.moves)
    erring_games = len({move.game for move in group.errors})
    if not rest.moves or both.games < ENOUGH_GAMES or erring_games < _LEAST_ERRING_GAMES:
        return False
    share = len(group.moves) / len(both.moves)
    chance = _binomial_tail(len(group.errors), len(both.errors), share)
    return group.rate >= _LEAST_RATIO * rest.rate and chance * candidates < _CHANCE


def _binomial_tail(least: int, trials: int, share: float) -> float:
    """The chance of at least so many successes. Logarithms keep large counts in range."""

    def log_chance(hits: int) -> float:
        ways = math.lgamma(trials + 1) - math.lgamma(hits + 1) - math.lgamma(trials - hits + 1)
        return ways + hits * math.log(share) + (trials - hits) * math.log1p(-share)

    return sum(math.exp(log_chance(hits)) for hits in range(least, trials + 1))


def finding(groups: Sequence[Group], place: str, noun: str) -> str:
    """A sentence on the group that stands out most. `place` has a blank for its name."""
    candidates = [group for group in groups if group.games >= ENOUGH_GAMES]
    if not candidates:
        return f"No {noun} has games enough to judge by."
    for group in sorted(candidates, key=lambda x: -x.rate):
        rest = Group("", [move for other in groups if other is not group for move in other.moves])
        if rest.games >= ENOUGH_GAMES and stands_out(group, rest, len(candidates)):
            return (
                f"Errors come most often {place.format(group.name)}: "
                f"{group.rate:.0f} in 100 moves, against {rest.rate:.0f} otherwise."
            )
    return f"No {noun} stands out."
