"""Endgame knowledge: scale factors for drawish material, and known endings against a bare king."""

from engine.board.bitboards import (
    DARK_SQUARES,
    DISTANCE,
    EMPTY,
    FILE_A,
    FILE_H,
    Bitboard,
    Square,
    edge_distance,
    file_of,
    rank_of,
    relative_square,
    several,
    squares_of_same_color,
)
from engine.board.pieces import BISHOP, BLACK, KNIGHT, PAWN, QUEEN, WHITE, Color, opponent
from engine.board.position import (
    Position,
    king_square,
    non_pawn_pieces,
    occupied_squares,
    pieces,
    straight_sliders,
)
from engine.evaluation import terms
from engine.evaluation.families.material import (
    MINOR_POINTS,
    count_pieces,
    material_lead,
    pawn_count,
    piece_points,
)
from engine.evaluation.king_and_pawn import pawn_wins
from engine.evaluation.state import EvalState, add_feature, add_for_side
from engine.evaluation.trace import FULL_SCALE
from engine.native import compiled, inline, local, lowest_bit, outline, popcount

# These scale factors, out of FULL_SCALE, say how much of the score each kind of ending keeps.
_HOPELESS = 2
_NO_PAWNS_TO_PROMOTE = 12
_OPPOSITE_BISHOPS, _OPPOSITE_BISHOPS_PER_EXTRA_PAWN = 24, 8
_OPPOSITE_BISHOPS_WITH_PIECES = 52
_FEW_PAWNS, _PER_PAWN = 36, 7
# With more pieces than this, not counting kings and pawns, the score is never scaled down.
_MOST_PIECES = 6


@inline
def has_opposite_bishops(pos: Position) -> bool:
    bishops = pos.by_type[BISHOP]
    one_each = (popcount(bishops) == 2) & (popcount(bishops & pos.by_color[WHITE]) == 1)
    return one_each & (popcount(bishops & DARK_SQUARES) == 1)


@inline
def is_rook_pawn_fortress(pos: Position, strong: Color) -> bool:
    """Detect the draw in which `strong` has only rook pawns and the defender holds the corner.

    All the pawns must be on one rook file, and the defending king must be on or next to the
    promotion square. `strong` may have no piece except bishops of the wrong colour.
    """
    pawns = pieces(pos, strong, PAWN)
    if pawns & ~FILE_A and pawns & ~FILE_H:
        return False
    corner = relative_square(strong, 56 + file_of(lowest_bit(pawns)))
    helpers = non_pawn_pieces(pos, strong) & ~(pos.by_type[BISHOP] & ~squares_of_same_color(corner))
    return not helpers and DISTANCE[corner][king_square(pos, opponent(strong))] <= 1


@compiled
def _winning_chances(pos: Position, strong: Color) -> int:
    """Return the scale factor, out of `FULL_SCALE`, if `strong` is the side playing for a win."""
    weak = opponent(strong)
    pawns, points = pawn_count(pos, strong), piece_points(pos, strong)
    lead = points - piece_points(pos, weak)
    if not pawns:
        only_knights = non_pawn_pieces(pos, strong) == pieces(pos, strong, KNIGHT)
        if points <= MINOR_POINTS or (only_knights and points == 2 * MINOR_POINTS):
            return _NO_PAWNS_TO_PROMOTE if pawn_count(pos, weak) else _HOPELESS
        return _NO_PAWNS_TO_PROMOTE if lead <= MINOR_POINTS else FULL_SCALE
    if is_rook_pawn_fortress(pos, strong):
        return _NO_PAWNS_TO_PROMOTE if pawn_count(pos, weak) else _HOPELESS
    if lead >= MINOR_POINTS or not points:
        return FULL_SCALE
    chances = min(_FEW_PAWNS + _PER_PAWN * pawns, FULL_SCALE)
    if not has_opposite_bishops(pos):
        return chances
    if points == MINOR_POINTS and lead == 0:
        extra_pawns = pawns - pawn_count(pos, weak)
        return min(chances, _OPPOSITE_BISHOPS + _OPPOSITE_BISHOPS_PER_EXTRA_PAWN * extra_pawns)
    return min(chances, _OPPOSITE_BISHOPS_WITH_PIECES)


@inline
def _scale_by_material(pos: Position) -> int:
    """Return the scale factor of the side that has more material.

    If the side were chosen by the sign of the score, the factor would depend on the weights, and
    the evaluation would no longer be linear in them.
    """
    if popcount(non_pawn_pieces(pos, WHITE) | non_pawn_pieces(pos, BLACK)) > _MOST_PIECES:
        return FULL_SCALE
    lead = material_lead(pos, WHITE)
    if lead == 0:
        return max(_winning_chances(pos, WHITE), _winning_chances(pos, BLACK))
    return _winning_chances(pos, WHITE if lead > 0 else BLACK)


