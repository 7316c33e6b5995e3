"""The best lines of one position, or of each in a file."""

import contextlib
import csv
import io
import itertools
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import chess

from engine.driver.limits import Limits
from engine.driver.report import Listener, Report, Variation
from engine.files import STANDARD_STREAM, replacing
from engine.notation.epd import EpdLine, Skipped, records_in
from plumbline.cli import common
from plumbline.cli.analysis.resuming import finished_work
from plumbline.cli.progress import progress
from plumbline.cli.searcher import Choice
from plumbline.review.record import score_as_json
from plumbline.review.scale import Score
from tuning.runs.identity import fingerprint

_COLUMNS = ("line", "id", "fen", "rank", "score", "mate", "chances", "depth", "move", "san", "pv")
_MOST_NAMED = 1000


class _LivePrinter(Listener):
    """Redraws in place on a terminal."""

    def __init__(self, board: chess.Board) -> None:
        from rich.live import Live

        self._board = board
        self.live = Live(transient=True, refresh_per_second=8)

    def report(self, report: Report) -> None:
        from rich.text import Text

        if sys.stdout.isatty():
            self.live.update(Text(_describe(self._board, report)))


def _describe(board: chess.Board, report: Report) -> str:
    if report.move is None:
        return "checkmate" if board.is_check() else "stalemate"
    heading = f"depth {report.best.depth}, {report.nodes:,} nodes; scores are for White"
    rows = [
        f"{Score.found(line, board.turn)!s:>7}  {board.variation_san(line.moves)}"
        for line in report.lines
    ]
    return "\n".join([heading, *rows])


def show_position(board: chess.Board, choice: Choice, limits: Limits) -> None:
    printer = _LivePrinter(board)
    with choice.searcher() as searcher:
        with printer.live if sys.stdout.isatty() else contextlib.nullcontext():
            report = searcher.search(board, limits, listener=printer)
        print(_describe(board, report))


def read_positions(lines: list[str], path: Path, chess960: bool) -> Iterator[tuple[int, EpdLine]]:
    """Faults are named before the work begins. A board is large, so each is then read again."""
    skipped = Skipped(_MOST_NAMED)
    for _ in records_in(iter(lines), path, bool, skipped, chess960):
        pass
    common.report_skipped(skipped)
    return records_in(iter(lines), path, lambda line: line, Skipped(), chess960)


def score_positions(
    positions: Iterator[tuple[int, EpdLine]],
    source: list[str],
    choice: Choice,
    limits: Limits,
    out: Path | None,
    as_csv: bool,
) -> None:
    """`source` is the lines of text that the positions come from."""
    first = next(positions)
    job = fingerprint("positions", source, first[1].board.chess960, choice.identity(), limits)
    with (
        choice.searcher() as searcher,
        finished_work(job, "position") as finished,
        replacing(out or STANDARD_STREAM) as file,
        progress("Scoring", len(source)) as advance,
    ):
        file.write(_csv_row(_COLUMNS) if as_csv else b"")
        for number, position in itertools.chain([first], positions):
            if (lines := finished.get(number)) is None:
                searcher.new_game()
                finished.add(number, lines := searcher.search(position.board, limits).lines)
            file.write(_written(number, position, lines, as_csv))
            file.flush()
            advance(number, "")


def _written(number: int, position: EpdLine, lines: list[Variation], as_csv: bool) -> bytes:
    board = position.board
    name = position.cells.get("id") or position.operations().get("id", "")
    place = {"line": number, "id": name, "fen": board.fen()}
    found = [_line_as_json(board, line) for line in lines]
    if not as_csv:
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
    """A spreadsheet would run a name that begins like a formula."""
    safe = [f"'{x}" if isinstance(x, str) and x.startswith(tuple("=+-@")) else x for x in cells]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerow(safe)
    return text.getvalue().encode()
