"""Where a position settles. A static score says nothing of one in which pieces are being taken."""

from typing import NamedTuple

import chess

from engine.core import Engine
from engine.driver.limits import Limits
from engine.driver.report import Variation
from plumbline.explain import Explanation, Reason, explain
from plumbline.explain.material import Trade, settle
from plumbline.explain.wording import side

_LOOK = Limits(depth=8, nodes=200_000)


class Settled(NamedTuple):
    board: chess.Board  # its move stack leads there
    remark: str  # empty for a position that is quiet as it stands
    final_score: int | None = None  # for White, if the game is over or a mate is forced


def explain_settled(engine: Engine, board: chess.Board) -> tuple[Settled, Explanation]:
    """A game that is over, or a forced mate, is its own reason."""
    end = _settled(engine, board)
    explanation = explain(engine, end.board)
    if end.final_score is not None:
        verdict = [Reason(end.remark, end.final_score, [])]
        explanation = explanation._replace(score=end.final_score, reasons=verdict, themes={})
    return end, explanation


def _settled(engine: Engine, board: chess.Board) -> Settled:
    board = board.copy(stack=False)
    engine.new_game()
    line = engine.search(board, _LOOK).best
    if outcome := _outcome(board, line):
        return outcome
    end = settle(board, line.moves, 0)
    if not (board.is_check() or Trade.between(board, end, board.turn).balance > 0):
        return Settled(board, "")
    state = f"{side(board.turn)} is in check" if board.is_check() else "Material is being taken"
    return Settled(
        end, f"{state}. This is the position after {board.variation_san(end.move_stack)}."
    )


def _outcome(board: chess.Board, line: Variation) -> Settled | None:
    score = line.score if board.turn == chess.WHITE else -line.score
    if board.is_checkmate():
        return Settled(board, f"{side(board.turn)} is checkmated.", score)
    if board.is_stalemate():
        return Settled(board, f"{side(board.turn)} is stalemated: the game is drawn.", 0)
    if board.is_insufficient_material():
        return Settled(board, "Neither side has the material to mate: the game is drawn.", 0)
    if line.mate:
        moves = board.variation_san(line.moves)
        return Settled(board, f"{side(score > 0)} mates in {abs(line.mate)}: {moves}.", score)
    return None
