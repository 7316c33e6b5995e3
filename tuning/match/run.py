"""A whole match: which games are still to play, and where it stands."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from engine.errors import PlumblineError
from engine.files import naming_failures
from tuning.appending import append
from tuning.jobs import Workers, build_identity, fingerprint
from tuning.journal import Journal, journal_for
from tuning.match.openings import Book
from tuning.match.pace import Pace
from tuning.match.referee import Adjudication, Fixture, GameRecord, play_fixture
from tuning.match.statistics import Sprt
from tuning.players import PlayerSpec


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
    pace: Pace
    adjudication: Adjudication
    games: int
    sprt: Sprt | None = None

    def play(
        self, workers: Workers, checkpoint: Path | None, pgn: Path | None
    ) -> Iterator[Standing]:
        """The standing at the start, and after each game."""
        job = fingerprint(self.players, self.book.identity, self.pace, self.adjudication)
        with journal_for(job, checkpoint, build_identity()) as journal:
            standing = _resume(journal, pgn)
            yield standing
            if self._is_decided(standing):
                return
            for _, game in workers.run(play_fixture, self._fixtures(standing)):
                journal.add(game._asdict())
                if pgn:
                    append(pgn, game.pgn.encode())
                standing.add(game)
                yield standing
                if self._is_decided(standing):
                    return

    def _is_decided(self, standing: Standing) -> bool:
        return self.sprt is not None and self.sprt.verdict(standing.pairs) is not None

    def _fixtures(self, standing: Standing) -> Iterator[Fixture]:
        for number in range(self.games + self.games % 2):
            if number not in standing.half_points:
                opening = self.book.opening(number // 2)
                yield Fixture(number, self.players, opening, self.pace, self.adjudication)


def _resume(journal: Journal, pgn: Path | None) -> Standing:
    standing = Standing()
    try:
        games = [GameRecord(**entry) for entry in journal.entries]
        for game in games:
            standing.add(game)
    except (TypeError, IndexError):
        raise PlumblineError(f"{journal.path} holds an entry that is not a game") from None
    if pgn:
        append(pgn, b"")  # Fail now, not after the first game, if it cannot be written.
        with naming_failures("read", pgn):
            written = set(pgn.read_bytes().split(b"\n\n")) if games else set()
        # A kill can fall between the two files, and a resumed match may name a new one.
        missing = [x.pgn.encode() for x in games if x.pgn.encode().split(b"\n\n")[1] not in written]
        append(pgn, b"".join(missing))
    return standing
