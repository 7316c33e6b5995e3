"""Shows messages and progress on standard error.

Progress is a live bar on a terminal, and an occasional line in a log.
"""

import contextlib
import functools
import os
import shlex
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from engine.errors import printable
from engine.files.places import is_standard_output
from engine.native.build import build_of
from engine.native.program import Program
from engine.program import PROGRAM
from engine.weights.origin import without_folders
from tuning.runs.display import Advance, Display

_LOG_SECONDS = 5.0


def note(text: str) -> None:
    """Print a message on standard error, with any control characters escaped."""
    try:
        print(*map(printable, text.split("\n")), sep="\n", file=sys.stderr, flush=True)
    except OSError:  # The work goes on even if standard error has been closed.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def printer_beside(outputs: Iterable[Path | None]) -> Callable[[str], None]:
    """Return the function with which a command prints its summary.

    It normally prints on standard output. If one of `outputs` goes there, it is `note`, which
    writes to standard error, so that the summary is not mixed with that output.
    """
    is_taken = any(map(is_standard_output, filter(None, outputs)))
    return note if is_taken else functools.partial(print, flush=True)


@contextlib.contextmanager
def progress(title: str, total: float | None) -> Iterator[Advance]:
    """Show progress while the block runs. `total` is `None` if the amount of work is unknown."""
    total = None if total is None else max(total, 1e-9)
    with (_bar if sys.stderr.isatty() else _log)(title, total) as advance:
        yield advance


@contextlib.contextmanager
def _bar(title: str, total: float | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import Progress, TextColumn

    columns = (*Progress.get_default_columns(), TextColumn("{task.fields[note]}", markup=False))
    console, on_screen = Console(stderr=True), sys.stdout.isatty()
    with Progress(*columns, console=console, transient=True, redirect_stdout=on_screen) as bar:
        task = bar.add_task(title, total=total, note="")
        yield lambda done, text: bar.update(task, completed=done, note=printable(text))


@contextlib.contextmanager
def _log(title: str, total: float | None) -> Iterator[Advance]:
    last = time.monotonic()

    def advance(done: float, text: str) -> None:
        nonlocal last
        if time.monotonic() - last >= _LOG_SECONDS:
            last = time.monotonic()
            share = f" {done / total:.0%}" if total else ""
            note(f"{title}:{share} {text}".strip())

    yield advance


def await_build(program: Program = PROGRAM) -> None:
    """Wait until a program is ready, and show the progress if it must be compiled."""
    build = build_of(program)
    if build.is_compiling():
        note(f"Compiling {program.package} for this machine.")
        with progress("Compiling", 1) as advance:
            while not build.wait(0.1):
                advance(build.progress(), "")
    build.wait()
    if build.why_not_cached:
        cause = build.why_not_cached
        note(f"The build is not cached ({cause}). Set PLUMBLINE_CACHE to a writable folder.")


def stored_command() -> str:
    """Return the command line for storing in an output file. Paths are reduced to file names."""
    return without_folders(_command_words())


def _command_words() -> list[str]:
    return ["plumbline", *(word for word in sys.argv[1:] if word not in ("--resume", "--fresh"))]


@contextlib.contextmanager
def advising_on_interrupt(has_saved_work: Callable[[], bool]) -> Iterator[None]:
    """After Ctrl-C, print the exact command that continues the run."""
    try:
        yield
    except KeyboardInterrupt:
        if has_saved_work():
            words = _command_words()
            words.insert(words.index("--") if "--" in words else len(words), "--resume")
            note(f"Interrupted. To continue, run:\n  {shlex.join(words)}")
        raise


TERMINAL = Display(note, progress, advising_on_interrupt, await_build)
