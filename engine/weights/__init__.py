"""Sets of evaluation weights, and their files. `docs/formats.md` describes the formats."""

import functools
from pathlib import Path

from engine.errors import PlumblineError
from engine.files import inner_suffix, json_of, naming_failures, reading, replace_file
from engine.weights import packed, text
from engine.weights.origin import shareable
from engine.weights.sets import WeightSet, material_only

__all__ = ["WeightSet", "load_weights", "material_only", "save_weights"]

PACKED_SUFFIX = ".weights"
SHIPPED_WEIGHTS = Path(__file__).with_name("shipped" + PACKED_SUFFIX)
# This is enough for the text of any set of weights, however large its numbers are.
MAX_FILE_CHARACTERS = 64 << 20


def load_weights(source: str | Path = "") -> WeightSet:
    """Load a weights file.

    An empty `source` selects the shipped weights, and `material` selects the built-in piece values.
    """
    if source == "material":
        return material_only()
    path = Path(source).expanduser() if source else SHIPPED_WEIGHTS
    try:
        return _read(path) if source else _shipped()
    except (ValueError, RecursionError) as error:
        raise PlumblineError(f"{path}: {error}") from None


@functools.cache
def _shipped() -> WeightSet:
    with naming_failures("read", SHIPPED_WEIGHTS):
        return packed.unpack(SHIPPED_WEIGHTS.read_bytes())


def _read(path: Path) -> WeightSet:
    with reading(path) as file:
        if file.peek(len(packed.MAGIC)).startswith(packed.MAGIC):
            return packed.unpack(file.read(MAX_FILE_CHARACTERS))
        return text.parse(json_of(file, path, MAX_FILE_CHARACTERS))


def save_weights(weights: WeightSet, path: Path) -> None:
    """Write the binary form if the name ends in `.weights`, and otherwise JSON."""
    weights = WeightSet(weights.buffer, shareable(weights.origin), weights.is_plain)
    is_packed = inner_suffix(path) == PACKED_SUFFIX
    replace_file(path, packed.pack(weights) if is_packed else text.to_text(weights).encode())
