"""Threads for compiled code, which last from one search to the next.

A new thread costs a move of ten milliseconds a hundredth of its time, mostly in page faults on its
stack. `concurrent.futures` cannot choose a stack, holds up the exit while a search is running, and
is slow to import.
"""

import threading
import weakref
from collections.abc import Callable
from queue import SimpleQueue

_STACK_BYTES = 16 << 20
_stack_size_lock = threading.Lock()


class PendingWork:
    def __init__(self, work: Callable[[], object]) -> None:
        self._work: Callable[[], object] | None = work
        self._failure: BaseException | None = None
        self._done = threading.Event()

    def run(self) -> None:
        try:
            if self._work:
                self._work()
        except BaseException as error:
            self._failure = error
        # While its thread waits for more work, this must not keep the engine and its table alive.
        self._work = None
        self._done.set()

    def result(self) -> None:
        """Wait for the work to end, and raise what it raised."""
        self._done.wait()
        if self._failure:
            raise self._failure


_Inbox = SimpleQueue[PendingWork | None]


def start_thread(target: Callable[..., None], *args: object) -> threading.Thread:
    """With a stack that is deep enough for the search on every platform."""
    thread = threading.Thread(target=target, args=args, daemon=True)
    with _stack_size_lock:  # The size is a setting of the whole process, so it is put back.
        usual = threading.stack_size(_STACK_BYTES)
        try:
            thread.start()
        finally:
            threading.stack_size(usual)
    return thread


def _serve(inbox: _Inbox) -> None:
    while job := inbox.get():
        job.run()
        del job  # A failure's traceback would keep the engine alive too.


class PooledThread:
    """One thread, started when it is first needed and ended when this is dropped."""

    def __init__(self) -> None:
        self._thread: threading.Thread | None = None

    def start(self, work: Callable[[], object]) -> PendingWork:
        if not (self._thread and self._thread.is_alive()):  # A fork leaves no thread behind.
            self._inbox: _Inbox = SimpleQueue()
            self._thread = start_thread(_serve, self._inbox)
            weakref.finalize(self, self._inbox.put, None)
        self._inbox.put(job := PendingWork(work))
        return job


class Pool:
    """A thread for each worker, and one more (`herald`) that starts the helpers."""

    def __init__(self) -> None:
        self.herald = PooledThread()
        self.seats: list[PooledThread] = []

    def resize(self, count: int) -> None:
        self.seats = self.seats[:count] + [PooledThread() for _ in range(count - len(self.seats))]
