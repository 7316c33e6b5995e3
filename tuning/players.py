"""Who plays a game: Plumbline in this process, or any UCI engine through python-chess."""

import contextlib
import shlex
import subprocess
import threading
from abc import ABC, abstractmethod
from pathlib import Path
from typing import NamedTuple

import chess
import chess.engine

from engine.core import MAX_HASH_MEGABYTES, MAX_THREADS, Engine, check_parameter
from engine.errors import PlumblineError, quoted
from engine.limits import Limits
from engine.search.parameters import PARAMETERS
from engine.search.scores import MATE
from engine.shell import split_command
from engine.weights import WeightSet, load_weights
from tuning.parameter_file import is_parameter_file, load_parameters

START_SECONDS = 60.0
# An engine that is this far past its time, or takes this long without a clock, has hung.
_OVERDUE_SECONDS, UNTIMED_SECONDS = 10.0, 600.0
_RESOURCES = {"hash": (16, MAX_HASH_MEGABYTES), "threads": (1, MAX_THREADS)}


class PlayerSpec(NamedTuple):
    """Either `command` or `weights` is set. It holds all that a far-off worker needs."""

    name: str
    command: tuple[str, ...]
    weights: WeightSet | None
    options: dict[str, str]


def parse_player(text: str, settings: list[str]) -> PlayerSpec:
    """`self`, `material`, a weights or parameter file, or else the command of a UCI engine."""
    options = dict(map(_parse_setting, settings))
    if text not in ("self", "material") and not text.lower().endswith(".json"):
        command = split_command(text)
        return PlayerSpec(Path(command[0]).stem, command, None, options)
    source = "" if text == "self" else text
    if text.lower().endswith(".json") and is_parameter_file(Path(text)):
        stored = {name: str(value) for name, value in load_parameters(Path(text)).items()}
        source, options = "", stored | options
    options = {name.lower(): value for name, value in options.items()}
    for name, value in options.items():
        _check_own_setting(name, value)
    return PlayerSpec(" ".join([Path(text).stem, *settings]), (), load_weights(source), options)


def _parse_setting(setting: str) -> tuple[str, str]:
    name, equals, value = setting.partition("=")
    if not equals or not setting.isprintable():
        raise PlumblineError(f"a setting has the form NAME=VALUE, not {quoted(setting)}")
    return name.strip(), value.strip()


def _check_own_setting(name: str, value: str) -> None:
    try:
        number = int(value)
    except ValueError:
        raise PlumblineError(f"{name} must be a whole number, not {quoted(value)}") from None
    if name not in _RESOURCES:
        check_parameter(name, number)
    elif not 1 <= number <= _RESOURCES[name][1]:
        raise PlumblineError(f"{name} must be from 1 to {_RESOURCES[name][1]}")


class Reply(NamedTuple):
    move: chess.Move
    score: int | None  # for the side that moved
    depth: int


class Forfeit(Exception):
    """A player crashed, hung or moved illegally; `kind` says which."""

    def __init__(self, kind: str, detail: object) -> None:
        super().__init__(f"{kind}: {detail}")
        self.kind = kind


class Player(ABC):
    @abstractmethod
    def new_game(self) -> None: ...

    @abstractmethod
    def play(self, board: chess.Board, limit: chess.engine.Limit) -> Reply: ...


class OwnPlayer(Player):
    def __init__(self) -> None:
        self.engine = Engine()

    def configure(self, spec: PlayerSpec) -> None:
        if spec.weights and spec.weights != self.engine.weights:
            self.engine.set_weights(spec.weights)
        self.engine.set_hash(int(spec.options.get("hash", _RESOURCES["hash"][0])))
        self.engine.set_threads(int(spec.options.get("threads", _RESOURCES["threads"][0])))
        for name, parameter in PARAMETERS.items():
            self.engine.set_parameter(name, int(spec.options.get(name, parameter.default)))

    def new_game(self) -> None:
        self.engine.new_game()

    def play(self, board: chess.Board, limit: chess.engine.Limit) -> Reply:
        clock, increment = _own_clock(board, limit)
        limits = Limits(
            clock, increment, limit.remaining_moves, limit.time, limit.depth, limit.nodes
        )
        best = self.engine.search(board, limits).best
        return Reply(best.moves[0], best.score, best.depth)


