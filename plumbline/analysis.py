"""A search that runs in the background and yields a result for each completed depth."""

import queue
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from typing import Self

import chess
from chess.engine import Cp, Mate, PovScore

from engine.driver.limits import Control
from engine.driver.report import Listener, Report, Variation
from engine.search.scores import EXACT
from plumbline.results import Line, SearchResult


def line_of(line: Variation, turn: chess.Color) -> Line:
    score = Cp(line.score) if line.mate is None else Mate(line.mate)
    return Line(line.moves, PovScore(score, turn), line.depth)


def result_of(report: Report, turn: chess.Color) -> SearchResult:
    return SearchResult([line_of(x, turn) for x in report.lines], report.nodes, report.seconds)


class _DepthQueue(Listener):
    """Receives the search's reports for an `Analysis`.

    The search thread keeps this queue alive, so the queue must not refer to the `Analysis`. The
    `Analysis` can then be freed when the caller drops it, and freeing it stops the search.
    """

    def __init__(self, turn: chess.Color) -> None:
        # A None in this queue marks the end of the search.
        self.results: queue.SimpleQueue[SearchResult | None] = queue.SimpleQueue()
        self.outcome: Future[SearchResult] = Future()
        self._turn = turn
        self._last: Report | None = None

    def report(self, report: Report) -> None:
        is_deeper = self._last is None or report.best.depth > self._last.best.depth
        if is_deeper and report.best.bound == EXACT:
            self._put(report)

    def run(self, search: Callable[[Listener], Report]) -> None:
        try:
            final = search(self)
            if self._last is None or final.lines != self._last.lines:
                self._put(final)
            self.outcome.set_result(result_of(final, self._turn))
        except BaseException as error:
            self.outcome.set_exception(error)
        self.results.put(None)

    def _put(self, report: Report) -> None:
        self._last = report
        self.results.put(result_of(report, self._turn))


class Analysis:
    """An iterator over a running search's results, from `Engine.analysis`.

    Leaving its `with` block stops the search, and so does dropping the last reference to it.
    """

    def __init__(
        self, search: Callable[[Listener], Report], control: Control, turn: chess.Color
    ) -> None:
        self._control, self._queue = control, _DepthQueue(turn)
        weakref.finalize(self, control.stop)
        threading.Thread(target=self._queue.run, args=(search,), daemon=True).start()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> SearchResult:
        if (result := self._queue.results.get()) is None:
            self._queue.results.put(None)
            self._queue.outcome.result()  # This raises any error of the search.
            raise StopIteration
        return result

    def stop(self) -> SearchResult:
        """Stop the search and return its final result. Any thread may call this."""
        self._control.stop()
        return self._queue.outcome.result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
