"""Annotating a game: a score for each move, and a mark and a better line for each error."""

import math
import re
from collections.abc import Iterator

import chess
import chess.pgn

from engine.core import Engine
from engine.limits import Limits
from engine.notation.pgn import comments_of, set_comments
from engine.report import Variation

# By the share of a point that the move gives away.
_MARKS = (
    (0.25, chess.pgn.NAG_BLUNDER, "Blunder"),
    (0.15, chess.pgn.NAG_MISTAKE, "Mistake"),
    (0.08, chess.pgn.NAG_DUBIOUS_MOVE, "Inaccuracy"),
)
_MOVE_ASSESSMENTS = frozenset(range(1, 7))
# Gentler than the engine's own record, since people convert an advantage less surely.
_HUMAN_SCALE = 250
_BETTER_LINE_PLIES = 8
_OLD_REMARKS = re.compile(r"\[%eval [^\]]*\]|(Blunder|Mistake|Inaccuracy): \S+ was better\.")


def winning_chances(score: int) -> float:
    return 0.5 + 0.5 * math.tanh(score / (2 * _HUMAN_SCALE))


def score_text(line: Variation, turn: chess.Color) -> str:
    """For White, as `[%eval]` has it: `0.25`, or `#-3`."""
    sign = 1 if turn == chess.WHITE else -1
    return f"{sign * line.score / 100:.2f}" if line.mate is None else f"#{sign * line.mate}"


def annotate(engine: Engine, game: chess.pgn.Game, limits: Limits) -> Iterator[int]:
    """Changes the main line in place, giving White's score at the start and after each move."""
    engine.new_game()
    board = game.board()
    before = engine.search(board, limits).best
    yield before.score if board.turn == chess.WHITE else -before.score
    for node in list(game.mainline()):
        if not node.move and board.is_check():
            return  # Nothing can be said of a game in which a king is left to be taken.
        better = board.san(before.moves[0]) if before.moves else ""
        board.push(node.move)
        after = engine.search(board, limits).best
        remarks = [] if board.is_checkmate() else [f"[%eval {score_text(after, board.turn)}]"]
        loss = winning_chances(before.score) - winning_chances(-after.score)
        if node.move and before.moves[:1] != [node.move] and (name := _mark(node, before, loss)):
            remarks.append(f"{name}: {better} was better.")
        kept = [_OLD_REMARKS.sub("", comment).strip() for comment in comments_of(node)]
        set_comments(node, [" ".join(remarks), *kept])
        before = after
        yield after.score if board.turn == chess.WHITE else -after.score


def _mark(node: chess.pgn.ChildNode, best: Variation, loss: float) -> str | None:
    """The author's own mark and variations stay as they are."""
    for threshold, nag, name in _MARKS:
        if loss >= threshold:
            if not node.nags & _MOVE_ASSESSMENTS:
                node.nags.add(nag)
            if not node.parent.has_variation(best.moves[0]):
                node.parent.add_line(best.moves[:_BETTER_LINE_PLIES])
            return name
    return None
