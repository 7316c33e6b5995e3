"""Evaluation of many python-chess boards in one call. Each board is validated first."""

from engine.board.attacks import KING_ATTACKS
from engine.board.bitboards import (
    EMPTY,
    EVERYWHERE,
    FILE_A,
    FILE_H,
    NO_SQUARE,
    Bitboard,
    bit,
    forward,
    rank_mask,
    relative_square,
)
from engine.board.draws import FIFTY_MOVES
from engine.board.pieces import BLACK, KING, PAWN, ROOK, WHITE, opponent
from engine.board.play import complete_position
from engine.board.position import Position, checks_and_pins, king_square, occupied_squares, pieces
from engine.evaluation.cache import EvaluationCache
from engine.evaluation.evaluate import evaluate
from engine.evaluation.weight_layout import Weights
from engine.native import (
    Array,
    Int32,
    Record,
    array,
    exported,
    inline,
    local,
    popcount,
    record,
)

_E1 = 4


@record
class RawBoard(Record):
    """The fields of a `chess.Board`, copied without any checks."""

    by_type: Array[Bitboard] = array(6)
    black: Bitboard
    white: Bitboard
    castling_rooks: Bitboard
    white_to_move: int
    en_passant: int  # This is 0 if there is no en passant square.
    halfmove_clock: int
    # This is 0 for standard chess. `castling_rooks` may then hold rights whose king or rook is not
    # on its starting square, and `evaluate_boards` drops those rights.
    chess960: int


@record
class _Slot(Record):
    """A wrapper that puts one `Position` on the stack."""

    pos: Position


@inline
def _is_playable(pos: Position) -> bool:
    """Test whether the position is legal enough for compiled code to handle.

    Each side must have one king, no pawn may be on a back rank, and the side that is not to move
    must not be in check. These are the rules of `why_unplayable`. The bitboards must already be
    consistent.
    """
    for color in range(2):
        if popcount(pieces(pos, color, KING)) != 1:
            return False
    if pos.by_type[PAWN] & (rank_mask(WHITE, 0) | rank_mask(BLACK, 0)):
        return False
    waiting = opponent(pos.side)
    kings_touch = KING_ATTACKS[king_square(pos, waiting)] & pos.by_type[KING]
    return not checks_and_pins(pos, waiting)[0] | kings_touch


@inline
def _is_consistent(pos: Position) -> bool:
    """Check that each occupied square has exactly one piece type and one colour."""
    seen = clashes = EMPTY
    for piece_type in range(6):
        clashes |= seen & pos.by_type[piece_type]
        seen |= pos.by_type[piece_type]
    return not clashes | pos.by_color[WHITE] & pos.by_color[BLACK] | seen ^ occupied_squares(pos)


@inline
def _rooks_at_home(pos: Position) -> Bitboard:
    """Return the rooks that could castle in standard chess: in a corner, with the king on e1/e8."""
    rooks = EMPTY
    for color in range(2):
        if king_square(pos, color) == relative_square(color, _E1):
            rooks |= pieces(pos, color, ROOK) & rank_mask(color, 0) & (FILE_A | FILE_H)
    return rooks


@inline
def _follows_double_push(pos: Position, square: int) -> bool:
    """Check that an enemy pawn could just have passed over `square` with a double push."""
    them = opponent(pos.side)
    passed = bit(square & 63) & rank_mask(them, 2)
    is_clear = not (passed | forward(pos.side, passed)) & occupied_squares(pos)
    return is_clear and forward(them, passed) & pieces(pos, them, PAWN) != 0


@exported
def evaluate_boards(
    boards: Array[RawBoard],
    count: int,
    weights: Weights,
    cache: EvaluationCache,
    scores: Array[Int32],
) -> int:
    """Write each board's score, in centipawns for the side to move, to `scores`.

    Return the index of the first unplayable board, or `count` if all were evaluated.
    """
    pos = local(_Slot).pos
    for index in range(count):
        board = boards[index]
        for piece_type in range(6):
            pos.by_type[piece_type] = board.by_type[piece_type]
        pos.by_color[WHITE], pos.by_color[BLACK] = board.white, board.black
        pos.side = WHITE if board.white_to_move else BLACK
        if not (_is_consistent(pos) and _is_playable(pos)):
            return index
        possible = EVERYWHERE if board.chess960 else _rooks_at_home(pos)
        pos.castling_rooks = board.castling_rooks & possible
        pos.halfmove_clock = max(min(board.halfmove_clock, FIFTY_MOVES), 0)
        is_possible = _follows_double_push(pos, board.en_passant)
        pos.en_passant = board.en_passant & 63 if is_possible else NO_SQUARE
        complete_position(pos)
        scores[index] = evaluate(pos, weights, cache)
    return count
