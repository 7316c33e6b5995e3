"""The parameters that SPSA tunes: integer options, each with a start, a range and a step."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.errors import PlumblineError, quoted
from engine.search.parameters import PARAMETERS
from tuning.games.players import PlayerSpec
from tuning.games.slots import start_engine
from uci.client.engine import Client
from uci.declaration import Option

# A parameter is raised by its step for one player and lowered for the other. With a smaller step
# than this, both values could round to the same integer.
LEAST_STEP = 0.5
# UCI options declare no step size, so the step is the option's range divided by this.
_STEPS_IN_A_RANGE = 20
_OPENBENCH_RATE = 0.002  # This is the final learning rate that OpenBench customarily uses.


class TunedParameter(NamedTuple):
    start: int
    low: int
    high: int
    step: float  # A parameter with a step of 0 is tuned only if the user names it.

    def within(self, value: float) -> float:
        return max(self.low, min(value, self.high))


def declared_parameters(player: PlayerSpec) -> dict[str, TunedParameter]:
    """Return the parameters with their defaults.

    An outside engine is started, and its `spin` options are taken as the parameters.
    """
    if not player.command:
        return {
            name: TunedParameter(x.default, x.low, x.high, x.step) for name, x in PARAMETERS.items()
        }
    with start_engine(player, Client) as client:
        return {
            x.name: TunedParameter(x.default, x.low, x.high, (x.high - x.low) / _STEPS_IN_A_RANGE)
            for x in client.options.values()
            if x.kind == "spin"
        }


def values_set(player: PlayerSpec, declared: Mapping[str, TunedParameter]) -> dict[str, int]:
    """Return the values of the parameters that the player's options set."""
    return {
        name: Option(name, "spin", x.start, x.low, x.high).parse(text)
        for name, x in declared.items()
        if (text := player.setting(name))
    }


def choose_parameters(
    player: PlayerSpec,
    declared: Mapping[str, TunedParameter],
    names: Sequence[str],
    steps: Mapping[str, str],
) -> dict[str, TunedParameter]:
    """Return the named parameters, or by default all of Plumbline's that have a non-zero step."""
    if player.command and not names:
        raise PlumblineError(f"name the options to tune; {player.name} has {', '.join(declared)}")
    spelling, starts = {name.lower(): name for name in declared}, values_set(player, declared)
    chosen = {}
    for text in names or [name for name, parameter in declared.items() if parameter.step]:
        found = declared.get(name := spelling.get(text.lower(), ""))
        if found is None or found.high - found.low < (1 if player.command else 2):
            raise PlumblineError(f"{quoted(text)} is not a tunable parameter of {player.name}")
        start = starts.get(name, found.start)
        chosen[name] = found._replace(start=start, step=max(found.step, LEAST_STEP))
    for text, size in steps.items():
        if (name := spelling.get(text.lower(), "")) not in chosen:
            raise PlumblineError(f"{quoted(text)} is given a step, but is not being tuned")
        chosen[name] = chosen[name]._replace(step=_step(name, chosen[name], size))
    return chosen


def _step(name: str, parameter: TunedParameter, text: str) -> float:
    try:
        step = float(text)
    except ValueError:
        step = math.nan
    span = parameter.high - parameter.low
    if not LEAST_STEP <= step <= span:
        raise PlumblineError(
            f"the step of {name} must be from {LEAST_STEP} to {span}, not {quoted(text)}"
        )
    return step


def openbench_line(name: str, parameter: TunedParameter, stride: float) -> str:
    start, low, high, step = parameter
    step = max(step * stride, LEAST_STEP)
    return f"{name}, int, {start}, {low}, {high}, {step:g}, {_OPENBENCH_RATE}"
