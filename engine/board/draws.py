"""Draws by insufficient material, the fifty-move rule and repetition."""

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
    """Test whether neither side has enough material to mate.

    That is so if the only pieces besides the kings are a single minor piece, or bishops that all
    stand on squares of one colour.
    """
    if pos.by_type[PAWN] | straight_sliders(pos):
        return False
    knights, bishops = pos.by_type[KNIGHT], pos.by_type[BISHOP]
    if knights:
        return not several(knights | bishops)
    return not bishops & DARK_SQUARES or not bishops & ~DARK_SQUARES


@inline
def is_fifty_move_draw(pos: Position) -> bool:
    """Apply the fifty-move rule. Checkmate on the last move takes precedence over it."""
    return pos.halfmove_clock >= FIFTY_MOVES and (not pos.checkers or count_legal_moves(pos) > 0)


@inline
def is_repetition(pos: Position, keys: Array[Key], now: int, searched_plies: int) -> bool:
    """Test for threefold repetition. `now` is the index of this position in `keys`.

    If the position already occurred inside the search (the last `searched_plies` plies), a single
    repetition counts as a draw, because the side that chose to repeat could do so again.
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
    """Test whether one move turns `pos` into `earlier`.

    There must have been no capture or pawn move between the two positions.
    """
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
