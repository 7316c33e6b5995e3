"""The evaluation from top to bottom: what is counted, and how the sum becomes a score."""

from engine.board.pieces import BLACK, KING, WHITE, Color
from engine.board.position import Position, king_square
from engine.evaluation.activity import (
    count_officers,
    count_space,
    map_pawn_and_king_attacks,
)
from engine.evaluation.balance import read_material_contexts, read_phase
from engine.evaluation.cache import (
    EvaluationCache,
    MaterialEntry,
    material_index,
    material_key,
    pawn_index,
    pawns_and_kings_key,
)
from engine.evaluation.contexts import GUARD_LANE, WHOLE
from engine.evaluation.endings import count_known_ending, drawish_scale, is_known_ending
from engine.evaluation.king_safety import count_castling_rights, count_king_attack, count_shelter
from engine.evaluation.material import count_material, game_stage
from engine.evaluation.pairs import PairSums, recount_pairs, trace_pairs
from engine.evaluation.passers import count_passers_and_pieces
from engine.evaluation.pawns import count_pawns
from engine.evaluation.placement import place, view_of
from engine.evaluation.situation import read_other_contexts
from engine.evaluation.structure import count_structure
from engine.evaluation.tactics import count_tactics
from engine.evaluation.tally import FULL_SCALE, MAX_TRACE, Tally, Trace
from engine.evaluation.threats import count_threats
from engine.evaluation.weighing import SAFE_GUARD_SUM, STEPS_PER_CENTIPAWN, Vector, Weights
from engine.native import (
    Array,
    add_saturating,
    clear,
    dot_lanes,
    exported,
    inline,
    local,
    outline,
)

# Keeps a score clear of the mate scores. Only a board crowded with queens comes near it.
MAX_EVALUATION = 20000


@inline
def _find_king(tally: Tally, pos: Position, us: Color) -> None:
    tally.king[us] = king_square(pos, us)
    tally.view[us] = view_of(us, tally.king[us])


@inline
def _count_pawns_and_king(tally: Tally, pos: Position, us: Color) -> None:
    count_pawns(tally, pos, us)
    place(tally, pos, us, KING, tally.king[us])
    count_shelter(tally, pos, us)


@inline
def _weigh_with(tally: Tally, weights: Weights, pos: Position) -> None:
    tally.stage, tally.tracing, tally.with_retired = game_stage(pos), False, weights.with_retired
    tally.weights = weights.stages[tally.stage]


@inline
def _start(tally: Tally, pos: Position) -> None:
    # Each colour is written out, so that it is a constant in the inlined code.
    clear(tally.sums)
    tally.passed_pawns = 0
    _find_king(tally, pos, WHITE)
    _find_king(tally, pos, BLACK)


@inline
def _count_pawns_and_kings(tally: Tally, pos: Position) -> None:
    _count_pawns_and_king(tally, pos, WHITE)
    _count_pawns_and_king(tally, pos, BLACK)
    count_structure(tally, pos, WHITE)
    count_structure(tally, pos, BLACK)


@inline
def _recall_pawns_and_kings(tally: Tally, pos: Position, cache: EvaluationCache) -> None:
    key = pawns_and_kings_key(pos, tally.stage)
    entry, sums = cache.pawns[pawn_index(key)], cache.pawn_sums[pawn_index(key)]
    if entry.key == key:
        tally.sums[WHITE], tally.sums[BLACK] = sums[WHITE], sums[BLACK]
        tally.passed_pawns = entry.passed_pawns
    else:
        _count_pawns_and_kings(tally, pos)
        sums[WHITE], sums[BLACK] = tally.sums[WHITE], tally.sums[BLACK]
        entry.key, entry.passed_pawns = key, tally.passed_pawns


@inline
def _count_material(tally: Tally, pos: Position) -> None:
    for color in range(2):
        count_material(tally, pos, color)
        read_material_contexts(tally, pos, color)


@outline
def _fill_material_entry(entry: MaterialEntry, pos: Position, weights: Weights) -> None:
    tally = local(Tally)
    _weigh_with(tally, weights, pos)
    clear(tally.sums)
    _count_material(tally, pos)
    entry.sums, entry.contexts = tally.sums, tally.contexts


@inline
def _recall_material(pos: Position, weights: Weights, cache: EvaluationCache) -> MaterialEntry:
    key = material_key(pos)
    index = material_index(key)
    if cache.material_keys[index] != key:
        _fill_material_entry(cache.material[index], pos, weights)
        cache.material_keys[index] = key
    return cache.material[index]


@inline
def _add_material(tally: Tally, entry: MaterialEntry, us: Color) -> None:
    add_saturating(tally.sums[us].lanes, entry.sums[us].lanes, 1)
    tally.contexts[us] = entry.contexts[us]


@inline
def _count_with_attack_maps(tally: Tally, pos: Position, us: Color) -> None:
    count_king_attack(tally, pos, us)
    count_threats(tally, pos, us)
    count_passers_and_pieces(tally, pos, us)
    count_space(tally, pos, us)
    count_tactics(tally, pos, us)
    count_castling_rights(tally, pos, us)


