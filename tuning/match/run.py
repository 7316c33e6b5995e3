"""Schedules the games of a tournament, and decides when each of its matches is over.

A tournament is a set of matches whose games are interleaved. With two players, it is one match.
"""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from engine.errors import PlumblineError
from tuning.games.openings import OpeningBook
from tuning.games.referee import Adjudication, MatchGame, Pairing, RefereeReport, play_pairing
from tuning.match.entrants import Entrant, letter_of
from tuning.match.game_log import game_log
from tuning.match.outputs import MatchOutputs
from tuning.match.score import MatchScore, Opponents, Scoreboard
from tuning.match.statistics import Sprt
from tuning.runs.identity import Identity, named_files
from tuning.runs.jobs import Workers
from tuning.runs.journal import Entry, Journal

# A match ends after this many repeated games in a row, because that shows that it has run out of
# new openings.
_MAX_REPEATS = 20

# A game is identified by its two players and its number within their match.
_GameKey = tuple[Opponents, int]


class Tournament(NamedTuple):
    entrants: list[Entrant]
    book: OpeningBook
    adjudication: Adjudication
    games: int  # Each match has this many games. An odd number is rounded up.
    is_gauntlet: bool = False
    sprt: Sprt | None = None
    tablebases: str = ""

    @property
    def matches(self) -> list[Opponents]:
        everyone = itertools.combinations(range(len(self.entrants)), 2)
        return [(first, second) for first, second in everyone if not (self.is_gauntlet and first)]

    @property
    def total_games(self) -> int:
        return len(self.matches) * (self.games + self.games % 2)

    def identity(self) -> Identity:
        """Return the settings and files that must be unchanged for the run to resume.

        The number of games and the SPRT are left out, so that a run can be extended.
        """
        settings = {"adjudication": self.adjudication._asdict(), "tablebases": self.tablebases}
        if self.is_gauntlet and len(self.entrants) > 2:
            settings["gauntlet"] = "yes"
        identity = Identity(settings, named_files([], {"tablebases": self.tablebases}))
        for index, (player, time_control, ponders) in enumerate(self.entrants):
            side, timing = letter_of(index), time_control._asdict()
            if ponders:
                timing["ponder"] = True
            # The time control must keep the key "pace", because existing checkpoint files use it.
            identity |= Identity({f"{side} name": player.name, f"{side} pace": timing}, {})
            identity |= player.identity(side)
        return identity | self.book.identity()

    def play(
        self, workers: Workers, journal: Journal, outputs: MatchOutputs
    ) -> Iterator[Scoreboard]:
        """Play the games that the checkpoint file `journal` does not hold yet.

        Yield the scores once at the start, and again after each game.
        """
        try:
            scorer = _Scorer(self, dict(map(_read_entry, journal.entries)))
            counted = [str(game.pgn) for game in scorer.count()]
        except (AttributeError, LookupError, TypeError, ValueError):
            raise PlumblineError(f"{journal.path} holds an entry that is not a game") from None
        results = workers.run(play_pairing, self._pairings(scorer, outputs.log is not None))
        with game_log(outputs.pgn, counted) as add_game, outputs.dialogue_log() as add_dialogue:
            yield scorer.scores
            while not scorer.is_done and (result := next(results, None)):
                pairing, report = result
                game = _with_fault_report(pairing, report, outputs)
                journal.add(game._asdict() | {"players": pairing.slots})
                add_dialogue(report.dialogue)
                scorer.finished[pairing.slots, game.number] = game
                for counted_game in scorer.count():
                    add_game(counted_game.pgn)
                yield scorer.scores

    def schedule(self, scores: Scoreboard) -> Iterator[_GameKey]:
        """Yield the games in order: in each round, a pair of games from each unfinished match."""
        for first in range(0, self.games, 2):
            if all(score.has_ended_early for score in scores.matches.values()):
                return
            for opponents, score in scores.matches.items():
                yield from ((opponents, x) for x in (first, first + 1) if not score.has_ended_early)

    def ends_early(self, score: MatchScore) -> bool:
        if score.repeats_in_a_row >= _MAX_REPEATS:
            return True
        is_between_pairs = score.played % 2 == 0
        return is_between_pairs and bool(self.sprt and self.sprt.result(score.pairs) is not None)

    def _pairings(self, scorer: "_Scorer", keeps_dialogue: bool) -> Iterator[Pairing]:
        match_numbers = {opponents: number for number, opponents in enumerate(self.matches)}
        opening_of = functools.lru_cache(maxsize=1)(self.book.opening)
        for opponents, number in self.schedule(scorer.scores):
            if (opponents, number) in scorer.finished:
                continue
            first, second = (self.entrants[index] for index in opponents)
            yield Pairing(
                number,
                (first.player, second.player),
                opening_of(number // 2),
                (first.time_control, second.time_control),
                self.adjudication,
                self.tablebases,
                checks_info=True,
                keeps_dialogue=keeps_dialogue,
                ponders=(first.ponders, second.ponders),
                slots=opponents,
                match_number=match_numbers[opponents],
            )


class _Scorer:
    """Scores games in schedule order, so the result does not depend on which finishes first."""

    def __init__(self, tournament: Tournament, finished: dict[_GameKey, MatchGame]) -> None:
        self._tournament, self.finished = tournament, finished
        self.scores = Scoreboard(len(tournament.entrants), tournament.matches)
        self._schedule = tournament.schedule(self.scores)
        self._next = next(self._schedule, None)

    @property
    def is_done(self) -> bool:
        return self._next is None

    def count(self) -> Iterator[MatchGame]:
        """Score finished games in schedule order, up to the first game that is not finished.

        Yield each of these games, unless it repeats an earlier game.
        """
        while self._next and (game := self.finished.get(self._next)):
            opponents = self._next[0]
            counts, score = self.scores.add(opponents, game), self.scores.matches[opponents]
            score.has_ended_early = self._tournament.ends_early(score)
            self._next = next(self._schedule, None)
            if counts:
                yield game


def _read_entry(entry: Entry) -> tuple[_GameKey, MatchGame]:
    fields = dict(entry)
    first, second = fields.pop("players", (0, 1))  # Before 1.5 there were always two players.
    return ((first, second), fields["number"]), MatchGame(**fields)


def _with_fault_report(pairing: Pairing, report: RefereeReport, outputs: MatchOutputs) -> MatchGame:
    if report.evidence is None:
        return report.record
    return report.record._replace(report=outputs.report(pairing, report.record, report.evidence))
