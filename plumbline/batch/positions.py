"""Scoring one position or a file of them, as lines of JSON or rows of CSV."""

import csv
import io
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import chess

from engine.driver.report import Variation
from engine.errors import printable
from engine.files import replace_file, replacing
from engine.files.skipped import Skipped
from engine.notation.epd import records_in
from plumbline.batch.input_text import InputText
from plumbline.batch.plan import MOST_NAMED_FAULTS, SearchPlan, results_of
from plumbline.batch.saved_searches import SavedLine, from_saved, saved_searches, to_saved
from plumbline.review.record import score_as_json
from plumbline.review.scale import Score
from tuning.runs.display import Display
from tuning.runs.identity import Identity, digest

_COLUMNS = ("line", "id", "fen", "rank", "score", "mate", "chances", "depth", "move", "san", "pv")
# A spreadsheet formula starts with one of these signs, in its usual or its full-width form.
_FORMULA_START = re.compile(r"""(^|;)(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


class _Task(NamedTuple):
    plan: SearchPlan
    as_csv: bool
    line: int
    name: str
    board: chess.Board
    key: str = ""
    earlier: list[SavedLine] | None = None


class _Scored(NamedTuple):
    line: int
    key: str
    searches: list[SavedLine]
    rows: bytes


def score_position(board: chess.Board, plan: SearchPlan, out: Path, as_csv: bool) -> None:
    replace_file(out, _heading(as_csv) + _score(_Task(plan, as_csv, 1, "", board)).rows)


def score_file(
    text: InputText, chess960: bool, plan: SearchPlan, out: Path, as_csv: bool, display: Display
) -> None:
    last_line = sum(1 for _ in text.lines())
    skipped = Skipped(MOST_NAMED_FAULTS)
    records = records_in(text.lines(), text.path, lambda line: line, skipped, chess960)
    first = next(records)  # If the file has no position, this raises before any output is made.

    def tasks() -> Iterator[_Task]:
        for number, position in itertools.chain([first], records):
            skipped.report_new(display.note)
            name = position.cells.get("id") or position.operations().get("id", "")
            key = digest((board := position.board).fen(), board.chess960)
            yield _Task(plan, as_csv, number, name, board, key, saved.earlier.get(key))

    with (
        saved_searches(plan, text.path, "position", display, Identity({}, {})) as saved,
        replacing(out) as file,
        display.progress("Scoring", last_line) as advance,
        results_of(_score, tasks(), plan.process_count(last_line, last_line)) as results,
    ):
        file.write(_heading(as_csv))
        for scored in results:
            saved.add(scored.key, scored.searches)
            file.write(scored.rows)
            file.flush()
            advance(scored.line, "")
    skipped.report(display.note)


def _score(task: _Task) -> _Scored:
    if task.earlier:
        lines = list(map(from_saved, task.earlier))
    else:
        (searcher := task.plan.engine.searcher()).new_game()
        lines = searcher.search(task.board, task.plan.limits).lines
    return _Scored(task.line, task.key, list(map(to_saved, lines)), _rows(task, lines))


def _heading(as_csv: bool) -> bytes:
    return _csv_row(_COLUMNS) if as_csv else b""


def _rows(task: _Task, lines: list[Variation]) -> bytes:
    place = {"line": task.line, "id": task.name, "fen": task.board.fen()}
    found = [_line_as_json(task.board, line) for line in lines]
    if not task.as_csv:
        return json.dumps(place | found[0] | {"lines": found}).encode() + b"\n"
    rows = (place | x | {"rank": n, "pv": " ".join(x["pv"])} for n, x in enumerate(found, 1))
    return b"".join(_csv_row([row[column] for column in _COLUMNS]) for row in rows)


def _line_as_json(board: chess.Board, line: Variation) -> dict[str, Any]:
    return score_as_json(Score.found(line, board.turn)) | {
        "depth": line.depth,
        "move": line.moves[0].uci() if line.moves else None,
        "san": board.san(line.moves[0]) if line.moves else None,
        "pv": [move.uci() for move in line.moves],
    }


def _csv_row(cells: Sequence[object]) -> bytes:
    safe = [_escape_formulas(cell) if isinstance(cell, str) else cell for cell in cells]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerow(safe)
    return text.getvalue().encode()


def _escape_formulas(cell: str) -> str:
    """Put `'` before text that a spreadsheet would run as a formula, even after leading spaces.

    In locales with a decimal comma, a spreadsheet splits cells at semicolons, so a formula can also
    start after a semicolon.
    """
    return _FORMULA_START.sub(r"\1'", printable(cell.expandtabs(1)))
