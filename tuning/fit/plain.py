"""Checks the term names and the starting weights for `tune --terms`.

That command fits a textbook tapered evaluation, in which each feature has just one middlegame and
one endgame weight. Such weights are called plain.
"""

import re

from engine.errors import PlumblineError, quoted
from engine.evaluation import terms
from engine.evaluation.declaration import TERMS
from engine.evaluation.weight_layout import STEPS_PER_CENTIPAWN
from engine.weights import WeightSet, material_only
from engine.weights.sets import NOT_PLAIN, PHASES, from_centipawns

PLAIN_TERMS = tuple(term.name for term in TERMS if term not in NOT_PLAIN)


def parse_terms(text: str) -> tuple[str, ...]:
    """Read a list of term names, and return them in the order of their declaration."""
    names = re.findall(r"[^\s,;]+", text.lower().replace("-", "_"))
    if unknown := [name for name in names or [text] if name not in PLAIN_TERMS]:
        raise PlumblineError(
            f"--terms cannot fit {quoted(unknown[0])}; the terms are {', '.join(PLAIN_TERMS)}"
        )
    return tuple(name for name in PLAIN_TERMS if name in names)


def starting_weights(start: WeightSet, fitted_terms: tuple[str, ...]) -> WeightSet:
    """Return the starting weights, after checking that `--start` is compatible with `--terms`.

    With `--terms`, the default start is converted to a middlegame and an endgame value for each
    piece type, with no other weights.
    """
    if fitted_terms and start == material_only():
        steps = start.column(terms.MATERIAL.name, PHASES[0])
        values = [step / STEPS_PER_CENTIPAWN for step in steps]
        return from_centipawns([(terms.MATERIAL.name, x, values) for x in PHASES], {}, True)
    if fitted_terms and not start.is_plain:
        raise PlumblineError("with --terms, --start must be 'material' or a fit made with --terms")
    if start.is_plain and not fitted_terms:
        raise PlumblineError(
            "--start has plain weights, so name the terms to fit with `tune --terms`"
        )
    return start
