"""All the positions of a fit in memory, at 32 bytes each, split into training and validation."""

import array
import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.errors import PlumblineError
from tuning.data.samples import CASTLING_ROOK, MAX_PIECES, NO_EN_PASSANT, SAMPLE_BYTES
from tuning.data.sources import Source
from tuning.fit.kernels import Sample

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

_CHECKED_AT_ONCE = 1 << 16
_PAWN, _KING = 0, 5


class Dataset(NamedTuple):
    samples: NDArray[Any]
    training: Indices
    validation: Indices
    origins: list[dict[str, Any]]


def load_dataset(sources: Iterable[Source], held_out: float, seed: int) -> Dataset:
    """Whole games are held out: positions of one game are too alike to test each other."""
    records, sizes, origins = bytearray(), array.array("q"), []
    for source in sources:
        start = len(records)
        for group in source:
            records += group
            sizes.append(len(group) // SAMPLE_BYTES)
        origins.append(_origin(source, memoryview(records)[start:]))
    if len(sizes) < 2:
        raise PlumblineError("a fit needs at least two games, or two lines, to hold one out")
    held = np.zeros(len(sizes), bool)
    count = min(max(round(held_out * len(sizes)), 1), len(sizes) - 1)
    held[np.random.default_rng(seed).permutation(len(sizes))[:count]] = True
    is_held = np.repeat(held, sizes)
    samples = np.frombuffer(records, np.dtype(Sample))
    return Dataset(samples, np.flatnonzero(~is_held), np.flatnonzero(is_held), origins)


def _origin(source: Source, records: memoryview) -> dict[str, Any]:
    samples = np.frombuffer(records, np.dtype(Sample))
    for start in range(0, len(samples), _CHECKED_AT_ONCE):
        if not _are_safe(samples[start : start + _CHECKED_AT_ONCE]):
            raise PlumblineError(f"{source.path} holds a record that is not a chess position")
    return {
        "file": source.path.name,
        "positions": len(samples),
        "sha256": hashlib.sha256(records).hexdigest(),
        "commands": source.commands,
    }


def _are_safe(samples: NDArray[Any]) -> bool:
    """A checksum shows that a file is as written, not that its writer was right."""
    occupied, packed = samples["occupied"], samples["nibbles"]
    counts = np.bitwise_count(occupied)[:, None]
    nibbles = np.stack([packed & 15, packed >> 4], axis=2).reshape(-1, MAX_PIECES)
    place = np.arange(MAX_PIECES, dtype=np.uint8)
    kinds = np.where(place < counts, nibbles & 7, _KING)
    on_first_rank = place < np.bitwise_count(occupied & np.uint64(0xFF))[:, None]
    on_last_rank = place >= np.bitwise_count(occupied << np.uint64(8))[:, None]
    on_back_rank = on_first_rank | on_last_rank
    return bool(
        (counts <= MAX_PIECES).all()
        and (kinds <= CASTLING_ROOK).all()
        and all((((nibbles == king) & (place < counts)).sum(1) == 1).all() for king in (5, 13))
        and not ((kinds == _PAWN) & on_back_rank).any()
        and (((nibbles == CASTLING_ROOK) & on_first_rank).sum(1) <= 2).all()
        and (((nibbles == CASTLING_ROOK + 8) & on_last_rank).sum(1) <= 2).all()
        and not ((nibbles == CASTLING_ROOK) & ~on_first_rank).any()
        and not ((nibbles == CASTLING_ROOK + 8) & ~on_last_rank).any()
        and (samples["black_to_move"] <= 1).all()
        and (samples["en_passant"] <= NO_EN_PASSANT).all()
    )
