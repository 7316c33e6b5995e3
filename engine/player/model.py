"""A fitted model of how people choose moves, and its file. `docs/people.md` gives the format."""

import ctypes
import functools
import json
import math
import struct
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from engine.errors import PlumblineError, quoted
from engine.files import reading, replace_file
from engine.native.allocation import allocate
from engine.native.build import build_of
from engine.people.features import CONTEXTS, CONTEXTUAL, LANES, PLAIN
from engine.people.predicting import expand_weights
from engine.people.softmax import MoveWeights
from engine.player.opening_statistics import OpeningStatistics
from engine.program import PROGRAM

SHIPPED_MODEL = Path(__file__).with_name("lichess.people")
MAGIC, VERSION = b"PLUMBLINE PEOPLE\0", 1
_HEADER = struct.Struct(f"<{len(MAGIC)}sBI")  # magic bytes, version, length of the index
_MOST_BYTES = 256 << 20
# Fitting never produces a `Table.step` above this, so a file with a larger step is damaged.
_MOST_STEP = 1.0


class Span(NamedTuple):
    """Where a feature's weights lie when `MoveWeights` is read as one array of numbers."""

    first: int
    # A feature in `CONTEXTUAL` has an extra last dimension, with one weight for each multiplier in
    # `CONTEXTS`, such as the rating.
    shape: tuple[int, ...]


_FIRST_PLAIN = MoveWeights.plain.offset // ctypes.sizeof(ctypes.c_float)  # type: ignore[attr-defined]
SPANS = {x.name: Span(LANES * x.first, (*x.shape, LANES)) for x in CONTEXTUAL}
SPANS |= {x.name: Span(_FIRST_PLAIN + x.first, x.shape) for x in PLAIN}


class Table(NamedTuple):
    """A feature's weights. Each is a signed byte, to be multiplied by `step`."""

    step: float
    steps: bytes


class PeopleModel:
    """The weights and opening statistics that predict a person's move.

    A feature that is missing from `tables` has zero weights. `origin` says how the model was made.
    """

    def __init__(
        self, tables: Mapping[str, Table], openings: OpeningStatistics, origin: Mapping[str, Any]
    ) -> None:
        self.tables, self.openings, self.origin = tables, openings, origin
        self._weights: MoveWeights | None = None

    def load_weights(self) -> MoveWeights:
        """Return the weights as floats. The first call waits until the compiled code is loaded."""
        if self._weights is None:
            self._weights = self._expand_tables()
        return self._weights

    def _expand_tables(self) -> MoveWeights:
        build_of(PROGRAM).wait()
        weights: MoveWeights = allocate(MoveWeights)
        for name, table in self.tables.items():
            place: Any = ctypes.byref(weights, SPANS[name].first * ctypes.sizeof(ctypes.c_float))
            steps: Any = table.steps
            expand_weights(place, steps, len(steps), table.step)
        return weights


@functools.cache
def shipped_model() -> PeopleModel:
    return load_model(SHIPPED_MODEL)


def load_model(path: Path) -> PeopleModel:
    with reading(path) as file:
        header = file.read(_HEADER.size)
        if len(header) < _HEADER.size or not header.startswith(MAGIC):
            raise PlumblineError(f"{path} is not a model that `plumbline tune --people` wrote")
        _, version, index_length = _HEADER.unpack(header)
        if version != VERSION:
            raise PlumblineError(f"{path} has format {version}, which needs another Plumbline")
        compressed = file.read(_MOST_BYTES)
    try:
        body = (inflater := zlib.decompressobj()).decompress(compressed, _MOST_BYTES)
        if not inflater.eof:
            raise ValueError("it is cut short")
        return _unpack(json.loads(body[:index_length]), body[index_length:])
    except (zlib.error, json.JSONDecodeError, LookupError, TypeError, RecursionError):
        raise PlumblineError(f"{path}: it is damaged") from None
    except ValueError as error:
        raise PlumblineError(f"{path}: {error}") from None


def _unpack(index: dict[str, Any], data: bytes) -> PeopleModel:
    if tuple(index["contexts"]) != CONTEXTS:
        raise ValueError("its contexts are not those of this release")
    tables, offset = {}, 0
    for entry in index["features"]:
        name, shape = str(entry["name"]), tuple(entry["shape"])
        if name not in SPANS or shape != SPANS[name].shape:
            raise ValueError(f"its feature {quoted(name)} is not one of this release")
        size = math.prod(SPANS[name].shape)
        if not 0 <= entry["step"] <= _MOST_STEP or offset + size > len(data):
            raise ValueError(f"its feature {quoted(name)} is damaged")
        tables[name] = Table(float(entry["step"]), data[offset : offset + size])
        offset += size
    return PeopleModel(tables, OpeningStatistics(data[offset:]), index["origin"])


def save_model(model: PeopleModel, path: Path) -> None:
    features = [
        {"name": name, "shape": SPANS[name].shape, "step": table.step}
        for name, table in model.tables.items()
    ]
    index = json.dumps({"origin": model.origin, "contexts": CONTEXTS, "features": features})
    parts = [index.encode(), *(x.steps for x in model.tables.values()), model.openings.packed]
    header = _HEADER.pack(MAGIC, VERSION, len(parts[0]))
    replace_file(path, header + zlib.compress(b"".join(parts), 9))
