"""Keeps a worker's players running from one game to the next.

Starting an engine takes longer than a fast game, so a player is reused whenever it can be. Each
player is kept under a slot number, which is usually its index among the players of the run.
"""

import contextlib
import os
import threading
import time
from pathlib import Path
from typing import Protocol, TypeVar

import chess
from chess.engine import Limit

from engine.core import EngineCore
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener
from engine.errors import PlumblineError
from engine.native.pool import PendingWork, PooledThread
from engine.weights import WeightSet
from tuning.games.parameter_file import with_current_names
from tuning.games.players import PlayerSpec
from tuning.runs.identity import content_digest
from uci.client.engine import Client, Reply, clock_of
from uci.client.process import Fault
from uci.options import find_option
from uci.setup import Setup, StrictHost

_CODE_SUFFIXES = (".py", ".sh", ".js", ".jar", ".nnue", ".weights")

C = TypeVar("C", bound=Client)

# A worker keeps at most this many in-process players and this many outside engines, so that a large
# tournament cannot fill the memory.
_MAX_KEPT = 4


class Player(Protocol):
    """The interface of a running player.

    After `ponder`, the next call must be either `ponderhit` or `stop_pondering`.
    """

    @property
    def is_pondering(self) -> bool: ...

    def allow_pondering(self, is_wanted: bool) -> bool:
        """Turn pondering on or off for the next games. Return whether the player will ponder."""

    def new_game(self) -> None: ...

    def play(self, board: chess.Board, limit: Limit) -> Reply: ...

    def ponder(self, board: chess.Board, limit: Limit) -> None: ...

    def ponderhit(self, board: chess.Board, limit: Limit) -> Reply: ...

    def stop_pondering(self) -> None: ...


class _StrictListener(Listener):
    """Stops the run at a damaged file, because nobody reads an in-process player's remarks."""

    def damaged_tablebase(self, complaint: str) -> None:
        raise PlumblineError(complaint)


class OwnPlayer:
    """Plumbline as a player in this process. It plays exactly as it does in UCI mode."""

    def __init__(self) -> None:
        self._setup = Setup(StrictHost())
        self._options: dict[str, str] = {}
        self._weights: WeightSet | None = None
        self._ponder_thread, self._ponder_control = PooledThread(), Control()
        self._ponder_search: PendingWork | None = None
        self._ponder_replies: list[Reply] = []

    @property
    def engine(self) -> EngineCore:
        return self._setup.engine()

    @property
    def is_pondering(self) -> bool:
        return self._ponder_search is not None

    def configure(self, spec: PlayerSpec) -> None:
        """Apply the weights and options of `spec`, and start a new game."""
        if spec.weights is self._weights:  # Loading the same weights again would be slow.
            self.engine.new_game()
        elif spec.weights:
            self._setup.set_weights(spec.weights)
        self._weights = spec.weights
        self._setup.engine()
        options = with_current_names(spec.options)
        for name in self._options.keys() - options.keys():
            self._setup.set_value(option := find_option(name), option.default)
            del self._options[name]
        for name, text in options.items() - self._options.items():
            self._setup.set_option(name, text)
            self._options[name] = text

    def allow_pondering(self, is_wanted: bool) -> bool:
        return is_wanted

    def new_game(self) -> None:
        self._setup.new_game()

    def play(self, board: chess.Board, limit: Limit) -> Reply:
        return self._search(board, limit, Control())

    def ponder(self, board: chess.Board, limit: Limit) -> None:
        self._ponder_control = control = Control(pondering=True)
        self._ponder_search = self._ponder_thread.start(
            lambda: self._ponder_replies.append(self._search(board, limit, control))
        )

    def ponderhit(self, board: chess.Board, limit: Limit) -> Reply:
        self._ponder_control.ponderhit()
        return self._finish_pondering()._replace(seconds=self._ponder_control.on_the_clock())

    def stop_pondering(self) -> None:
        self._ponder_control.stop()
        self._finish_pondering()

    def _finish_pondering(self) -> Reply:
        search, self._ponder_search = self._ponder_search, None
        assert search
        search.result()
        return self._ponder_replies.pop()

    def _search(self, board: chess.Board, limit: Limit, control: Control) -> Reply:
        clock, increment = clock_of(board.turn, limit)
        limits = Limits(clock, increment, limit.remaining_moves, limit.time)
        limits = limits._replace(depth=limit.depth, nodes=limit.nodes, mate=limit.mate)
        start = time.perf_counter()
        report = self._setup.choose(board, self._setup.complete(limits), control, _StrictListener())
        best, seconds = report.best, time.perf_counter() - start
        ponder = "".join(move.uci() for move in best.moves[1:2])
        return Reply(best.moves[0], best.score, best.depth, seconds, report.nodes, ponder=ponder)


class _Slots(threading.local):
    """The running players of one worker thread, by player number, most recently used last."""

    def __init__(self) -> None:
        self.own: dict[int, OwnPlayer] = {}
        self.external: dict[int, tuple[PlayerSpec, Client]] = {}


_slots = _Slots()


def own_player(slot: int, spec: PlayerSpec) -> OwnPlayer:
    player = _slots.own[slot] = _slots.own.pop(slot) if slot in _slots.own else OwnPlayer()
    if len(_slots.own) > _MAX_KEPT:
        del _slots.own[next(iter(_slots.own))]
    player.configure(spec)
    return player


def external_player(slot: int, spec: PlayerSpec, kind: type[C]) -> C:
    """Return a running engine for `spec`.

    The engine that is kept under the number `slot` is reused, unless it has died or `spec` needs
    another engine or other options.
    """
    old, running = _slots.external.pop(slot, (spec, None))
    is_same = (old.command, old.folder, old.files) == (spec.command, spec.folder, spec.files)
    is_same &= old.options.keys() == spec.options.keys()
    if type(running) is kind and is_same and running.talk.is_open:
        with contextlib.suppress(Fault):  # The engine may have hung in its previous game.
            running.configure(with_current_names(spec.options, running.options))
            _slots.external[slot] = spec, running
            return running
    if running:
        running.close()
    if len(_slots.external) >= _MAX_KEPT:
        _slots.external.pop(next(iter(_slots.external)))[1].close()
    _slots.external[slot] = spec, (client := start_engine(spec, kind))
    return client


def _is_code(path: Path) -> bool:
    """Return whether the file is an executable, a script, a network or a weights file.

    These files must not change during a run. Other files may change, because the engine may write
    to them as it plays.
    """
    return path.is_file() and (os.access(path, os.X_OK) or path.suffix.lower() in _CODE_SUFFIXES)


def start_engine(spec: PlayerSpec, kind: type[C]) -> C:
    """Start an engine, or raise an error if its program files have changed during the run.

    Without this check, the results of two different builds could be mixed in one score.
    """
    for name, digests in spec.files.items():
        if _is_code(path := Path(name)) and content_digest(path) not in digests:
            raise PlumblineError(f"{name} has changed since the run began")
    with contextlib.ExitStack() as on_failure:
        on_failure.enter_context(client := kind(spec.command, folder=spec.folder))
        if options := with_current_names(spec.options, client.options):
            client.configure(options)
        on_failure.pop_all()
    return client


def player_in_slot(slot: int, spec: PlayerSpec) -> Player:
    return external_player(slot, spec, Client) if spec.command else own_player(slot, spec)
