"""Sums that many positions share: those of the pawns and kings, and those of the material."""

from engine.board.bitboards import Bitboard
from engine.board.pieces import BLACK, KING, PAWN, WHITE, make_piece
from engine.board.position import Position, king_square, pieces
from engine.board.zobrist import PIECE_KEYS, Key, random_key
from engine.evaluation.endings import has_opposite_bishops
from engine.evaluation.material import game_stage
from engine.evaluation.weighing import Vector
from engine.native import (
    Array,
    Record,
    array,
    clear,
    inline,
    multiply_high,
    popcount,
    prefetch,
    record,
    uint64,
)

_PAWN_ENTRIES, _MATERIAL_ENTRIES = 1 << 14, 1 << 10
_MIXER = random_key("material")


@record
class Sums(Record):
    by_color: Array[Vector] = array(2)


@record
class PawnEntry(Record):
    key: Key
    passed_pawns: Bitboard


@record
class MaterialEntry(Record):
    sums: Sums
    contexts: Array[Vector] = array(2)  # zero where the material does not decide them


@record
class EvaluationCache(Record):
    """Valid for one set of weights."""

    pawn_sums: Array[Sums] = array(_PAWN_ENTRIES)
    pawns: Array[PawnEntry] = array(_PAWN_ENTRIES)
    material: Array[MaterialEntry] = array(_MATERIAL_ENTRIES)
    material_keys: Array[Key] = array(_MATERIAL_ENTRIES)


@inline
def empty_cache(cache: EvaluationCache) -> None:
    clear(cache.pawns)
    clear(cache.material_keys)


@inline
def pawns_and_kings_key(pos: Position, stage: int) -> Key:
    white_king = PIECE_KEYS[make_piece(WHITE, KING)][king_square(pos, WHITE)]
    black_king = PIECE_KEYS[make_piece(BLACK, KING)][king_square(pos, BLACK)]
    return pos.pawn_key ^ white_king ^ black_king ^ uint64(stage)


@inline
def pawn_index(key: Key) -> int:
    return int(key & _PAWN_ENTRIES - 1)


@inline
def prefetch_pawn_entry(cache: EvaluationCache, pos: Position) -> None:
    index = pawn_index(pawns_and_kings_key(pos, game_stage(pos)))
    prefetch(cache.pawns, index)
    prefetch(cache.pawn_sums[index].by_color, WHITE)
    prefetch(cache.pawn_sums[index].by_color, BLACK)


@inline
def material_key(pos: Position) -> Key:
    """Exact, at six bits for each count, and never zero."""
    key = 4 + 2 * has_opposite_bishops(pos) + pos.side
    for piece_type in range(PAWN, KING):
        white, black = pieces(pos, WHITE, piece_type), pieces(pos, BLACK, piece_type)
        key = key << 12 | popcount(white) << 6 | popcount(black)
    return uint64(key)


@inline
def material_index(key: Key) -> int:
    return multiply_high(key * _MIXER, _MATERIAL_ENTRIES)


@inline
def prefetch_material_entry(cache: EvaluationCache, key: Key) -> None:
    index = material_index(key)
    prefetch(cache.material_keys, index)
    for color in range(2):
        prefetch(cache.material[index].sums.by_color, color)
        prefetch(cache.material[index].contexts, color)
