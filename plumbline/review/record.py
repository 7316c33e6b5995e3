"""The one record of each move, from which the PGN, the graph, the page and the JSON are drawn."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import chess
import chess.pgn

from engine.driver.report import Variation
from engine.notation.pgn import comments_of
from plumbline.review.scale import Mark, Score, move_accuracy
from plumbline.review.verdict import Explainer, judge

LINE_PLIES = 8
_COMMAND = re.compile(r"\[%[^\]]*\]")


class Step(NamedTuple):
    """A move, and the position that it leads to."""

    move: chess.Move
    number: int
    color: chess.Color
    san: str
    fen: str

    def as_json(self) -> dict[str, Any]:
        side = chess.COLOR_NAMES[self.color]
        return {
            "number": self.number,
            "side": side,
            "san": self.san,
            "uci": self.move.uci(),
            "fen": self.fen,
        }


class MoveRecord(NamedTuple):
    played: Step
    best: str  # in SAN
    before: Score  # with the best move
    score: Score
    centipawns_lost: int
    accuracy: float
    mark: Mark | None
    why: str
    better: list[Step]  # these two lines are given for a marked move only
    refutation: list[Step]
    nags: list[int]  # these two are the author's own
    comment: str

    def as_json(self) -> dict[str, Any]:
        return self.played.as_json() | {
            **score_as_json(self.score),
            "best": self.best,
            "loss": self.centipawns_lost,
            "accuracy": round(self.accuracy, 1),
            "mark": self.mark,
            "why": self.why,
            "better": [step.as_json() for step in self.better],
            "refutation": [step.as_json() for step in self.refutation],
            "nags": self.nags,
            "comment": self.comment,
        }


class GameRecord(NamedTuple):
    tags: dict[str, str]
    fen: str
    first_ply: int
    score: Score  # at the start
    comment: str
    moves: list[MoveRecord]

    @property
    def title(self) -> str:
        return f"{self.tags['White']} - {self.tags['Black']}  {self.tags['Result']}"

    @property
    def scores(self) -> list[Score]:
        return [self.score, *(move.score for move in self.moves)]


def score_as_json(score: Score) -> dict[str, Any]:
    centipawns = score.centipawns if score.mate is None else None
    return {"score": centipawns, "mate": score.mate, "chances": round(score.chances, 4)}


def search_backwards(
    end: chess.Board, search: Callable[[chess.Board], Variation]
) -> Iterator[Variation]:
    """From the last position to the first, so that each search knows what came of the game."""
    board = end.copy()
    yield search(board)
    while board.move_stack:
        board.pop()
        yield search(board)


def record_game(game: chess.pgn.Game, lines: list[Variation], explain: Explainer) -> GameRecord:
    """`lines` has the best line of each position in turn."""
    board, moves = game.board(), []
    fen, score = board.fen(), Score.found(lines[0], board.turn)
    for node, best, reply in zip(game.mainline(), lines, lines[1:], strict=False):
        moves.append(_record_move(board, node, best, reply, explain))
        board.push(node.move)
    return GameRecord(dict(game.headers), fen, game.ply(), score, _prose(game), moves)


def _record_move(
    board: chess.Board,
    node: chess.pgn.ChildNode,
    best: Variation,
    reply: Variation,
    explain: Explainer,
) -> MoveRecord:
    mover, verdict = board.turn, judge(board, node.move, best, reply, explain)
    before, after = Score.found(best, mover), Score.found(reply, not mover)
    # If the engine's own choice turns out worse, the engine was wrong and not the player.
    due = after if best.moves[:1] == [node.move] else before
    played, *refutation = _steps(board, [node.move, *(reply.moves if verdict else [])])
    return MoveRecord(
        played,
        board.san(best.moves[0]) if best.moves else "",
        before,
        after,
        max(due.of(mover).bounded - after.of(mover).bounded, 0),
        move_accuracy(max(due.of(mover).chances - after.of(mover).chances, 0)),
        verdict.mark if verdict else None,
        verdict.why if verdict else "",
        _steps(board, best.moves if verdict else []),
        refutation,
        sorted(node.nags),
        _prose(node),
    )


def _steps(board: chess.Board, moves: list[chess.Move]) -> list[Step]:
    board, steps = board.copy(stack=False), []
    for move in moves[:LINE_PLIES]:
        number, color = board.fullmove_number, board.turn
        steps.append(Step(move, number, color, board.san_and_push(move), board.fen()))
    return steps


def _prose(node: chess.pgn.GameNode) -> str:
    """Without commands such as `[%clk 0:01:00]`, which are for programs."""
    return " ".join(_COMMAND.sub("", " ".join(comments_of(node))).split())
