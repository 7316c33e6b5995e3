"""Awards credit ("!") for an only move or a sound sacrifice. Strict rules keep credit rare."""

from collections.abc import Callable
from typing import NamedTuple

import chess

from engine.driver.report import Variation
from plumbline.explain.material import after
from plumbline.explain.sacrifice import sacrifice_in
from plumbline.explain.words import scored
from plumbline.review.scale import THRESHOLDS, Mark, Score

ONLY_MOVE, SACRIFICE = "only_move", "sacrifice"
CREDIT_NAMES = {ONLY_MOVE: "Only move", SACRIFICE: "Sound sacrifice"}

# A sacrifice must give up material worth at least _MIN_SACRIFICE pawns. It is sound if the player's
# score is still at least _SOUND centipawns.
_MIN_SACRIFICE, _SOUND = 2, -50
# A move earns no credit if the player's score is below this many centipawns.
_LOST = -200
# A sacrifice earns no credit if another move scores at least this many centipawns.
_WON_ANYWAY = 500
_FEW_MOVES = 3
_ONLY_MOVE_MARGIN = THRESHOLDS[Mark.BLUNDER] + THRESHOLDS[Mark.INACCURACY]


class Credit(NamedTuple):
    kind: str
    text: str  # This phrase describes the move, as in "gives up the exchange".


def credit_for(
    board: chess.Board, best: Variation, reply: Variation, next_best: Callable[[], Variation | None]
) -> Credit | None:
    """Return why the first move of `best` earns a "!", or None if it does not.

    `reply` is the search result for the position after that move. `next_best` searches the other
    moves, and is called only if the move could earn credit.
    """
    # The searches before and after the move each give a score for the mover. Use the lower one, so
    # that both searches must support the credit.
    score = min(Score.found(best, chess.WHITE), Score.found(reply, chess.BLACK), key=lambda x: x[0])
    if score.centipawns < _LOST or board.is_repetition(2):
        return None
    offer = sacrifice_in(board, best) if score.centipawns >= _SOUND else None
    offer = offer if offer and offer.pawns >= _MIN_SACRIFICE else None
    if not offer and _is_obvious(board, best.moves[0]) or not (other := next_best()):
        return None
    otherwise = Score.found(other, chess.WHITE)
    if offer:
        # The move does not count as a sacrifice if the next best move also loses material.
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
    """Return whether any player would find the move, such as an escape, a capture or a mate."""
    if board.is_check() or board.is_capture(move) or move.promotion:
        return True
    if board.legal_moves.count() <= _FEW_MOVES:
        return True
    is_fleeing = board.is_attacked_by(not board.turn, move.from_square)
    return is_fleeing or after(board, move).is_checkmate()
