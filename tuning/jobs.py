"""Running many small jobs on this machine's cores or on a Dask cluster, through the same code."""

import contextlib
import functools
import hashlib
import itertools
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from engine.errors import PlumblineError, describe
from engine.native.program import Program
from tuning.extras import require

Task = TypeVar("Task")
Result = TypeVar("Result")

_CONNECT_SECONDS, _FIRST_WORKER_SECONDS = 10, 120


@functools.cache
def build_identity() -> str:
    """Of everything that decides how a game is played. Weights travel with each job."""
    return Program(__name__, ("engine", "tuning")).source_digest()


def fingerprint(*settings: object) -> str:
    return hashlib.sha256(repr(settings).encode()).hexdigest()[:16]


def _run_checked(identity: str, job: Callable[[Task], Result], task: Task) -> Result:
    """Checked with each job, since a worker may join at any time."""
    if identity != build_identity():
        raise PlumblineError("a worker has a different Plumbline build; install the same on all")
    return job(task)


class Workers:
    def __init__(self, executor: futures.Executor, capacity: Callable[[], int]) -> None:
        self._executor, self._capacity = executor, capacity

    def run(
        self, job: Callable[[Task], Result], tasks: Iterable[Task]
    ) -> Iterator[tuple[Task, Result]]:
        """Each task with its result, as they finish. A task is drawn only when there is room."""
        waiting, identity = iter(tasks), build_identity()
        running: dict[futures.Future[Result], Task] = {}
        while True:
            for task in itertools.islice(waiting, max(self._capacity() - len(running), 0)):
                running[self._executor.submit(_run_checked, identity, job, task)] = task
            if not running:
                return
            for future in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
                yield running.pop(future), _result_of(future)


def _result_of(future: futures.Future[Result]) -> Result:
    try:
        return future.result()
    except BrokenProcessPool:
        raise PlumblineError("a worker process died; run the same command to resume") from None
    except futures.CancelledError:
        raise PlumblineError("the scheduler went away; run the same command to resume") from None
    except Exception as error:
        raise PlumblineError(describe(error)) from error


def workers(
    concurrency: int | None, scheduler: str | None
) -> contextlib.AbstractContextManager[Workers]:
    return _cluster(scheduler) if scheduler else _local(concurrency or os.cpu_count() or 1)


@contextlib.contextmanager
def _local(count: int) -> Iterator[Workers]:
    context = multiprocessing.get_context("spawn")
    pool = futures.ProcessPoolExecutor(count, context, initializer=_follow_parent)
    try:
        yield Workers(pool, lambda: count + 1)
    finally:
        for child in multiprocessing.active_children():
            child.terminate()
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """The parent decides what Ctrl-C means; if it is killed, its workers must not play on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextlib.contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    require("cluster")
    import distributed

    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS)
        client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
    except (OSError, ValueError) as error:
        raise PlumblineError(f"cannot use the scheduler at {address}: {error}") from None
    with client:
        _refuse_other_builds(client)
        # Dask hands the jobs of a lost worker to another, and each result is still returned once.
        yield Workers(client.get_executor(pure=False), lambda: sum(client.nthreads().values()) + 1)


def _refuse_other_builds(client: Any) -> None:
    for worker, identity in client.run(build_identity, on_error="return").items():
        if identity != build_identity():
            raise PlumblineError(f"the worker at {worker} has a different Plumbline build, or none")
