"""Recognisers for endings that theory says are drawn, although one side has more material.

With one pawn left, a single square often decides the result, which a linear evaluation cannot
express. The search scales these scores down but keeps searching, so it still finds the exceptions
that lead to a mate or a simpler win.
"""

from engine.board.attacks import PAWN_ATTACKS
from engine.board.bitboards import (
    DISTANCE,
    Square,
    edge_distance,
    file_of,
    rank_of,
    relative_square,
    several,
)
from engine.board.pieces import BLACK, KNIGHT, PAWN, QUEEN, ROOK, WHITE, Color, opponent
from engine.board.position import (
    Position,
    king_square,
    non_pawn_pieces,
    occupied_squares,
    pieces,
    straight_sliders,
)
from engine.evaluation.families.endings import is_rook_pawn_fortress, spare_bishops
from engine.evaluation.families.material import piece_points
from engine.evaluation.zones import FILE_AHEAD
from engine.native import Record, inline, local, lowest_bit, outline, popcount, record

_MOST_PIECES = 5
_SECOND, _FOURTH, _SIXTH, _SEVENTH = 1, 3, 5, 6
_ROOK_FILE, _BISHOP_FILE = 0, 2


@record
class _Ending(Record):
    """The key squares of an ending with one pawn, oriented so that the pawn moves up the board."""

    owner: Color
    pawn: Square
    promotion: Square
    own_king: Square  # This is the king of the side that has the pawn.
    other_king: Square


@inline
def _is_blockaded(ending: _Ending) -> bool:
    """Test whether the defending king is in front of the pawn, as in the Philidor position."""
    king, pawn = ending.other_king, ending.pawn
    return abs(file_of(king) - file_of(pawn)) <= 1 and rank_of(king) > rank_of(pawn)


@inline
def _is_drawn_rook_pawn(pos: Position, ending: _Ending) -> bool:
    """Detect the drawn rook endings with a rook pawn.

    One kind is a Vancura-like defence against a pawn that has not passed the sixth rank. In the
    other kind, the pawn is on the seventh rank and its own rook is stuck in front of it.
    """
    king, pawn = ending.other_king, ending.pawn
    if edge_distance(file_of(pawn)) != _ROOK_FILE:
        return False
    if rank_of(pawn) <= _SIXTH:
        return rank_of(king) >= _SIXTH
    is_tied = (
        pieces(pos, ending.owner, ROOK) & FILE_AHEAD[ending.owner][lowest_bit(pos.by_type[PAWN])]
    )
    return is_tied != 0 and rank_of(king) == _SEVENTH and DISTANCE[king][pawn] >= 6


@inline
def _draws_against_queen(pos: Position, ending: _Ending) -> bool:
    """Detect the draw of a rook pawn or bishop pawn on the seventh rank against a queen.

    The pawn must be supported by its own king, and the enemy king must be far away. The defence
    relies on stalemate.
    """
    file, promotion = (
        edge_distance(file_of(ending.pawn)),
        relative_square(ending.owner, ending.promotion),
    )
    if rank_of(ending.pawn) != _SEVENTH or (file != _ROOK_FILE and file != _BISHOP_FILE):
        return False
    is_supported = DISTANCE[ending.own_king][ending.promotion] <= 1 + (file == _BISHOP_FILE)
    is_far = DISTANCE[ending.other_king][ending.pawn] >= 4
    return is_supported and is_far and lowest_bit(pos.by_type[QUEEN]) != promotion


@inline
def _draws_against_rook(pos: Position, ending: _Ending) -> bool:
    """Detect the draw of a pawn against a rook, in which the rook must be given up for the pawn.

    The pawn must be supported by its own king, and the enemy king must be too far away to help.
    """
    if rank_of(ending.pawn) < _FOURTH or DISTANCE[ending.own_king][ending.pawn] > 1:
        return False
    needed = DISTANCE[ending.pawn][ending.promotion] + DISTANCE[ending.own_king][ending.promotion]
    return DISTANCE[ending.other_king][ending.promotion] > needed - (pos.side == ending.owner)


@inline
def _is_rook_fortress(pos: Position, ending: _Ending) -> bool:
    """Detect the fortress of rook and pawn against queen.

    The pawn, still on its starting square, defends the rook. The rook stops the enemy king from
    crossing the third rank.
    """
    holds_rook = PAWN_ATTACKS[ending.owner][lowest_bit(pos.by_type[PAWN])] & pos.by_type[ROOK]
    is_home = rank_of(ending.pawn) == _SECOND and edge_distance(file_of(ending.pawn)) != _ROOK_FILE
    is_barred = rank_of(ending.own_king) <= _SECOND and rank_of(ending.other_king) > _SECOND + 1
    return holds_rook != 0 and is_home and is_barred and DISTANCE[ending.own_king][ending.pawn] == 1


@outline
def _is_drawn_with_one_pawn(pos: Position) -> bool:
    ending, us = local(_Ending), WHITE if pieces(pos, WHITE, PAWN) else BLACK
    ending.owner, ending.pawn = us, relative_square(us, lowest_bit(pos.by_type[PAWN]))
    ending.promotion, them = 56 + file_of(ending.pawn), opponent(us)
    ending.own_king = relative_square(us, king_square(pos, us))
    ending.other_king = relative_square(us, king_square(pos, them))
    if popcount(non_pawn_pieces(pos, them)) != 1:
        return False
    has_queen, has_rook = pieces(pos, them, QUEEN) != 0, pieces(pos, them, ROOK) != 0
    if not non_pawn_pieces(pos, us):
        return (
            _draws_against_queen(pos, ending)
            if has_queen
            else has_rook and _draws_against_rook(pos, ending)
        )
    if piece_points(pos, us) != piece_points(pos, them):
        return has_queen and _is_rook_fortress(pos, ending)
    return _is_blockaded(ending) or (has_rook and _is_drawn_rook_pawn(pos, ending))


@inline
def is_standard_draw(pos: Position) -> bool:
    is_small = popcount(occupied_squares(pos)) <= _MOST_PIECES
    return is_small and popcount(pos.by_type[PAWN]) == 1 and _is_drawn_with_one_pawn(pos)


@outline
def cannot_win(pos: Position, us: Color) -> bool:
    """Test whether `us` has too little material to force a win.

    A mate may still be possible after a blunder, or if the enemy king is trapped in a corner. The
    search finds those mates without help from the evaluation.
    """
    them, ours = opponent(us), non_pawn_pieces(pos, us)
    if pieces(pos, us, PAWN):
        return not several(pos.by_color[them]) and is_rook_pawn_fortress(pos, us)
    if ours & straight_sliders(pos):
        is_one_on_one = popcount(occupied_squares(pos)) == 4 and not several(ours)
        return is_one_on_one and (several(pos.by_type[ROOK]) or several(pos.by_type[QUEEN]))
    # Two knights can force mate only if the defender has a pawn, whose moves prevent stalemate.
    is_two_knights = popcount(ours) == 2 and ours == pieces(pos, us, KNIGHT)
    is_one_minor = not several(ours ^ spare_bishops(pos, us))
    return is_one_minor or (is_two_knights and not pos.by_type[PAWN])
