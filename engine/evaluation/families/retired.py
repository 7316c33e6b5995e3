"""The terms that were replaced by the weights for any two pieces on their squares (`pairs`).

These terms are counted only for an old weights file that still has weights for them.
"""

from engine.board.attacks import piece_attacks
from engine.board.bitboards import Square, file_of, rank_of, squares
from engine.board.pieces import KING, KNIGHT, PAWN, Color, PieceType, opponent, type_of
from engine.board.position import Position, non_pawn_pieces, pieces
from engine.evaluation import terms
from engine.evaluation.families.activity import (
    blockers_of,
    map_pawn_and_king_attacks,
    useful_squares,
)
from engine.evaluation.orientation import on_opposite_wings, pattern_around
from engine.evaluation.state import EvalState, add_feature
from engine.evaluation.zones import ENEMY_HALF
from engine.native import Array, UInt8, inline, popcount, table


def _offset(king: Square, square: Square) -> int:
    """Encode where `square` lies relative to `king`, as an index of `axes.OFFSET`."""
    return 8 * (rank_of(square) - rank_of(king) + 7) + abs(file_of(square) - file_of(king))


_OFFSET: Array[Array[UInt8]] = table(UInt8, (64, 64), _offset)


@inline
def _count_place(
    state: EvalState, pos: Position, us: Color, piece_type: PieceType, square: Square
) -> None:
    them, view = opponent(us), state.view[us]
    seen = square ^ view
    if on_opposite_wings(state):
        add_feature(state, us, square, terms.OPPOSITE_WINGS[piece_type, seen])
    if piece_type != KING:
        offset = _OFFSET[state.king[us] ^ view][seen]
        add_feature(state, us, square, terms.NEAR_OWN_KING[piece_type, offset])
    offset = _OFFSET[state.king[them] ^ view][seen]
    add_feature(state, us, square, terms.NEAR_ENEMY_KING[piece_type, offset])
    own = pattern_around(state, us, square, pieces(pos, us, PAWN))
    add_feature(state, us, square, terms.OWN_PAWNS_AROUND[piece_type, own])
    enemy = pattern_around(state, us, square, pieces(pos, them, PAWN))
    add_feature(state, us, square, terms.ENEMY_PAWNS_AROUND[piece_type, enemy])


@inline
def count_retired_pawns_and_king(state: EvalState, pos: Position, us: Color) -> None:
    """Count the pawn and king terms that only old weights files use. Their sum is cached."""
    for square in squares(pos.by_color[us] & ~non_pawn_pieces(pos, us)):
        _count_place(state, pos, us, type_of(pos.piece_on[square]), square)


@inline
def count_retired_pieces(state: EvalState, pos: Position, us: Color) -> None:
    map_pawn_and_king_attacks(state, pos, opponent(us))
    forward = useful_squares(state, pos, us) & ENEMY_HALF[us]
    for square in squares(non_pawn_pieces(pos, us)):
        piece_type = type_of(pos.piece_on[square])
        _count_place(state, pos, us, piece_type, square)
        moves = piece_attacks(piece_type, square, blockers_of(pos, us, piece_type)) & forward
        add_feature(state, us, square, terms.FORWARD_MOBILITY[piece_type - KNIGHT, popcount(moves)])
