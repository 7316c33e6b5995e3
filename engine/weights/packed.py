"""The packed form of a weights file, which is binary, checksummed and quick to load."""

import json
import struct
import zlib
from typing import Any

from engine.evaluation.weight_layout import MAX_WEIGHT, STEPS_PER_CENTIPAWN
from engine.weights.sets import BUFFER_BYTES, REGIONS, Region, WeightSet, region_of
from engine.weights.text import PLAIN_VERSION, VERSION, is_plain

MAGIC = b"PLUMBLINE WEIGHTS\0"
# The header holds the magic, version, CRC-32 and index length.
_HEADER = struct.Struct(f"<{len(MAGIC)}sBII")
_CHECKED_FROM = _HEADER.size - 4
_MOST_STEPS = MAX_WEIGHT * STEPS_PER_CENTIPAWN
# A 16-bit weight with one of these high bytes is within `_MOST_STEPS`, whatever its low byte is.
# This allows a quick check of the weights that reads only their high bytes.
_SAFE_HIGH_BYTES = bytes(x & 255 for x in range(-(_MOST_STEPS >> 8), _MOST_STEPS >> 8))


def pack(weights: WeightSet) -> bytes:
    index, tables = [], []
    for name, region in REGIONS.items():
        if any(steps := weights.steps[region.rows]):
            index.append({"name": name, "size": region.term.size, "contexts": region.contexts})
            tables.append(steps.tobytes())
    version, plain = (PLAIN_VERSION, {"plain": True}) if weights.is_plain else (VERSION, {})
    listing = json.dumps({"origin": weights.origin, "terms": index, **plain}).encode()
    body = listing + zlib.compress(b"".join(tables))
    checksum = zlib.crc32(struct.pack("<I", len(listing)) + body)
    return _HEADER.pack(MAGIC, version, checksum, len(listing)) + body


def unpack(contents: bytes) -> WeightSet:
    _, version, checksum, length = _HEADER.unpack_from(contents.ljust(_HEADER.size, b"\0"))
    if len(contents) > len(MAGIC) and version not in (VERSION, PLAIN_VERSION):
        raise ValueError(f"weights format {version} needs another Plumbline")
    if len(contents) < _HEADER.size or zlib.crc32(contents[_CHECKED_FROM:]) != checksum:
        raise ValueError("it is damaged or cut short")
    try:
        listing = json.loads(contents[_HEADER.size : _HEADER.size + length])
        # Allow twice the size of this release's buffer, since another release may pad its weight
        # vectors more.
        tables = zlib.decompressobj().decompress(
            contents[_HEADER.size + length :], 2 * BUFFER_BYTES
        )
        return WeightSet(_lay_out(listing["terms"], tables), listing["origin"], is_plain(listing))
    except (zlib.error, LookupError, TypeError, AttributeError):
        raise ValueError("its tables are not as its index says") from None


def _lay_out(index: list[dict[str, Any]], tables: bytes) -> bytes:
    buffer, rest = bytearray(BUFFER_BYTES), memoryview(tables).cast("h")
    if tables[1::2].translate(None, _SAFE_HIGH_BYTES) and max(map(abs, rest)) > _MOST_STEPS:
        raise ValueError(f"it has a weight beyond {MAX_WEIGHT}, which could overflow")
    for entry in index:
        region, contexts = region_of(entry["name"]), entry["contexts"]
        count = region.term.size * len(contexts)
        if entry["size"] != region.term.size or count > len(rest):
            raise ValueError(f"{region.term.name} needs {region.term.size} rows of weights")
        _copy(memoryview(buffer).cast("h"), region, contexts, rest[:count])
        rest = rest[count:]
    return bytes(buffer)


def _copy(
    steps: "memoryview[int]", region: Region, contexts: list[str], table: "memoryview[int]"
) -> None:
    if tuple(contexts) == region.contexts:
        steps[region.rows] = table
        return
    for lane, context in enumerate(contexts):
        weights = table[lane :: len(contexts)]
        for column in region.columns(context) if context and any(weights) else ():
            steps[column] = weights
