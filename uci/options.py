"""The UCI options. `docs/options.md` is checked against this table."""

from typing import Any, NamedTuple

from engine.core import DEFAULT_HASH_MEGABYTES, MAX_HASH_MEGABYTES, MAX_THREADS
from engine.errors import PlumblineError, quoted
from engine.playing.levels import FULL_SKILL, MAX_ELO, MIN_ELO
from engine.search.parameters import PARAMETERS
from uci.parsing import whole_number

_EMPTY = "<empty>"


class Option(NamedTuple):
    name: str
    kind: str
    default: Any = None
    low: int = 0
    high: int = 0

    def declaration(self) -> str:
        start = f"option name {self.name} type {self.kind}"
        if self.kind == "spin":
            return f"{start} default {self.default} min {self.low} max {self.high}"
        if self.kind == "check":
            return f"{start} default {str(self.default).lower()}"
        return f"{start} default {self.default or _EMPTY}" if self.kind == "string" else start

    def parse(self, text: str) -> Any:
        truth = {"true": True, "false": False, "1": True, "0": False}.get(text.lower())
        if self.kind == "check":
            if truth is None:
                raise PlumblineError(f"{self.name} must be true or false, not {quoted(text)}")
            return truth
        if self.kind == "spin":
            number = int(truth) if truth is not None and self.high == 1 else whole_number(text)
            if number is None or not self.low <= number <= self.high:
                bounds = f"from {self.low} to {self.high}"
                raise PlumblineError(f"{self.name} must be {bounds}, not {quoted(text)}")
            return number
        return "" if text == _EMPTY else text.removeprefix('"').removesuffix('"')


OPTIONS = (
    Option("Hash", "spin", DEFAULT_HASH_MEGABYTES, 1, MAX_HASH_MEGABYTES),
    Option("Clear Hash", "button"),
    Option("Threads", "spin", 1, 1, MAX_THREADS),
    Option("MultiPV", "spin", 1, 1, 500),
    Option("Ponder", "check", False),
    Option("Move Overhead", "spin", 10, 0, 5000),
    Option("UCI_Chess960", "check", False),
    Option("UCI_ShowWDL", "check", False),
    Option("Contempt", "spin", 0, -200, 200),
    Option("UCI_LimitStrength", "check", False),
    Option("UCI_Elo", "spin", 1500, MIN_ELO, MAX_ELO),
    Option("Skill Level", "spin", FULL_SKILL, 0, FULL_SKILL),
    Option("OwnBook", "check", False),
    Option("BookFile", "string", ""),
    Option("SyzygyPath", "string", ""),
    Option("Syzygy50MoveRule", "check", True),
    Option("Swindle", "check", False),
    Option("UCI_Opponent", "string", ""),
    Option("WeightsFile", "string", ""),
    Option("Compile Wait", "spin", 7000, 0, 600_000),
    Option("Debug Log File", "string", ""),
)
PARAMETER_OPTIONS = tuple(
    Option(name, "spin", parameter.default, parameter.low, parameter.high)
    for name, parameter in PARAMETERS.items()
)
_BY_NAME = {option.name.lower(): option for option in OPTIONS + PARAMETER_OPTIONS}


def find_option(name: str) -> Option:
    if option := _BY_NAME.get(name.lower()):
        return option
    raise PlumblineError(f"there is no option {quoted(name)}")


def default_values() -> dict[str, Any]:
    return {option.name: option.default for option in _BY_NAME.values()}
