"""Prints every term of a score, for `explain --all` and `--brief`."""

import itertools
from collections.abc import Iterator

import chess
from rich.console import Console
from rich.table import Column, Table

from engine.evaluation.contexts import IN_STAGE, STAGES
from engine.features import Feature, Itemised

_COLUMNS = 120


def print_table(itemised: Itemised, brief: bool) -> None:
    print(f"Weights are {itemised.phase:.0%} middlegame, at {itemised.scale:.0%} of full scale.")
    print(f"They are the weights of the {STAGES[itemised.stage]} stage.")
    numbers = (
        Column(x, justify="right", no_wrap=True) for x in ("Weight", "White", "Black", "Net")
    )
    table = Table("", *numbers, box=None, pad_edge=False)
    for row in _rows(itemised, brief):
        table.add_row(*row)
    Console(width=_COLUMNS, highlight=False, markup=False).print(table)


def _rows(itemised: Itemised, brief: bool) -> Iterator[tuple[str, ...]]:
    for lane, context in enumerate(IN_STAGE[itemised.stage]):
        sides = (f"{itemised.contexts[color][lane]:.2f}" for color in chess.COLORS)
        yield f"  context: {context.meaning}", "", *sides
    by_term = itemised.sums(lambda feature: feature.term)
    for family, totals in itemised.sums(lambda feature: feature.term.family).items():
        yield _total(family.upper(), *totals)
        for term in (term for term in by_term if term.family == family):
            yield _total(f"  {term.name.replace('_', ' ')}: {term.meaning}", *by_term[term])
            if not brief:
                yield from _cases([x for x in itemised.features if x.term is term and x.weight])
    exact = sum(white - black for white, black in by_term.values())
    yield "Rounding", "", "", "", f"{itemised.score - exact:+.1f}"
    yield "Score for White", "", "", "", f"{itemised.score:+}"


def _total(label: str, white: float, black: float) -> tuple[str, ...]:
    return label, "", f"{white:.1f}", f"{black:.1f}", f"{white - black:+.1f}"


def _cases(features: list[Feature]) -> Iterator[tuple[str, ...]]:
    """Yield a row for each of one term's features, with separate rows for White and Black.

    The sides need separate rows, because a feature's effective weight depends on the side's
    contexts (the properties of the position that scale the weights).
    """
    for slot, same in itertools.groupby(features, lambda feature: feature.slot):
        cases = list(same)
        for color, sign in zip(chess.COLORS, (1, -1), strict=True):
            if own := [x for x in cases if x.color == color]:
                times, weight = sum(x.times for x in own), own[0].weight
                cells = [f"{times} = {times * weight:6.1f}", ""][::sign]
                label = "      " + (own[0].term.describe(slot) or "each")
                yield label, f"{weight:.1f}", *cells, f"{sign * times * weight:+.1f}"
