"""Sends the reasons for the best move while a search runs, for the option `Explain`.

The sentences come from a `Narrator`, which a higher layer supplies. They are generated on a
separate thread, so the search never waits for them.
"""

import threading
from collections.abc import Callable
from typing import Protocol

import chess

from engine.driver.limits import Control
from engine.driver.report import Report, Variation
from engine.errors import describe
from engine.search.scores import EXACT
from engine.weights import WeightSet
from uci.channel import Channel

# The first explanation waits this long. At low depths the best move changes too often to be worth
# explaining, and a script that analyses many positions quickly should not be slowed down.
FIRST_SECONDS = 0.5
# An explanation takes about 10 ms, so this pause keeps their cost near 1% of one core at most.
_PAUSE_SECONDS = 1.0
_POLL_SECONDS = 0.05
# The same best move is explained again if its score changes by at least this many centipawns,
# because the reasons for it may have changed too.
_SCORE_CHANGE = 100


class Narrator(Protocol):
    def __call__(
        self, weights: WeightSet, board: chess.Board, line: Variation | None, is_best: bool
    ) -> list[str]:
        """Return a few sentences on the position and on the first move of `line`.

        `is_best` is true if `line` is the result of a full search of all moves. If `line` is
        `None`, the narrator chooses the move.
        """


class Commentary:
    """Sends explanations during one search.

    Call `run` on another thread, and call `close` before sending `bestmove`.
    """

    def __init__(
        self,
        channel: Channel,
        control: Control,
        narrate: Callable[[Variation], list[str]],
        first_seconds: float,
    ) -> None:
        self._channel, self._control, self._narrate = channel, control, narrate
        self._due = first_seconds  # The next explanation may begin this long after `go`.
        self._latest: Variation | None = None
        self._explained: Variation | None = None
        self._sentences: list[str] = []
        self._is_awaited = self._is_closed = False
        self._sending = threading.Lock()

    def hear(self, report: Report) -> None:
        """Record the search's best PV, so that it can be explained.

        A PV whose score is only a lower or upper bound is ignored, because it is too short.
        """
        if report.move and report.best.bound == EXACT:
            self._latest = report.best

    def run(self) -> None:
        control = self._control
        try:
            while not self._is_closed:
                if line := self._due_line():
                    self._explain(line)
                control.wait_for(lambda: self._is_closed or bool(self._due_line()), _POLL_SECONDS)
        except Exception as error:
            self._send([f"this search cannot be explained: {describe(error)}"])
            self.close()

    def finish(self, report: Report, seconds: float | None) -> None:
        """Wait until the final move is explained, `stop` arrives, or `seconds` have passed."""
        control = self._control
        self._latest, self._is_awaited = report.best if report.move else None, True
        control.wake()
        control.wait_for(
            lambda: control.stopped or self._is_closed or not self._unexplained_line(), seconds
        )

    def close(self) -> None:
        """Send nothing from now on. A late sentence would seem to be about the next position."""
        with self._sending:
            self._is_closed = True
        self._control.wake()

    def _due_line(self) -> Variation | None:
        """Return the line that should be explained now, if there is one."""
        control = self._control
        is_due = self._is_awaited or control.elapsed() >= self._due and not control.pondering
        return self._unexplained_line() if is_due and not control.stopped else None

    def _unexplained_line(self) -> Variation | None:
        line, old = self._latest, self._explained
        if line and old and line.moves[0] == old.moves[0] and line.mate == old.mate:
            return line if abs(line.score - old.score) >= _SCORE_CHANGE else None
        return line

    def _explain(self, line: Variation) -> None:
        sentences = self._narrate(line)
        if self._latest is None or self._latest.moves[0] != line.moves[0]:
            return  # The best move changed while this explanation was being generated.
        if sentences != self._sentences:
            self._send(sentences)
        self._explained, self._sentences = line, sentences
        self._due = self._control.elapsed() + _PAUSE_SECONDS
        self._control.wake()

    def _send(self, sentences: list[str]) -> None:
        with self._sending:
            if sentences and not self._is_closed:
                self._channel.remark(*sentences)
