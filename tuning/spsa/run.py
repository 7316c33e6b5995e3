"""Tuning an engine's parameters by games: simultaneous perturbation stochastic approximation.

For each pair of games, every parameter is raised by one step for one player and lowered by one step
for the other, in a random direction. All values then move a little towards those of the winner.
"""

import math
import random
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from engine.errors import PlumblineError
from tuning.games.openings import OpeningBook
from tuning.games.players import PlayerSpec
from tuning.games.referee import Adjudication, Pairing
from tuning.games.time_control import TimeControl
from tuning.runs.identity import Identity
from tuning.runs.jobs import Workers
from tuning.runs.journal import Entry, Journal
from tuning.spsa.pairs import play_hasty_pair, play_pair
from tuning.spsa.parameters import LEAST_STEP, TunedParameter

# These values follow the advice of Spall, the inventor of SPSA. The first two are the exponents
# with which the step and the learning rate decay. The third is the stability constant, as a
# fraction of the run's length. It keeps the first updates from being too large.
_STEP_DECAY, _RATE_DECAY, _STABILITY_SHARE = 0.101, 0.602, 0.1
# The result of a pair of games is applied to the parameters only after a delay, so that many pairs
# can be played at once. The delay is at least this fraction of the run's pairs.
_LAG_SHARE = 0.01

# This receives the number of pairs played so far, and the forfeits of the latest pair.
OnPair = Callable[[int, list[tuple[str, str]]], None]


class SpsaState:
    """The parameter values and their update rule. This class plays no games.

    `rate` is the learning rate at the end of the run. A value then moves by this fraction of its
    step for each game that the winner of a pair is ahead (wins minus losses).
    """

    def __init__(
        self,
        parameters: Mapping[str, TunedParameter],
        pairs: int,
        rate: float,
        seed: int,
        stride: float = 1.0,
    ) -> None:
        self.values = {name: float(parameter.start) for name, parameter in parameters.items()}
        self.parameters, self._pairs, self._rate, self._seed = parameters, pairs, rate, seed
        self._steps = {name: stride * parameter.step for name, parameter in parameters.items()}

    def _offsets(self, pair: int) -> dict[str, float]:
        rng, widening = random.Random(f"{self._seed}/{pair}"), self._widening(pair)
        return {name: rng.choice((-1, 1)) * widening * step for name, step in self._steps.items()}

    def _widening(self, pair: int) -> float:
        return float((self._pairs / (pair + 1)) ** _STEP_DECAY)

    def perturbed(self, pair: int) -> tuple[dict[str, int], dict[str, int]]:
        """Return the parameter values of the two players in a pair of games.

        The values are rounded up or down at random, so that a value of 4.3 is played as 4.3 on
        average and not as 4. Both players use the same random number, so even the smallest step
        makes their values differ by 1.
        """
        rng, up, down = random.Random(f"{self._seed}/{pair}/rounding"), {}, {}
        for name, offset in self._offsets(pair).items():
            centre, parameter = self.values[name] + rng.random(), self.parameters[name]
            reach = math.copysign(max(abs(offset), LEAST_STEP), offset)
            up[name], down[name] = (
                math.floor(parameter.within(centre + x)) for x in (reach, -reach)
            )
        return up, down

    def learn(self, pair: int, lead: float) -> None:
        """Move the values towards the winner. `lead` is the first player's wins minus losses."""
        stability = _STABILITY_SHARE * self._pairs
        gain = self._rate * ((stability + self._pairs) / (stability + pair + 1)) ** _RATE_DECAY
        for name, offset in self._offsets(pair).items():
            move = gain * lead * offset / self._widening(pair) ** 2
            self.values[name] = self.parameters[name].within(self.values[name] + move)

    def rounded(self) -> dict[str, int]:
        return {name: round(value) for name, value in self.values.items()}


class Spsa(NamedTuple):
    base: PlayerSpec
    names: list[str]  # These are the parameter names as the user typed them.
    steps: dict[str, str]
    book: OpeningBook
    time_control: TimeControl
    pairs: int
    rate: float
    seed: int
    stride: float = 1.0  # This multiplies every parameter's step.
    is_hasty: bool = False

    def identity(self) -> Identity:
        settings = {
            "parameters": [name.lower() for name in self.names],
            "steps": {name.lower(): size for name, size in self.steps.items()},
            "pace": self.time_control._asdict(),
            "games": 2 * self.pairs,
            "rate": self.rate,
            "stride": self.stride,
            "hasty": self.is_hasty,
        }
        return Identity(settings, {}) | self.base.identity("engine") | self.book.identity()

    def plan(self, parameters: Mapping[str, TunedParameter], workers: Workers) -> Entry:
        return {"parameters": parameters, "lag": self._lag(workers)}

    def _lag(self, workers: Workers) -> int:
        """Choose the lag: game pair n uses only the results of the pairs up to n - lag.

        So the order in which games finish does not matter, and `lag` pairs can be played at once.
        """
        return max(2 * workers.capacity(), int(_LAG_SHARE * self.pairs))

    def tune(self, workers: Workers, journal: Journal, on_pair: OnPair) -> SpsaState:
        """Play the pairs of games that the journal lacks, and return the final state."""
        try:
            parameters = {x: TunedParameter(*row) for x, row in journal.plan["parameters"].items()}
            state = SpsaState(parameters, self.pairs, self.rate, self.seed, self.stride)
            lag = max(int(journal.plan.get("lag") or self._lag(workers)), 1)
            leads = {int(entry["pair"]): float(entry["lead"]) for entry in journal.entries}
        except (AttributeError, KeyError, TypeError, ValueError):
            raise PlumblineError(f"{journal.path} is not the checkpoint of an SPSA run") from None
        play = play_hasty_pair if self.is_hasty else play_pair
        for pairing, (lead, forfeits) in workers.run(play, self._pairings(state, leads, lag)):
            kinds = [kind for kind, _ in forfeits]
            journal.add({"pair": pairing.number // 2, "lead": lead, "forfeits": kinds})
            leads[pairing.number // 2] = lead
            on_pair(len(leads), forfeits)
        for pair in range(max(self.pairs - lag, 0), self.pairs):
            state.learn(pair, leads[pair])
        return state

    def _pairings(
        self, state: SpsaState, leads: Mapping[int, float], lag: int
    ) -> Iterator[Pairing | None]:
        for pair in range(self.pairs):
            if pair >= lag:
                while pair - lag not in leads:
                    yield None
                state.learn(pair - lag, leads[pair - lag])
            if pair not in leads:
                up, down = map(self.base.with_settings, state.perturbed(pair))
                opening, clocks = self.book.opening(pair), (self.time_control, self.time_control)
                yield Pairing(2 * pair, (up, down), opening, clocks, Adjudication())
