"""The transposition table (TT), which all threads share without locks.

A data race or a key collision occasionally gives a wrong score, which the search tolerates. A move
from the table is checked for legality before it is played, so it cannot corrupt the board.

https://www.chessprogramming.org/Transposition_Table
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
from engine.search.parameters import Parameters
from engine.search.scores import EXACT, NO_BOUND, NO_SCORE, Score, is_decisive, plies_to_result

_BUCKET_SIZE = 3
_WAS_PV, _AGE_SHIFT, AGES = 4, 3, 32


@record
class TTEntry(Record):
    check: UInt16  # This holds the key's low 16 bits. The key's high bits select the bucket.
    move: UInt16
    score: Int16
    evaluation: Int16
    depth_plus_one: UInt8  # 0 marks an empty entry.
    flags: UInt8  # Bits 0 and 1 hold the bound, bit 2 is _WAS_PV, and the other bits hold the age.


@record
class Bucket(Record):
    """The entries that share one index. It is padded to 32 bytes to stay within a cache line."""

    entries: Array[TTEntry] = array(_BUCKET_SIZE)
    padding: UInt16


@record
class TranspositionTable(Record):
    buckets: Ref[Array[Bucket]]
    bucket_count: int
    age: int


@record
class TTData(Record):
    """An unpacked TT entry, as the search reads and writes it."""

    move: Move
    score: Score
    evaluation: Score
    depth: int
    bound: int
    was_pv: bool  # This is true if the position is, or once was, a PV node.


@inline
def _bucket_for(tt: TranspositionTable, key: Key) -> Bucket:
    return tt.buckets[multiply_high(key, tt.bucket_count)]


@inline
def prefetch_bucket(tt: TranspositionTable, key: Key) -> None:
    prefetch(tt.buckets, multiply_high(key, tt.bucket_count))


@inline
def _matches(entry: TTEntry, key: Key) -> bool:
    return (entry.check == key & 0xFFFF) & (entry.depth_plus_one != 0)


@inline
def _entry_age(tt: TranspositionTable, entry: TTEntry) -> int:
    """Return how many searches ago the entry was written."""
    return tt.age - (entry.flags >> _AGE_SHIFT) & AGES - 1


@inline
def _shift_decisive(score: Score, plies: int) -> Score:
    """Adjust a mate or tablebase score by `plies`, when it is written to or read from the TT.

    In the search, such a score counts the plies from the root to the mate or tablebase position. In
    the TT, it counts them from the stored position, because that position can occur at any ply.
    """
    if score == NO_SCORE or not is_decisive(score):
        return score
    return score + plies if score > 0 else score - plies


@inline
def _matching_entry(bucket: Bucket, key: Key) -> TTEntry:
    """Return the entry that matches `key`, or the first entry if none does, without branching."""
    entries = bucket.entries
    return entries[max(int(_matches(entries[1], key)), 2 * _matches(entries[2], key))]


@inline
def read_tt(tt: TranspositionTable, key: Key, ply: int, halfmove_clock: int, data: TTData) -> None:
    entry = _matching_entry(_bucket_for(tt, key), key)
    if not _matches(entry, key):
        data.move, data.score, data.evaluation = NO_MOVE, NO_SCORE, NO_SCORE
        data.depth, data.bound, data.was_pv = -1, NO_BOUND, False
        return
    score, flags = entry.score, entry.flags
    data.move, data.evaluation = entry.move, entry.evaluation
    data.depth, data.was_pv = entry.depth_plus_one - 1, flags & _WAS_PV != 0
    data.score, data.bound = _shift_decisive(score, -ply), flags & EXACT
    # Ignore a stored win or loss that the fifty-move rule could prevent from this position.
    plies_left = FIFTY_MOVES - halfmove_clock
    if is_decisive(score) and (score == NO_SCORE or plies_to_result(score) > plies_left):
        data.bound = NO_BOUND


@inline
def _replacement_value(tt: TranspositionTable, entry: TTEntry, key: Key, depth_per_age: int) -> int:
    """Return how valuable an entry is to keep: its depth, less a penalty for its age.

    An entry that already holds `key` gets the lowest value, so that it is always the entry that is
    overwritten.
    """
    worth = entry.depth_plus_one - depth_per_age * _entry_age(tt, entry)
    return -depth_per_age * AGES if _matches(entry, key) else worth


@inline
def _entry_to_replace(tt: TranspositionTable, key: Key, depth_per_age: int) -> TTEntry:
    """Return the entry that already holds `key`, or else the entry that is least worth keeping."""
    entries = _bucket_for(tt, key).entries
    first = _replacement_value(tt, entries[0], key, depth_per_age)
    second = _replacement_value(tt, entries[1], key, depth_per_age)
    last_is_least = _replacement_value(tt, entries[2], key, depth_per_age) < min(first, second)
    return entries[max(int(second < first), 2 * last_is_least)]


@inline
def write_tt(tt: TranspositionTable, params: Parameters, key: Key, ply: int, data: TTData) -> None:
    entry = _entry_to_replace(tt, key, params.tt_depth_per_age)
    is_new = not _matches(entry, key)
    if is_new or data.move != NO_MOVE:
        entry.move = data.move
    # An entry that the current search wrote for the same position is kept only if it is much deeper
    # than the new result, and the new result is not exact.
    slack = params.tt_depth_slack + params.tt_pv_slack * data.was_pv
    deep_enough = data.depth + 1 + slack >= entry.depth_plus_one
    if is_new or deep_enough or data.bound == EXACT or _entry_age(tt, entry):
        entry.check, entry.depth_plus_one = int(key & 0xFFFF), data.depth + 1
        entry.score, entry.evaluation = _shift_decisive(data.score, ply), data.evaluation
        entry.flags = data.bound | _WAS_PV * data.was_pv | tt.age << _AGE_SHIFT


@inline
def next_age(tt: TranspositionTable) -> None:
    tt.age = tt.age + 1 & AGES - 1


@exported
def attach_buckets(tt: TranspositionTable, buckets: Array[Bucket], bucket_count: int) -> None:
    tt.buckets, tt.bucket_count, tt.age = buckets, bucket_count, 0


@exported
def hashfull(tt: TranspositionTable) -> int:
    """Estimate from the first buckets how full this search has made the table, in permille."""
    sample, used = 333, 0
    for number in range(sample):
        for index in range(_BUCKET_SIZE):
            entry = tt.buckets[number].entries[index]
            used += entry.depth_plus_one != 0 and _entry_age(tt, entry) == 0
    return 1000 * used // (sample * _BUCKET_SIZE)
