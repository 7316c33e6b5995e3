"""Tuning an engine's parameters by games: simultaneous perturbation stochastic approximation.

Each pair of games sets every parameter a step up for one player and a step down for the other, at
random, and then moves all of them a little towards the winner.
"""

import math
import random
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from engine.errors import PlumblineError
from tuning.games.openings import Book
from tuning.games.parameter_file import read_parameters
from tuning.games.players import PlayerSpec
from tuning.match.pace import Pace
from tuning.match.referee import Adjudication, Fixture, play_fixture
from tuning.runs.jobs import Workers
from tuning.runs.journal import Journal
from tuning.spsa.parameters import LEAST_STEP, Dial
from tuning.spsa.short_games import play_hasty_pair

# Spall's exponents for how the step and the rate shrink, and his share of the run to settle in.
_STEP_DECAY, _RATE_DECAY, _SETTLING_SHARE = 0.101, 0.602, 0.1
_PAST_DEFAULTS = Path(__file__).with_name("past_defaults")


class Climber:
    """The arithmetic alone. `rate` is the share of a step moved per point won, at the end."""

    def __init__(
        self, dials: Mapping[str, Dial], pairs: int, rate: float, seed: int, stride: float = 1.0
    ) -> None:
        self.values = {name: float(dial.start) for name, dial in dials.items()}
        self._dials, self._pairs, self._rate, self._seed = dials, pairs, rate, seed
        self._steps = {name: stride * dial.step for name, dial in dials.items()}

    def _offsets(self, pair: int) -> dict[str, float]:
        rng, widening = random.Random(f"{self._seed}/{pair}"), self._widening(pair)
        return {name: rng.choice((-1, 1)) * widening * step for name, step in self._steps.items()}

    def _widening(self, pair: int) -> float:
        return float((self._pairs / (pair + 1)) ** _STEP_DECAY)

    def rivals(self, pair: int) -> tuple[dict[str, int], dict[str, int]]:
        """Rounded at random, so that on average a value of 4.3 is played as 4.3 and not as 4.

        The two share the draw, so the least step always sets them a whole number apart.
        """
        rng, up, down = random.Random(f"{self._seed}/{pair}/rounding"), {}, {}
        for name, offset in self._offsets(pair).items():
            centre, dial = self.values[name] + rng.random(), self._dials[name]
            reach = math.copysign(max(abs(offset), LEAST_STEP), offset)
            up[name], down[name] = (math.floor(dial.within(centre + x)) for x in (reach, -reach))
        return up, down

    def learn(self, pair: int, lead: float) -> None:
        """`lead` is the first rival's wins less its losses."""
        settling = _SETTLING_SHARE * self._pairs
        gain = self._rate * ((settling + self._pairs) / (settling + pair + 1)) ** _RATE_DECAY
        for name, offset in self._offsets(pair).items():
            move = gain * lead * offset / self._widening(pair) ** 2
            self.values[name] = self._dials[name].within(self.values[name] + move)

    def rounded(self) -> dict[str, int]:
        return {name: round(value) for name, value in self.values.items()}


def _play_pair(fixture: Fixture) -> float:
    return_game = fixture._replace(number=fixture.number + 1)
    return play_fixture(fixture).half_points + play_fixture(return_game).half_points - 2


class Spsa(NamedTuple):
    base: PlayerSpec
    dials: dict[str, Dial]
    book: Book
    pace: Pace
    pairs: int
    rate: float
    seed: int
    stride: float = 1.0  # multiplies every parameter's step
    is_hasty: bool = False

    def settings(self) -> tuple[object, ...]:
        """What older releases could not set counts only if it is used, so their runs resume."""
        start = {name: dial.start for name, dial in self.dials.items()}
        settings = (self.base, start, self.book.identity, self.pace, self.pairs, self.rate)
        steps = {x: dial.step for x, dial in self.dials.items() if dial.is_chosen}
        later = *[self.stride] * (self.stride != 1), *[steps] * bool(steps)
        return *settings, *later, *["hasty"] * self.is_hasty

    def earlier_meanings(self) -> Iterator["Spsa"]:
        if not self.base.command:
            runs = [self, *(self._from(read_parameters(x)) for x in _PAST_DEFAULTS.glob("*.json"))]
            for base in (self.base, self.base.with_past_weights()):
                yield from (run._replace(base=base) for run in runs)

    def _from(self, defaults: dict[str, int]) -> "Spsa":
        starts = {x: self.base.options.get(x, defaults[x]) for x in self.dials if x in defaults}
        dials = {name: self.dials[name]._replace(start=int(x)) for name, x in starts.items()}
        return self._replace(dials=dials)

    def tune(self, workers: Workers, journal: Journal) -> Iterator[tuple[int, Climber]]:
        """The number of pairs played and the values, at the start and after each pair."""
        climber = Climber(self.dials, self.pairs, self.rate, self.seed, self.stride)
        try:
            done = {entry["pair"]: entry["lead"] for entry in journal.entries}
            for pair, lead in done.items():
                climber.learn(pair, lead)
        except (KeyError, TypeError):
            raise PlumblineError(f"{journal.path} holds an entry that is not a pair") from None
        yield len(done), climber
        fixtures = (self._fixture(n, climber) for n in range(self.pairs) if n not in done)
        play = play_hasty_pair if self.is_hasty else _play_pair
        for fixture, lead in workers.run(play, fixtures):
            journal.add({"pair": fixture.number // 2, "lead": lead})
            climber.learn(fixture.number // 2, lead)
            yield len(journal.entries), climber

    def _fixture(self, pair: int, climber: Climber) -> Fixture:
        up, down = map(self.base.with_settings, climber.rivals(pair))
        paces = (self.pace, self.pace)
        return Fixture(2 * pair, (up, down), self.book.opening(pair), paces, Adjudication())
