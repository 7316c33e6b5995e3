"""Which of our quiet moves leave the opponent with exactly the moves that it has now.

Perft counts the replies to all of those at once, by counting the replies to a pass.
"""

from engine.board.attacks import KNIGHT_ATTACKS, pawn_attacks, piece_attacks
from engine.board.bitboards import Bitboard, forward, rank_mask, sideways, squares
from engine.board.movegen import king_destinations
from engine.board.pieces import KING, PAWN, QUEEN, Color
from engine.board.position import (
    Position,
    diagonal_sliders,
    king_square,
    occupied_squares,
    pieces,
    straight_sliders,
)
from engine.board.sliders import bishop_attacks, bishop_rays, rook_attacks, rook_rays
from engine.native import inline


@inline
def _in_their_way(pos: Position, them: Color) -> Bitboard:
    """Where a piece of ours blocks, frees or feeds one of their pawns or sliders."""
    pawns, occupied = pieces(pos, them, PAWN), occupied_squares(pos)
    steps = forward(them, pawns)
    en_passant = sideways(pawns & rank_mask(them, 4))
    way = steps | forward(them, steps & rank_mask(them, 2)) | pawn_attacks(them, pawns) | en_passant
    for square in squares(diagonal_sliders(pos) & pos.by_color[them]):
        way |= bishop_attacks(square, occupied)
    for square in squares(straight_sliders(pos) & pos.by_color[them]):
        way |= rook_attacks(square, occupied)
    return way


@inline
def sensitive_squares(pos: Position, them: Color) -> tuple[Bitboard, Bitboard]:
    """An ordinary move that neither leaves nor enters these changes nothing for `them`.

    The second set is for a knight's move, and the first for any other.
    """
    king, occupied = king_square(pos, them), occupied_squares(pos) ^ pieces(pos, them, KING)
    zone = king_destinations(pos, them)
    captures, pins = pos.by_color[them], bishop_rays(king) | rook_rays(king)
    sensitive, leaps = captures | pins | zone | _in_their_way(pos, them), KNIGHT_ATTACKS[king]
    for square in squares(zone):
        sensitive |= piece_attacks(QUEEN, square, occupied)
        leaps |= KNIGHT_ATTACKS[square]
    return sensitive, sensitive | leaps
