"""Credit for an only move or a sound sacrifice. It is rare, so that it means something."""

from collections.abc import Callable
from typing import NamedTuple

import chess

from engine.driver.report import Variation
from plumbline.explain.sacrifice import sacrifice_in
from plumbline.explain.words import scored
from plumbline.review.scale import THRESHOLDS, Mark, Score

ONLY_MOVE, SACRIFICE = "only_move", "sacrifice"
CREDIT_NAMES = {ONLY_MOVE: "Only move", SACRIFICE: "Sound sacrifice"}

# A sacrifice is of at least this many pawns, and leaves its player no worse than this.
_LEAST_SACRIFICE, _SOUND = 2, -50
# A player who is lost after an only move has saved nothing.
_LOST = -200
# Where a quiet move wins by this much, to give a piece away takes no courage.
_WON_ANYWAY = 500
_FEW_MOVES = 3
_ONLY_MOVE_MARGIN = THRESHOLDS[Mark.BLUNDER] + THRESHOLDS[Mark.INACCURACY]


class Credit(NamedTuple):
    kind: str
    text: str  # follows the move as its subject: "gives up the exchange"


def credit_for(
    board: chess.Board, best: Variation, reply: Variation, next_best: Callable[[], Variation | None]
) -> Credit | None:
    """For a player who found the first move of `best`. `reply` is the search after it.

    `next_best` searches the other moves, and is called only if credit may be due.
    """
    # Of the searches before and after the move, the less hopeful one is believed.
    score = min(Score.found(best, chess.WHITE), Score.found(reply, chess.BLACK), key=lambda x: x[0])
    if score.centipawns < _LOST or board.is_repetition(2):
        return None
    offer = sacrifice_in(board, best) if score.centipawns >= _SOUND else None
    offer = offer if offer and offer.pawns >= _LEAST_SACRIFICE else None
    if not offer and _is_obvious(board, best.moves[0]) or not (other := next_best()):
        return None
    otherwise = Score.found(other, chess.WHITE)
    if offer:
        # A piece that goes whatever is played is lost, not given.
        is_choice = sacrifice_in(board, other) is None and otherwise.chances < score.chances
        is_needed = otherwise.centipawns < _WON_ANYWAY or score.mates and not otherwise.mates
        if is_choice and is_needed:
            mate = f", and mates in {best.mate}" if score.mates else ""
            return Credit(SACRIFICE, f"gives up {offer.given}{mate}")
    if score.chances - otherwise.chances >= _ONLY_MOVE_MARGIN:
        name = board.san(other.moves[0])
        return Credit(ONLY_MOVE, f"the next best, {name}, scores {scored(other, board.turn)}")
    return None


def _is_obvious(board: chess.Board, move: chess.Move) -> bool:
    """Anyone gets out of check, takes, promotes, mates, and saves a piece that is attacked."""
    if board.is_check() or board.is_capture(move) or move.promotion:
        return True
    if board.legal_moves.count() <= _FEW_MOVES:
        return True
    is_fleeing = board.is_attacked_by(not board.turn, move.from_square)
    board = board.copy(stack=False)
    board.push(move)
    return is_fleeing or board.is_checkmate()
