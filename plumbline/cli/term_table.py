"""Every term of a score, for `explain --all` and `--brief`."""

import itertools

import chess

from engine.evaluation.contexts import IN_STAGE, STAGES
from engine.features import Feature, Itemised

_WIDTH = 74


def _row(label: str, weight: str, white: str, black: str, net: float | str) -> None:
    net = net if isinstance(net, str) else f"{net:+.1f}"
    if len(label) > _WIDTH:
        print(label)
        label = ""
    print(f"{label:<{_WIDTH}}{weight:>8}{white:>14}{black:>14}{net:>9}")


def _total_row(label: str, white: float, black: float) -> None:
    _row(label, "", f"{white:.1f}", f"{black:.1f}", white - black)


def print_table(itemised: Itemised, brief: bool) -> None:
    print(f"Weights are {itemised.phase:.0%} middlegame, at {itemised.scale:.0%} of full scale.")
    print(f"They are those of the {STAGES[itemised.stage]} stage.")
    for lane, context in enumerate(IN_STAGE[itemised.stage]):
        white, black = (f"{itemised.contexts[color][lane]:.2f}" for color in chess.COLORS)
        _row(f"  context: {context.meaning}", "", white, black, "")
    _row("", "Weight", "White", "Black", "Net")
    by_term = itemised.sums(lambda feature: feature.term)
    for family, totals in itemised.sums(lambda feature: feature.term.family).items():
        _total_row(family.upper(), *totals)
        for term in (term for term in by_term if term.family == family):
            _total_row(f"  {term.name.replace('_', ' ')}: {term.meaning}", *by_term[term])
            if not brief:
                _itemise_cases([x for x in itemised.features if x.term is term and x.weight])
    exact = sum(white - black for white, black in by_term.values())
    _row("Rounding", "", "", "", itemised.score - exact)
    _row("Score for White", "", "", "", f"{itemised.score:+}")


def _itemise_cases(features: list[Feature]) -> None:
    """Each side has its own contexts, and so its own weight for a case."""
    for slot, same in itertools.groupby(features, lambda feature: feature.slot):
        cases = list(same)
        for color in chess.COLORS:
            if own := [x for x in cases if x.color == color]:
                times, weight = sum(x.times for x in own), own[0].weight
                cells = [f"{times} = {times * weight:6.1f}", ""][:: 1 if color else -1]
                label = "      " + (own[0].term.describe(slot) or "each")
                _row(
                    label,
                    f"{weight:.1f}",
                    cells[0],
                    cells[1],
                    times * weight * (1 if color else -1),
                )
