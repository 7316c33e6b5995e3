"""The evaluation from top to bottom: what is counted, and in what order."""

from engine.board.pieces import BLACK, WHITE, Color
from engine.board.position import Position, king_square
from engine.evaluation.activity import (
    count_piece_activity,
    count_space,
    map_pawn_and_king_attacks,
)
from engine.evaluation.balance import read_material_contexts, read_phase
from engine.evaluation.endings import count_known_ending, drawish_scale, is_known_ending
from engine.evaluation.king_safety import count_castling_rights, count_king_attack, count_shelter
from engine.evaluation.material import count_material, game_stage
from engine.evaluation.pairs import trace_pairs
from engine.evaluation.passers import count_passers_and_pieces
from engine.evaluation.pawns import count_pawns
from engine.evaluation.placement import place_king, view_of
from engine.evaluation.retired import count_retired_pawns_and_king, count_retired_pieces
from engine.evaluation.situation import read_other_contexts
from engine.evaluation.structure import count_structure
from engine.evaluation.tactics import count_tactics
from engine.evaluation.tally import FULL_SCALE, Tally, Trace
from engine.evaluation.threats import count_threats
from engine.native import (
    clear,
    exported,
    inline,
    local,
)


@inline
def _find_king(tally: Tally, pos: Position, us: Color) -> None:
    tally.king[us] = king_square(pos, us)
    tally.view[us] = view_of(us, tally.king[us])


@inline
def start_tally(tally: Tally, pos: Position) -> None:
    # Each colour is written out, so that it is a constant in the inlined code.
    clear(tally.sums)
    tally.passed_pawns = 0
    _find_king(tally, pos, WHITE)
    _find_king(tally, pos, BLACK)


@inline
def _count_pawns_and_king(tally: Tally, pos: Position, us: Color) -> None:
    count_pawns(tally, pos, us)
    place_king(tally, us)
    count_shelter(tally, pos, us)


@inline
def count_pawns_and_kings(tally: Tally, pos: Position, with_retired: bool) -> None:
    _count_pawns_and_king(tally, pos, WHITE)
    _count_pawns_and_king(tally, pos, BLACK)
    count_structure(tally, pos, WHITE)
    count_structure(tally, pos, BLACK)
    if with_retired:
        count_retired_pawns_and_king(tally, pos, WHITE)
        count_retired_pawns_and_king(tally, pos, BLACK)


@inline
def count_both_armies(tally: Tally, pos: Position) -> None:
    for color in range(2):
        count_material(tally, pos, color)
        read_material_contexts(tally, pos, color)


@inline
def count_all_retired_pieces(tally: Tally, pos: Position) -> None:
    count_retired_pieces(tally, pos, WHITE)
    count_retired_pieces(tally, pos, BLACK)


@inline
def _count_with_attack_maps(tally: Tally, pos: Position, us: Color) -> None:
    count_king_attack(tally, pos, us)
    count_threats(tally, pos, us)
    count_space(tally, pos, us)
    count_tactics(tally, pos, us)
    count_castling_rights(tally, pos, us)


@inline
def count_attacks(tally: Tally, pos: Position) -> None:
    """All that needs nothing from the sums of the pawns and of the material."""
    map_pawn_and_king_attacks(tally, pos, WHITE)
    map_pawn_and_king_attacks(tally, pos, BLACK)
    count_piece_activity(tally, pos)
    _count_with_attack_maps(tally, pos, WHITE)
    _count_with_attack_maps(tally, pos, BLACK)


@inline
def count_the_rest(tally: Tally, pos: Position) -> None:
    count_passers_and_pieces(tally, pos, WHITE)
    count_passers_and_pieces(tally, pos, BLACK)
    tally.scale = drawish_scale(pos)
    read_other_contexts(tally, pos)


@inline
def count_ending(tally: Tally, pos: Position) -> None:
    count_known_ending(tally, pos)
    read_phase(tally, pos, WHITE)
    read_phase(tally, pos, BLACK)


@exported
def trace_features(pos: Position, trace: Trace, with_retired: bool) -> None:
    """Everything that goes into the score, but for the weights."""
    tally = local(Tally)
    tally.tracing, tally.trace = True, trace
    trace.length = trace.pair_counts[WHITE] = trace.pair_counts[BLACK] = 0
    trace.stage = tally.stage = game_stage(pos)
    trace.scale = FULL_SCALE
    start_tally(tally, pos)
    if is_known_ending(pos):
        count_ending(tally, pos)
    else:
        count_pawns_and_kings(tally, pos, with_retired)
        count_both_armies(tally, pos)
        if with_retired:
            count_all_retired_pieces(tally, pos)
        count_attacks(tally, pos)
        count_the_rest(tally, pos)
        trace_pairs(trace, pos, WHITE)
        trace_pairs(trace, pos, BLACK)
        trace.scale = tally.scale
    trace.contexts = tally.contexts
