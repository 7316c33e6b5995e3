"""Perft's transposition table, which stores the count below a position at a given depth."""

from engine.board.moves import MoveList
from engine.board.play import likely_key_after
from engine.board.position import Position
from engine.board.zobrist import PIECE_KEYS, Key
from engine.native import (
    Array,
    Record,
    Ref,
    UInt64,
    inline,
    multiply_high,
    prefetch,
    record,
    rotate_left,
    uint64,
)

NOT_FOUND = -1


@record
class PerftEntry(Record):
    """An entry of the table, which threads share without locks.

    Both halves of the key are stored XORed with the count. If two threads write the entry at the
    same time, it may hold fields from both. It then matches no position, so it is never used.
    """

    count: UInt64
    first_check: Key
    second_check: Key


@record
class PerftTable(Record):
    """The hash table. Each position can be stored in either of two adjacent entries."""

    size: int  # This is the number of entries, or 0 if there is no table.
    entries: Ref[Array[PerftEntry]]


@inline
def _first_key(zobrist_key: Key, depth: int) -> Key:
    return zobrist_key ^ PIECE_KEYS[1][depth]


@inline
def keys_of(pos: Position, depth: int) -> tuple[Key, Key]:
    """Return a 128-bit key as two halves: the Zobrist key with the depth, and a separate hash.

    The second half is computed from the bitboards, so it is independent of the first.
    """
    mixed = pos.by_color[0] * (PIECE_KEYS[0][0] | 1)
    for piece_type in range(6):
        mixed = (rotate_left(mixed, 29) ^ pos.by_type[piece_type]) * (PIECE_KEYS[0][1] | 1)
        mixed ^= mixed >> 32
    mixed += pos.castling_rooks * (PIECE_KEYS[0][2] | 1) + 2 * pos.en_passant + pos.side
    return _first_key(pos.key, depth), mixed


@inline
def _index(table: PerftTable, first: Key) -> int:
    return multiply_high(first, table.size - 2)


@inline
def prefetch_children(table: PerftTable, pos: Position, legal: MoveList, depth: int) -> None:
    """Start loading the entries of all the children at once, so that their cache misses overlap."""
    for number in range(legal.count):
        index = _index(table, _first_key(likely_key_after(pos, legal.moves[number]), depth))
        prefetch(table.entries, index)
        prefetch(table.entries, index + 2)  # The pair of entries may end in the next cache line.


@inline
def probe(table: PerftTable, first: Key, second: Key) -> int:
    """Return the stored count, or `NOT_FOUND`."""
    for offset in range(2):
        entry = table.entries[_index(table, first) + offset]
        count = entry.count
        if entry.first_check == first ^ count and entry.second_check == second ^ count:
            return int(count)
    return NOT_FOUND


@inline
def store(table: PerftTable, first: Key, second: Key, count: int) -> None:
    """Store a count. It replaces the smaller of the two stored counts, the cheaper to recompute."""
    index = _index(table, first)
    index += int(table.entries[index + 1].count) < int(table.entries[index].count)
    entry, stored = table.entries[index], uint64(count)
    entry.count, entry.first_check, entry.second_check = stored, first ^ stored, second ^ stored
