"""Checks, and how near they come to mate, judged without making a move."""

from engine.board.attacks import BETWEEN, KING_ATTACKS, PAWN_ATTACKS, piece_attacks
from engine.board.bitboards import Bitboard, Square, bit, squares
from engine.board.moves import Move, origin_of, target_of
from engine.board.pieces import (
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    Color,
    Piece,
    color_of,
    opponent,
    type_of,
)
from engine.board.position import (
    Position,
    attackers_of,
    king_square,
    moved_piece,
    occupied_squares,
    officers,
    pieces,
)
from engine.native import compiled, inline


@inline
def _attacks(piece: Piece, square: Square, occupied: Bitboard) -> Bitboard:
    if type_of(piece) == PAWN:
        return PAWN_ATTACKS[color_of(piece)][square]
    return piece_attacks(type_of(piece), square, occupied)


@inline
def checks_directly(pos: Position, move: Move) -> bool:
    """Whether the piece that moves will attack the king. Castling and promotion are not seen."""
    piece, king = moved_piece(pos, move), pieces(pos, opponent(pos.side), KING)
    attacks = _attacks(piece, target_of(move), occupied_squares(pos))
    return attacks & king != 0 and type_of(piece) != KING


@compiled
def _leaves_flights(pos: Position, origin: Square, target: Square, count: int) -> bool:
    """Whether the king has `count` moves after this check. Taking the checker may be one."""
    piece = pos.piece_on[origin]
    us, them = color_of(piece), opponent(color_of(piece))
    king, others = king_square(pos, them), pos.by_color[us] ^ bit(origin)
    occupied = occupied_squares(pos) ^ bit(origin) ^ bit(king) | bit(target)
    open_squares = KING_ATTACKS[king] & (~pos.by_color[them] | bit(target))
    for square in squares(open_squares & ~_attacks(piece, target, occupied)):
        count -= attackers_of(pos, square, occupied) & others == 0
        if count == 0:
            return True
    return False


@inline
def is_forcing_check(pos: Position, move: Move) -> bool:
    """A direct check that leaves the king at most one move."""
    origin, target = origin_of(move), target_of(move)
    return checks_directly(pos, move) and not _leaves_flights(pos, origin, target, 2)


@inline
def _can_parry(pos: Position, color: Color, origin: Square, target: Square) -> bool:
    """Whether any piece but the king attacks the checker, or an officer can step in between."""
    occupied = occupied_squares(pos) ^ bit(origin) | bit(target)
    blockers = officers(pos, color) & ~bit(target)
    if attackers_of(pos, target, occupied) & (blockers | pieces(pos, color, PAWN)):
        return True
    for square in squares(BETWEEN[king_square(pos, color)][target]):
        if attackers_of(pos, square, occupied) & blockers:
            return True
    return False


@compiled
def faces_mate(pos: Position, color: Color) -> bool:
    """Whether an enemy officer can mate in one, whoever is to move. It ignores pins."""
    king, them, occupied = king_square(pos, color), opponent(color), occupied_squares(pos)
    for piece_type in range(KNIGHT, QUEEN + 1):
        posts = piece_attacks(piece_type, king, occupied) & ~pos.by_color[them]
        for origin in squares(pieces(pos, them, piece_type)):
            for target in squares(piece_attacks(piece_type, origin, occupied) & posts):
                parried = _can_parry(pos, color, origin, target)
                if not parried and not _leaves_flights(pos, origin, target, 1):
                    return True
    return False
