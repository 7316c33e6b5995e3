"""Loads or compiles the machine code of a `Program`, on a background thread.

The machine code comes from the installed package if it is there, or else from the cache. If
neither has it, a child process compiles it.
"""

import threading
import time

from engine.errors import PlumblineError, describe
from engine.files.cache import cache_folder
from engine.native import loader
from engine.native.cache import SHIPPED_FOLDER, CacheSlot
from engine.native.program import Program
from engine.native.target import Target

# The engine takes about `_USUAL_SECONDS` to compile on a desktop processor. The remaining time is
# estimated from this figure at first. Once the progress has grown by `_LEAST_SHARE_TO_MEASURE`, the
# measured speed is used instead.
_USUAL_SECONDS, _LEAST_SHARE_TO_MEASURE = 40.0, 0.15


class Build:
    """The machine code of one program. Get it from `build_of`, so that it is loaded only once."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.why_not_cached: str | None = None
        self.code = b""  # This holds the object file once it is loaded.
        self._slot: CacheSlot | None = None
        self._failure: str | None = None
        self._progress = 0.0
        # This holds the time and the progress at the first call of `seconds_left`.
        self._first_reading: tuple[float, float] | None = None
        self._cache_was_tried, self._finished = threading.Event(), threading.Event()
        threading.Thread(target=self._run, name="build", daemon=True).start()

    def is_compiling(self) -> bool:
        """Return whether a compile is under way. This first waits for a cached build to load."""
        self._cache_was_tried.wait()
        return not self._finished.is_set()

    def wait(self, seconds: float | None = None) -> bool:
        """Wait at most `seconds` for the program, and return whether it is ready.

        Raise `PlumblineError` if compiling or loading has failed.
        """
        finished = self._finished.wait(seconds)
        if self._failure:
            raise PlumblineError(self._failure)
        return finished

    def progress(self) -> float:
        """Return the share of the compile that is done, from 0 to 1."""
        self._progress = max(self._progress, self._slot.progress() if self._slot else 0.0)
        return self._progress

    def seconds_left(self) -> float:
        """Estimate the remaining compile time from the progress since this method's first call."""
        now, done = time.monotonic(), self.progress()
        self._first_reading = then, done_then = self._first_reading or (now, done)
        is_measured = done - done_then >= _LEAST_SHARE_TO_MEASURE
        whole = (now - then) / (done - done_then) if is_measured else _USUAL_SECONDS
        return max(whole * (1 - done), 1.0)

    def _run(self) -> None:
        try:
            self._load()
        except Exception as error:
            self._failure = describe(error)
        self._finished.set()
        self._cache_was_tried.set()

    def _load(self) -> None:
        loader.require_executable_memory()
        target = Target.from_environment()
        shipped = CacheSlot(SHIPPED_FOLDER, self.program.shipped_name(target))
        self.code = shipped.read() or self._cached_or_compiled(target)
        loader.load(self.code, self.program.exports(), target)

    def _cached_or_compiled(self, target: Target) -> bytes:
        self._slot = CacheSlot(cache_folder(), self.program.build_name(target))
        if (code := self._slot.read()) is None:
            # This import is late because it is needed only for compiling, which is rare.
            from engine.native import launcher

            self.why_not_cached = launcher.why_unwritable(self._slot)
            self._cache_was_tried.set()
            code, self.why_not_cached = launcher.obtain(self.program, self._slot)
        return code


_builds: dict[Program, Build] = {}
_builds_lock = threading.Lock()


def build_of(program: Program) -> Build:
    """Return this process's build of the program. The first call starts loading it."""
    with _builds_lock:
        if program not in _builds:
            _builds[program] = Build(program)
        return _builds[program]
