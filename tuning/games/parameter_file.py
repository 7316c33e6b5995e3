"""A file of search parameter values, as `spsa` writes it and `match` reads it."""

import json
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any, TypeVar

from engine.errors import PlumblineError
from engine.files import read_json, replace_file
from engine.weights import MAX_FILE_CHARACTERS

FORMAT, VERSION = "plumbline-parameters", 1
_MOST_CHARACTERS = 16 << 20

# The search parameters of earlier releases, which stored files may still name. Each maps to its new
# name, or to None if it was removed.
FORMER_NAMES: dict[str, str | None] = {
    "forcing_check_depth": None,
    "mate_threat_margin": None,
    "mating_attacks": None,
    "cutoff_temper": "fail_high_damping",
    "tease_order_bonus": "loose_attack_order_bonus",
    "region_correction_men": "region_correction_pieces",
    "doubt_limit": "complexity_limit",
    "reverse_futility_doubt": "reverse_futility_complexity",
    "futility_prospect": "futility_threat_score",
    "history_pruning_prospect": "history_pruning_threat_score",
    "spare_doubt": "spare_complexity",
    "spare_prospect": "spare_threat_score",
    "clock_fewest_men": "clock_fewest_pieces",
}

Value = TypeVar("Value")


def with_current_names(
    values: Mapping[str, Value], declared: Container[str] = ()
) -> dict[str, Value]:
    """Return `values` with renamed parameters updated and removed ones left out.

    A name in `declared` is left unchanged, because the engine that receives the values has an
    option of that name.
    """
    names = {name: name if name in declared else FORMER_NAMES.get(name, name) for name in values}
    return {new: values[old] for old, new in names.items() if new}


def _document(path: Path, most_characters: int) -> dict[str, Any]:
    document = read_json(path, most_characters)
    return document if isinstance(document, dict) else {}


def is_parameter_file(path: Path) -> bool:
    """Return whether a JSON file holds parameters.

    The file may turn out to be a weights file, so the larger size limit for weights applies.
    """
    return _document(path, MAX_FILE_CHARACTERS).get("format") == FORMAT


def read_parameters(path: Path) -> dict[str, int]:
    """Read the values by name. The engine that receives them checks the names and ranges."""
    document = _document(path, _MOST_CHARACTERS)
    if (document.get("format"), document.get("version")) != (FORMAT, VERSION):
        raise PlumblineError(f"{path} is not a parameter file of format {VERSION}")
    values = document.get("values")
    if not isinstance(values, dict) or not all(type(value) is int for value in values.values()):
        raise PlumblineError(f"{path}: its values must be whole numbers by name")
    if not all(name.isprintable() for name in values):
        raise PlumblineError(f"{path}: a name holds a control character")
    return values


def save_parameters(values: dict[str, int], command: str, path: Path) -> None:
    document = {"format": FORMAT, "version": VERSION, "command": command, "values": values}
    replace_file(path, json.dumps(document, indent=2).encode() + b"\n")
