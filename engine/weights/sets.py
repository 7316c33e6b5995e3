"""A set of weights in memory: one buffer, laid out as `StoredWeights`."""

import array
import ctypes
import functools
import hashlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from engine.board.exchange import TEXTBOOK_VALUES
from engine.errors import quoted
from engine.evaluation import terms
from engine.evaluation.contexts import CONTEXTS, IN_STAGE, LANES, PAIR_LANES, STAGES
from engine.evaluation.declaration import PAIR_TERMS, TERMS, Term
from engine.evaluation.weight_layout import (
    MAX_PAIR_WEIGHT,
    MAX_WEIGHT,
    PLAIN,
    STANDARD,
    STEPS_PER_CENTIPAWN,
    WITH_RETIRED,
    Mode,
    StoredWeights,
)

BUFFER_BYTES = ctypes.sizeof(StoredWeights)
PHASES = ("middlegame", "endgame")
# `tune --terms` fits a "plain" evaluation, which is a textbook one that another engine can copy. It
# omits the piece-pair terms, the terms of old releases and the known endings.
NOT_PLAIN = (*PAIR_TERMS, *terms.RETIRED, *(term for term in TERMS if term.fixed))
_HIGH_BYTE_IF_NARROW = bytes(128) + b"\xff" * 128
_SHARED = tuple(context.name for context in CONTEXTS[:PAIR_LANES])
_BY_STAGE = tuple(
    f"{stage}/{contexts[lane].name}" if lane < len(contexts) else ""
    for stage, contexts in zip(STAGES, IN_STAGE, strict=True)
    for lane in range(LANES)
)


class Region(NamedTuple):
    """The part of the buffer that holds one term's table of weights.

    Each cell of the table has a row of weights, with one weight for each context. A context is a
    multiplier such as the middlegame share.
    """

    term: Term
    start: int
    contexts: tuple[str, ...]  # This names the context of each weight in a row, or "" if unused.

    @property
    def width(self) -> int:
        return len(self.contexts)

    @property
    def rows(self) -> slice:
        return slice(self.start, self.start + self.width * self.term.size)

    def row(self, slot: int, stage: int) -> slice:
        start = self.start + self.width * (slot - self.term.first)
        if self.term in PAIR_TERMS:
            return slice(start, start + PAIR_LANES)
        return slice(start + LANES * stage, start + LANES * (stage + 1))

    def columns(self, context: str) -> list[slice]:
        """Return the buffer slices that hold this term's weights for a context.

        A name such as `rook_ending/to_move` selects the context in one game stage. A name such as
        `to_move` selects it in all stages.
        """
        names = {context, *(f"{stage}/{context}" for stage in STAGES)} - {""}
        lanes = [lane for lane, name in enumerate(self.contexts) if name in names]
        if not lanes:
            raise ValueError(
                f"this Plumbline has no context {quoted(context)} for {self.term.name}"
            )
        return [slice(self.start + lane, self.rows.stop, self.width) for lane in lanes]


REGIONS = {term.name: Region(term, len(_BY_STAGE) * term.first, _BY_STAGE) for term in TERMS} | {
    term.name: Region(term, len(_BY_STAGE) * terms.SLOT_COUNT + PAIR_LANES * term.first, _SHARED)
    for term in PAIR_TERMS
}


def region_of(name: str) -> Region:
    if name not in REGIONS:
        raise ValueError(f"this Plumbline has no term {quoted(name)}")
    return REGIONS[name]


