"""The players' figures and the report on one of them, for a terminal."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from engine.errors import printable
from plumbline.review.findings import Group
from plumbline.review.report import LEADING_HABITS, Habit, PlayerReport
from plumbline.review.summary import HEADINGS, Summary

_NAME_WIDTH = 36
_MOST_EXAMPLES, _MOST_ROWS = 3, 8
_PIPE_WIDTH = 110


def print_review(summary: Summary, report: PlayerReport | None, to_stderr: bool) -> None:
    """The report comes last, where it is still in sight after a long table of opponents."""
    console = Console(stderr=to_stderr, highlight=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    if summary.players:
        console.print(_table("Player", HEADINGS, ([x.name, *x.cells()] for x in summary.players)))
    if not report:
        return
    console.print(Text.assemble("\n", (printable(report.player), "bold"), f": {report.headline}"))
    if report.habits:
        console.print("\nWhat cost the most", style="bold")
    for habit in report.habits[:LEADING_HABITS]:
        console.print(Text(f"  {habit.label}: {habit.tally}"))
        console.print(Text(f"    {_examples(habit)}", "dim"))
    for title, groups, finding in report.breakdowns.values():
        console.print()
        console.print(
            _table(title, Group.HEADINGS, ([x.name, *x.cells()] for x in groups[:_MOST_ROWS]))
        )
        more = f"And {len(groups) - _MOST_ROWS} more. " * (len(groups) > _MOST_ROWS)
        console.print(Text(more + printable(finding)))


def _examples(habit: Habit) -> str:
    shown = [f"game {error.game}, {error.text}" for error in habit.errors[:_MOST_EXAMPLES]]
    return "; ".join(shown)


def _table(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(title, box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, justify="right", min_width=max(map(len, heading.split())))
    for name, *cells in rows:
        table.add_row(Text(printable(name)[:_NAME_WIDTH]), *cells)
    return table
