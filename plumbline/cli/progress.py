"""Progress, on standard error: a live bar on a terminal, and an occasional line in a log."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator

from engine.errors import printable
from engine.native.build import build_of
from engine.native.program import Program
from engine.program import PROGRAM

# Called with the work done so far and a note on it.
Advance = Callable[[float, str], None]

_LOG_SECONDS = 5.0


def note(text: str) -> None:
    try:
        print(*map(printable, text.split("\n")), sep="\n", file=sys.stderr, flush=True)
    except OSError:  # That nobody is listening is no reason to give up the work.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


@contextlib.contextmanager
def progress(title: str, total: float | None) -> Iterator[Advance]:
    """`total` is `None` where the amount of work is not known beforehand."""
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
    build = build_of(program)
    if build.is_compiling():
        note(f"Compiling {program.package} for this machine.")
        with progress("Compiling", 1) as advance:
            while not build.wait(0.1):
                advance(build.progress(), "")
    build.wait()
    if build.why_not_cached:
        note(f"The build is not cached ({build.why_not_cached}); PLUMBLINE_CACHE names a folder.")
