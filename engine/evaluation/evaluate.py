"""The search's static evaluation.

It sums the weights of the position's features, multiplies the sums by the contexts (numbers such as
the game phase), and scales the result down in drawish endings.
"""

from engine.board.pieces import BLACK, WHITE
from engine.board.position import Position
from engine.evaluation.cache import (
    EvaluationCache,
    Sums,
    add_pawns_and_kings,
    add_sums,
    material_key,
    prefetch_material_entry,
    probe_material,
)
from engine.evaluation.contexts import GUARD_LANE, WHOLE
from engine.evaluation.families.endings import is_known_ending
from engine.evaluation.pairs import Pairs, PairSums, recount_pairs
from engine.evaluation.passes import (
    count_all_retired_pieces,
    count_attacks,
    count_ending,
    count_passers_and_contexts,
    start_counting,
    trace_features,
    use_weights,
)
from engine.evaluation.state import DeferredRows, EvalState, add_deferred_rows
from engine.evaluation.trace import FULL_SCALE, MAX_TRACE, Trace
from engine.evaluation.weight_layout import (
    PLAIN,
    SAFE_GUARD_SUM,
    STEPS_PER_CENTIPAWN,
    WITH_RETIRED,
    Vector,
    Weights,
)
from engine.native import (
    Array,
    Record,
    array,
    clear,
    dot_lanes,
    inline,
    local,
    outline,
    record,
)

# This limit keeps evaluations below mate scores. Only a board crowded with queens comes near it.
MAX_EVALUATION = 20000


@record
class Subtotal(Record):
    """The sum of all evaluation terms except the piece-pair terms.

    The piece-pair terms have a weight for any two pieces on their squares. They are added later,
    because the search updates their sum incrementally.
    """

    contexts: Array[Vector] = array(2)
    total: int  # This is from White's point of view.
    scale: int


@inline
def _weighted_sum(contexts: Array[Vector], sums: Array[Vector]) -> int:
    """Multiply each side's summed weights by its contexts, and return White's minus Black's.

    A context is a number such as the game phase, and each context has a sum of its own.
    """
    white: int = dot_lanes(contexts[WHITE].lanes, sums[WHITE].lanes)
    black: int = dot_lanes(contexts[BLACK].lanes, sums[BLACK].lanes)
    return white - black


@inline
def _weighted_pairs(contexts: Array[Vector], pairs: PairSums) -> int:
    white: int = dot_lanes(contexts[WHITE].lanes, pairs.by_color[WHITE])
    black: int = dot_lanes(contexts[BLACK].lanes, pairs.by_color[BLACK])
    return white - black


@outline
def _sum_from_trace(pos: Position, weights: Weights) -> int:
    """List the position's features, and sum their weights one at a time in wide integers.

    This slow path is used for a textbook evaluation (`PLAIN` mode), and for positions in which a
    16-bit sum might have overflowed.
    """
    trace, total = local(Trace), 0
    trace_features(pos, trace, weights.mode)
    features = weights.stages[trace.stage].features
    for index in range(min(trace.length, MAX_TRACE)):
        entry = trace.entries[index]
        worth = dot_lanes(trace.contexts[entry.color].lanes, features[entry.slot].lanes)
        total += worth * (entry.count if entry.color == WHITE else -entry.count)
    return total


@inline
def _finish_sum(state: EvalState, pos: Position, weights: Weights) -> int:
    """Add the weights that `defer_feature` postponed, and return the total for White."""
    add_deferred_rows(state, WHITE)
    add_deferred_rows(state, BLACK)
    guard = max(state.sums[WHITE].lanes[GUARD_LANE], state.sums[BLACK].lanes[GUARD_LANE])
    if guard > SAFE_GUARD_SUM:
        return _sum_from_trace(pos, weights)
    return _weighted_sum(state.contexts, state.sums)


@inline
def _centipawns(pos: Position, white_total: int, scale: int) -> int:
    """Apply the scale factor, and round the total to centipawns for the side to move."""
    total = white_total if pos.side == WHITE else -white_total
    divisor = WHOLE * STEPS_PER_CENTIPAWN * FULL_SCALE
    return max(-MAX_EVALUATION, min((total * scale + divisor // 2) // divisor, MAX_EVALUATION))


@outline
def _sum_known_ending(subtotal: Subtotal, pos: Position, weights: Weights) -> None:
    state = local(EvalState)
    use_weights(state, weights, pos, local(DeferredRows))
    start_counting(state, pos)
    count_ending(state, pos)
    subtotal.total, subtotal.scale = _finish_sum(state, pos, weights), FULL_SCALE
    # The piece-pair terms are multiplied by `contexts`, so zeros turn those terms off.
    clear(subtotal.contexts)


@outline
def _sum_retired_pieces(sums: Sums, pos: Position, weights: Weights) -> None:
    """Sum the terms in `terms.RETIRED`, which only old weights files use.

    This function is never inlined, so that it does not slow down the usual path.
    """
    state = local(EvalState)
    use_weights(state, weights, pos, local(DeferredRows))
    start_counting(state, pos)
    count_all_retired_pieces(state, pos)
    sums.by_color = state.sums


@outline
def sum_features(
    subtotal: Subtotal, pos: Position, weights: Weights, cache: EvaluationCache
) -> None:
    """Sum all terms except the piece-pair terms, using the pawn and material caches."""
    if weights.mode == PLAIN:
        subtotal.total, subtotal.scale = _sum_from_trace(pos, weights), FULL_SCALE
        clear(subtotal.contexts)
        return
    if is_known_ending(pos):
        _sum_known_ending(subtotal, pos, weights)
        return
    state, key = local(EvalState), material_key(pos)
    prefetch_material_entry(cache, key)
    use_weights(state, weights, pos, local(DeferredRows))
    start_counting(state, pos)
    # This pass comes first, which gives the prefetched cache entries time to arrive.
    count_attacks(state, pos)
    add_pawns_and_kings(state, pos, weights, cache)
    material = probe_material(pos, key, weights, cache)
    add_sums(state, material.sums)
    if weights.mode == WITH_RETIRED:
        _sum_retired_pieces(retired := local(Sums), pos, weights)
        add_sums(state, retired)
    state.contexts = material.contexts
    count_passers_and_contexts(state, pos)
    subtotal.total = _finish_sum(state, pos, weights)
    subtotal.contexts, subtotal.scale = state.contexts, state.scale


@inline
def score_with_pairs(subtotal: Subtotal, pos: Position, pairs: PairSums) -> int:
    """Add the piece-pair terms to `subtotal`, and return centipawns for the side to move."""
    return _centipawns(
        pos, subtotal.total + _weighted_pairs(subtotal.contexts, pairs), subtotal.scale
    )


@inline
def evaluate(pos: Position, weights: Weights, cache: EvaluationCache) -> int:
    """Evaluate a position from scratch, in centipawns for the side to move."""
    subtotal, pairs = local(Subtotal), local(Pairs)
    sum_features(subtotal, pos, weights, cache)
    recount_pairs(pairs, weights, pos)
    return score_with_pairs(subtotal, pos, pairs.sums)
