"""The count of a match, in which no game is evidence twice."""

from collections import Counter

from tuning.games.evidence import InfoFaults
from tuning.games.referee import MatchGame


class Standing:
    """For the first player. Games are added by number, so chance in their timing plays no part."""

    def __init__(self) -> None:
        self.played = 0  # repeated games too
        self.repeats, self.repeats_in_a_row = 0, 0
        self.half_points: dict[int, int] = {}  # of the games that count, by number
        self.pairs = [0] * 5
        self.forfeits: tuple[Counter[str], Counter[str]] = (Counter(), Counter())
        self.info_faults: tuple[InfoFaults, InfoFaults] = ({}, {})
        self.reports: dict[tuple[int, str], str] = {}  # the first, by player and kind of forfeit
        self._seen: set[tuple[int, str]] = set()

    def add(self, game: MatchGame) -> bool:
        """Whether it counts: not if the same player has had White in the same moves before."""
        self.played += 1
        if (key := (game.number % 2, game.moves)) in self._seen:
            self.repeats += 1
            self.repeats_in_a_row += 1
            return False
        self._seen.add(key)
        self.repeats_in_a_row = 0
        self.half_points[game.number] = game.half_points
        if (partner := self.half_points.get(game.number ^ 1)) is not None:
            self.pairs[game.half_points + partner] += 1
        self._add_faults(game)
        return True

    def _add_faults(self, game: MatchGame) -> None:
        if game.fault:
            self.forfeits[game.culprit][game.fault] += 1
        if game.report:
            self.reports.setdefault((game.culprit, game.fault), game.report)
        for totals, found in zip(self.info_faults, game.info_faults, strict=True):
            for kind, (count, example) in found.items():
                before, first = totals.get(kind, (0, example))
                totals[kind] = before + count, first

    def wins_draws_losses(self) -> tuple[int, int, int]:
        counts = Counter(self.half_points.values())
        return counts[2], counts[1], counts[0]
