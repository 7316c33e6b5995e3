"""Saving each finished game's or position's searches, so that an interrupted run can resume."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

import chess

from engine.driver.limits import Limits
from engine.driver.report import Report, Variation
from engine.errors import PlumblineError
from plumbline.batch.plan import SearchPlan
from plumbline.review.searching import KEPT_PLIES, Searcher
from plumbline.review.summary import plural
from tuning.runs.display import Display
from tuning.runs.identity import BUILD, Identity, build_digest
from tuning.runs.journal import Journal
from tuning.runs.resuming import CannotResume, journal_for

# An entry of the checkpoint file has a size limit, so the searches of a long game are split over
# several entries.
_LINES_PER_ENTRY = 1000

# A saved line holds a search's moves in UCI notation, its score and its depth. Workers also send
# and receive lines in this form.
SavedLine = tuple[str, int, int]


def to_saved(line: Variation) -> SavedLine:
    return " ".join(map(chess.Move.uci, line.moves)), line.score, line.depth


def from_saved(line: SavedLine) -> Variation:
    moves, score, depth = line
    return Variation(list(map(chess.Move.from_uci, moves.split())), score, depth)


class SavedSearches:
    """The searches of an earlier run, keyed by a hash of their game or position.

    A game's number is not used as the key, since the file may be edited before the run resumes.
    """

    def __init__(self, journal: Journal | None, note: Callable[[str], None]) -> None:
        self._journal, self._note = journal, note
        self.earlier: dict[str, list[SavedLine]] = {}
        parts: dict[str, list[SavedLine]] = {}
        for entry in journal.entries if journal else ():
            (lines := parts.setdefault(entry["key"], []))[entry["first"] :] = entry["lines"]
            if len(lines) == entry["count"]:
                self.earlier[entry["key"]] = lines

    def has_work(self) -> bool:
        return bool(self._journal and self._journal.entries)

    def add(self, key: str, lines: list[SavedLine]) -> None:
        if self._journal is None or key in self.earlier:
            return
        try:
            for first in range(0, len(lines), _LINES_PER_ENTRY):
                some = lines[first : first + _LINES_PER_ENTRY]
                self._journal.add({"key": key, "count": len(lines), "first": first, "lines": some})
        except PlumblineError as error:
            # Continue without a checkpoint. Its disk may be full while the output's disk has room.
            self._note(f"The rest of this run cannot be resumed: {error}.")
            self._journal = None


class RecordingSearcher:
    """Records the searches of one game, after replaying those that an earlier run recorded.

    Replaying in order is correct because a review is deterministic: given the same search results,
    it requests the same searches in the same order.
    """

    def __init__(self, engine: Searcher, earlier: list[SavedLine]) -> None:
        self._engine, self._earlier = engine, iter(earlier)
        self.lines: list[SavedLine] = []

    def new_game(self) -> None:
        self._engine.new_game()

    def search(self, board: chess.Board, limits: Limits) -> Report:
        if saved := next(self._earlier, None):
            return Report([from_saved(saved)])
        best = self._engine.search(board, limits).best
        self.lines.append(to_saved(best._replace(moves=best.moves[:KEPT_PLIES])))
        return Report([best])


@contextlib.contextmanager
def saved_searches(
    plan: SearchPlan, source: Path, unit: str, display: Display, extra: Identity
) -> Iterator[SavedSearches]:
    """Open the run's checkpoint file, and yield the searches that it holds.

    The file is deleted when the `with` block ends without an error, so write the results inside the
    block. `unit` is "game" or "position". `extra` holds any other settings that affect which
    searches are made.
    """
    settings = {f"file of {unit}s": str(source.absolute()), "limits": plan.limits}
    identity = Identity(settings | plan.engine.optional, {BUILD: build_digest()})
    identity |= plan.engine.spec.with_files().identity("engine") | extra
    with contextlib.ExitStack() as stack:
        try:
            journal = stack.enter_context(journal_for(identity, None, plan.start))
        except CannotResume:
            raise
        except PlumblineError as error:
            display.note(f"This run cannot be resumed: {error}.")
            journal = None
        saved = SavedSearches(journal, display.note)
        if saved.earlier:
            done = plural(len(saved.earlier), unit)
            display.note(
                f"Resuming after {done} that an earlier run searched; --fresh starts again."
            )
        elif journal and journal.remark:
            display.note(journal.remark)
        with display.advising_on_interrupt(saved.has_work):
            yield saved
