"""How the sums of a position become its score."""

from engine.board.pieces import BLACK, WHITE
from engine.board.position import Position
from engine.evaluation.cache import (
    EvaluationCache,
    Sums,
)
from engine.evaluation.contexts import GUARD_LANE, WHOLE
from engine.evaluation.counting import count_ending, count_the_rest, start_tally, trace_features
from engine.evaluation.endings import is_known_ending
from engine.evaluation.pairs import PairSums, recount_pairs
from engine.evaluation.summing import (
    add_sums,
    recall_material,
    recall_pawns_and_kings,
    sum_retired_pieces,
    weigh_with,
)
from engine.evaluation.tally import FULL_SCALE, MAX_TRACE, Tally, Trace
from engine.evaluation.weighing import SAFE_GUARD_SUM, STEPS_PER_CENTIPAWN, Vector, Weights
from engine.native import (
    Array,
    dot_lanes,
    inline,
    local,
    outline,
)

# Keeps a score clear of the mate scores. Only a board crowded with queens comes near it.
MAX_EVALUATION = 20000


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
    weigh_with(tally, weights, pos)
    start_tally(tally, pos)
    count_ending(tally, pos)
    return _centipawns(pos, _blend_features(tally, pos, weights), FULL_SCALE)


@outline
def evaluate(pos: Position, weights: Weights, cache: EvaluationCache, pairs: PairSums) -> int:
    """Centipawns for the side to move. `pairs` must be the sums of this position."""
    if is_known_ending(pos):
        return _evaluate_known_ending(pos, weights)
    tally, material = local(Tally), recall_material(pos, weights, cache)
    weigh_with(tally, weights, pos)
    start_tally(tally, pos)
    recall_pawns_and_kings(tally, pos, weights, cache)
    add_sums(tally, material.sums)
    if weights.with_retired:
        sum_retired_pieces(retired := local(Sums), pos, weights)
        add_sums(tally, retired)
    tally.contexts[WHITE], tally.contexts[BLACK] = (
        material.contexts[WHITE],
        material.contexts[BLACK],
    )
    count_the_rest(tally, pos)
    total = _blend_features(tally, pos, weights) + _blend_pairs(tally.contexts, pairs)
    return _centipawns(pos, total, tally.scale)


@inline
def evaluate_afresh(pos: Position, weights: Weights, cache: EvaluationCache) -> int:
    """For a position with no parent to take the pairs from."""
    pairs = local(PairSums)
    recount_pairs(pairs, weights, pos)
    return evaluate(pos, weights, cache, pairs)
