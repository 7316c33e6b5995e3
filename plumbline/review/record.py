"""The record of each move, from which the PGN, the report, the page and the JSON are all made."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import chess

from engine.driver.report import Variation
from plumbline.explain.causes import Cause
from plumbline.explain.words import side
from plumbline.review.clocks import Timing
from plumbline.review.credit import Credit
from plumbline.review.notes import Notes, NumberedMove
from plumbline.review.scale import Mark, Score

# The better move counts as findable if at least this fraction of players with the same rating would
# play it.
_FINDABLE = 0.25


class MoveError(NamedTuple):
    mark: Mark
    cause: Cause
    points: float  # This is the expected score that the move lost, where a win is 1.
    line: Variation  # This is the played move and its refutation, scored for the mover.
    better: list[NumberedMove]
    refutation: list[NumberedMove]
    # This says what the better move achieves, as in "takes the open c-file". It may be empty.
    purpose: str
    rating: int  # This is the player's rating, or a default if the game has no rating tag.
    found_by: float  # This fraction of players with that rating would play the better move.
    # This is true if the player's previous move missed the same move or allowed the same reply.
    repeats: bool = False

    @property
    def is_findable(self) -> bool:
        return self.found_by >= _FINDABLE


class MoveRecord(NamedTuple):
    played: NumberedMove
    best: str  # This is the best move, in SAN.
    before: Score  # This is the score if the best move is played.
    score: Score  # This is the score after the played move.
    centipawns_lost: int
    accuracy: float | None  # This is None for a null move, which nobody really played.
    phase: str
    timing: Timing
    error: MoveError | None
    credit: Credit | None
    notes: Notes

    @property
    def mark(self) -> Mark | None:
        return self.error.mark if self.error else None

    def as_json(self) -> dict[str, Any]:
        error, credit = self.error, self.credit
        return {
            **self.played.as_json(),
            **score_as_json(self.score),
            "best": self.best,
            "loss": self.centipawns_lost,
            "accuracy": None if self.accuracy is None else round(self.accuracy, 1),
            "phase": self.phase,
            **self.timing._asdict(),
            "mark": self.mark,
            "why": error.cause.text if error else "",
            "cause": error.cause.kind if error else None,
            "points": error.points if error else 0,
            "better": [numbered.as_json() for numbered in error.better] if error else [],
            "refutation": [numbered.as_json() for numbered in error.refutation] if error else [],
            "purpose": error.purpose if error else "",
            "rating": error.rating if error else None,
            "found_by": error.found_by if error else None,
            "repeats": bool(error and error.repeats),
            "credit": credit.kind if credit else None,
            "praise": credit.text if credit else "",
            **self.notes.as_json(),
        }


class GameRecord(NamedTuple):
    # This is the game's position in its file, from 1. Unreadable games are counted too.
    number: int
    tags: dict[str, str]
    start: chess.Board
    opening: str
    comments: list[str]  # These are the PGN's existing comments before the first move.
    drawings: list[str]  # These are the arrows and squares in those comments. See `Notes`.
    moves: list[MoveRecord]
    lines: list[Variation]  # This has the best line of each position, from the start.

    @property
    def title(self) -> str:
        return f"{self.name_of(chess.WHITE)} - {self.name_of(chess.BLACK)}  {self.tags['Result']}"

    @property
    def scores(self) -> list[Score]:
        """The score to show for each position, from the start."""
        return [Score.found(self.lines[0], self.start.turn), *(x.score for x in self.moves)]

    def name_of(self, color: chess.Color) -> str:
        name = self.tags[side(color)]
        return name if name.strip("? ") else side(color)

    def positions(self) -> Iterator[chess.Board]:
        """Yield each position from the start, as one board object that is modified in place."""
        yield (board := self.start.copy())
        for move in self.moves:
            board.push(move.played.move)
            yield board


def score_as_json(score: Score) -> dict[str, Any]:
    centipawns = score.centipawns if score.mate is None else None
    return {"score": centipawns, "mate": score.mate, "chances": round(score.chances, 4)}
