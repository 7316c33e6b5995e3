"""Noticing that this process was itself stopped, as by Ctrl-Z or a laptop's lid."""

import threading
import time
from typing import Self

_BEAT_SECONDS = 0.02


class PauseWatch:
    """A thread wakes at short intervals, and adds up the times by which it overslept."""

    def __init__(self) -> None:
        # One tuple, so that another thread never reads half of an update.
        self._beat, self._done = (time.monotonic(), 0.0), threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def paused(self) -> float:
        """In seconds so far, including a pause from which the thread has yet to wake."""
        return self._at(time.monotonic())[1]

    def _at(self, now: float) -> tuple[float, float]:
        last, total = self._beat
        gap = now - last
        return now, total + (gap if gap > 4 * _BEAT_SECONDS else 0)

    def _watch(self) -> None:
        while not self._done.wait(_BEAT_SECONDS):
            self._beat = self._at(time.monotonic())