@inline
def _count_the_rest(tally: Tally, pos: Position) -> None:
    map_pawn_and_king_attacks(tally, pos, WHITE)
    map_pawn_and_king_attacks(tally, pos, BLACK)
    count_officers(tally, pos)
    _count_with_attack_maps(tally, pos, WHITE)
    _count_with_attack_maps(tally, pos, BLACK)
    tally.scale = drawish_scale(pos)
    read_other_contexts(tally, pos)


@inline
def _count_ending(tally: Tally, pos: Position) -> None:
    count_known_ending(tally, pos)
    read_phase(tally, pos, WHITE)
    read_phase(tally, pos, BLACK)


@exported
def trace_features(pos: Position, trace: Trace, with_retired: bool) -> None:
    """Everything that goes into the score, but for the weights."""
    tally = local(Tally)
    tally.tracing, tally.trace, tally.with_retired = True, trace, with_retired
    trace.length = trace.pair_counts[WHITE] = trace.pair_counts[BLACK] = 0
    trace.stage = tally.stage = game_stage(pos)
    trace.scale = FULL_SCALE
    _start(tally, pos)
    if is_known_ending(pos):
        _count_ending(tally, pos)
    else:
        _count_pawns_and_kings(tally, pos)
        _count_material(tally, pos)
        _count_the_rest(tally, pos)
        trace_pairs(trace, pos, WHITE)
        trace_pairs(trace, pos, BLACK)
        trace.scale = tally.scale
    trace.contexts = tally.contexts


@inline
def _blend(contexts: Array[Vector], sums: Array[Vector]) -> int:
    """White's less Black's."""
    white: int = dot_lanes(contexts[WHITE].lanes, sums[WHITE].lanes)
    black: int = dot_lanes(contexts[BLACK].lanes, sums[BLACK].lanes)
    return white - black


@inline
def _blend_pairs(contexts: Array[Vector], pairs: PairSums) -> int:
    white: int = dot_lanes(contexts[WHITE].lanes, pairs.by_color[WHITE].lanes)
    black: int = dot_lanes(contexts[BLACK].lanes, pairs.by_color[BLACK].lanes)
    return white - black


@outline
def _blend_one_by_one(pos: Position, weights: Weights) -> int:
    """Slowly, and at full width: for a board or weights that a narrow sum might not hold."""
    trace, total = local(Trace), 0
    trace_features(pos, trace, weights.with_retired)
    features = weights.stages[trace.stage].features
    for index in range(min(trace.length, MAX_TRACE)):
        entry = trace.entries[index]
        worth = dot_lanes(trace.contexts[entry.color].lanes, features[entry.slot].lanes)
        total += worth * (entry.count if entry.color == WHITE else -entry.count)
    return total


@inline
def _blend_features(tally: Tally, pos: Position, weights: Weights) -> int:
    guard = max(tally.sums[WHITE].lanes[GUARD_LANE], tally.sums[BLACK].lanes[GUARD_LANE])
    if guard > SAFE_GUARD_SUM:
        return _blend_one_by_one(pos, weights)
    return _blend(tally.contexts, tally.sums)


@inline
def _centipawns(pos: Position, white_total: int, scale: int) -> int:
    total = white_total if pos.side == WHITE else -white_total
    divisor = WHOLE * STEPS_PER_CENTIPAWN * FULL_SCALE
    return max(-MAX_EVALUATION, min((total * scale + divisor // 2) // divisor, MAX_EVALUATION))


@outline
def _evaluate_known_ending(pos: Position, weights: Weights) -> int:
    tally = local(Tally)
    _weigh_with(tally, weights, pos)
    _start(tally, pos)
    _count_ending(tally, pos)
    return _centipawns(pos, _blend_features(tally, pos, weights), FULL_SCALE)


@outline
def evaluate(pos: Position, weights: Weights, cache: EvaluationCache, pairs: PairSums) -> int:
    """Centipawns for the side to move. `pairs` must be the sums of this position."""
    if is_known_ending(pos):
        return _evaluate_known_ending(pos, weights)
    tally, material = local(Tally), _recall_material(pos, weights, cache)
    _weigh_with(tally, weights, pos)
    _start(tally, pos)
    _recall_pawns_and_kings(tally, pos, cache)
    _add_material(tally, material, WHITE)
    _add_material(tally, material, BLACK)
    _count_the_rest(tally, pos)
    total = _blend_features(tally, pos, weights) + _blend_pairs(tally.contexts, pairs)
    return _centipawns(pos, total, tally.scale)


@inline
def evaluate_afresh(pos: Position, weights: Weights, cache: EvaluationCache) -> int:
    """For a position with no parent to take the pairs from."""
    pairs = local(PairSums)
    recount_pairs(pairs, weights, pos)
    return evaluate(pos, weights, cache, pairs)
