"""Who plays a game: Plumbline in this process, or any UCI engine. Both take UCI options."""

import contextlib
import os
import shutil
import threading
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar

import chess
import chess.engine

from engine.core import Engine
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener
from engine.errors import PlumblineError, quoted
from engine.files import inner_suffix
from engine.weights import WeightSet, load_weights
from tuning.games.parameter_file import is_parameter_file, read_parameters
from tuning.runs.identity import past_weights
from uci.client.engine import Client, Reply, clock_of
from uci.client.process import Fault, split_command
from uci.options import find_option
from uci.setup import Setup, StrictHost

C = TypeVar("C", bound=Client)

_OWN_NAMES, _OWN_SUFFIXES = ("self", "material"), (".json", ".weights")


class PlayerSpec(NamedTuple):
    """Either `command` or `weights` is set. It holds all that a far-off worker needs."""

    name: str
    command: tuple[str, ...]
    weights: WeightSet | None
    options: dict[str, str]

    def setting(self, name: str) -> str | None:
        return next((x for key, x in self.options.items() if key.lower() == name.lower()), None)

    @property
    def threads(self) -> int:
        text = self.setting("Threads") or ""
        return max(int(text), 1) if text.isdecimal() else 1

    def with_past_weights(self) -> "PlayerSpec":
        return self._replace(weights=past_weights(self.weights))

    def with_settings(self, values: Mapping[str, object]) -> "PlayerSpec":
        replaced = {name.lower() for name in values}
        kept = {name: x for name, x in self.options.items() if name.lower() not in replaced}
        return self._replace(options=kept | {name: str(x) for name, x in values.items()})

    def with_default(self, name: str, value: object) -> "PlayerSpec":
        """With this option set, unless it already is."""
        if value is None or self.setting(name) is not None:
            return self
        return self.with_settings({name: value})


def is_own(text: str) -> bool:
    """Whether this names Plumbline in process, rather than a command."""
    if text in _OWN_NAMES or inner_suffix(Path(text)) not in _OWN_SUFFIXES:
        return text in _OWN_NAMES
    # A command's last argument may be such a file.
    return os.path.exists(text) or not shutil.which(text.split()[0]) or len(text.split()) == 1


def parse_player(text: str, settings: list[str]) -> PlayerSpec:
    """`self`, `material`, a weights or parameter file, or else the command of a UCI engine."""
    if not is_own(text):
        command = split_command(text)
        return PlayerSpec(Path(command[0]).stem, command, None, parse_settings(settings))
    name, source = " ".join([Path(text).stem, *settings]), "" if text == "self" else text
    if _names_parameters(text):
        source, settings = "", [text, *settings]
    options = {find_option(key).name.lower(): x for key, x in parse_settings(settings).items()}
    for key, value in options.items():
        find_option(key).parse_exactly(value)
    if source and "weightsfile" in options:
        raise PlumblineError(f"{text} has weights of its own, so WeightsFile cannot be set")
    source = find_option("WeightsFile").parse(options.pop("weightsfile", "")) or source
    return PlayerSpec(name, (), load_weights(source), options)


def parse_settings(settings: Iterable[str]) -> dict[str, str]:
    """Each is `NAME=VALUE`, or a parameter file. The last value of a name holds."""
    latest: dict[str, tuple[str, str]] = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if _names_parameters(setting, must_exist=bool(equals)):
            pairs = [(key, str(x)) for key, x in read_parameters(Path(setting)).items()]
        elif equals and setting.isprintable():
            pairs = [(name.strip(), value.strip())]
        else:
            raise PlumblineError(f"a setting has the form NAME=VALUE, not {quoted(setting)}")
        latest |= {key.lower(): (key, x) for key, x in pairs}
    return dict(latest.values())


def _names_parameters(text: str, must_exist: bool = False) -> bool:
    if inner_suffix(Path(text)) != ".json" or (must_exist and not os.path.isfile(text)):
        return False
    return is_parameter_file(Path(text))


def words_of(player: str, settings: Iterable[str]) -> list[str]:
    """All that may name a file that the player reads or runs, which no output may overwrite."""
    words = [] if player in _OWN_NAMES else [player] if is_own(player) else split_command(player)
    return [*words, *(word for x in settings for word in (x, x.partition("=")[2].strip(' "')))]


class Player(Protocol):
    def new_game(self) -> None: ...

    def play(self, board: chess.Board, limit: chess.engine.Limit) -> Reply: ...


class OwnPlayer:
    """It has the defaults of UCI mode, `Move Overhead` among them, and chooses as that does."""

    def __init__(self) -> None:
        self._setup = Setup(StrictHost())
        self._options: dict[str, str] = {}

    @property
    def engine(self) -> Engine:
        return self._setup.engine()

    def configure(self, spec: PlayerSpec) -> None:
        if spec.weights:
            self._setup.set_weights(spec.weights)
        self._setup.engine()
        for name in self._options.keys() - spec.options.keys():
            self._setup.set_value(option := find_option(name), option.default)
            del self._options[name]
        for name, text in spec.options.items() - self._options.items():
            self._setup.set_option(name, text)
            self._options[name] = text

    def new_game(self) -> None:
        self._setup.new_game()

    def play(self, board: chess.Board, limit: chess.engine.Limit) -> Reply:
        control, (clock, increment) = Control(), clock_of(board.turn, limit)
        limits = Limits(clock, increment, limit.remaining_moves, limit.time)
        limits = limits._replace(depth=limit.depth, nodes=limit.nodes, mate=limit.mate)
        start = time.perf_counter()
        best = self._setup.choose(board, self._setup.complete(limits), control, Listener()).best
        return Reply(best.moves[0], best.score, best.depth, time.perf_counter() - start)


class _Seats(threading.local):
    """Starting an engine costs more than a quick game, so each worker thread keeps its players."""

    def __init__(self) -> None:
        self.own: dict[int, OwnPlayer] = {}
        self.outside: dict[int, tuple[PlayerSpec, Client]] = {}


_seats = _Seats()


def seat_own(seat: int, spec: PlayerSpec) -> OwnPlayer:
    player = _seats.own[seat] = _seats.own.get(seat) or OwnPlayer()
    player.configure(spec)
    return player


def seat_outside(seat: int, spec: PlayerSpec, kind: type[C]) -> C:
    """An engine is started anew only if it has died, or has an option set that `spec` lacks."""
    old, seated = _seats.outside.pop(seat, (spec, None))
    is_same = old.command == spec.command and old.options.keys() == spec.options.keys()
    if type(seated) is kind and is_same and seated.talk.is_open:
        with contextlib.suppress(Fault):  # Its last game may have left it hung.
            seated.configure(spec.options)
            _seats.outside[seat] = spec, seated
            return seated
    if seated:
        seated.close()
    _seats.outside[seat] = spec, (client := kind(spec.command, spec.options))
    return client


def seat_player(seat: int, spec: PlayerSpec) -> Player:
    return seat_outside(seat, spec, Client) if spec.command else seat_own(seat, spec)
