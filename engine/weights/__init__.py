"""Sets of evaluation weights, and the files that hold them. `docs/formats.md` describes those."""

from pathlib import Path

from engine.errors import PlumblineError
from engine.files import reading, replace_file, text_of
from engine.weights.sets import WeightSet, material_only
from engine.weights.unpacked import mapped_copy

__all__ = ["WeightSet", "load_weights", "material_only", "save_weights"]

PACKED_SUFFIX = ".weights"
SHIPPED_WEIGHTS = Path(__file__).with_name("shipped" + PACKED_SUFFIX)
# Room for the text of any set of weights, however large its numbers.
MAX_FILE_CHARACTERS = 64 << 20


def load_weights(source: str | Path = "") -> WeightSet:
    """From a file; from the shipped file if `source` is empty; or `material` alone."""
    if source == "material":
        return material_only()
    return _read(Path(source).expanduser()) if source else mapped_copy(SHIPPED_WEIGHTS, _read)


def _read(path: Path) -> WeightSet:
    import json  # These are not needed at the usual start, which maps a copy.

    from engine.weights import packed, text

    try:
        with reading(path) as file:
            if file.peek(len(packed.MAGIC)).startswith(packed.MAGIC):
                return packed.unpack(file.read(MAX_FILE_CHARACTERS))
            return text.parse(text_of(file, path, MAX_FILE_CHARACTERS))
    except json.JSONDecodeError as error:
        raise PlumblineError(f"{path}:{error.lineno}: not a weights file: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        raise PlumblineError(f"{path}: {error}") from None


def save_weights(weights: WeightSet, path: Path) -> None:
    """Packed if the name says so, and otherwise as text."""
    from engine.weights import packed, text

    is_packed = PACKED_SUFFIX in (suffix.lower() for suffix in path.suffixes)
    replace_file(path, packed.pack(weights) if is_packed else text.spell_out(weights).encode())