class WeightSet:
    """An immutable set of weights, with `origin` as the record of how they were made.

    Weights are stored as integers, with `STEPS_PER_CENTIPAWN` steps to a centipawn.
    """

    def __init__(self, buffer: bytes, origin: dict[str, Any], is_plain: bool = False) -> None:
        self.buffer = buffer
        self.origin, self.is_plain = origin, is_plain
        first = StoredWeights.pairs.offset  # type: ignore[attr-defined]
        if buffer[first::2].translate(_HIGH_BYTE_IF_NARROW) != buffer[first + 1 :: 2]:
            raise ValueError(f"a pair has a weight beyond {MAX_PAIR_WEIGHT}, which could overflow")
        if is_plain and (unused := list(filter(self.has_term, NOT_PLAIN))):
            raise ValueError(f"plain weights cannot have the term {unused[0].name}")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, WeightSet):
            return NotImplemented
        return self is other or (self.is_plain == other.is_plain and self.buffer == other.buffer)

    def __hash__(self) -> int:
        return hash(self.checksum)

    def __repr__(self) -> str:
        return f"WeightSet({self.digest})"

    @functools.cached_property
    def checksum(self) -> str:
        """A hash of the buffer, which is quick to compute.

        The same weights may have a different checksum in another release.
        """
        checksum = hashlib.sha256(bytes([self.is_plain]))
        checksum.update(self.buffer)
        return checksum.hexdigest()

    @functools.cached_property
    def digest(self) -> str:
        """A hash of the non-zero tables, which stored runs use to identify their weights.

        The hash stays the same when a release adds tables that these weights do not use. It takes
        about 0.1 s to compute.
        """
        digest = hashlib.sha256(b"plain" if self.is_plain else b"")
        for name, context, steps in sorted(self.columns()):
            digest.update(f"{name}/{context}\0".encode() + steps.tobytes())
        return digest.hexdigest()

    @functools.cached_property
    def mode(self) -> Mode:
        if self.is_plain:
            return PLAIN
        return WITH_RETIRED if any(map(self.has_term, terms.RETIRED)) else STANDARD

    def has_term(self, term: Term) -> bool:
        """Return whether any weight of the term is not zero."""
        table = self.steps[REGIONS[term.name].rows].tobytes()
        return table != bytes(len(table))

    @property
    def steps(self) -> "memoryview[int]":
        return memoryview(self.buffer).cast("h")

    def column(self, name: str, context: str) -> "array.array[int]":
        """Return a term's table of weights for one context, such as `middlegame`.

        The name may include a game stage, as in `early/middlegame`. Otherwise the first stage is
        used.
        """
        return array.array("h", self.steps[REGIONS[name].columns(context)[0]].tobytes())

    def columns(self) -> Iterator[tuple[str, str, "array.array[int]"]]:
        """Yield the term's name, the context (such as `endgame`) and each non-zero table."""
        for name in REGIONS:
            for context in self._distinct_contexts(name):
                if any(steps := self.column(name, context)):
                    yield name, context, steps

    def _distinct_contexts(self, name: str) -> list[str]:
        """List the names of a term's tables, such as `early/to_move`: a game stage and a context.

        A context that has the same weights in all stages is listed once, without a stage.
        """
        region, steps = REGIONS[name], self.steps
        alike = [x for x in _SHARED if len({steps[at].tobytes() for at in region.columns(x)}) == 1]
        return alike + [x for x in region.contexts if x and x.rpartition("/")[2] not in alike]

    def stored(self) -> Any:
        """Return a pointer to the buffer for compiled code, which must not write to it."""
        return ctypes.cast(ctypes.c_char_p(self.buffer), ctypes.POINTER(StoredWeights))


def from_centipawns(
    columns: Iterable[tuple[str, str, Iterable[float]]],
    origin: dict[str, Any],
    is_plain: bool = False,
) -> WeightSet:
    """Build weights from entries such as `("tempo", "endgame", [10])`. All others are zero."""
    buffer = bytearray(BUFFER_BYTES)
    # Tables for one game stage are applied last, so that they override tables for all stages.
    for name, context, centipawns in sorted(columns, key=lambda column: "/" in column[1]):
        region, numbers = region_of(name), list(centipawns)
        if not all(abs(number) <= MAX_WEIGHT for number in numbers):
            raise ValueError(f"{name} has a weight beyond {MAX_WEIGHT}, which could overflow")
        steps = array.array("h", [round(STEPS_PER_CENTIPAWN * number) for number in numbers])
        for column in region.columns(context):
            memoryview(buffer).cast("h")[column] = steps
    return WeightSet(bytes(buffer), origin, is_plain)


@functools.cache
def material_only() -> WeightSet:
    """Return weights with only textbook piece values and the fixed terms for known endings."""
    tables = {term.name: list(map(term.fixed, range(term.size))) for term in TERMS if term.fixed}
    tables[terms.MATERIAL.name] = list(TEXTBOOK_VALUES[: terms.MATERIAL.size])
    columns = ((name, phase, table) for name, table in tables.items() for phase in PHASES)
    return from_centipawns(columns, {"command": "material only"})
