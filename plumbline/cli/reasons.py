"""Prints explanations for a screen of 80 columns."""

import textwrap
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from plumbline.explain import REST, Assessment, with_remainder
from plumbline.explain.comparison import MoveComparison
from plumbline.explain.words import capitalised, in_pawns, scored

_COLUMNS = 80
_REASONS_SHOWN, _PLIES_SHOWN = 7, 8


def _say(text: str) -> None:
    print(textwrap.fill(text, _COLUMNS, break_on_hyphens=False))


def _table(headings: Sequence[str], rows: Iterable[tuple[str, Sequence[int]]]) -> None:
    numbers = (Column(Text(x), justify="right", min_width=6) for x in headings[1:])
    table = Table(Column(headings[0], ratio=1), *numbers, box=None, pad_edge=False, expand=True)
    for text, centipawns in rows:
        cells = (in_pawns(x) if x else "" for x in centipawns)
        table.add_row(Text(capitalised(text)), *cells)
    print()
    Console(width=_COLUMNS, highlight=False).print(table)


def print_explanation(found: Assessment) -> None:
    for tactic in found.tactics:
        _say(f"{tactic.text}.")
    if found.remark:
        _say(found.remark)
    if found.is_final:
        return
    searched = f" A search gives {scored(found.search)}." if found.search else ""
    _say(f"Score {in_pawns(found.score)}, in pawns for White.{searched}")
    if all(reason.kind == REST for reason in found.reasons):
        _say("No fact stands out for either side.")
        return
    reasons = with_remainder(found.reasons[:_REASONS_SHOWN], found.score)
    _table(("The main reasons", ""), ((x.text, [x.cp]) for x in reasons))
    _table(("By theme", ""), ((theme, [cp]) for theme, cp in found.themes.items() if cp))


def print_comparison(found: MoveComparison) -> None:
    board = found.board
    names = [board.san(line.moves[0]) for line in found.lines]
    _say(found.sentence)
    print()
    for name, line in zip(names, found.lines, strict=True):
        print(f"{name} scores {scored(line, board.turn)} for White:")
        print(f"  {board.variation_san(line.moves[:_PLIES_SHOWN])}")
    if found.changes:
        ends = " and after ".join(map(board.variation_san, found.settled))
        _table((f"What differs after {ends}", *names), ((x.text, x[1:]) for x in found.changes))
