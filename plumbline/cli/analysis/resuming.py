"""Searches that are finished are kept, so that an interrupted `analyse` does not repeat them."""

import contextlib
from collections.abc import Iterator

import chess

from engine.driver.report import Variation
from engine.errors import PlumblineError
from plumbline.cli.progress import note
from plumbline.review.record import LINE_PLIES
from tuning.runs.journal import Journal, journal_for

# Enough to see the end of an exchange that begins where a line that is shown ends.
KEPT_PLIES = 2 * LINE_PLIES
_LINES_AN_ENTRY = 1000


class Finished:
    """The lines of each game or position, by its number in the file."""

    def __init__(self, journal: Journal | None) -> None:
        self._journal = journal
        self._parts: dict[int, list[tuple[str, int, int]]] = {}
        self._counts: dict[int, int] = {}
        for entry in journal.entries if journal else ():
            self._parts.setdefault(entry["number"], [])[entry["first"] :] = entry["lines"]
            self._counts[entry["number"]] = entry["count"]

    def __len__(self) -> int:
        return sum(len(self._parts[number]) == count for number, count in self._counts.items())

    def get(self, number: int) -> list[Variation] | None:
        if len(parts := self._parts.get(number, [])) != self._counts.get(number):
            return None
        return [
            Variation(list(map(chess.Move.from_uci, moves.split())), score, depth)
            for moves, score, depth in parts
        ]

    def add(self, number: int, lines: list[Variation]) -> None:
        if self._journal is None:
            return
        parts = [(" ".join(map(str, line.moves)), line.score, line.depth) for line in lines]
        for first in range(0, len(parts), _LINES_AN_ENTRY):
            some = parts[first : first + _LINES_AN_ENTRY]
            self._journal.add(
                {"number": number, "count": len(parts), "first": first, "lines": some}
            )


@contextlib.contextmanager
def finished_work(job: str, unit: str) -> Iterator[Finished]:
    """It is forgotten when the block ends well, so the results must be written within it."""
    with contextlib.ExitStack() as stack:
        try:
            finished = Finished(stack.enter_context(journal_for(job, None)))
        except PlumblineError as error:
            note(f"This run cannot be resumed: {error}.")
            finished = Finished(None)
        if count := len(finished):
            note(f"Resuming after {count} {unit}{'s' * (count > 1)}.")
        yield finished
