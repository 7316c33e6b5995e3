"""The contexts (multipliers of the weights) that depend on where the pieces stand.

The constants here need no tuning: they only set the unit of the fitted weights, and make each
context about zero in a typical position. Every value is bounded, so that no product with a weight
overflows.
"""

from engine.board.bitboards import DISTANCE, all_ahead, file_of, forward, rank_of
from engine.board.pieces import BLACK, KING, PAWN, WHITE, Color, opponent
from engine.board.position import Position, pieces
from engine.evaluation import contexts
from engine.evaluation.contexts import EARLY, HEAVY, LIGHT, MIDDLE, ROOKS, YES
from engine.evaluation.families.pawn_structure import best_passer_rank, files_spanned
from engine.evaluation.material_contexts import clamp_to
from engine.evaluation.orientation import on_opposite_wings
from engine.evaluation.state import EvalState, set_context
from engine.evaluation.trace import FULL_SCALE
from engine.evaluation.weight_layout import Vector
from engine.evaluation.zones import ENEMY_HALF
from engine.native import inline, popcount


@inline
def _squared(rank: int) -> int:
    """Return the square of a passed pawn's rank, so that the last ranks count the most."""
    return rank * rank


@inline
def _shield(state: EvalState, pos: Position, us: Color) -> int:
    """Convert the number of own pawns next to the king to a multiplier that is 0 for one pawn."""
    return 24 * (popcount(state.attacks_by[us][KING] & pieces(pos, us, PAWN)) - 1)


@inline
def _read_kings(values: Vector, stage: int, state: EvalState, pos: Position, us: Color) -> None:
    them, apart = opponent(us), DISTANCE[state.king[WHITE]][state.king[BLACK]]
    own, enemy = state.king[us] ^ state.view[us], state.king[them] ^ state.view[them]
    set_context(values, stage, contexts.OWN_KING_FILE, 24 * (file_of(own) - 5))
    set_context(values, stage, contexts.ENEMY_KING_FILE, 24 * (file_of(enemy) - 5))
    set_context(values, stage, contexts.OWN_KING_RANK, 20 * min(rank_of(own), 4))
    set_context(values, stage, contexts.ENEMY_KING_RANK, 20 * min(rank_of(enemy), 4))
    set_context(values, stage, contexts.OPPOSITE_WINGS, YES * on_opposite_wings(state))
    set_context(values, stage, contexts.KINGS_APART, 16 * (apart - 4))
    set_context(values, stage, contexts.OWN_SHIELD, _shield(state, pos, us))
    set_context(values, stage, contexts.ENEMY_SHIELD, _shield(state, pos, them))
    set_context(values, stage, contexts.ATTACK, 3 * min(state.pressure[us], 32) - 15)
    set_context(values, stage, contexts.DEFENCE, 3 * min(state.pressure[them], 32) - 15)


@inline
def _read_pawns(values: Vector, stage: int, state: EvalState, pos: Position, us: Color) -> None:
    them = opponent(us)
    ours, theirs = pieces(pos, us, PAWN), pieces(pos, them, PAWN)
    blocked = popcount(forward(WHITE, pieces(pos, WHITE, PAWN)) & pieces(pos, BLACK, PAWN))
    levers = popcount(state.attacks_by[us][PAWN] & theirs)
    room = popcount(all_ahead(them, ours)) - popcount(all_ahead(us, theirs))
    advanced = popcount(ours & ENEMY_HALF[us]) - popcount(theirs & ENEMY_HALF[them])
    set_context(values, stage, contexts.CLOSED, 16 * min(blocked, 6) - 16)
    set_context(values, stage, contexts.TENSION, 32 * min(levers, 2))
    set_context(values, stage, contexts.SPACE, 4 * room)
    set_context(values, stage, contexts.BOTH_WINGS, 14 * (files_spanned(pos.by_type[PAWN]) - 5))
    set_context(values, stage, contexts.ADVANCED_PAWNS, 24 * clamp_to(4, advanced))


