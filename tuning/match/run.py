"""A whole match: which games are still to play, and where it stands."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from engine.errors import PlumblineError
from tuning.games.openings import Book
from tuning.games.players import PlayerSpec
from tuning.match.pace import Pace
from tuning.match.referee import Adjudication, Fixture, GameRecord, play_fixture
from tuning.match.statistics import Sprt
from tuning.runs.appending import game_log
from tuning.runs.jobs import Workers
from tuning.runs.journal import Journal


class Standing:
    """For the first player."""

    def __init__(self) -> None:
        self.half_points: dict[int, int] = {}  # by game number
        self.pairs = [0] * 5
        self.faults: tuple[Counter[str], Counter[str]] = (Counter(), Counter())

    def add(self, game: GameRecord) -> None:
        self.half_points[game.number] = game.half_points
        if (partner := self.half_points.get(game.number ^ 1)) is not None:
            self.pairs[game.half_points + partner] += 1
        if game.fault:
            self.faults[game.culprit][game.fault] += 1

    def wins_draws_losses(self) -> tuple[int, int, int]:
        counts = Counter(self.half_points.values())
        return counts[2], counts[1], counts[0]


class Match(NamedTuple):
    players: tuple[PlayerSpec, PlayerSpec]
    book: Book
    paces: tuple[Pace, Pace]
    adjudication: Adjudication
    games: int
    sprt: Sprt | None = None
    tablebases: str = ""

    def settings(self) -> tuple[object, ...]:
        """What release 1.2 could not set counts only if it is used, so its checkpoints match."""
        pace = self.paces[0] if self.paces[0] == self.paces[1] else self.paces
        newer = [self.tablebases] if self.tablebases else []
        return self.players, self.book.identity, pace, self.adjudication, *newer

    def earlier_meanings(self) -> Iterator["Match"]:
        first, second = (player.with_past_weights() for player in self.players)
        yield self._replace(players=(first, second))

    def play(self, workers: Workers, journal: Journal, pgn: Path | None) -> Iterator[Standing]:
        """The standing at the start, and after each game."""
        standing, played = _resume(journal)
        with game_log(pgn, played) as log:
            yield standing
            if self._is_decided(standing):
                return
            for _, game in workers.run(play_fixture, self._fixtures(standing)):
                journal.add(game._asdict())
                log(game.pgn)
                standing.add(game)
                yield standing
                if self._is_decided(standing):
                    return

    def _is_decided(self, standing: Standing) -> bool:
        return self.sprt is not None and self.sprt.verdict(standing.pairs) is not None

    def _fixtures(self, standing: Standing) -> Iterator[Fixture]:
        rules = (self.paces, self.adjudication, self.tablebases)
        for number in range(self.games + self.games % 2):
            if number not in standing.half_points:
                yield Fixture(number, self.players, self.book.opening(number // 2), *rules)


def _resume(journal: Journal) -> tuple[Standing, list[str]]:
    """With the PGN of each game so far."""
    standing = Standing()
    try:
        games = [GameRecord(**entry) for entry in journal.entries]
        for game in games:
            standing.add(game)
    except (TypeError, IndexError):
        raise PlumblineError(f"{journal.path} holds an entry that is not a game") from None
    return standing, [str(game.pgn) for game in games]
