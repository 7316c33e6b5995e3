"""Tuning search parameters by games: simultaneous perturbation stochastic approximation.

Each pair of games sets every parameter a step up for one player and a step down for the other, at
random, and then moves all of them a little towards the winner.
"""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from engine.errors import PlumblineError, quoted
from engine.search.parameters import PARAMETERS
from tuning.jobs import Workers, build_identity, fingerprint
from tuning.journal import job_of, journal_for
from tuning.match.openings import Book
from tuning.match.pace import Pace
from tuning.match.referee import Adjudication, Fixture, play_fixture
from tuning.parameter_file import load_parameters
from tuning.players import PlayerSpec

# Spall's exponents for how the step and the rate shrink, and his share of the run to settle in.
_STEP_DECAY, _RATE_DECAY, _SETTLING_SHARE = 0.101, 0.602, 0.1
_PAST_DEFAULTS = Path(__file__).with_name("past_defaults")


def tunable_names(names: list[str]) -> list[str]:
    """The given names, or all that have a step."""
    tunable = [name for name, parameter in PARAMETERS.items() if parameter.step]
    for name in names:
        if name not in tunable:
            raise PlumblineError(f"{quoted(name)} is not a tunable search parameter")
    return list(dict.fromkeys(names)) or tunable


class Climber:
    """The arithmetic alone. `rate` is the share of a step moved per point won, at the end."""

    def __init__(
        self, start: dict[str, int], pairs: int, rate: float, seed: int, stride: float = 1.0
    ) -> None:
        self.values = {name: float(value) for name, value in start.items()}
        self._pairs, self._rate, self._seed = pairs, rate, seed
        self._steps = {name: stride * PARAMETERS[name].step for name in start}

    def _offsets(self, pair: int) -> dict[str, float]:
        rng, widening = random.Random(f"{self._seed}/{pair}"), self._widening(pair)
        return {name: rng.choice((-1, 1)) * widening * step for name, step in self._steps.items()}

    def _widening(self, pair: int) -> float:
        return float((self._pairs / (pair + 1)) ** _STEP_DECAY)

    def rivals(self, pair: int) -> tuple[dict[str, int], dict[str, int]]:
        offsets = self._offsets(pair).items()
        up = {name: round(_within(name, self.values[name] + offset)) for name, offset in offsets}
        down = {name: round(_within(name, self.values[name] - offset)) for name, offset in offsets}
        return up, down

    def learn(self, pair: int, lead: int) -> None:
        """`lead` is the first rival's wins less its losses."""
        settling = _SETTLING_SHARE * self._pairs
        gain = self._rate * ((settling + self._pairs) / (settling + pair + 1)) ** _RATE_DECAY
        for name, offset in self._offsets(pair).items():
            move = gain * lead * offset / self._widening(pair) ** 2
            self.values[name] = _within(name, self.values[name] + move)

    def rounded(self) -> dict[str, int]:
        return {name: round(value) for name, value in self.values.items()}


def _within(name: str, value: float) -> float:
    return max(PARAMETERS[name].low, min(value, PARAMETERS[name].high))


def _play_pair(fixture: Fixture) -> int:
    return_game = fixture._replace(number=fixture.number + 1)
    return play_fixture(fixture).half_points + play_fixture(return_game).half_points - 2


class Spsa(NamedTuple):
    base: PlayerSpec
    names: list[str]
    book: Book
    pace: Pace
    pairs: int
    rate: float
    seed: int
    stride: float = 1.0  # multiplies every parameter's step

    def tune(self, workers: Workers, checkpoint: Path | None) -> Iterator[tuple[int, Climber]]:
        """The number of pairs played and the values, at the start and after each pair."""
        start = self._start(checkpoint)
        climber = Climber(start, self.pairs, self.rate, self.seed, self.stride)
        with journal_for(self._job(start), checkpoint, build_identity()) as journal:
            try:
                done = {entry["pair"]: entry["lead"] for entry in journal.entries}
                for pair, lead in done.items():
                    climber.learn(pair, lead)
            except (KeyError, TypeError):
                raise PlumblineError(f"{journal.path} holds an entry that is not a pair") from None
            yield len(done), climber
            fixtures = (self._fixture(n, climber) for n in range(self.pairs) if n not in done)
            for fixture, lead in workers.run(_play_pair, fixtures):
                journal.add({"pair": fixture.number // 2, "lead": lead})
                climber.learn(fixture.number // 2, lead)
                yield len(journal.entries), climber

    def _start(self, checkpoint: Path | None) -> dict[str, int]:
        """The present defaults, unless the checkpoint was begun from an earlier release's."""
        present = {name: parameter.default for name, parameter in PARAMETERS.items()}
        starts = [
            {x: int(self.base.options.get(x, defaults[x])) for x in self.names if x in defaults}
            for defaults in (present, *map(load_parameters, _PAST_DEFAULTS.glob("*.json")))
        ]
        begun = checkpoint and job_of(checkpoint)
        return next((start for start in starts if self._job(start) == begun), starts[0])

    def _job(self, start: dict[str, int]) -> str:
        settings = (self.base, start, self.book.identity, self.pace, self.pairs, self.rate)
        # The checkpoints of release 1.0 have no stride.
        return fingerprint(*settings) if self.stride == 1 else fingerprint(*settings, self.stride)

    def _fixture(self, pair: int, climber: Climber) -> Fixture:
        up, down = (
            self.base._replace(options=self.base.options | {k: str(v) for k, v in rival.items()})
            for rival in climber.rivals(pair)
        )
        return Fixture(2 * pair, (up, down), self.book.opening(pair), self.pace, Adjudication())
