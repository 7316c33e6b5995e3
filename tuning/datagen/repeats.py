"""The filter that keeps a data file free of duplicates when more games are added to it."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from tuning.data.samples import SAMPLE_BYTES

_CHUNK_BYTES = 1 << 23
# This mask selects the bits that identify a position. In a sample's last eight bytes, those are
# only the side to move and the en passant square.
_POSITION_BITS = np.array([*[(1 << 64) - 1] * 3, 0x0000_FF00_FF00_0000], np.uint64)
_MULTIPLIER = np.uint64(0x9E37_79B9_7F4A_7C15)


class RepeatFilter:
    """Drops positions that another run has put in the file, and games that this run has repeated.

    Two runs with different engine options may still play the same games, so comparing their
    settings is not enough. The filter compares hashes of the positions instead. That takes eight
    bytes of memory for each position of the other runs.
    """

    def __init__(self) -> None:
        self.dropped = 0  # This counts the dropped positions.
        self._own_games: set[bytes] = set()
        self._unhashed = bytearray()
        self._chunks: list[NDArray[np.uint64]] = []
        # These are the sorted hashes of the other runs' positions.
        self._others = np.empty(0, np.uint64)

    def remember(self, records: bytes, is_own: bool) -> None:
        if is_own:
            self._own_games.add(_game_key(records))
            return
        self._unhashed += records
        if len(self._unhashed) >= _CHUNK_BYTES:
            self._hash_chunk()

    def new_part(self, records: bytes) -> bytes:
        """Return the records of a new game that the file does not hold yet, and remember them."""
        if self._unhashed or self._chunks:
            self._hash_chunk()
            self._others, self._chunks = np.concatenate([self._others, *self._chunks]), []
            self._others.sort()
        new = records
        if len(self._others):
            keys = _position_keys(records)
            is_new = self._others.take(self._others.searchsorted(keys), mode="clip") != keys
            new = np.frombuffer(records, f"V{SAMPLE_BYTES}")[is_new].tobytes()
        if (key := _game_key(new)) in self._own_games:
            new = b""
        self._own_games.add(key)
        self.dropped += (len(records) - len(new)) // SAMPLE_BYTES
        return new

    def _hash_chunk(self) -> None:
        self._chunks.append(_position_keys(bytes(self._unhashed)))
        self._unhashed.clear()


def _game_key(records: bytes) -> bytes:
    return hashlib.blake2b(records, digest_size=8).digest()


def _position_keys(records: bytes) -> NDArray[np.uint64]:
    words = np.frombuffer(records, "<u8").reshape(-1, len(_POSITION_BITS)) & _POSITION_BITS
    keys = np.zeros(len(words), np.uint64)
    for column in words.T:
        keys = (keys ^ column) * _MULTIPLIER
        keys ^= keys >> np.uint64(32)
    return keys
