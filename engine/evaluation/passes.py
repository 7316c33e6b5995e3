"""The passes of an evaluation, which count each group of terms in the right order.

`evaluate` runs these passes during a search, and caches the results of some. `trace_features` runs
the same passes to list the features for the fitter and for `explain`.
"""

from engine.board.bitboards import relative_square
from engine.board.pieces import BLACK, WHITE, Color
from engine.board.position import Position, king_square
from engine.evaluation.families.activity import (
    count_piece_activity,
    count_space,
    map_pawn_and_king_attacks,
)
from engine.evaluation.families.endings import count_known_ending, drawish_scale, is_known_ending
from engine.evaluation.families.king_safety import (
    count_castling_rights,
    count_king_attack,
    count_king_square,
    count_shelter,
)
from engine.evaluation.families.material import count_material, game_stage
from engine.evaluation.families.passed_pawns import count_passers_and_pieces
from engine.evaluation.families.pawn_structure import count_structure
from engine.evaluation.families.pawns import count_pawns
from engine.evaluation.families.retired import count_retired_pawns_and_king, count_retired_pieces
from engine.evaluation.families.tactics import count_tactics
from engine.evaluation.families.threats import count_threats
from engine.evaluation.material_contexts import read_material_contexts, read_phase
from engine.evaluation.orientation import view_of
from engine.evaluation.pairs import trace_pairs
from engine.evaluation.positional_contexts import read_positional_contexts
from engine.evaluation.state import DeferredRows, EvalState
from engine.evaluation.trace import FULL_SCALE, Trace
from engine.evaluation.weight_layout import PLAIN, WITH_RETIRED, Mode, Weights
from engine.native import (
    clear,
    exported,
    inline,
    local,
)


@inline
def _find_king(state: EvalState, pos: Position, us: Color) -> None:
    state.king[us] = king_square(pos, us)
    state.view[us] = view_of(us, state.king[us])


@inline
def start_counting(state: EvalState, pos: Position) -> None:
    """Clear the sums, and note each king's square and how the board is flipped for its side."""
    # There is one call for each colour, so that the colour is a constant in the inlined code.
    clear(state.sums)
    state.passed_pawns = 0
    _find_king(state, pos, WHITE)
    _find_king(state, pos, BLACK)


@inline
def use_weights(state: EvalState, weights: Weights, pos: Position, deferred: DeferredRows) -> None:
    """Set up `state` to sum the weights of this position's game stage, not to list features."""
    state.deferred = deferred
    clear(state.deferred_count)
    state.stage, state.tracing = game_stage(pos), False
    state.weights = weights.stages[state.stage]


@inline
def _count_pawns_and_king(state: EvalState, pos: Position, us: Color) -> None:
    count_pawns(state, pos, us)
    count_king_square(state, us)
    count_shelter(state, pos, us)


@inline
def count_pawns_and_kings(state: EvalState, pos: Position, with_retired: bool) -> None:
    """Count the terms that depend only on pawns and kings. The search caches their sum."""
    _count_pawns_and_king(state, pos, WHITE)
    _count_pawns_and_king(state, pos, BLACK)
    count_structure(state, pos, WHITE)
    count_structure(state, pos, BLACK)
    if with_retired:
        count_retired_pawns_and_king(state, pos, WHITE)
        count_retired_pawns_and_king(state, pos, BLACK)


@inline
def count_all_material(state: EvalState, pos: Position) -> None:
    """Compute the terms and the contexts that depend only on material.

    A context is a multiplier of the weights, such as the game phase. The search caches the results.
    """
    for color in range(2):
        count_material(state, pos, color)
        read_material_contexts(state, pos, color)


@inline
def count_all_retired_pieces(state: EvalState, pos: Position) -> None:
    count_retired_pieces(state, pos, WHITE)
    count_retired_pieces(state, pos, BLACK)


@inline
def _count_with_attack_maps(state: EvalState, pos: Position, us: Color) -> None:
    count_king_attack(state, pos, us)
    count_threats(state, pos, us)
    count_space(state, pos, us)
    count_tactics(state, pos, us)
    count_castling_rights(state, pos, us)


@inline
def count_attacks(state: EvalState, pos: Position) -> None:
    """Build the attack maps, and count the terms that need nothing from the cached passes."""
    map_pawn_and_king_attacks(state, pos, WHITE)
    map_pawn_and_king_attacks(state, pos, BLACK)
    count_piece_activity(state, pos)
    _count_with_attack_maps(state, pos, WHITE)
    _count_with_attack_maps(state, pos, BLACK)


@inline
def count_passers_and_contexts(state: EvalState, pos: Position) -> None:
    """Run the last pass, which needs the results of all the others."""
    count_passers_and_pieces(state, pos, WHITE)
    count_passers_and_pieces(state, pos, BLACK)
    state.scale = drawish_scale(pos)
    read_positional_contexts(state, pos)


@inline
def count_ending(state: EvalState, pos: Position) -> None:
    """Count the terms of a known ending, such as KRK. This pass replaces all the others."""
    count_known_ending(state, pos)
    read_phase(state, pos, WHITE)
    read_phase(state, pos, BLACK)


@exported
def trace_features(pos: Position, trace: Trace, mode: Mode) -> None:
    """List the position's features in `trace`, for the fitter or for `explain`.

    Also record the game stage, the contexts (multipliers of the weights) and the scale factor.
    """
    state = local(EvalState)
    state.tracing, state.trace = True, trace
    trace.length = trace.pair_counts[WHITE] = trace.pair_counts[BLACK] = 0
    trace.stage = state.stage = game_stage(pos)
    trace.scale = FULL_SCALE
    start_counting(state, pos)
    if mode == PLAIN:
        for color in range(2):
            state.view[color] = relative_square(color, 0)
    if mode != PLAIN and is_known_ending(pos):
        count_ending(state, pos)
    else:
        count_pawns_and_kings(state, pos, mode == WITH_RETIRED)
        count_all_material(state, pos)
        if mode == WITH_RETIRED:
            count_all_retired_pieces(state, pos)
        count_attacks(state, pos)
        count_passers_and_contexts(state, pos)
        if mode != PLAIN:
            trace_pairs(trace, pos, WHITE)
            trace_pairs(trace, pos, BLACK)
            trace.scale = state.scale
    trace.contexts = state.contexts