@inline
def spare_bishops(pos: Position, us: Color) -> Bitboard:
    """Return a side's extra bishops, if all its bishops are on squares of one colour.

    One bishop is left out of the result. The others are extra, because they reach no new squares
    and do not help to win. The result is empty if the side has bishops on both colours.
    """
    bishops = pieces(pos, us, BISHOP)
    has_both_colors = (bishops & DARK_SQUARES != 0) & (bishops & ~DARK_SQUARES != 0)
    return EMPTY if has_both_colors else bishops & bishops - 1


@outline
def _scale_without(pos: Position, spare: Bitboard) -> int:
    """Return the scale factor that the position would have without the `spare` bishops."""
    reduced = local(Position)
    reduced.by_type, reduced.by_color = pos.by_type, pos.by_color
    reduced.by_type[BISHOP] ^= spare
    reduced.by_color[WHITE] &= ~spare
    reduced.by_color[BLACK] &= ~spare
    return _scale_by_material(reduced)


@inline
def drawish_scale(pos: Position) -> int:
    """Return the factor, out of `FULL_SCALE`, by which drawish material scales the score down.

    In a pure bishop ending, several bishops on one square colour count as one.
    """
    if not straight_sliders(pos) | pos.by_type[KNIGHT]:
        spare = spare_bishops(pos, WHITE) | spare_bishops(pos, BLACK)
        if spare:
            return _scale_without(pos, spare)
    return _scale_by_material(pos)


@inline
def _can_force_mate(pos: Position) -> bool:
    bishops = pos.by_type[BISHOP]
    has_both_colors = bishops & DARK_SQUARES != 0 and bishops & ~DARK_SQUARES != 0
    return (
        straight_sliders(pos) != 0 or has_both_colors or (bishops != 0 and pos.by_type[KNIGHT] != 0)
    )


@inline
def _is_king_and_pawn(pos: Position) -> bool:
    return popcount(occupied_squares(pos)) == 3 and pos.by_type[PAWN] != 0


@inline
def has_bare_king(pos: Position) -> bool:
    return not (several(pos.by_color[WHITE]) & several(pos.by_color[BLACK]))


@inline
def is_known_ending(pos: Position) -> bool:
    return has_bare_king(pos) and (_can_force_mate(pos) or _is_king_and_pawn(pos))


@inline
def _count_mating_net(state: EvalState, pos: Position, strong: Color) -> None:
    """Count the features that drive a bare king to the edge, or to the bishop's corner."""
    king, bare = king_square(pos, strong), king_square(pos, opponent(strong))
    add_for_side(state, strong, terms.MATING_FORCE[0], 1)
    for piece_type in range(PAWN, QUEEN + 1):
        count_pieces(state, pos, strong, piece_type)
    apart = abs(file_of(king) - file_of(bare)) + abs(rank_of(king) - rank_of(bare))
    add_feature(state, strong, king, terms.KINGS_CLOSE[apart])
    bishops = pos.by_type[BISHOP] ^ spare_bishops(pos, strong)
    if popcount(bishops) == 1 and not straight_sliders(pos):
        add_feature(state, strong, bare, terms.KING_TO_CORNER[_corner_closeness(pos, bare)])
    else:
        off_centre = 6 - edge_distance(file_of(bare)) - edge_distance(rank_of(bare))
        add_feature(state, strong, bare, terms.KING_TO_EDGE[off_centre])


@inline
def _corner_closeness(pos: Position, bare: Square) -> int:
    """Return the king's distance from the long diagonal that the bishop cannot reach.

    The result is highest, 7, in the two corners where the bishop can mate.
    """
    file = file_of(bare) if pos.by_type[BISHOP] & DARK_SQUARES else 7 - file_of(bare)
    return abs(7 - file - rank_of(bare))


@inline
def count_known_ending(state: EvalState, pos: Position) -> None:
    """Count the features of a known ending.

    No other term is counted, because changes in other terms would hide the small score gains that
    guide the search towards mate.
    """
    strong = WHITE if several(pos.by_color[WHITE]) else BLACK
    if not _is_king_and_pawn(pos):
        _count_mating_net(state, pos, strong)
        return
    square = lowest_bit(pos.by_type[PAWN])
    pawn, king = relative_square(strong, square), relative_square(strong, king_square(pos, strong))
    defender = relative_square(strong, king_square(pos, opponent(strong)))
    if pawn_wins(pos.side != strong, pawn, king, defender):
        add_feature(state, strong, square, terms.WINNING_PAWN[rank_of(pawn)])
