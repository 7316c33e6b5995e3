"""The JSON form of a weights file.

Version 1 has only middlegame and endgame weights, in whole centipawns.
"""

import itertools
import json
from collections.abc import Iterator, Sequence
from typing import Any

from engine.evaluation.weight_layout import STEPS_PER_CENTIPAWN
from engine.weights.sets import PHASES, REGIONS, WeightSet, from_centipawns, region_of

FORMAT, VERSION = "plumbline-weights", 2
# Only "plain" weights (the textbook evaluation of `tune --terms`) are written as version 3, so that
# an older release refuses them instead of misreading them.
PLAIN_VERSION = 3
_WIDEST_ROW = 40


def parse(document: object) -> WeightSet:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError("not a Plumbline weights file")
    if (version := document.get("version")) not in (1, VERSION, PLAIN_VERSION):
        raise ValueError(f"weights format {version!r} needs another Plumbline")
    if not isinstance(tables := document.get("terms"), dict):
        raise ValueError("it has no table of terms")
    origin = document.get("origin", {})
    return from_centipawns(_columns(tables, version), origin, is_plain(document))


def is_plain(document: dict[str, Any]) -> bool:
    if not isinstance(answer := document.get("plain", False), bool):
        raise ValueError('"plain" must be true or false')
    return answer


def _columns(tables: dict[str, Any], version: int) -> Iterator[tuple[str, str, list[float]]]:
    kinds, what = ({int}, "whole numbers") if version == 1 else ({int, float}, "numbers")
    for name, table in tables.items():
        size, is_table = region_of(name).term.size, isinstance(table, dict)
        for context in table if is_table and version > 1 else PHASES:
            numbers = table.get(context) if is_table else None
            if (
                not isinstance(numbers, list)
                or len(numbers) != size
                or {*map(type, numbers)} - kinds
            ):
                raise ValueError(f"{name} needs {size} {what} for the {context}")
            _check_has_effect(name, context, table)
            yield name, context, numbers


def _check_has_effect(name: str, context: str, table: dict[str, Any]) -> None:
    """Refuse a table for all game stages if every stage overrides it with its own table."""
    staged = [x for x in REGIONS[name].contexts if x.endswith(f"/{context}")]
    if staged and all(x in table for x in staged):
        raise ValueError(
            f'the "{context}" table of {name} has no effect, because every stage has its own, '
            f'such as "{staged[0]}"; edit those tables, or delete them'
        )


def to_text(weights: WeightSet) -> str:
    """Return the JSON form. A table that is zero in every game stage is left out."""
    # The weights of a textbook ("plain") evaluation are few and meant to be read, so their columns
    # are aligned.
    tables, digits = [], 5 if weights.is_plain else 0
    for name, columns in itertools.groupby(weights.columns(), lambda column: column[0]):
        used = [context for _, context, _ in columns]
        staged = {context.partition("/")[2] for context in used} - {""}
        # If a table such as `early/to_move` is written, the other game stages' `to_move` tables are
        # written too, even if they are zero. If a user later adds a `to_move` table for all stages,
        # every stage overrides it, and `_check_has_effect` reports the mistake.
        used += [x for x in REGIONS[name].contexts if x.partition("/")[2] in staged]
        blocks = (
            f'      "{context}": [\n{_rows(name, weights.column(name, context), digits)}\n      ]'
            for context in dict.fromkeys(used)
        )
        tables.append(f'    "{name}": {{\n' + ",\n".join(blocks) + "\n    }")
    origin, terms = json.dumps(weights.origin, indent=2).replace("\n", "\n  "), ",\n".join(tables)
    version = f'{PLAIN_VERSION},\n  "plain": true' if weights.is_plain else VERSION
    return (
        f'{{\n  "format": "{FORMAT}",\n  "version": {version},\n  "origin": {origin},\n'
        f'  "terms": {{\n{terms}\n  }}\n}}\n'
    )


def _rows(name: str, steps: Sequence[int], digits: int) -> str:
    """Format a table with one row on each line, so that a diff shows which weights changed."""
    width = REGIONS[name].term.shape[-1]
    if width > _WIDEST_ROW:
        width = 16 if width % 16 == 0 and width > 64 else 8
    spelt = {step: f"{step / STEPS_PER_CENTIPAWN:g}".rjust(digits) for step in set(steps)}
    numbers = list(map(spelt.__getitem__, steps))
    rows = []
    for at in range(0, len(numbers), width):
        starts_a_board = digits and at and at % 64 == 0 and REGIONS[name].term.shape[-1] == 64
        rows.append("\n" * bool(starts_a_board) + "        " + ",".join(numbers[at : at + width]))
    return ",\n".join(rows)
