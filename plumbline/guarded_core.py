"""The locks that let several threads use one `plumbline.Engine`."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator

import chess

from engine.core import EngineCore
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener, Report


class GuardedCore:
    """Lends an `EngineCore` to one thread at a time."""

    def __init__(self, core: EngineCore) -> None:
        self._core, self._lock, self._spare_lock = core, threading.Lock(), threading.Lock()
        # While an analysis runs, this holds the thread that started it and the way to stop it.
        self._analysis: tuple[threading.Thread, Control] | None = None

    def _acquire(self) -> None:
        """Wait until the engine is idle, and lock it.

        If the calling thread has started an analysis, stop that analysis first. Otherwise the
        thread could wait for the lock forever.
        """
        if (analysis := self._analysis) and analysis[0] is threading.current_thread():
            analysis[1].stop()
        self._lock.acquire()

    @contextlib.contextmanager
    def for_search(self) -> Iterator[EngineCore]:
        self._acquire()
        try:
            yield self._core
        finally:
            self._lock.release()

    @contextlib.contextmanager
    def for_evaluation(self) -> Iterator[EngineCore]:
        """Yield the engine if it is idle, and otherwise a spare one with the same weights.

        An evaluation therefore never waits for a search to end.
        """
        is_idle = self._lock.acquire(blocking=False)
        if not is_idle:
            self._spare_lock.acquire()
        try:
            yield self._core if is_idle else self._spare
        finally:
            (self._lock if is_idle else self._spare_lock).release()

    def for_analysis(
        self, board: chess.Board, limits: Limits, control: Control
    ) -> Callable[[Listener], Report]:
        """Lock the engine, and return a function that searches and then unlocks the engine.

        The caller runs that function on another thread.
        """

        def search(listener: Listener) -> Report:
            try:
                return self._core.search(board, limits, control, listener)
            finally:
                self._analysis = None
                self._lock.release()

        self._acquire()
        control.restart()
        self._analysis = threading.current_thread(), control
        return search

    @functools.cached_property
    def _spare(self) -> EngineCore:
        return EngineCore(self._core.weights, hash_megabytes=1)
