"""The score so far of a match or tournament, and its players' forfeits and warnings."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from tuning.games.evidence import InfoFaults
from tuning.games.referee import MatchGame

# A match is identified by the indices of its two players, with the lower one first.
Opponents = tuple[int, int]


class MatchScore:
    """The score of one match, for its first player. Add the games in the order of their numbers."""

    def __init__(self) -> None:
        self.played = 0  # This includes repeated games.
        self.repeats, self.repeats_in_a_row = 0, 0
        self.half_points: dict[int, int] = {}  # This maps each counted game's number to its result.
        # `pairs[n]` counts the pairs of games in which the first player scored n half points.
        self.pairs = [0] * 5
        self.has_ended_early = False
        self._seen: set[tuple[int, str]] = set()

    def add(self, game: MatchGame) -> bool:
        """Add a game, and return whether it counts. An exact repeat of an earlier game does not."""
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
        return True

    def wins_draws_losses(self) -> tuple[int, int, int]:
        counts = Counter(self.half_points.values())
        return counts[2], counts[1], counts[0]


@dataclass
class PlayerLog:
    """One player's forfeits, warnings and ponder statistics, over all its games."""

    forfeits: Counter[str] = field(default_factory=Counter)
    # This holds the report on the first forfeit of each kind.
    reports: dict[str, str] = field(default_factory=dict)
    info_faults: InfoFaults = field(default_factory=dict)
    ponder_hits: int = 0
    ponder_searches: int = 0

    def add(self, game: MatchGame, side: int) -> None:
        """Add a game. `side` is 0 if this is the first of the game's two players, or else 1."""
        if game.fault and game.culprit == side:
            self.forfeits[game.fault] += 1
            if game.report:
                self.reports.setdefault(game.fault, game.report)
        for kind, (count, example) in game.info_faults[side].items():
            before, first = self.info_faults.get(kind, (0, example))
            self.info_faults[kind] = before + count, first
        self.ponder_hits += game.ponder_hits[side]
        self.ponder_searches += game.ponder_searches[side]


class Scoreboard:
    def __init__(self, player_count: int, matches: Iterable[Opponents]) -> None:
        self.matches = {opponents: MatchScore() for opponents in matches}
        self.logs = [PlayerLog() for _ in range(player_count)]

    def add(self, opponents: Opponents, game: MatchGame) -> bool:
        """Add a game, and return whether it counts. A repeated game does not."""
        if counts := self.matches[opponents].add(game):
            for side, player in enumerate(opponents):
                self.logs[player].add(game, side)
        return counts

    @property
    def games(self) -> int:
        return sum(len(score.half_points) for score in self.matches.values())

    @property
    def repeats(self) -> int:
        return sum(score.repeats for score in self.matches.values())

    def results_of(self, player: int, opponent: int | None = None) -> tuple[int, int, int]:
        """Return a player's wins, draws and losses against one opponent, or against all."""
        wins = draws = losses = 0
        for opponents, score in self.matches.items():
            if player in opponents and opponent in (None, sum(opponents) - player):
                won, drawn, lost = score.wins_draws_losses()[:: 1 if player == opponents[0] else -1]
                wins, draws, losses = wins + won, draws + drawn, losses + lost
        return wins, draws, losses
