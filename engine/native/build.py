"""Making a program ready to call, in the background: from the cache, or by compiling it."""

import threading

from engine.errors import PlumblineError, describe
from engine.native.cache import CacheSlot, cache_folder
from engine.native.program import Program


class CompileError(PlumblineError):
    pass


class Build:
    """Use `build_of`, since a process needs each program only once."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.why_not_cached: str | None = None
        self._slot: CacheSlot | None = None
        self._failure: str | None = None
        self._progress = 0.0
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

    def _run(self) -> None:
        try:
            self._load()
        except Exception as error:
            self._failure = describe(error)
        self._finished.set()
        self._cache_was_tried.set()

    def _load(self) -> None:
        # Imported on this thread, and the launcher only when needed, to keep the start short.
        from engine.native import loader
        from engine.native.target import Target

        target = Target.from_environment()
        self._slot = CacheSlot(cache_folder(), self.program.build_name(target))
        if (code := self._slot.read()) is None:
            from engine.native import launcher

            self.why_not_cached = launcher.why_unwritable(self._slot)
            self._cache_was_tried.set()
            code, self.why_not_cached = launcher.obtain(self.program, self._slot)
        loader.load(code, self.program.exports(), target)


_builds: dict[Program, Build] = {}
_builds_lock = threading.Lock()


def build_of(program: Program) -> Build:
    with _builds_lock:
        if program not in _builds:
            _builds[program] = Build(program)
        return _builds[program]
