"""Running many small jobs on this machine's cores or on a Dask cluster, through the same code."""

import contextlib
import functools
import itertools
import logging
import multiprocessing
import multiprocessing.connection
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from engine.errors import PlumblineError, describe
from engine.native.machine import usable_cores
from engine.weights import WeightSet
from tuning.runs.affinity import core_sets, pin
from tuning.runs.extras import require
from tuning.runs.identity import build_digest
from tuning.runs.weight_cache import WeightsNeeded, pickle_without_weights, run_with_weights
from uci.client.process import dismiss_all

Task = TypeVar("Task")
Result = TypeVar("Result")

_CONNECT_SECONDS, _FIRST_WORKER_SECONDS = 10, 120
_LEAVING_SECONDS = 2.0
_MOST_WINDOWS_WORKERS = 61  # Windows waits on at most 63 handles, and the pool needs two.
_DIED = "a worker process died; add --resume to the command to continue"
_SCHEDULER_LOST = "the scheduler went away; add --resume to the command to continue"


def _run_checked(
    identity: str, job: Callable[[Any], Any], task: bytes, weights: dict[str, WeightSet]
) -> Any:
    """Run a job, after checking that this worker has the same Plumbline build as the sender.

    The check is made for every job, because a worker may join the cluster at any time.
    """
    if identity != build_digest():
        raise PlumblineError("a worker has a different Plumbline build; install the same on all")
    return run_with_weights(job, task, weights)


def _run_numbered(job: Callable[[Task], Result], numbered: tuple[int, Task]) -> Result:
    return job(numbered[1])


class Workers:
    """Runs jobs on an executor. `failure_message` is shown if the executor itself fails."""

    def __init__(
        self,
        executor: futures.Executor,
        capacity: Callable[[], int],
        broadcast: Callable[[Callable[[], Any]], list[Any]],
        failure_message: str,
    ) -> None:
        self._executor, self._capacity = executor, capacity
        self._broadcast, self._failure_message = broadcast, failure_message

    def capacity(self) -> int:
        """Return how many tasks are needed to keep every worker busy."""
        with self._reporting_failure():
            return self._capacity()

    def on_each_machine(self, job: Callable[[], Result]) -> list[Result]:
        with self._reporting_failure():
            return self._broadcast(job)

    def run(
        self, job: Callable[[Task], Result], tasks: Iterable[Task | None]
    ) -> Iterator[tuple[Task, Result]]:
        """Yield each task with its result, in the order in which they finish.

        A task is taken from `tasks` only when a worker has room for it. `tasks` may yield `None` to
        say that its next task depends on a result that has not arrived yet.
        """
        waiting = iter(tasks)
        running: dict[futures.Future[Any], Task] = {}
        while True:
            for task in itertools.islice(waiting, max(self.capacity() - len(running), 0)):
                if task is None:
                    break
                running[self._submit(job, task, with_weights=False)] = task
            if not running:
                return
            for future in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
                task, result = running.pop(future), self._result_of(future)
                if isinstance(result, WeightsNeeded):
                    running[self._submit(job, task, with_weights=True)] = task
                else:
                    yield task, result

    def _submit(
        self, job: Callable[[Task], Result], task: Task, with_weights: bool
    ) -> futures.Future[Any]:
        pickled, weights = pickle_without_weights(task)
        with self._reporting_failure():
            return self._executor.submit(
                _run_checked, build_digest(), job, pickled, weights if with_weights else {}
            )

    def run_in_order(
        self, job: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[Result]:
        """Yield the results in the order of their tasks, regardless of when each task finishes."""
        early: dict[int, Result] = {}
        turn = 0
        for (number, _), result in self.run(
            functools.partial(_run_numbered, job), enumerate(tasks)
        ):
            early[number] = result
            while turn in early:
                yield early.pop(turn)
                turn += 1

    @contextlib.contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except PlumblineError:
            raise
        except Exception as error:  # Dask raises many kinds of exception for a lost connection.
            raise PlumblineError(self._failure_message) from error

    def _result_of(self, future: futures.Future[Result]) -> Result:
        try:
            return future.result()
        except (BrokenProcessPool, futures.CancelledError):
            raise PlumblineError(self._failure_message) from None
        except Exception as error:
            raise PlumblineError(describe(error)) from error


def workers(
    concurrency: int | None, scheduler: str | None, threads: int = 1, affinity: bool = False
) -> contextlib.AbstractContextManager[Workers]:
    """Start local workers, or connect to a cluster. `threads` is how many cores one job uses."""
    if scheduler and affinity:
        raise PlumblineError("--affinity is for this machine's cores, and not for a --scheduler")
    count = worker_count(concurrency, threads)
    cores = core_sets(count, threads) if affinity else []
    return _cluster(scheduler) if scheduler else _local(count, cores)


def worker_count(concurrency: int | None, threads: int = 1) -> int:
    count = concurrency or max(usable_cores() // threads, 1)
    return min(count, _MOST_WINDOWS_WORKERS) if sys.platform == "win32" else count


@contextlib.contextmanager
def _local(count: int, cores: list[list[int]]) -> Iterator[Workers]:
    context = multiprocessing.get_context("spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    free_cores = context.SimpleQueue()
    for some in cores:
        free_cores.put(some)
    pool = futures.ProcessPoolExecutor(
        count, context, _start_worker, (lifeline, free_cores if cores else None)
    )
    try:
        yield Workers(pool, lambda: count + 1, lambda job: [job()], _DIED)
    finally:
        our_end.close()
        deadline = time.monotonic() + _LEAVING_SECONDS
        for child in multiprocessing.active_children():
            child.join(max(deadline - time.monotonic(), 0))
            child.terminate()
        pool.shutdown(cancel_futures=True)
        lifeline.close()


def _start_worker(lifeline: Any, free_cores: Any) -> None:
    """Make a worker ignore Ctrl-C, which the parent handles, and exit when the parent does.

    `lifeline` is a pipe that closes when the parent ends. `free_cores` is a queue of CPU sets.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if free_cores:
        pin(free_cores.get())

    def watch() -> None:
        multiprocessing.connection.wait([lifeline])
        dismiss_all()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextlib.contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    require("cluster")
    import distributed

    _silence_dask()
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise PlumblineError(f"cannot use the scheduler at {address}: {error}") from None
    try:
        _check_workers(client, address)
        # Dask gives the jobs of a lost worker to another worker, and still returns each result only
        # once.
        executor = client.get_executor(pure=False)
        yield Workers(
            executor,
            lambda: sum(client.nthreads().values()) + 1,
            lambda job: list(client.run(job).values()),
            _SCHEDULER_LOST,
        )
    finally:
        with contextlib.suppress(Exception):  # The scheduler may already have gone.
            client.close(timeout=_LEAVING_SECONDS)


def _silence_dask() -> None:
    """Stop Dask from logging tracebacks. Plumbline receives each failure and reports it once."""
    for name in ("distributed", "distributed.client", "tornado", "tornado.application", "asyncio"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    warnings.filterwarnings("ignore", module="distributed")


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        identities = client.run(build_digest, on_error="return")
    except Exception as error:
        raise PlumblineError(f"cannot use the scheduler at {address}: {describe(error)}") from None
    for worker, identity in identities.items():
        if identity != build_digest():
            raise PlumblineError(f"the worker at {worker} has a different Plumbline build, or none")
