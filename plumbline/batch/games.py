"""Reviews a file of games on worker processes, and writes the results in the input's order."""

import functools
import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from engine.errors import PlumblineError
from engine.files import replacing
from engine.files.places import is_standard_output
from engine.files.skipped import Skipped
from engine.notation.pgn_split import passages
from engine.notation.pgn_writer import passage_text
from engine.notation.players import Roster
from engine.notation.san import alphabet_named
from engine.weights import WeightSet
from plumbline.batch.game_job import GameResult, GameTask, ReviewSettings, review_passage
from plumbline.batch.input_text import InputText
from plumbline.batch.outputs import Outputs, ReviewWriter
from plumbline.batch.plan import MOST_NAMED_FAULTS, SearchPlan, results_of
from plumbline.batch.saved_searches import SavedSearches, saved_searches
from tuning.runs.display import Display
from tuning.runs.identity import Identity, digest

_SQUARE = re.compile(r"[a-h][1-8]")
# The number of moves in a file is used only to decide whether to start workers, so counting stops
# at this number.
_ENOUGH_MOVES = 1000


class GameFile(NamedTuple):
    text: InputText
    pieces: str | None  # This is the language of the piece letters, if the user gave one.
    player: str | None  # This is the name of the player to report on, as the user typed it.


def review_games(
    file: GameFile, plan: SearchPlan, weights: WeightSet, outputs: Outputs, display: Display
) -> ReviewWriter:
    """Write every output, and return the writer, which holds the statistics and the report."""
    alphabet = alphabet_named(file.pieces) if file.pieces else None
    roster, moves = _survey(file.text)
    player = roster.usual() if file.player is None else roster.find(file.player)
    settings = ReviewSettings(plan.engine, plan.limits, weights, alphabet, outputs, player)
    extra = Identity(
        {"pieces": alphabet, "puzzles": outputs.has_puzzles and [player]},
        {"the weights of the reasons": weights.digest},
    )
    writer, processes = ReviewWriter(outputs, player), plan.process_count(roster.games, moves)
    with saved_searches(plan, file.text.path, "game", display, extra) as saved:
        with display.progress("Analysing", roster.games) as advance:
            loop = _ReviewLoop(file.text, writer, saved, display, advance)
            # Only a game that is reviewed in this process can show its progress move by move.
            job: Callable[[GameTask], GameResult] = review_passage
            if processes == 1:
                job = functools.partial(review_passage, on_progress=loop.show_progress)
            with results_of(job, _tasks(file.text, settings, saved), processes) as results:
                loop.run(results)
        writer.finish()
    return writer


def _survey(text: InputText) -> tuple[Roster, int]:
    """Collect the players' names, and estimate the number of moves by counting square names."""
    roster, moves = Roster(), 0
    for passage in passages(text.lines(), text.path):
        if passage.is_game:
            roster.add(passage.tags)
            moves += len(_SQUARE.findall(passage.text)) if moves < _ENOUGH_MOVES else 0
    return roster, moves


def _tasks(text: InputText, settings: ReviewSettings, saved: SavedSearches) -> Iterator[GameTask]:
    number = 0
    for passage in passages(text.lines(), text.path):
        number, key = number + passage.is_game, digest(passage.text)
        yield GameTask(settings, passage, number, key, saved.earlier.get(key, []))


class _ReviewLoop:
    """Writes each game's PGN as soon as it is reviewed, and gives its record to the writer."""

    def __init__(
        self,
        text: InputText,
        writer: ReviewWriter,
        saved: SavedSearches,
        display: Display,
        advance: Callable[[float, str], None],
    ) -> None:
        self._text, self._writer, self._saved = text, writer, saved
        self._display, self._advance = display, advance
        self._skipped = Skipped(MOST_NAMED_FAULTS, "left as it is:")
        self._last_game = self._passages_written = 0

    def show_progress(self, share_of_game: float) -> None:
        self._advance(self._last_game + share_of_game, f"game {self._last_game + 1}")

    def run(self, results: Iterable[GameResult]) -> None:
        """Write all the results.

        If the run is interrupted or fails, the PGN file gets the finished games, followed by the
        remaining games unchanged.
        """
        path, stop = self._writer.outputs.pgn, None
        with replacing(path or Path(os.devnull)) as file:
            try:
                self._write_all(results, file)
            except (KeyboardInterrupt, PlumblineError) as error:
                if not self._passages_written or not path or is_standard_output(path):
                    raise
                stop, everything = error, passages(self._text.lines(), self._text.path)
                for passage in itertools.islice(everything, self._passages_written, None):
                    file.write(f"{passage_text(passage)}\n\n".encode())
        if stop:
            self._display.note(f"{path} has the finished games, and the others as they came.")
            raise stop

    def _write_all(self, results: Iterable[GameResult], file: BinaryIO) -> None:
        """Write the text of each result.

        Text is held back until the first readable game arrives. If the input has no readable game,
        the command then fails without having written anything.
        """
        waiting: list[str] = []
        for result in results:
            waiting.append(result.text)
            self._take(result)
            if result.game or self._passages_written:
                file.write("".join(f"{text}\n\n" for text in waiting).encode())
                self._passages_written += len(waiting)
                waiting.clear()
                file.flush()
                self._skipped.report_new(self._display.note)
        if not self._passages_written:
            raise self._skipped.nothing_usable(self._text.path, "game")
        self._skipped.report(self._display.note)

    def _take(self, result: GameResult) -> None:
        self._saved.add(result.key, result.searches)
        self._writer.add(result.game, result.unread)
        for line, complaint in result.complaints:
            self._skipped.add(f"{self._text.path}:{line}", complaint)
        self._last_game = result.number
        self._advance(result.number, f"game {result.number}")
