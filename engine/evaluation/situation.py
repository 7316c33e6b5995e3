"""Reading the contexts that depend on where the pieces stand. `balance.py` reads the others.

Their sizes only set the unit of a weight. Each is bounded, so no product can overflow.
"""

from engine.board.bitboards import DISTANCE, all_ahead, file_of, forward, rank_of
from engine.board.pieces import BLACK, KING, PAWN, WHITE, Color, opponent
from engine.board.position import Position, pieces
from engine.evaluation import contexts
from engine.evaluation.balance import within
from engine.evaluation.contexts import EARLY, HEAVY, LIGHT, MIDDLE, ROOKS, YES
from engine.evaluation.placement import on_opposite_wings
from engine.evaluation.structure import best_passer_rank, files_spanned
from engine.evaluation.tally import FULL_SCALE, Tally, set_context
from engine.evaluation.weighing import Vector
from engine.evaluation.zones import ENEMY_HALF
from engine.native import inline, popcount


@inline
def _squared(rank: int) -> int:
    """A passed pawn's last steps count most."""
    return rank * rank


@inline
def _shield(tally: Tally, pos: Position, us: Color) -> int:
    return 24 * (popcount(tally.attacks_by[us][KING] & pieces(pos, us, PAWN)) - 1)


@inline
def _read_kings(values: Vector, stage: int, tally: Tally, pos: Position, us: Color) -> None:
    them, apart = opponent(us), DISTANCE[tally.king[WHITE]][tally.king[BLACK]]
    own, enemy = tally.king[us] ^ tally.view[us], tally.king[them] ^ tally.view[them]
    set_context(values, stage, contexts.OWN_KING_FILE, 24 * (file_of(own) - 5))
    set_context(values, stage, contexts.ENEMY_KING_FILE, 24 * (file_of(enemy) - 5))
    set_context(values, stage, contexts.OWN_KING_RANK, 20 * min(rank_of(own), 4))
    set_context(values, stage, contexts.ENEMY_KING_RANK, 20 * min(rank_of(enemy), 4))
    set_context(values, stage, contexts.OPPOSITE_WINGS, YES * on_opposite_wings(tally))
    set_context(values, stage, contexts.KINGS_APART, 16 * (apart - 4))
    set_context(values, stage, contexts.OWN_SHIELD, _shield(tally, pos, us))
    set_context(values, stage, contexts.ENEMY_SHIELD, _shield(tally, pos, them))
    set_context(values, stage, contexts.ATTACK, 3 * min(tally.pressure[us], 32) - 15)
    set_context(values, stage, contexts.DEFENCE, 3 * min(tally.pressure[them], 32) - 15)


@inline
def _read_pawns(values: Vector, stage: int, tally: Tally, pos: Position, us: Color) -> None:
    them = opponent(us)
    ours, theirs = pieces(pos, us, PAWN), pieces(pos, them, PAWN)
    blocked = popcount(forward(WHITE, pieces(pos, WHITE, PAWN)) & pieces(pos, BLACK, PAWN))
    levers = popcount(tally.attacks_by[us][PAWN] & theirs)
    room = popcount(all_ahead(them, ours)) - popcount(all_ahead(us, theirs))
    advanced = popcount(ours & ENEMY_HALF[us]) - popcount(theirs & ENEMY_HALF[them])
    set_context(values, stage, contexts.CLOSED, 16 * min(blocked, 6) - 16)
    set_context(values, stage, contexts.TENSION, 32 * min(levers, 2))
    set_context(values, stage, contexts.SPACE, 4 * room)
    set_context(values, stage, contexts.BOTH_WINGS, 14 * (files_spanned(pos.by_type[PAWN]) - 5))
    set_context(values, stage, contexts.ADVANCED_PAWNS, 24 * within(4, advanced))


@inline
def _read_passers(values: Vector, stage: int, tally: Tally, pos: Position, us: Color) -> None:
    them, passers = opponent(us), tally.passed_pawns
    own, enemy = best_passer_rank(tally, pos, us), best_passer_rank(tally, pos, them)
    lead = popcount(passers & pos.by_color[us]) - popcount(passers & pos.by_color[them])
    set_context(values, stage, contexts.OWN_PASSER, 2 * _squared(own))
    set_context(values, stage, contexts.ENEMY_PASSER, 2 * _squared(enemy))
    set_context(values, stage, contexts.PASSER_LEAD, 24 * within(3, lead))
    set_context(values, stage, contexts.OWN_FREE_PASSER, 2 * _squared(tally.free_passer[us]))
    set_context(values, stage, contexts.ENEMY_FREE_PASSER, 2 * _squared(tally.free_passer[them]))
    set_context(values, stage, contexts.ENEMY_RUNNER, 12 * tally.runner[them])


@inline
def _control(tally: Tally, us: Color) -> int:
    return popcount(tally.attacks[us]) - popcount(tally.attacks[opponent(us)])


@inline
def _upper_hand(values: Vector, tally: Tally, pos: Position, us: Color) -> int:
    """A player's rough count, in squares: a pawn is a dozen. It owes nothing to the weights."""
    them = opponent(us)
    own, enemy = best_passer_rank(tally, pos, us), best_passer_rank(tally, pos, them)
    pressure = (tally.pressure[us] - tally.pressure[them]) * values.lanes[contexts.MIDDLEGAME] >> 7
    passers = _squared(own) - _squared(enemy) >> 1
    return values.lanes[contexts.MATERIAL_LEAD] + _control(tally, us) + pressure + passers


@inline
def _read_initiative(values: Vector, stage: int, tally: Tally, pos: Position, us: Color) -> None:
    them, upper_hand = opponent(us), _upper_hand(values, tally, pos, us)
    threats = tally.wins_a_piece[us] - tally.wins_a_piece[them]
    checks = min(tally.safe_checks[us], 3) - min(tally.safe_checks[them], 3)
    for_the_mover = upper_hand if pos.side == us else -upper_hand
    set_context(values, stage, contexts.CONTROL, 3 * _control(tally, us))
    set_context(values, stage, contexts.THREATS, YES * threats)
    set_context(values, stage, contexts.CHECKS, 24 * checks)
    set_context(values, stage, contexts.UPPER_HAND, 3 * within(16, upper_hand))
    set_context(values, stage, contexts.INITIATIVE, within(64, for_the_mover))


@inline
def _read_side(stage: int, tally: Tally, pos: Position, us: Color) -> None:
    values = tally.contexts[us]
    _read_initiative(values, stage, tally, pos, us)
    _read_kings(values, stage, tally, pos, us)
    _read_pawns(values, stage, tally, pos, us)
    _read_passers(values, stage, tally, pos, us)
    set_context(values, stage, contexts.DRAWISH, FULL_SCALE - tally.scale)


@inline
def _read_stage(stage: int, tally: Tally, pos: Position) -> None:
    _read_side(stage, tally, pos, WHITE)
    _read_side(stage, tally, pos, BLACK)


@inline
def read_other_contexts(tally: Tally, pos: Position) -> None:
    """Once the families have mapped the position."""
    # Written out so that each stage works out only the contexts that it has.
    if tally.stage == EARLY:
        _read_stage(EARLY, tally, pos)
    elif tally.stage == MIDDLE:
        _read_stage(MIDDLE, tally, pos)
    elif tally.stage == HEAVY:
        _read_stage(HEAVY, tally, pos)
    elif tally.stage == LIGHT:
        _read_stage(LIGHT, tally, pos)
    else:
        _read_stage(ROOKS, tally, pos)
