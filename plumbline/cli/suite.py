"""The `suite` command, which counts the test positions that an engine solves."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from engine.errors import PlumblineError, printable
from engine.files.skipped import Skipped
from engine.measuring.suite import read_problem
from engine.notation.epd import read_records
from plumbline.batch.plan import MOST_NAMED_FAULTS
from plumbline.batch.solving import solve
from plumbline.cli.display import TERMINAL, await_build, note
from plumbline.cli.groups import with_option_groups
from plumbline.cli.options import Chess960, Encoding, Json
from plumbline.cli.search_options import Hash, SearchOptions
from tuning.games.players import is_own

_DEFAULT_MILLISECONDS = 1000
# Outside a terminal the table may be this wide, so that no row is wrapped.
_PIPE_WIDTH = 1000


@with_option_groups
def suite(
    file: Annotated[
        Path, Argument(help="An EPD file with best moves (bm), moves to avoid (am) or mates (dm).")
    ],
    *,
    as_json: Json = False,
    movetime: Annotated[
        int | None,
        Option(
            min=1,
            metavar="MS",
            help="Search each position for this many milliseconds. [default: 1000]",
        ),
    ] = None,
    search: SearchOptions,
    hash: Hash = 16,
    chess960: Chess960 = False,
    encoding: Encoding = None,
) -> None:
    """Count the positions of a test suite that a search solves."""
    skipped = Skipped(MOST_NAMED_FAULTS)
    problems = list(read_records(file, read_problem, skipped, chess960, encoding))
    skipped.report(note)
    if search.engine and (search.weights or is_own(search.engine)):
        raise PlumblineError("give either --engine with a UCI engine's command, or --weights")
    plan, results = search.plan(movetime, _DEFAULT_MILLISECONDS, hash), []
    if not search.engine:
        await_build()
    try:
        for result in solve(problems, plan, TERMINAL):
            results.append(result)
    finally:  # An interrupted run still shows the positions that it finished.
        if results and not as_json:
            _print_table(results)
    _print_totals(results, skipped, as_json)


def _print_totals(results: list[dict[str, Any]], skipped: Skipped, as_json: bool) -> None:
    totals = {name: sum(x[name] for x in results) for name in ("solved", "points", "max_points")}
    if as_json:
        counts = {"positions": len(results), **totals, "skipped": skipped.count}
        print(json.dumps({**counts, "skipped_lines": skipped.causes, "results": results}, indent=1))
    else:
        most = totals["max_points"]
        points = f", {totals['points']} of {most} points" if most else ""
        print(f"{totals['solved']} of {len(results)} solved{points}, {skipped.count} skipped")


def _print_table(results: list[dict[str, Any]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table("", "Move", Column("Score", justify="right"), "Wanted", "Position", box=None)
    table.pad_edge = False
    for result in results:
        table.add_row(*(Text(printable(cell)) for cell in _cells(result)))
    Console(width=None if sys.stdout.isatty() else _PIPE_WIDTH).print(table)


def _cells(result: dict[str, Any]) -> list[str]:
    score = "" if result["score"] is None else f"{result['score'] / 100:+.2f}"
    score = score if result["mate"] is None else f"#{result['mate']}"
    outcome = "solved" if result["solved"] else "missed"
    name = result["id"] or f"line {result['line']}"
    return [outcome, result["move"] or "-", score, result["wanted"], name]
