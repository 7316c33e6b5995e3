"""The contexts (multipliers of the weights) that depend only on material and the side to move.

These values are cached, so they may depend only on what `cache.material_key` encodes. The constants
here need no tuning: they only set the unit of the fitted weights, and make each context about zero
in a typical position. Every value is bounded, so that no product with a weight overflows.
"""

from engine.board.pieces import BISHOP, KNIGHT, PAWN, QUEEN, ROOK, Color, PieceType, opponent
from engine.board.position import Position, non_pawn_pieces, pieces
from engine.evaluation import contexts
from engine.evaluation.contexts import WHOLE, YES
from engine.evaluation.families.endings import has_opposite_bishops
from engine.evaluation.families.material import (
    MAX_PHASE,
    game_phase,
    lead_in,
    material_lead,
    pawn_count,
    piece_points,
)
from engine.evaluation.state import EvalState, set_context
from engine.evaluation.weight_layout import Vector
from engine.native import clear, inline, popcount


@inline
def clamp_to(most: int, number: int) -> int:
    """Clamp `number` to the range from `-most` to `most`."""
    return max(-most, min(number, most))


@inline
def _boolean(fact: bool) -> int:
    """Convert a yes-or-no fact to a multiplier of the weights, centred on zero."""
    return YES // 2 if fact else -YES // 2


@inline
def _piece_count(pos: Position, color: Color, piece_type: PieceType) -> int:
    """Convert a number of knights, bishops or rooks to a multiplier that is 0 for one piece."""
    return 30 * (min(popcount(pieces(pos, color, piece_type)), 3) - 1)


@inline
def read_phase(state: EvalState, pos: Position, us: Color) -> None:
    """Set the multipliers of the middlegame and endgame weights, and zero all other contexts.

    A known ending, such as a mate against a bare king, uses only these two multipliers.
    """
    clear(state.contexts[us])
    values = state.contexts[us].lanes
    values[contexts.MIDDLEGAME] = WHOLE // MAX_PHASE * game_phase(pos)
    values[contexts.ENDGAME] = WHOLE - values[contexts.MIDDLEGAME]


@inline
def _read_pieces(values: Vector, stage: int, pos: Position, us: Color) -> None:
    them, bishops = opponent(us), pos.by_type[BISHOP]
    set_context(values, stage, contexts.ENEMY_QUEEN, _boolean(pieces(pos, them, QUEEN) != 0))
    set_context(values, stage, contexts.OWN_KNIGHTS, _piece_count(pos, us, KNIGHT))
    set_context(values, stage, contexts.ENEMY_KNIGHTS, _piece_count(pos, them, KNIGHT))
    set_context(values, stage, contexts.OWN_BISHOPS, _piece_count(pos, us, BISHOP))
    set_context(values, stage, contexts.ENEMY_BISHOPS, _piece_count(pos, them, BISHOP))
    set_context(values, stage, contexts.OWN_ROOKS, _piece_count(pos, us, ROOK))
    set_context(values, stage, contexts.BISHOPS, 24 * (min(popcount(bishops), 4) - 3))
    set_context(values, stage, contexts.MINORS, 24 * (popcount(bishops | pos.by_type[KNIGHT]) - 1))
    set_context(values, stage, contexts.OPPOSITE_BISHOPS, YES * has_opposite_bishops(pos))


@inline
def _read_leads_by_kind(values: Vector, stage: int, pos: Position, us: Color) -> None:
    them = opponent(us)
    ours, theirs = popcount(non_pawn_pieces(pos, us)), popcount(non_pawn_pieces(pos, them))
    pawns = pawn_count(pos, us) - pawn_count(pos, them)
    points = piece_points(pos, us) - piece_points(pos, them)
    set_context(values, stage, contexts.PAWN_LEAD, 16 * clamp_to(3, pawns))
    set_context(values, stage, contexts.KNIGHT_LEAD, 30 * clamp_to(2, lead_in(pos, us, KNIGHT)))
    set_context(values, stage, contexts.BISHOP_LEAD, 30 * clamp_to(2, lead_in(pos, us, BISHOP)))
    set_context(values, stage, contexts.ROOK_LEAD, 30 * clamp_to(2, lead_in(pos, us, ROOK)))
    set_context(values, stage, contexts.PIECE_LEAD, 40 * clamp_to(1, ours - theirs))
    set_context(values, stage, contexts.ONLY_PIECES, YES * (min(ours, 1) - min(theirs, 1)))
    set_context(values, stage, contexts.POINT_LEAD, 12 * clamp_to(5, points))
    set_context(values, stage, contexts.IMBALANCE, YES * (points != 0))


@inline
def _read_lead(values: Vector, stage: int, lead: int, pawns: int) -> None:
    set_context(values, stage, contexts.MATERIAL_LEAD, 12 * clamp_to(3, lead))
    set_context(values, stage, contexts.LARGE_LEAD, 12 * (clamp_to(9, lead) - clamp_to(3, lead)))
    set_context(values, stage, contexts.LEAD_WITH_PAWNS, 3 * clamp_to(3, lead) * (pawns - 6))
    set_context(values, stage, contexts.LOPSIDED, 16 * min(abs(lead), 4) - 16)
    set_context(values, stage, contexts.LEVEL, _boolean(lead == 0))


@inline
def read_material_contexts(state: EvalState, pos: Position, us: Color) -> None:
    read_phase(state, pos, us)
    values, stage, phase = state.contexts[us], state.stage, game_phase(pos)
    pawns = min(popcount(pos.by_type[PAWN]), 16)
    set_context(values, stage, contexts.TO_MOVE, _boolean(pos.side == us))
    set_context(values, stage, contexts.PAWNS, 6 * pawns - 60)
    set_context(values, stage, contexts.LATE_MIDDLEGAME, (phase * (MAX_PHASE - phase) >> 1) - 40)
    _read_pieces(values, stage, pos, us)
    _read_leads_by_kind(values, stage, pos, us)
    _read_lead(values, stage, material_lead(pos, us), pawns)
