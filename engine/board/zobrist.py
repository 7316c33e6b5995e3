"""The random numbers whose exclusive-or is a position's key."""

import hashlib
from typing import TypeAlias

from engine.board.pieces import NO_PIECE
from engine.native import Array, UInt64, table, uint64

Key: TypeAlias = UInt64


def random_key(*name: object) -> Key:
    """Derived from a name, so that every build on every platform has the same keys."""
    return uint64(int.from_bytes(hashlib.blake2b(repr(name).encode()).digest()[:8], "little"))


# An empty square has a key too, which is zero.
PIECE_KEYS: Array[Array[Key]] = table(
    Key, (NO_PIECE + 1, 64), lambda piece, at: 0 if piece == NO_PIECE else random_key(piece, at)
)
CASTLING_KEYS: Array[Key] = table(Key, (64,), lambda rook: random_key("castling", rook))
EN_PASSANT_KEYS: Array[Key] = table(Key, (64,), lambda square: random_key("en passant", square))
BLACK_TO_MOVE_KEY = random_key("black to move")
