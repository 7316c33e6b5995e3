"""The transposition table, shared by all threads without locks.

A torn or mismatched entry can cost a wrong score now and then, which the search shrugs off. Its
move is checked for legality before use, so it can never corrupt the board.
"""

from engine.board.draws import FIFTY_MOVES
from engine.board.moves import NO_MOVE, Move
from engine.board.zobrist import Key
from engine.native import (
    Array,
    Int16,
    Record,
    Ref,
    UInt8,
    UInt16,
    array,
    exported,
    inline,
    multiply_high,
    prefetch,
    record,
)
from engine.search.scores import EXACT, MATE, NO_BOUND, NO_SCORE, Score, is_mate

_BUCKET_SIZE = 3
_WAS_PV, _AGE_SHIFT, AGES = 4, 3, 32
# When choosing what to overwrite, each search since an entry was written costs it this much depth.
_DEPTH_PER_AGE = 4
# An entry of this search gives way to a result for the same position up to this much shallower.
_DEPTH_SLACK = 3


@record
class Entry(Record):
    check: UInt16  # the key's low bits; its high bits chose the bucket
    move: UInt16
    score: Int16
    evaluation: Int16
    height: UInt8  # the depth plus one, or 0 in an empty entry
    flags: UInt8  # bound, _WAS_PV and age


@record
class Bucket(Record):
    """Padded to 32 bytes, so that it never straddles two cache lines."""

    entries: Array[Entry] = array(_BUCKET_SIZE)
    padding: UInt16


@record
class Table(Record):
    buckets: Ref[Array[Bucket]]
    bucket_count: int
    age: int


@record
class Memory(Record):
    """What is known, or is to be stored, about one position."""

    move: Move
    score: Score
    evaluation: Score
    depth: int
    bound: int
    was_pv: bool


@inline
def _bucket_for(table: Table, key: Key) -> Bucket:
    return table.buckets[multiply_high(key, table.bucket_count)]


@inline
def prefetch_bucket(table: Table, key: Key) -> None:
    prefetch(table.buckets, multiply_high(key, table.bucket_count))


@inline
def _holds(entry: Entry, key: Key) -> bool:
    return (entry.check == key & 0xFFFF) & (entry.height != 0)


@inline
def _staleness(table: Table, entry: Entry) -> int:
    return table.age - (entry.flags >> _AGE_SHIFT) & AGES - 1


@inline
def _shift_mate(score: Score, plies: int) -> Score:
    """The table counts mates from the entry's position, and the search from the root."""
    if score == NO_SCORE or not is_mate(score):
        return score
    return score + plies if score > 0 else score - plies


@inline
def _likeliest_entry(bucket: Bucket, key: Key) -> Entry:
    """The one that holds `key`, if any does. It is found without a branch to mispredict."""
    entries = bucket.entries
    return entries[max(int(_holds(entries[1], key)), 2 * _holds(entries[2], key))]


@inline
def recall(table: Table, key: Key, ply: int, halfmove_clock: int, memory: Memory) -> None:
    entry = _likeliest_entry(_bucket_for(table, key), key)
    if not _holds(entry, key):
        memory.move, memory.score, memory.evaluation = NO_MOVE, NO_SCORE, NO_SCORE
        memory.depth, memory.bound, memory.was_pv = -1, NO_BOUND, False
        return
    score, flags = entry.score, entry.flags
    memory.move, memory.evaluation = entry.move, entry.evaluation
    memory.depth, memory.was_pv = entry.height - 1, flags & _WAS_PV != 0
    memory.score, memory.bound = _shift_mate(score, -ply), flags & EXACT
    # From here, the fifty-move rule may come before the stored mate.
    if is_mate(score) and (score == NO_SCORE or MATE - abs(score) > FIFTY_MOVES - halfmove_clock):
        memory.bound = NO_BOUND


@inline
def _worth(table: Table, entry: Entry, key: Key) -> int:
    worth = entry.height - _DEPTH_PER_AGE * _staleness(table, entry)
    return -_DEPTH_PER_AGE * AGES if _holds(entry, key) else worth


@inline
def _entry_to_replace(table: Table, key: Key) -> Entry:
    """The position's own entry if it has one, and otherwise the shallowest or oldest."""
    entries = _bucket_for(table, key).entries
    first, second = _worth(table, entries[0], key), _worth(table, entries[1], key)
    last_is_least = _worth(table, entries[2], key) < min(first, second)
    return entries[max(int(second < first), 2 * last_is_least)]


@inline
def remember(table: Table, key: Key, ply: int, memory: Memory) -> None:
    entry = _entry_to_replace(table, key)
    is_new = not _holds(entry, key)
    if is_new or memory.move != NO_MOVE:
        entry.move = memory.move
    deep_enough = memory.depth + 1 + _DEPTH_SLACK + 2 * memory.was_pv >= entry.height
    if is_new or deep_enough or memory.bound == EXACT or _staleness(table, entry):
        entry.check, entry.height = int(key & 0xFFFF), memory.depth + 1
        entry.score, entry.evaluation = _shift_mate(memory.score, ply), memory.evaluation
        entry.flags = memory.bound | _WAS_PV * memory.was_pv | table.age << _AGE_SHIFT


@inline
def next_age(table: Table) -> None:
    table.age = table.age + 1 & AGES - 1


@exported
def attach_buckets(table: Table, buckets: Array[Bucket], bucket_count: int) -> None:
    table.buckets, table.bucket_count, table.age = buckets, bucket_count, 0


@exported
def permille_full(table: Table) -> int:
    """Estimated from the first buckets, counting only what this search wrote."""
    sample, used = 333, 0
    for number in range(sample):
        for index in range(_BUCKET_SIZE):
            entry = table.buckets[number].entries[index]
            used += entry.height != 0 and _staleness(table, entry) == 0
    return 1000 * used // (sample * _BUCKET_SIZE)
