"""Making a program ready to call, in the background: from the package or the cache, or by
compiling it.
"""

import threading
import time

from engine.errors import PlumblineError, describe
from engine.native import loader
from engine.native.cache import SHIPPED_FOLDER, CacheSlot, cache_folder
from engine.native.program import Program
from engine.native.target import Target

# For the engine on a desktop processor, until the compile has shown its own pace.
_USUAL_SECONDS, _LEAST_SHARE_TO_JUDGE_BY = 40.0, 0.15


class CompileError(PlumblineError):
    pass


class Build:
    """Use `build_of`, since a process needs each program only once."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.why_not_cached: str | None = None
        self.code = b""  # the object file, once it is loaded
        self._slot: CacheSlot | None = None
        self._failure: str | None = None
        self._progress = 0.0
        self._seen: dict[float, float] = {}  # when each share of progress was first seen
        self._cache_was_tried, self._finished = threading.Event(), threading.Event()
        threading.Thread(target=self._run, name="build", daemon=True).start()

    def is_compiling(self) -> bool:
        """Waits the moment that it takes to load a cached build."""
        self._cache_was_tried.wait()
        return not self._finished.is_set()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the program is ready. Raises `CompileError` if it never will be."""
        finished = self._finished.wait(seconds)
        if self._failure:
            raise CompileError(f"compiling failed: {self._failure}")
        return finished

    def progress(self) -> float:
        self._progress = max(self._progress, self._slot.progress() if self._slot else 0.0)
        return self._progress

    def seconds_left(self) -> float:
        """An estimate, from the pace since this was first asked."""
        now, done = time.monotonic(), self.progress()
        self._seen.setdefault(done, now)  # The optimiser reports nothing until it has finished.
        done_first = min(self._seen)
        whole = _USUAL_SECONDS
        if done - done_first >= _LEAST_SHARE_TO_JUDGE_BY:
            whole = (self._seen[done] - self._seen[done_first]) / (done - done_first)
        return max(self._seen[done] + whole * (1 - done) - now, 1.0)

    def _run(self) -> None:
        try:
            self._load()
        except Exception as error:
            self._failure = describe(error)
        self._finished.set()
        self._cache_was_tried.set()

    def _load(self) -> None:
        target = Target.from_environment()
        shipped = CacheSlot(SHIPPED_FOLDER, self.program.shipped_name(target))
        self.code = shipped.read() or self._cached_or_compiled(target)
        loader.load(self.code, self.program.exports(), target)

    def _cached_or_compiled(self, target: Target) -> bytes:
        self._slot = CacheSlot(cache_folder(), self.program.build_name(target))
        if (code := self._slot.read()) is None:
            from engine.native import launcher  # only now, to keep the usual start short

            self.why_not_cached = launcher.why_unwritable(self._slot)
            self._cache_was_tried.set()
            code, self.why_not_cached = launcher.obtain(self.program, self._slot)
        return code


_builds: dict[Program, Build] = {}
_builds_lock = threading.Lock()


def build_of(program: Program) -> Build:
    with _builds_lock:
        if program not in _builds:
            _builds[program] = Build(program)
        return _builds[program]
