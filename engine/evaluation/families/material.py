"""Material: the terms that depend only on piece counts, and the game phase and stage."""

from engine.board.bitboards import several
from engine.board.pieces import BISHOP, KNIGHT, PAWN, QUEEN, ROOK, Color, PieceType, opponent
from engine.board.position import Position, pieces, straight_sliders
from engine.evaluation import terms
from engine.evaluation.contexts import EARLY, HEAVY, LIGHT, MIDDLE, ROOKS
from engine.evaluation.state import EvalState, add_for_each, add_for_side
from engine.native import inline, popcount

MAX_PHASE = 24
MINOR_POINTS = 3
# The game stage, which selects the weights, becomes `MIDDLE` when the phase falls to
# `_MIDDLE_FROM`. It becomes one of the endings when the phase falls to `_ENDING_FROM`.
_MIDDLE_FROM, _ENDING_FROM = 16, 6


@inline
def game_phase(pos: Position) -> int:
    """Return the phase, from `MAX_PHASE` with all pieces to 0 with only kings and pawns."""
    minors = popcount(pos.by_type[KNIGHT] | pos.by_type[BISHOP])
    phase = minors + 2 * popcount(pos.by_type[ROOK]) + 4 * popcount(pos.by_type[QUEEN])
    return min(phase, MAX_PHASE)


@inline
def game_stage(pos: Position) -> int:
    """Return the game stage, such as a rook ending, as an index into `contexts.STAGES`."""
    if (phase := game_phase(pos)) > _ENDING_FROM:
        return EARLY if phase > _MIDDLE_FROM else MIDDLE
    if not straight_sliders(pos):
        return LIGHT
    return ROOKS if phase == 2 * popcount(pos.by_type[ROOK]) else HEAVY


@inline
def pawn_count(pos: Position, color: Color) -> int:
    return min(popcount(pieces(pos, color, PAWN)), 8)


@inline
def piece_points(pos: Position, color: Color) -> int:
    """Return the value of `color`'s pieces without pawns, on the 3-3-5-9 scale."""
    minors = popcount(pieces(pos, color, KNIGHT)) + popcount(pieces(pos, color, BISHOP))
    rooks, queens = popcount(pieces(pos, color, ROOK)), popcount(pieces(pos, color, QUEEN))
    return MINOR_POINTS * minors + 5 * rooks + 9 * queens


@inline
def material_lead(pos: Position, us: Color) -> int:
    them = opponent(us)
    lead = piece_points(pos, us) - piece_points(pos, them)
    return lead + pawn_count(pos, us) - pawn_count(pos, them)


@inline
def lead_in(pos: Position, us: Color, piece_type: PieceType) -> int:
    """Return how many more pieces of this type `us` has than the opponent."""
    return popcount(pieces(pos, us, piece_type)) - popcount(pieces(pos, opponent(us), piece_type))


@inline
def _types_present(pos: Position) -> int:
    """Return a 4-bit mask that says whether the board has knights, bishops, rooks and queens."""
    minors = (pos.by_type[KNIGHT] != 0) + 2 * (pos.by_type[BISHOP] != 0)
    return minors + 4 * (pos.by_type[ROOK] != 0) + 8 * (pos.by_type[QUEEN] != 0)


@inline
def count_pieces(state: EvalState, pos: Position, us: Color, piece_type: PieceType) -> None:
    add_for_each(state, us, pieces(pos, us, piece_type), terms.MATERIAL[piece_type])


@inline
def _count_piece_type(state: EvalState, pos: Position, us: Color, piece_type: PieceType) -> None:
    count_pieces(state, pos, us, piece_type)
    with_pawns = terms.PIECE_WITH_PAWNS[piece_type - KNIGHT, pawn_count(pos, us)]
    add_for_each(state, us, pieces(pos, us, piece_type), with_pawns)


@inline
def count_material(state: EvalState, pos: Position, us: Color) -> None:
    count_pieces(state, pos, us, PAWN)
    _count_piece_type(state, pos, us, KNIGHT)
    _count_piece_type(state, pos, us, BISHOP)
    _count_piece_type(state, pos, us, ROOK)
    _count_piece_type(state, pos, us, QUEEN)
    ours, theirs = pawn_count(pos, us), pawn_count(pos, opponent(us))
    add_for_side(state, us, terms.BISHOP_PAIR[ours + theirs], several(pieces(pos, us, BISHOP)))
    add_for_side(state, us, terms.PAWN_COUNTS[ours, theirs], 1)
    add_for_side(state, us, terms.PAWN_LEAD[_types_present(pos), ours - theirs], 1)
    knights, bishops = lead_in(pos, us, KNIGHT), lead_in(pos, us, BISHOP)
    rooks, queens = lead_in(pos, us, ROOK), lead_in(pos, us, QUEEN)
    add_for_side(state, us, terms.IMBALANCE[knights, bishops, rooks, queens], 1)
    add_for_side(state, us, terms.TEMPO, pos.side == us)
