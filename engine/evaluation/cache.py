"""The pawn and material hash tables, which cache partial sums that many positions share.

https://www.chessprogramming.org/Pawn_Hash_Table
https://www.chessprogramming.org/Material_Hash_Table
"""

from engine.board.bitboards import Bitboard
from engine.board.pieces import BLACK, KING, PAWN, WHITE, make_piece
from engine.board.position import Position, king_square, pieces
from engine.board.zobrist import PIECE_KEYS, Key, random_key
from engine.evaluation.families.endings import has_opposite_bishops
from engine.evaluation.families.material import game_stage
from engine.evaluation.passes import (
    count_all_material,
    count_pawns_and_kings,
    start_counting,
    use_weights,
)
from engine.evaluation.state import DeferredRows, EvalState, add_deferred_rows
from engine.evaluation.weight_layout import WITH_RETIRED, Vector, Weights
from engine.native import (
    Array,
    Record,
    add_saturating,
    array,
    clear,
    inline,
    local,
    multiply_high,
    outline,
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
    # Only the contexts (multipliers of the weights) that depend on material are set here.
    contexts: Array[Vector] = array(2)


@record
class EvaluationCache(Record):
    """One thread's hash tables. They must be emptied when the weights change."""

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
    """Hash the pawns, both kings and the game stage. Each game stage has its own weights."""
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
    """Pack the piece counts, the side to move and a flag for opposite bishops into a key.

    Each count has six bits of its own, so different material never gives the same key. Zero marks
    an empty cache entry, so the constant 4 is added to keep every key above zero.
    """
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


@inline
def add_sums(state: EvalState, sums: Sums) -> None:
    add_saturating(state.sums[WHITE].lanes, sums.by_color[WHITE].lanes, 1)
    add_saturating(state.sums[BLACK].lanes, sums.by_color[BLACK].lanes, 1)


@outline
def _fill_pawn_entry(entry: PawnEntry, sums: Sums, pos: Position, weights: Weights) -> None:
    state = local(EvalState)
    use_weights(state, weights, pos, local(DeferredRows))
    start_counting(state, pos)
    count_pawns_and_kings(state, pos, weights.mode == WITH_RETIRED)
    add_deferred_rows(state, WHITE)
    add_deferred_rows(state, BLACK)
    sums.by_color, entry.passed_pawns = state.sums, state.passed_pawns


@inline
def add_pawns_and_kings(
    state: EvalState, pos: Position, weights: Weights, cache: EvaluationCache
) -> None:
    """Add the cached sum of the pawn and king terms, computing it first on a cache miss."""
    key = pawns_and_kings_key(pos, state.stage)
    entry, sums = cache.pawns[pawn_index(key)], cache.pawn_sums[pawn_index(key)]
    if entry.key != key:
        _fill_pawn_entry(entry, sums, pos, weights)
        entry.key = key
    add_sums(state, sums)
    state.passed_pawns = entry.passed_pawns


@outline
def _fill_material_entry(entry: MaterialEntry, pos: Position, weights: Weights) -> None:
    state = local(EvalState)
    use_weights(state, weights, pos, local(DeferredRows))
    clear(state.sums)
    count_all_material(state, pos)
    entry.sums.by_color, entry.contexts = state.sums, state.contexts


@inline
def probe_material(
    pos: Position, key: Key, weights: Weights, cache: EvaluationCache
) -> MaterialEntry:
    """Return the cache entry for this material, computing it first on a cache miss."""
    index = material_index(key)
    if cache.material_keys[index] != key:
        _fill_material_entry(cache.material[index], pos, weights)
        cache.material_keys[index] = key
    return cache.material[index]
