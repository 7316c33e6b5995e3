"""What SPSA turns: whole-number options, each with its start, range and step."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.errors import PlumblineError, quoted
from engine.search.parameters import PARAMETERS
from tuning.games.players import PlayerSpec
from uci.client.engine import Client
from uci.declaration import Option
from uci.options import PARAMETER_OPTIONS

# With less, the two players of a pair could get the same whole number.
LEAST_STEP = 0.5
_STEPS_IN_A_RANGE = 20  # for an engine that declares no step
_OPENBENCH_RATE = 0.002  # its customary learning rate at the end of a run


class Dial(NamedTuple):
    start: int
    low: int
    high: int
    step: float
    is_chosen: bool = False  # the step is the user's

    def within(self, value: float) -> float:
        return max(self.low, min(value, self.high))


def spin_options(player: PlayerSpec) -> dict[str, Option]:
    """Another engine is started, to hear what it declares and to check its settings."""
    if not player.command:
        return {option.name: option for option in PARAMETER_OPTIONS}
    with Client(player.command, player.options) as client:
        return {option.name: option for option in client.options.values() if option.kind == "spin"}


def choose_dials(
    player: PlayerSpec, spins: Mapping[str, Option], names: Sequence[str], steps: Mapping[str, str]
) -> dict[str, Dial]:
    """The named options; or, of Plumbline's, all that have a step."""
    if player.command and not names:
        raise PlumblineError(f"name the options to tune; {player.name} has {', '.join(spins)}")
    by_name = {name.lower(): option for name, option in spins.items()}
    dials = {}
    for name in names or [name for name, parameter in PARAMETERS.items() if parameter.step]:
        option = by_name.get(name.lower())
        if option is None or option.high - option.low < (1 if player.command else 2):
            raise PlumblineError(f"{quoted(name)} is not a tunable parameter of {player.name}")
        dials[option.name] = _dial(player, option)
    for name, text in steps.items():
        if (option := by_name.get(name.lower())) is None or option.name not in dials:
            raise PlumblineError(f"{quoted(name)} is given a step, but is not being tuned")
        dials[option.name] = dials[option.name]._replace(step=_step(option, text), is_chosen=True)
    return dials


def _dial(player: PlayerSpec, option: Option) -> Dial:
    text, span = player.setting(option.name), option.high - option.low
    step = span / _STEPS_IN_A_RANGE if player.command else PARAMETERS[option.name].step
    start = option.default if text is None else option.parse(text)
    return Dial(start, option.low, option.high, max(step, LEAST_STEP))


def _step(option: Option, text: str) -> float:
    try:
        step = float(text)
    except ValueError:
        step = math.nan
    if not LEAST_STEP <= step <= option.high - option.low:
        bounds = f"from {LEAST_STEP} to {option.high - option.low}"
        raise PlumblineError(f"the step of {option.name} must be {bounds}, not {quoted(text)}")
    return step


def openbench_line(name: str, dial: Dial, stride: float) -> str:
    step = max(dial.step * stride, LEAST_STEP)
    return f"{name}, int, {dial.start}, {dial.low}, {dial.high}, {step:g}, {_OPENBENCH_RATE}"
