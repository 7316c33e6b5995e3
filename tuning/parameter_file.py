"""A file of search parameter values, as `spsa` writes it and `match` reads it."""

import json
from pathlib import Path
from typing import Any

from engine.core import check_parameter
from engine.errors import PlumblineError
from engine.files import read_text, replace_file
from engine.weights import MAX_FILE_CHARACTERS

FORMAT, VERSION = "plumbline-parameters", 1


def _document(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(read_text(path, MAX_FILE_CHARACTERS))
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def is_parameter_file(path: Path) -> bool:
    return _document(path).get("format") == FORMAT


def load_parameters(path: Path) -> dict[str, int]:
    document = _document(path)
    if (document.get("format"), document.get("version")) != (FORMAT, VERSION):
        raise PlumblineError(f"{path} is not a parameter file of format {VERSION}")
    values = document.get("values")
    if not isinstance(values, dict) or not all(type(value) is int for value in values.values()):
        raise PlumblineError(f"{path}: its values must be whole numbers by name")
    for name, value in values.items():
        check_parameter(name, value)
    return values


def save_parameters(values: dict[str, int], command: str, path: Path) -> None:
    document = {"format": FORMAT, "version": VERSION, "command": command, "values": values}
    replace_file(path, json.dumps(document, indent=2).encode() + b"\n")
