"""The engine and limits for searching a file, and the number of processes that do it."""

import contextlib
import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from engine.driver.limits import Limits
from engine.native.allocation import MEGABYTE
from engine.native.machine import available_bytes
from plumbline.batch.engine_choice import EngineChoice
from tuning.runs.jobs import worker_count, workers
from tuning.runs.resuming import Start

Task = TypeVar("Task")
Result = TypeVar("Result")

# Each unusable game or line of a file gets its own message, up to this many messages.
MOST_NAMED_FAULTS = 1000
# Starting workers takes most of a second, so a job that is shorter than this stays in one process.
_SECONDS_WORTH_SHARING = 1.5
# These rough time estimates only decide the number of workers, which never changes a result.
_SECONDS_PER_POSITION, _SECONDS_PER_NODE = 0.002, 1e-6
_SECONDS_AT_DEPTH_ZERO, _GROWTH_PER_PLY, _MAX_ESTIMATED_DEPTH = 0.0003, 1.5, 100
_WORKER_MEGABYTES = 200  # A worker needs this much memory besides its hash table.


class SearchPlan(NamedTuple):
    engine: EngineChoice
    limits: Limits
    concurrency: int | None = None
    start: Start = Start.UNSPECIFIED

    def with_lines(self, lines: int) -> "SearchPlan":
        return self._replace(limits=self.limits._replace(lines=lines))

    def process_count(self, tasks: int, positions: int) -> int:
        """Return the number of processes to search in.

        The default is to use every core. A small job gets one process, and the number is also
        reduced if the hash tables would not fit in memory.
        """
        count = worker_count(self.concurrency, self.engine.number("Threads"))
        if self.concurrency is None:
            if positions * self._seconds_per_position() < _SECONDS_WORTH_SHARING:
                return 1
            each = (self.engine.number("Hash") + _WORKER_MEGABYTES) * MEGABYTE
            count = int(min(count, available_bytes() / each))
        return max(min(count, tasks), 1)

    def _seconds_per_position(self) -> float:
        limits, depth = self.limits, min(self.limits.depth or math.inf, _MAX_ESTIMATED_DEPTH)
        return _SECONDS_PER_POSITION + min(
            limits.move_time or math.inf,
            (limits.nodes or math.inf) * _SECONDS_PER_NODE,
            _SECONDS_AT_DEPTH_ZERO * float(_GROWTH_PER_PLY**depth),
        )


@contextlib.contextmanager
def results_of(
    job: Callable[[Task], Result], tasks: Iterable[Task], processes: int
) -> Iterator[Iterator[Result]]:
    """Yield an iterator over the results, in the order of the tasks. Tasks are read lazily."""
    if processes == 1:
        yield map(job, tasks)
    else:
        with workers(processes, None) as pool:
            yield pool.run_in_order(job, tasks)
