"""The three ways in which a game is drawn with moves still to play."""

from engine.board.attacks import piece_attacks
from engine.board.bitboards import DARK_SQUARES, contains, several
from engine.board.movegen import count_legal_moves
from engine.board.pieces import BISHOP, KNIGHT, PAWN, type_of
from engine.board.position import Position, occupied_squares, straight_sliders
from engine.board.zobrist import BLACK_TO_MOVE_KEY, PIECE_KEYS, Key
from engine.native import Array, inline, lowest_bit, popcount

FIFTY_MOVES = 100


@inline
def is_insufficient_material(pos: Position) -> bool:
    """No sequence of moves can mate: a lone minor piece, or only bishops of one shade."""
    if pos.by_type[PAWN] | straight_sliders(pos):
        return False
    knights, bishops = pos.by_type[KNIGHT], pos.by_type[BISHOP]
    if knights:
        return not several(knights | bishops)
    return not bishops & DARK_SQUARES or not bishops & ~DARK_SQUARES


@inline
def is_fifty_move_draw(pos: Position) -> bool:
    """A mate delivered on the last move stands."""
    return pos.halfmove_clock >= FIFTY_MOVES and (not pos.checkers or count_legal_moves(pos) > 0)


@inline
def is_repetition(pos: Position, keys: Array[Key], now: int, searched_plies: int) -> bool:
    """Whether this position, whose place in `keys` is `now`, stands for the third time.

    Within the last `searched_plies` the second time is enough: whoever chose to repeat can do it
    again.
    """
    seen_before = False
    for distance in range(4, min(pos.reversible_plies, now) + 1, 2):
        if keys[now - distance] == pos.key:
            if seen_before or distance < searched_plies:
                return True
            seen_before = True
    return False


@inline
def is_one_move_from(pos: Position, earlier: Position) -> bool:
    """Whether a move leads back to `earlier`, since which no pawn moved and nothing was taken."""
    ours = pos.by_color[pos.side]
    changed = ours ^ earlier.by_color[pos.side]
    if popcount(changed) != 2:
        return False
    origin, target = lowest_bit(changed & ours), lowest_bit(changed & ~ours)
    piece = pos.piece_on[origin]
    step = PIECE_KEYS[piece][origin] ^ PIECE_KEYS[piece][target] ^ BLACK_TO_MOVE_KEY
    if pos.key ^ step != earlier.key:
        return False
    return contains(piece_attacks(type_of(piece), origin, occupied_squares(pos)), target)


@inline
def is_draw(pos: Position, keys: Array[Key], now: int, searched_plies: int) -> bool:
    return (
        is_repetition(pos, keys, now, searched_plies)
        or is_fifty_move_draw(pos)
        or is_insufficient_material(pos)
    )
