"""Reading each context from the position.

Their sizes only set the unit of a weight. Each is bounded, so no product can overflow.
"""

from engine.board.bitboards import all_ahead, file_of, forward, rank_of
from engine.board.pieces import (
    BISHOP,
    BLACK,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    Color,
    PieceType,
    opponent,
)
from engine.board.position import Position, officers, pieces
from engine.evaluation import contexts
from engine.evaluation.contexts import WHOLE
from engine.evaluation.endings import has_opposite_bishops
from engine.evaluation.material import MAX_PHASE, game_phase, material_lead, pawn_count
from engine.evaluation.placement import on_opposite_wings
from engine.evaluation.structure import best_passer_rank
from engine.evaluation.tally import Tally
from engine.native import Array, Int16, clear, inline, popcount

# A context that is either so or not is this far from zero, one way or the other.
_YES = WHOLE // 4


@inline
def _whether(fact: bool) -> int:
    return _YES if fact else -_YES


@inline
def _best_passer(tally: Tally, pos: Position, us: Color) -> int:
    """The square of the ranks that the most advanced one has come."""
    rank = best_passer_rank(tally, pos, us)
    return rank * rank


@inline
def read_phase(tally: Tally, pos: Position, us: Color) -> None:
    """The only contexts of a known ending."""
    clear(tally.contexts[us])
    values = tally.contexts[us].lanes
    values[contexts.MIDDLEGAME] = WHOLE // MAX_PHASE * game_phase(pos)
    values[contexts.ENDGAME] = WHOLE - values[contexts.MIDDLEGAME]


@inline
def _number(pos: Position, color: Color, piece_type: PieceType) -> int:
    """For pieces that a side starts with two of."""
    return 30 * (min(popcount(pieces(pos, color, piece_type)), 3) - 1)


@inline
def _within(most: int, number: int) -> int:
    return max(-most, min(number, most))


@inline
def _read_pieces(values: Array[Int16], pos: Position, us: Color) -> None:
    them, phase = opponent(us), game_phase(pos)
    values[contexts.LATE_MIDDLEGAME] = (phase * (MAX_PHASE - phase) >> 1) - 40
    values[contexts.BARE_BOARD] = 10 * max(6 - phase, 0)
    values[contexts.OWN_QUEEN] = _whether(pieces(pos, us, QUEEN) != 0)
    values[contexts.ENEMY_QUEEN] = _whether(pieces(pos, them, QUEEN) != 0)
    values[contexts.OWN_ROOKS] = _number(pos, us, ROOK)
    values[contexts.ENEMY_ROOKS] = _number(pos, them, ROOK)
    values[contexts.OWN_BISHOPS] = _number(pos, us, BISHOP)
    values[contexts.ENEMY_BISHOPS] = _number(pos, them, BISHOP)
    values[contexts.KNIGHTS] = 20 * min(popcount(pos.by_type[KNIGHT]), 4) - 30
    values[contexts.OPPOSITE_BISHOPS] = 2 * _YES * has_opposite_bishops(pos)


@inline
def _read_leads(values: Array[Int16], pos: Position, us: Color) -> None:
    them, lead = opponent(us), material_lead(pos, us)
    values[contexts.MATERIAL_LEAD] = 12 * _within(3, lead)
    values[contexts.LOPSIDED] = 16 * min(abs(lead), 4) - 16
    values[contexts.PAWN_LEAD] = 16 * _within(3, pawn_count(pos, us) - pawn_count(pos, them))
    pieces_up = popcount(officers(pos, us)) - popcount(officers(pos, them))
    values[contexts.PIECE_LEAD] = 40 * _within(1, pieces_up)


@inline
def _read_kings(values: Array[Int16], tally: Tally, pos: Position, us: Color) -> None:
    them = opponent(us)
    own, enemy = tally.king[us] ^ tally.view[us], tally.king[them] ^ tally.view[them]
    values[contexts.OWN_KING_FILE] = 24 * (file_of(own) - 5)
    values[contexts.ENEMY_KING_FILE] = 24 * (file_of(enemy) - 5)
    values[contexts.OWN_KING_RANK] = 20 * min(rank_of(own), 4)
    values[contexts.ENEMY_KING_RANK] = 20 * min(rank_of(enemy), 4)
    values[contexts.OPPOSITE_WINGS] = 2 * _YES * on_opposite_wings(tally)
    shield = popcount(tally.attacks_by[us][KING] & pieces(pos, us, PAWN))
    values[contexts.OWN_SHIELD] = 24 * (shield - 1)
    values[contexts.ATTACK] = 3 * min(tally.pressure[us], 32) - 15
    values[contexts.DEFENCE] = 3 * min(tally.pressure[them], 32) - 15


@inline
def _read_pawns(values: Array[Int16], tally: Tally, pos: Position, us: Color) -> None:
    them = opponent(us)
    ours, theirs = pieces(pos, us, PAWN), pieces(pos, them, PAWN)
    blocked = forward(WHITE, pieces(pos, WHITE, PAWN)) & pieces(pos, BLACK, PAWN)
    values[contexts.CLOSED] = 16 * min(popcount(blocked), 6) - 16
    values[contexts.SPACE] = 4 * (popcount(all_ahead(them, ours)) - popcount(all_ahead(us, theirs)))
    values[contexts.OWN_PASSER] = 2 * _best_passer(tally, pos, us)
    values[contexts.ENEMY_PASSER] = 2 * _best_passer(tally, pos, them)


@inline
def read_material_contexts(tally: Tally, pos: Position, us: Color) -> None:
    """They are cached, and so may depend only on what is in `cache.material_key`."""
    read_phase(tally, pos, us)
    values = tally.contexts[us].lanes
    values[contexts.TO_MOVE] = _whether(pos.side == us)
    values[contexts.PAWNS] = 6 * min(popcount(pos.by_type[PAWN]), 16) - 60
    _read_pieces(values, pos, us)
    _read_leads(values, pos, us)


@inline
def read_other_contexts(tally: Tally, pos: Position, us: Color) -> None:
    """Once the families have mapped the position."""
    values, them = tally.contexts[us].lanes, opponent(us)
    values[contexts.CONTROL] = 3 * (popcount(tally.attacks[us]) - popcount(tally.attacks[them]))
    _read_kings(values, tally, pos, us)
    _read_pawns(values, tally, pos, us)