def _own_clock(board: chess.Board, limit: chess.engine.Limit) -> tuple[float | None, float]:
    if board.turn == chess.WHITE:
        return limit.white_clock, limit.white_inc or 0.0
    return limit.black_clock, limit.black_inc or 0.0


class UciPlayer(Player):
    def __init__(self, spec: PlayerSpec) -> None:
        self.spec, self.is_alive, self._game = spec, True, object()
        try:
            self._engine = chess.engine.SimpleEngine.popen_uci(
                list(spec.command), timeout=START_SECONDS, setpgrp=True, stderr=subprocess.DEVNULL
            )
        except (OSError, chess.engine.EngineError) as error:
            cause = getattr(error, "strerror", None) or str(error) or "it did not answer `uci`"
            raise PlumblineError(f"cannot start {shlex.join(spec.command)}: {cause}") from None
        try:
            self._engine.configure(spec.options)
            self._engine.ping()
        except (chess.engine.EngineError, TimeoutError) as error:
            self.close()
            raise PlumblineError(f"cannot set up {spec.name}: {error}") from None

    def close(self) -> None:
        self.is_alive = False
        self._engine.close()

    def supports_chess960(self) -> bool:
        return "UCI_Chess960" in self._engine.options

    def new_game(self) -> None:
        self._game = object()

    def play(self, board: chess.Board, limit: chess.engine.Limit) -> Reply:
        if board.chess960 and not self.supports_chess960():
            raise PlumblineError(f"{self.spec.name} does not play Chess960")
        allowed = limit.time or _own_clock(board, limit)[0]
        # python-chess waits for ever on a search by clock, depth or nodes.
        patience = UNTIMED_SECONDS if allowed is None else allowed + _OVERDUE_SECONDS
        watchdog = threading.Timer(patience, self.close)
        watchdog.start()
        try:
            return self._ask(board, limit)
        except (chess.engine.EngineError, TimeoutError) as error:
            kind = "hang" if isinstance(error, TimeoutError) or not self.is_alive else "crash"
            if kind == "crash" and not isinstance(error, chess.engine.EngineTerminatedError):
                kind = "illegal move"
            self.close()
            raise Forfeit(kind, error) from None
        finally:
            watchdog.cancel()

    def _ask(self, board: chess.Board, limit: chess.engine.Limit) -> Reply:
        played = self._engine.play(board, limit, game=self._game, info=chess.engine.INFO_SCORE)
        if not played.move:
            raise chess.engine.EngineError(f"it gave no move in {board.fen()}")
        score = played.info.get("score")
        value = None if score is None else centipawns(score.relative)
        return Reply(played.move, value, played.info.get("depth", 0))


def centipawns(score: chess.engine.Score) -> int:
    """On Plumbline's scale, where a mate is counted in plies."""
    if (moves := score.mate()) is None:
        return score.score(mate_score=MATE)
    return MATE - 2 * moves + 1 if moves > 0 else -MATE - 2 * moves


class _Seats(threading.local):
    """Starting an engine costs more than a quick game, so each worker thread keeps its players."""

    def __init__(self) -> None:
        self.own: dict[int, OwnPlayer] = {}
        self.uci: dict[int, UciPlayer] = {}


_seats = _Seats()


def seat_own(seat: int, spec: PlayerSpec) -> OwnPlayer:
    player = _seats.own[seat] = _seats.own.get(seat) or OwnPlayer()
    player.configure(spec)
    return player


def seat_player(seat: int, spec: PlayerSpec) -> Player:
    if not spec.command:
        return seat_own(seat, spec)
    player = _seats.uci.get(seat)
    if player is None or player.spec != spec or not player.is_alive:
        with contextlib.suppress(KeyError):
            _seats.uci.pop(seat).close()
        player = _seats.uci[seat] = UciPlayer(spec)
    return player
