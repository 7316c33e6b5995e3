"""The running sum of an evaluation, and the three ways of adding to it.

Play, tuning and `explain` all go through these lines. In play `tracing` is a constant false, so
the recording compiles to nothing.
"""

from typing import TypeAlias

from engine.board.bitboards import NO_SQUARE, Bitboard, Square, squares
from engine.board.pieces import WHITE, Color
from engine.evaluation.terms import SLOT_COUNT
from engine.native import (
    Array,
    Int16,
    Record,
    Ref,
    UInt8,
    UInt16,
    array,
    inline,
    outline,
    popcount,
    record,
)

# A middlegame and an endgame value in the two halves of one integer, so one addition serves both.
Pair: TypeAlias = int

MAX_PHASE = 24
FULL_SCALE = 64
# Far more than a board full of pieces produces, at under twenty entries each.
MAX_TRACE = 2048


def make_pair(middlegame: int, endgame: int) -> Pair:
    return (endgame << 32) + middlegame


@inline
def endgame_of(pair: Pair) -> int:
    return pair + (1 << 31) >> 32


@inline
def middlegame_of(pair: Pair) -> int:
    return pair - (endgame_of(pair) << 32)


@record
class Weights(Record):
    pairs: Array[Pair] = array(SLOT_COUNT)


@record
class TraceEntry(Record):
    slot: UInt16
    count: Int16
    color: UInt8
    square: UInt8  # NO_SQUARE if the feature belongs to no one square


@record
class Trace(Record):
    """Every feature of one position, with the two factors that blend and shrink their sum."""

    phase: int
    scale: int
    length: int
    entries: Array[TraceEntry] = array(MAX_TRACE)


@record
class Tally(Record):
    """The sum so far, from White's side, and what the families have learnt about the position."""

    total: Pair
    weights: Ref[Weights]
    tracing: bool
    trace: Ref[Trace]
    king: Array[Square] = array(2)
    view: Array[int] = array(2)  # xor with a square to see it as the weights do
    king_zone: Array[Bitboard] = array(2)
    attacks_by: Array[Array[Bitboard]] = array(2, 6)
    attacks: Array[Bitboard] = array(2)
    double_attacks: Array[Bitboard] = array(2)
    pawn_reach: Array[Bitboard] = array(2)  # what the pawns attack now or after advancing
    zone_attackers: Array[int] = array(2)  # of this colour, on the other's king zone
    zone_hits: Array[int] = array(2)
    passed_pawns: Bitboard


@outline
def _note(trace: Trace, color: Color, square: Square, slot: int, count: int) -> None:
    entry = trace.entries[trace.length]
    entry.slot, entry.count, entry.color, entry.square = slot, count, color, square
    trace.length += count != 0


@inline
def _add(tally: Tally, color: Color, slot: int, count: int) -> None:
    value = tally.weights.pairs[slot] * count
    tally.total += value if color == WHITE else -value


@inline
def credit(tally: Tally, color: Color, square: Square, slot: int) -> None:
    """Count a feature of the piece on `square`."""
    _add(tally, color, slot, 1)
    if tally.tracing:
        _note(tally.trace, color, square, slot, 1)


@inline
def credit_each(tally: Tally, color: Color, owners: Bitboard, slot: int) -> None:
    """Count a feature once for each piece in `owners`."""
    _add(tally, color, slot, popcount(owners))
    if tally.tracing:
        for square in squares(owners):
            _note(tally.trace, color, square, slot, 1)


@inline
def credit_side(tally: Tally, color: Color, slot: int, count: int) -> None:
    """Count a feature of a whole side."""
    _add(tally, color, slot, count)
    if tally.tracing:
        _note(tally.trace, color, NO_SQUARE, slot, count)
