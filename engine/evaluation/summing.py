"""The parts of the sum that play keeps out of its usual path: the cached ones, and the retired."""

from engine.board.pieces import BLACK, WHITE
from engine.board.position import Position
from engine.board.zobrist import Key
from engine.evaluation.cache import (
    EvaluationCache,
    MaterialEntry,
    PawnEntry,
    Sums,
    material_index,
    pawn_index,
    pawns_and_kings_key,
)
from engine.evaluation.counting import (
    count_all_retired_pieces,
    count_both_armies,
    count_pawns_and_kings,
    start_tally,
)
from engine.evaluation.material import game_stage
from engine.evaluation.tally import AwaitedRows, Tally, add_awaited_rows
from engine.evaluation.weighing import Weights
from engine.native import (
    add_saturating,
    clear,
    inline,
    local,
    outline,
)


@inline
def weigh_with(tally: Tally, weights: Weights, pos: Position, awaited: AwaitedRows) -> None:
    tally.awaited = awaited
    clear(tally.awaited_count)
    tally.stage, tally.tracing = game_stage(pos), False
    tally.weights = weights.stages[tally.stage]


@inline
def add_sums(tally: Tally, sums: Sums) -> None:
    add_saturating(tally.sums[WHITE].lanes, sums.by_color[WHITE].lanes, 1)
    add_saturating(tally.sums[BLACK].lanes, sums.by_color[BLACK].lanes, 1)


@outline
def _fill_pawn_entry(entry: PawnEntry, sums: Sums, pos: Position, weights: Weights) -> None:
    tally = local(Tally)
    weigh_with(tally, weights, pos, local(AwaitedRows))
    start_tally(tally, pos)
    count_pawns_and_kings(tally, pos, weights.with_retired)
    add_awaited_rows(tally, WHITE)
    add_awaited_rows(tally, BLACK)
    sums.by_color, entry.passed_pawns = tally.sums, tally.passed_pawns


@inline
def recall_pawns_and_kings(
    tally: Tally, pos: Position, weights: Weights, cache: EvaluationCache
) -> None:
    key = pawns_and_kings_key(pos, tally.stage)
    entry, sums = cache.pawns[pawn_index(key)], cache.pawn_sums[pawn_index(key)]
    if entry.key != key:
        _fill_pawn_entry(entry, sums, pos, weights)
        entry.key = key
    add_sums(tally, sums)
    tally.passed_pawns = entry.passed_pawns


@outline
def _fill_material_entry(entry: MaterialEntry, pos: Position, weights: Weights) -> None:
    tally = local(Tally)
    weigh_with(tally, weights, pos, local(AwaitedRows))
    clear(tally.sums)
    count_both_armies(tally, pos)
    entry.sums.by_color, entry.contexts = tally.sums, tally.contexts


@inline
def recall_material(
    pos: Position, key: Key, weights: Weights, cache: EvaluationCache
) -> MaterialEntry:
    index = material_index(key)
    if cache.material_keys[index] != key:
        _fill_material_entry(cache.material[index], pos, weights)
        cache.material_keys[index] = key
    return cache.material[index]


@outline
def sum_retired_pieces(sums: Sums, pos: Position, weights: Weights) -> None:
    tally = local(Tally)
    weigh_with(tally, weights, pos, local(AwaitedRows))
    start_tally(tally, pos)
    count_all_retired_pieces(tally, pos)
    sums.by_color = tally.sums
