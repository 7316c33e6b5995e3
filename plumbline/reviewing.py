"""The result of `Engine.review`. It is built from the same records as `plumbline analyse`."""

from dataclasses import dataclass, field
from typing import Any

import chess
import chess.pgn
from chess.engine import Cp, Mate, PovScore

from engine.core import EngineCore
from engine.driver.limits import Limits
from engine.driver.report import Variation
from engine.notation.pgn_writer import game_text
from plumbline.explain.explainer import Explainer
from plumbline.review.annotation import annotate
from plumbline.review.earlier_analysis import forget_analysis
from plumbline.review.record import MoveRecord
from plumbline.review.reviewer import Reviewer
from plumbline.review.summary import game_as_json, performances


@dataclass(frozen=True)
class ReviewedMove:
    move: chess.Move
    san: str
    number: int
    color: chess.Color
    score: PovScore  # This is the score after the move.
    best: chess.Move
    loss: int  # This is the loss in centipawns, compared with the best move.
    mark: str | None  # This is "inaccuracy", "mistake" or "blunder", or None for any other move.
    why: str  # This explains an error, as in "allows mate in 2". It is empty for other moves.
    cause: str | None
    praise: str
    purpose: str = ""  # If this move is an error, this says what the best move achieves.
    # If this move is an error, this is the fraction of players with the same rating who would play
    # the best move.
    found_by: float | None = None


@dataclass(frozen=True)
class Review:
    moves: list[ReviewedMove]
    accuracy: dict[chess.Color, float]  # This has a percentage for each side that moved.
    pgn: str = field(repr=False)
    json: dict[str, Any] = field(repr=False)

    @property
    def errors(self) -> list[ReviewedMove]:
        return [move for move in self.moves if move.mark]


def review_game(
    engine: EngineCore, limits: Limits, explainer: Explainer, game: chess.pgn.Game
) -> Review:
    copy = game.accept(chess.pgn.GameBuilder())
    forget_analysis(copy)
    record = Reviewer(engine, limits, explainer).review(copy)
    annotate(copy, record)
    moves = list(map(_reviewed, record.moves, record.lines))
    accuracy = {color: x.accuracy for color, x in performances(record).items()}
    return Review(moves, accuracy, game_text(copy), game_as_json(record))


def _reviewed(move: MoveRecord, best: Variation) -> ReviewedMove:
    played, error = move.played, move.error
    score = move.score.of(not played.color)
    return ReviewedMove(
        move=played.move,
        san=played.san,
        number=played.number,
        color=played.color,
        score=PovScore(
            Cp(score.centipawns) if score.mate is None else Mate(score.mate), not played.color
        ),
        best=best.moves[0],
        loss=move.centipawns_lost,
        mark=error.mark.value if error else None,
        why=error.cause.text if error else "",
        cause=error.cause.kind if error else None,
        praise=move.credit.text if move.credit else "",
        purpose=error.purpose if error else "",
        found_by=error.found_by if error else None,
    )
