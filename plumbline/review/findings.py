"""Groups a player's moves, and tests whether a group has significantly more errors than others."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import chess

from plumbline.review.clocks import MovePace

ENOUGH_GAMES = 6
# A group stands out if its error rate is at least _MIN_RATIO times that of the other moves, its
# errors occur in at least _MIN_GAMES_WITH_ERRORS games, and the p-value is below _SIGNIFICANCE.
_MIN_RATIO, _MIN_GAMES_WITH_ERRORS, _SIGNIFICANCE = 1.5, 3, 0.02


class Played(NamedTuple):
    """The data that a report needs about one of the player's moves."""

    game: int
    ply: int  # The game's first move is ply 1.
    text: str  # This is the move with its number, as in "12... Nf6".
    color: chess.Color
    opening: str
    phase: str
    pace: MovePace | None
    # This field and the following ones keep their defaults unless the move is an error.
    cause: str = ""
    points: float = 0
    better: str = ""
    found_by: float = 0
    is_findable: bool = False
    rating: int = 0
    has_queens: bool = False

    @property
    def is_pawn_move(self) -> bool:
        return self.text.split()[-1][0].islower()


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
        """Return the table cells for the columns in `HEADINGS`."""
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
    """Return whether `group` has a significantly higher error rate than `rest`.

    This is a binomial test. `candidates` is the number of groups that are tested, and is used for a
    Bonferroni correction.
    """
    both = Group("", group.moves + rest.moves)
    erring_games = len({move.game for move in group.errors})
    if not rest.moves or both.games < ENOUGH_GAMES or erring_games < _MIN_GAMES_WITH_ERRORS:
        return False
    share = len(group.moves) / len(both.moves)
    chance = _binomial_tail(len(group.errors), len(both.errors), share)
    return group.rate >= _MIN_RATIO * rest.rate and chance * candidates < _SIGNIFICANCE


def _binomial_tail(least: int, trials: int, share: float) -> float:
    """Return the probability of `least` or more successes. Logarithms avoid an overflow."""

    def log_chance(hits: int) -> float:
        ways = math.lgamma(trials + 1) - math.lgamma(hits + 1) - math.lgamma(trials - hits + 1)
        return ways + hits * math.log(share) + (trials - hits) * math.log1p(-share)

    return sum(math.exp(log_chance(hits)) for hits in range(least, trials + 1))


def finding(groups: Sequence[Group], place: str, noun: str) -> str:
    """Return a sentence about the group with the highest error rate among those that stand out.

    `place` is a format string for the group's name, such as "in the {}". `noun` says what kind of
    group it is, such as "phase".
    """
    candidates = [group for group in groups if group.games >= ENOUGH_GAMES]
    if not candidates:
        return f"No {noun} has enough games to judge by."
    for group in sorted(candidates, key=lambda x: -x.rate):
        rest = Group("", [move for other in groups if other is not group for move in other.moves])
        if rest.games >= ENOUGH_GAMES and stands_out(group, rest, len(candidates)):
            return (
                f"Errors come most often {place.format(group.name)}: "
                f"{group.rate:.0f} in 100 moves, against {rest.rate:.0f} otherwise."
            )
    return f"No {noun} stands out."
