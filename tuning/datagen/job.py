"""The work of `plumbline datagen`: adding games to a data file, or exporting data as text."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from engine.errors import PlumblineError
from engine.files import replacing
from engine.program import PROGRAM
from tuning.data import kernels, samples, store
from tuning.data.sources import Source
from tuning.data.text import format_sample
from tuning.datagen.run import DataCount, Datagen
from tuning.datagen.scorer import RecipeRequest, plays_chess960
from tuning.datagen.stored import stored_games
from tuning.games.openings import OpeningBook
from tuning.runs.appending import exclusive, set_aside
from tuning.runs.display import Display
from tuning.runs.jobs import Workers
from tuning.runs.resuming import Start


class DatagenJob(NamedTuple):
    request: RecipeRequest
    book: OpeningBook | None
    to_score: Source | None  # If this is set, its positions are scored and no games are played.
    games: int
    out: Path
    command: str  # This command line is recorded in the data file.

    def run(
        self, workers: AbstractContextManager[Workers], start: Start, display: Display
    ) -> tuple[DataCount, float]:
        """Complete the run. Return its totals, and the seconds that were spent on its games."""
        request, source = self.request, self.to_score
        if request.sampling or not request.scorer.command:
            display.await_build(PROGRAM)
        if request.sampling or (source and request.scorer.command):
            display.await_build(kernels.PROGRAM)
        if source:
            request = request._replace(chess960_share=0.0)
        with (
            stored_games(_groups(source, display)) if source else nullcontext() as stored,
            exclusive(self.out),
            workers as pool,
        ):
            datagen = Datagen(request.recipe(pool, display.note), self.book, stored)
            if source and not plays_chess960(request.scorer, pool):
                display.note(
                    f"{request.scorer.name} does not play Chess960, so any position with Chess960 "
                    "castling rights is left out."
                )
            if start is Start.FRESH and store.is_data_file(self.out):
                display.note(f"Starting afresh. The old data is now in {set_aside(self.out)}.")
            began = time.perf_counter()
            return self._add_games(datagen, pool, start, display), time.perf_counter() - began

    def _add_games(
        self, datagen: Datagen, workers: Workers, start: Start, display: Display
    ) -> DataCount:
        out, games = self.out, len(datagen.stored) if datagen.stored else self.games
        counts = datagen.add_to(out, games, self.command, workers, start)
        if (count := next(counts)).games:
            display.note(
                f"Resuming after {count.games} games, kept in {out}. --fresh starts again."
            )
        if count.other_games:
            display.note(
                f"{out} also holds {count.other_games} games made with other settings or programs. "
                "They stay; --fresh begins a new file."
            )
        with (
            display.advising_on_interrupt(lambda: count.games > 0),
            display.progress("Playing", games) as advance,
        ):
            for count in counts:
                advance(count.games, f"{count.positions:,} positions")
        if count.repeats:
            display.note(f"Left out {count.repeats} positions that {out} held already.")
        return count


def export_as_text(source: Source, out: Path, display: Display) -> None:
    if store.is_data_file(out):
        raise PlumblineError(f"{out} is a data file, which the text would replace")
    with replacing(out) as file, display.progress("Exporting", None) as advance:
        positions = 0
        for group in _groups(source, display):
            file.writelines(f"{format_sample(x)}\n".encode() for x in samples.split(group))
            positions += len(group) // samples.SAMPLE_BYTES
            advance(positions, f"{positions:,} positions")


def _groups(source: Source, display: Display) -> Iterator[bytes]:
    """Yield the source's samples, game by game. Then report skipped or empty input."""
    is_empty = True
    for group in source:
        is_empty = False
        yield group
    source.skipped.report(display.note)
    if is_empty:
        raise PlumblineError(f"{source.path} holds no positions")
