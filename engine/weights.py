"""Sets of evaluation weights, and the file that holds one. `docs/formats.md` describes it."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from engine.board.exchange import TEXTBOOK_VALUES
from engine.errors import PlumblineError, quoted
from engine.evaluation import terms
from engine.evaluation.declaration import TERMS, Term
from engine.files import read_text, replace_file

FORMAT, VERSION = "plumbline-weights", 1
SHIPPED_WEIGHTS = Path(__file__).with_name("evaluation") / "weights.json"
# Within this, no position's sum can leave its half of a packed pair.
MAX_WEIGHT = 10000
MAX_FILE_CHARACTERS = 16 << 20
_PHASES = ("middlegame", "endgame")


class WeightSet(NamedTuple):
    """Two centipawn values for each slot, and a record of how they were made."""

    middlegame: list[int]
    endgame: list[int]
    origin: dict[str, Any]


def material_only() -> WeightSet:
    """Textbook piece values and the fixed knowledge of won endings; all else is zero."""
    values = [0] * terms.SLOT_COUNT
    for piece_type in range(terms.MATERIAL.size):
        values[terms.MATERIAL[piece_type]] = TEXTBOOK_VALUES[piece_type]
    for term in TERMS:
        if term.fixed:
            values[term.first : term.first + term.size] = map(term.fixed, range(term.size))
    return WeightSet(values, list(values), {"command": "material only"})


def load_weights(source: str | Path = "") -> WeightSet:
    """From a file; from the shipped file if `source` is empty; or `material` alone."""
    if source == "material":
        return material_only()
    path = Path(source or SHIPPED_WEIGHTS).expanduser()
    text = read_text(path, MAX_FILE_CHARACTERS)
    try:
        return _from_document(json.loads(text))
    except json.JSONDecodeError as error:
        raise PlumblineError(f"{path}:{error.lineno}: not a weights file: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        raise PlumblineError(f"{path}: {error}") from None


def _from_document(document: Any) -> WeightSet:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError("not a Plumbline weights file")
    if document.get("version") != VERSION:
        raise ValueError(f"weights format {document.get('version')} needs another Plumbline")
    tables, known = document.get("terms"), {term.name: term for term in TERMS}
    if not isinstance(tables, dict):
        raise ValueError("it has no table of terms")
    weights = WeightSet([0] * terms.SLOT_COUNT, [0] * terms.SLOT_COUNT, document.get("origin", {}))
    for name, table in tables.items():
        if (term := known.get(name)) is None:
            raise ValueError(f"this Plumbline has no term {quoted(name)}")
        for phase, values in zip(_PHASES, weights[:2], strict=True):
            values[term.first : term.first + term.size] = _numbers(term, phase, table)
    return weights


def _numbers(term: Term, phase: str, table: Any) -> list[int]:
    numbers = table.get(phase) if isinstance(table, dict) else None
    if (
        not isinstance(numbers, list)
        or len(numbers) != term.size
        or set(map(type, numbers)) != {int}
    ):
        raise ValueError(f"{term.name} needs {term.size} whole numbers for the {phase}")
    if max(map(abs, numbers)) > MAX_WEIGHT:
        raise ValueError(f"{term.name} has a weight beyond {MAX_WEIGHT}, which could overflow")
    return numbers


def save_weights(weights: WeightSet, path: Path) -> None:
    tables = ",\n".join(_format_term(term, weights) for term in TERMS)
    origin = json.dumps(weights.origin, indent=2).replace("\n", "\n  ")
    text = (
        f'{{\n  "format": "{FORMAT}",\n  "version": {VERSION},\n  "origin": {origin},\n'
        f'  "terms": {{\n{tables}\n  }}\n}}\n'
    )
    try:
        _from_document(json.loads(text))
    except ValueError as error:
        raise PlumblineError(f"refusing to write {path}: {error}") from None
    replace_file(path, text.encode())


def _format_term(term: Term, weights: WeightSet) -> str:
    """One row of the table to a line, so that a diff shows what moved."""
    width = term.shape[-1]
    if width > 40:
        width = 16 if width % 16 == 0 and width > 64 else 8
    blocks = []
    for phase, values in zip(_PHASES, weights[:2], strict=True):
        starts = range(term.first, term.first + term.size, width)
        rows = (",".join(f"{value:4}" for value in values[at : at + width]) for at in starts)
        blocks.append(f'      "{phase}": [\n       ' + ",\n       ".join(rows) + "\n      ]")
    return f'    "{term.name}": {{\n' + ",\n".join(blocks) + "\n    }"