@inline
def _read_passers(values: Vector, stage: int, state: EvalState, pos: Position, us: Color) -> None:
    them, passers = opponent(us), state.passed_pawns
    own, enemy = best_passer_rank(state, pos, us), best_passer_rank(state, pos, them)
    lead = popcount(passers & pos.by_color[us]) - popcount(passers & pos.by_color[them])
    set_context(values, stage, contexts.OWN_PASSER, 2 * _squared(own))
    set_context(values, stage, contexts.ENEMY_PASSER, 2 * _squared(enemy))
    set_context(values, stage, contexts.PASSER_LEAD, 24 * clamp_to(3, lead))
    set_context(values, stage, contexts.OWN_FREE_PASSER, 2 * _squared(state.free_passer[us]))
    set_context(values, stage, contexts.ENEMY_FREE_PASSER, 2 * _squared(state.free_passer[them]))
    set_context(values, stage, contexts.ENEMY_RUNNER, 12 * state.runner[them])


@inline
def _control(state: EvalState, us: Color) -> int:
    """Return how many more squares `us` attacks than the opponent does."""
    return popcount(state.attacks[us]) - popcount(state.attacks[opponent(us)])


@inline
def _upper_hand(values: Vector, state: EvalState, pos: Position, us: Color) -> int:
    """Estimate who stands better from material, attacked squares, king attack and passed pawns.

    The unit is one attacked square, and a pawn is worth twelve. The result multiplies the weights,
    so the formula must not use any weight itself, or the evaluation would be nonlinear.
    """
    them = opponent(us)
    own, enemy = best_passer_rank(state, pos, us), best_passer_rank(state, pos, them)
    pressure = (state.pressure[us] - state.pressure[them]) * values.lanes[contexts.MIDDLEGAME] >> 7
    passers = _squared(own) - _squared(enemy) >> 1
    return values.lanes[contexts.MATERIAL_LEAD] + _control(state, us) + pressure + passers


@inline
def _read_initiative(
    values: Vector, stage: int, state: EvalState, pos: Position, us: Color
) -> None:
    them, upper_hand = opponent(us), _upper_hand(values, state, pos, us)
    threats = state.wins_a_piece[us] - state.wins_a_piece[them]
    checks = min(state.safe_checks[us], 3) - min(state.safe_checks[them], 3)
    for_the_mover = upper_hand if pos.side == us else -upper_hand
    set_context(values, stage, contexts.CONTROL, 3 * _control(state, us))
    set_context(values, stage, contexts.THREATS, YES * threats)
    set_context(values, stage, contexts.CHECKS, 24 * checks)
    set_context(values, stage, contexts.UPPER_HAND, 3 * clamp_to(16, upper_hand))
    set_context(values, stage, contexts.INITIATIVE, clamp_to(64, for_the_mover))


@inline
def _read_side(stage: int, state: EvalState, pos: Position, us: Color) -> None:
    values = state.contexts[us]
    _read_initiative(values, stage, state, pos, us)
    _read_kings(values, stage, state, pos, us)
    _read_pawns(values, stage, state, pos, us)
    _read_passers(values, stage, state, pos, us)
    set_context(values, stage, contexts.DRAWISH, FULL_SCALE - state.scale)


@inline
def _read_stage(stage: int, state: EvalState, pos: Position) -> None:
    _read_side(stage, state, pos, WHITE)
    _read_side(stage, state, pos, BLACK)


@inline
def read_positional_contexts(state: EvalState, pos: Position) -> None:
    """Set both sides' contexts (multipliers of the weights) that depend on piece placement.

    The attack maps and passed pawns must be ready.
    """
    # Each branch passes a constant game stage, so it computes only what that stage uses.
    if state.stage == EARLY:
        _read_stage(EARLY, state, pos)
    elif state.stage == MIDDLE:
        _read_stage(MIDDLE, state, pos)
    elif state.stage == HEAVY:
        _read_stage(HEAVY, state, pos)
    elif state.stage == LIGHT:
        _read_stage(LIGHT, state, pos)
    else:
        _read_stage(ROOKS, state, pos)
