"""The limits of a search, and the object through which other threads stop it."""

import threading
import time
from collections.abc import Callable
from typing import NamedTuple

import chess

# A client may send any number as a time, but a lock refuses a timeout near `TIMEOUT_MAX`.
_LONGEST_WAIT = threading.TIMEOUT_MAX / 2


class Limits(NamedTuple):
    """The limits of a search, with times in seconds. The first limit reached ends the search."""

    clock: float | None = None
    increment: float = 0.0
    moves_to_go: int | None = None
    move_time: float | None = None
    depth: int | None = None
    nodes: int | None = None
    soft_nodes: int | None = None  # No new depth is begun after this many nodes.
    mate: int | None = None  # Look for a mate in this many moves.
    root_moves: tuple[chess.Move, ...] = ()  # If this is empty, all legal moves are searched.
    lines: int = 1  # This is the number of best lines to find (MultiPV).
    overhead: float = 0.0  # This much time is lost on each move in communication with the GUI.

    @property
    def is_timed(self) -> bool:
        return self.clock is not None or self.move_time is not None


class Control:
    """Lets other threads stop one search or end its pondering, even before the search starts."""

    def __init__(self, pondering: bool = False) -> None:
        self.started = self.clock_started = time.perf_counter()
        self.pondering = pondering
        self.stopped = False
        self._changed = threading.Condition()

    def restart(self) -> None:
        """Count the search's time from now, because it had to wait before it could begin."""
        self.started = self.clock_started = time.perf_counter()

    def stop(self) -> None:
        self.stopped = True
        self.wake()

    def ponderhit(self) -> None:
        if self.pondering:
            self.clock_started, self.pondering = time.perf_counter(), False
            self.wake()

    def wake(self) -> None:
        """Make each thread in `wait_for` test its condition again."""
        with self._changed:
            self._changed.notify_all()

    def wait_for(self, condition: Callable[[], bool], seconds: float | None = None) -> bool:
        with self._changed:
            return self._changed.wait_for(condition, seconds and min(seconds, _LONGEST_WAIT))

    def elapsed(self) -> float:
        return time.perf_counter() - self.started

    def on_the_clock(self) -> float:
        """Return the seconds used from our own clock. Time spent pondering does not count."""
        return 0.0 if self.pondering else time.perf_counter() - self.clock_started
