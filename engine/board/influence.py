"""Classifies our moves by their effect on the opponent's legal replies, to speed up perft.

After most of our moves, the opponent has exactly the same replies as after a null move. Perft
counts those replies once, and does not need to make these moves.
"""

from engine.board.attacks import BETWEEN, KING_ATTACKS, KNIGHT_ATTACKS, pawn_attacks, piece_attacks
from engine.board.bitboards import (
    EMPTY,
    Bitboard,
    Square,
    bit,
    forward,
    rank_mask,
    several,
    sideways,
    squares,
)
from engine.board.movegen import king_destinations
from engine.board.moves import MAX_MOVES, NORMAL, MoveList, kind_of, origin_of, target_of
from engine.board.pieces import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    Color,
    PieceType,
    opponent,
    type_of,
)
from engine.board.position import (
    Position,
    diagonal_sliders,
    king_square,
    moved_piece,
    occupied_squares,
    pieces,
    straight_sliders,
)
from engine.board.sliders import bishop_attacks, bishop_rays, rook_attacks, rook_rays
from engine.native import Array, Record, array, inline, local, record


@record
class _Influence(Record):
    """The squares on which our moves can change the opponent's legal replies.

    A move "touches" a square if that square is its origin or its target.
    """

    # The index is the type of our moving piece. A move that touches one of these squares may
    # capture, check, pin, restrict the enemy king or allow en passant. Perft has to make such a
    # move on the board to count the replies.
    critical: Array[Bitboard] = array(6)
    # A move that touches one of these squares may block or unblock an enemy pawn or slider.
    blocking: Bitboard


@record
class BlockingMoves(Record):
    """A list of our moves whose only effect is to block or unblock enemy pawns and sliders.

    After these moves, perft needs to count only the opponent's pawn and slider moves again. Each
    entry of `squares` is a bitboard that holds one move's origin and target.
    """

    count: int
    squares: Array[Bitboard] = array(MAX_MOVES)


@inline
def _attacks_of_all(like: PieceType, sliders: Bitboard, occupied: Bitboard) -> Bitboard:
    reached = EMPTY
    for square in squares(sliders):
        reached |= piece_attacks(like, square, occupied)
    return reached


@inline
def _pawn_and_slider_paths(pos: Position, them: Color) -> Bitboard:
    pawns, theirs, occupied = pieces(pos, them, PAWN), pos.by_color[them], occupied_squares(pos)
    steps = forward(them, pawns)
    way = steps | forward(them, steps & rank_mask(them, 2)) | pawn_attacks(them, pawns)
    way |= _attacks_of_all(BISHOP, diagonal_sliders(pos) & theirs, occupied)
    return way | _attacks_of_all(ROOK, straight_sliders(pos) & theirs, occupied)


@inline
def _checking_squares(pos: Position, like: PieceType, them: Color, king: Square) -> Bitboard:
    """Return the squares from which our slider would check the enemy king or pin a piece to it."""
    occupied = occupied_squares(pos)
    shields = piece_attacks(like, king, occupied) & pos.by_color[them]
    return piece_attacks(like, king, occupied ^ shields)


@inline
def _discovery_lines(pos: Position, them: Color, king: Square) -> Bitboard:
    """Return the squares between the enemy king and each of our sliders that is in line with it.

    Any piece of ours that leaves or enters these squares may create or end a check or a pin. A
    line with two or more enemy pieces on it is left out, because no check or pin is possible there.
    """
    snipers = bishop_rays(king) & diagonal_sliders(pos) | rook_rays(king) & straight_sliders(pos)
    lines = EMPTY
    for sniper in squares(snipers & pos.by_color[opponent(them)]):
        line = BETWEEN[king][sniper]
        lines |= EMPTY if several(line & pos.by_color[them]) else line
    return lines


@inline
def _find_influence(influence: _Influence, pos: Position, them: Color) -> None:
    king, zone = king_square(pos, them), king_destinations(pos, them)
    occupied, ours = occupied_squares(pos) ^ bit(king), pos.by_color[opponent(them)]
    # Find the squares from which each of our piece types would attack `zone`, which holds the
    # squares that the enemy king might move to.
    diagonals = straights = steps = EMPTY
    leaps = KNIGHT_ATTACKS[king]
    for square in squares(zone):
        diagonals |= bishop_attacks(square, occupied)
        straights |= rook_attacks(square, occupied)
        leaps |= KNIGHT_ATTACKS[square]
        steps |= KING_ATTACKS[square]
    for_all = pos.by_color[them] | zone | _discovery_lines(pos, them, king)
    # A piece can block our slider's attack on `zone` only on a square that the slider attacks, and
    # that also has an open line to a square of `zone`.
    for_all |= diagonals & _attacks_of_all(BISHOP, diagonal_sliders(pos) & ours, occupied)
    for_all |= straights & _attacks_of_all(ROOK, straight_sliders(pos) & ours, occupied)
    en_passant = sideways(pieces(pos, them, PAWN) & rank_mask(them, 4))
    critical = influence.critical
    critical[PAWN] = for_all | pawn_attacks(them, zone | bit(king)) | en_passant
    critical[KNIGHT] = for_all | leaps
    critical[BISHOP] = for_all | diagonals | _checking_squares(pos, BISHOP, them, king)
    critical[ROOK] = for_all | straights | _checking_squares(pos, ROOK, them, king)
    critical[QUEEN] = critical[BISHOP] | critical[ROOK]
    critical[KING] = for_all | steps
    influence.blocking = _pawn_and_slider_paths(pos, them)


@inline
def filter_moves(pos: Position, us: Color, legal: MoveList, blocking: BlockingMoves) -> None:
    """Keep in `legal` only the moves that perft has to make on the board.

    The moves that only block or unblock enemy pawns and sliders go to `blocking`. All other moves
    are dropped, because they do not change the opponent's replies. `us` must not be in check.
    """
    influence = local(_Influence)
    _find_influence(influence, pos, opponent(us))
    kept = blockers = 0
    for index in range(legal.count):
        move = legal.moves[index]
        touched = bit(origin_of(move)) | bit(target_of(move))
        is_critical = touched & influence.critical[type_of(moved_piece(pos, move))] != 0
        is_critical |= kind_of(move) != NORMAL
        legal.moves[kept], blocking.squares[blockers] = move, touched
        kept += is_critical
        blockers += (touched & influence.blocking != 0) & (not is_critical)
    legal.count, blocking.count = kept, blockers
