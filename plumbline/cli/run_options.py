"""The options of the commands that play many games: `match`, `spsa`, `datagen` and `train`."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Option

from engine.files.skipped import Skipped
from plumbline.cli.display import note
from plumbline.cli.options import TextOptions
from tuning.games.book_files import DEFAULT_PLIES, read_openings
from tuning.games.openings import OpeningBook
from tuning.games.time_control import DEFAULT_TIME_CONTROL, TimeControl, choose_time_control
from tuning.runs.jobs import Workers, workers

Affinity = Annotated[bool, Option("--affinity", help="Pin each game to cores of its own.")]
Checkpoint = Annotated[
    Path | None,
    Option(help="Where to keep finished games. [default: in the cache, until the run ends]"),
]


class ClockOptions(NamedTuple):
    tc: Annotated[
        str | None,
        Option(help="The time control, as [MOVES/]SECONDS[+INCREMENT]. [default: 1+0.01]"),
    ] = None
    movetime: Annotated[
        int | None, Option(min=1, metavar="MS", help="Milliseconds per move, instead of a clock.")
    ] = None
    nodes: Annotated[int | None, Option(min=1, help="Nodes per move, instead of a clock.")] = None
    depth: Annotated[int | None, Option(min=1, help="A search depth, instead of a clock.")] = None

    def time_control(self) -> TimeControl:
        return choose_time_control(*self) or DEFAULT_TIME_CONTROL


class BookOptions(NamedTuple):
    openings: Annotated[
        Path | None,
        Option(help="A book of openings: EPD, PGN or Polyglot (.bin). [default: generated ones]"),
    ] = None
    plies: Annotated[
        int, Option(min=1, help="The most plies to take from a line of a PGN or Polyglot book.")
    ] = DEFAULT_PLIES

    def read(
        self, text: TextOptions, seed: int, chess960: bool = False, in_order: bool = False
    ) -> OpeningBook:
        if self.openings is None:
            return OpeningBook([], chess960, seed)
        skipped = Skipped()
        openings = read_openings(self.openings, chess960, skipped, *text, self.plies)
        skipped.report(note)
        # A large book is parsed lazily, so an invalid line may be found later, during the run.
        # Report each such line when it is found.
        skipped.on_add = lambda: skipped.report_new(note)
        return OpeningBook(openings, chess960, seed, in_order)


class WorkerOptions(NamedTuple):
    concurrency: Annotated[
        int | None,
        Option(min=1, max=1024, help="The number of games at once. [default: one for each core]"),
    ] = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Play on the workers of this Dask scheduler.")
    ] = None

    def open(self, threads: int = 1, affinity: bool = False) -> AbstractContextManager[Workers]:
        return workers(self.concurrency, self.scheduler, threads, affinity)
