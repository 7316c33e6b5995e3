"""The UCI options, each with its effect. A test checks `docs/options.md` against this table.

An option that has neither `load` nor `apply` is read from `Setup.values` at each search.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from engine.core import DEFAULT_HASH_MEGABYTES, MAX_HASH_MEGABYTES, MAX_THREADS, EngineCore
from engine.driver.tablebases import Tablebases
from engine.errors import PlumblineError, quoted
from engine.player.book import Book
from engine.player.levels import FULL_SKILL, MAX_ELO, MIN_ELO
from engine.player.model import PeopleModel, load_model
from engine.search.parameters import PARAMETERS
from engine.search.scores import MAX_DEPTH
from engine.syzygy.layout import MAX_PIECES
from engine.weights import WeightSet, load_weights
from uci.declaration import Option


class Host(Protocol):
    """Receives warnings and the log file's name. It is the UCI loop or a match's referee."""

    def remark(self, text: str) -> None: ...

    def log_to(self, name: str) -> None: ...


def _open_book(name: str, _: Host) -> Book | None:
    return Book(Path(name).expanduser()) if name else None


def _open_model(name: str, _: Host) -> PeopleModel | None:
    return load_model(Path(name).expanduser()) if name else None


def _open_tablebases(paths: str, host: Host) -> Tablebases | None:
    tablebases = Tablebases(paths) if paths else None
    for complaint in tablebases.complaints if tablebases else ():
        host.remark(complaint)
    return tablebases


def _set_weights(engine: EngineCore, weights: WeightSet) -> None:
    if weights != engine.weights:
        engine.set_weights(weights)
    engine.weights = weights  # Keeping the same object makes the next comparison instant.


def _tablebase_setter(field: str) -> Callable[[EngineCore, int], None]:
    return lambda engine, value: engine.set_tablebase_use(**{field: value})


def _parameter_setter(name: str) -> Callable[[EngineCore, int], None]:
    return lambda engine, value: engine.set_parameter(name, value)


OPTIONS = (
    Option(
        "Hash", "spin", DEFAULT_HASH_MEGABYTES, 1, MAX_HASH_MEGABYTES, apply=EngineCore.set_hash
    ),
    Option("Clear Hash", "button", apply=lambda engine, _: engine.new_game()),
    Option("Threads", "spin", 1, 1, MAX_THREADS, apply=EngineCore.set_threads),
    Option("MultiPV", "spin", 1, 1, 500),
    Option("Ponder", "check", False),
    Option("Move Overhead", "spin", 10, 0, 5000),
    Option("UCI_Chess960", "check", False),
    Option("UCI_ShowWDL", "check", False),
    Option("UCI_AnalyseMode", "check", False),
    Option("Explain", "combo", "analysis", choices=("analysis", "always", "never")),
    Option("Contempt", "spin", 0, -200, 200, apply=EngineCore.set_contempt),
    Option("UCI_LimitStrength", "check", False),
    Option("UCI_Elo", "spin", 1500, MIN_ELO, MAX_ELO),
    Option("Skill Level", "spin", FULL_SKILL, 0, FULL_SKILL),
    Option("Human Pace", "check", False),
    Option("PeopleFile", "string", "", load=_open_model),
    Option("OwnBook", "check", False),
    Option("BookFile", "string", "", load=_open_book),
    Option(
        "SyzygyPath",
        "string",
        "",
        load=_open_tablebases,
        is_current=lambda tables: tables is None or tables.is_current(),
        apply=EngineCore.set_tablebases,
    ),
    Option("Syzygy50MoveRule", "check", True, apply=_tablebase_setter("fifty_move_rule")),
    Option(
        "SyzygyProbeLimit",
        "spin",
        MAX_PIECES,
        0,
        MAX_PIECES,
        apply=_tablebase_setter("piece_limit"),
    ),
    Option("SyzygyProbeDepth", "spin", 1, 1, MAX_DEPTH, apply=_tablebase_setter("least_depth")),
    Option("Swindle", "check", False),
    Option("UCI_Opponent", "string", ""),
    Option("WeightsFile", "string", "", load=lambda x, _: load_weights(x), apply=_set_weights),
    Option("Debug Log File", "string", "", load=lambda name, host: host.log_to(name)),
)
PARAMETER_OPTIONS = tuple(
    Option(name, "spin", x.default, x.low, x.high, apply=_parameter_setter(name))
    for name, x in PARAMETERS.items()
)
_BY_NAME = {option.name.lower(): option for option in OPTIONS + PARAMETER_OPTIONS}


def find_option(name: str) -> Option:
    if option := _BY_NAME.get(" ".join(name.lower().split())):
        return option
    raise PlumblineError(f"there is no option {quoted(name)}")


def default_values() -> dict[str, Any]:
    return {option.name: option.default for option in _BY_NAME.values()}
