"""The one record of each move, from which the PGN, the report, the page and the JSON are drawn."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import chess
import chess.pgn

from engine.driver.report import Variation
from engine.notation.pgn import comments_of
from plumbline.explain.causes import Cause
from plumbline.explain.words import side
from plumbline.review.clocks import Timing
from plumbline.review.credit import Credit
from plumbline.review.scale import Mark, Score

LINE_PLIES = 8
_COMMAND = re.compile(r"\[%[^\]]*\]")


class Step(NamedTuple):
    """A move, and the position that it leads to."""

    move: chess.Move
    number: int
    color: chess.Color
    san: str
    fen: str

    @classmethod
    def push(cls, board: chess.Board, move: chess.Move) -> "Step":
        number, color = board.fullmove_number, board.turn
        return cls(move, number, color, board.san_and_push(move), board.fen())

    def __str__(self) -> str:
        return f"{self.number}{'.' if self.color == chess.WHITE else '...'} {self.san}"

    def as_json(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "side": chess.COLOR_NAMES[self.color],
            "san": self.san,
            "uci": self.move.uci(),
            "fen": self.fen,
        }


def steps_of(board: chess.Board, moves: Iterable[chess.Move]) -> list[Step]:
    board = board.copy(stack=False)
    return [Step.push(board, move) for move in list(moves)[:LINE_PLIES]]


class Notes(NamedTuple):
    """What the game's author wrote at a move."""

    nags: list[int]
    comments: list[str]
    introduction: list[str]  # the comments before the first move of a variation
    variations: list[list[tuple[Step, "Notes"]]]  # each begins with an alternative to the move

    @classmethod
    def at(cls, node: chess.pgn.ChildNode, board: chess.Board) -> "Notes":
        """`board` is the position before the move."""
        others = node.parent.variations[1:] if node.parent.variations[0] is node else []
        # python-chess 1 keeps one starting comment, and python-chess 2 a list.
        before = getattr(node, "starting_comments", None) or [getattr(node, "starting_comment", "")]
        variations = [_variation(first, board.copy(stack=False)) for first in others]
        return cls(sorted(node.nags), prose(comments_of(node)), prose(before), variations)

    def as_json(self) -> dict[str, Any]:
        return {
            "nags": self.nags,
            "comment": " ".join(self.comments),
            "comments": self.comments,
            "introduction": self.introduction,
            "variations": [
                [step.as_json() | notes.as_json() for step, notes in line]
                for line in self.variations
            ],
        }


def _variation(first: chess.pgn.ChildNode, board: chess.Board) -> list[tuple[Step, Notes]]:
    line = []
    for node in (first, *first.mainline()):
        notes = Notes.at(node, board)
        line.append((Step.push(board, node.move), notes))
    return line


def prose(comments: Iterable[str]) -> list[str]:
    """Without commands such as `[%clk 0:01:00]`, which are for programs."""
    return [text for comment in comments if (text := " ".join(_COMMAND.sub("", comment).split()))]


class MoveError(NamedTuple):
    mark: Mark
    cause: Cause
    points: float  # the share of a point that it gave away
    better: list[Step]
    refutation: list[Step]


class MoveRecord(NamedTuple):
    played: Step
    best: str  # in SAN
    before: Score  # with the best move
    score: Score
    centipawns_lost: int
    accuracy: float | None  # None for a null move, which nobody played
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
            "better": [step.as_json() for step in error.better] if error else [],
            "refutation": [step.as_json() for step in error.refutation] if error else [],
            "credit": credit.kind if credit else None,
            "praise": credit.text if credit else "",
            **self.notes.as_json(),
        }


class GameRecord(NamedTuple):
    number: int  # in its file, from 1, counting the games that could not be read
    tags: dict[str, str]
    start: chess.Board
    opening: str
    comments: list[str]
    moves: list[MoveRecord]
    lines: list[Variation]  # the best of each position, from the start

    @property
    def title(self) -> str:
        return f"{self.name_of(chess.WHITE)} - {self.name_of(chess.BLACK)}  {self.tags['Result']}"

    @property
    def scores(self) -> list[Score]:
        return [Score.found(self.lines[0], self.start.turn), *(x.score for x in self.moves)]

    def name_of(self, color: chess.Color) -> str:
        name = self.tags[side(color)]
        return name if name.strip("? ") else side(color)

    def positions(self) -> Iterator[chess.Board]:
        """From the start to the end. It is one board, which changes between them."""
        yield (board := self.start.copy())
        for move in self.moves:
            board.push(move.played.move)
            yield board


def score_as_json(score: Score) -> dict[str, Any]:
    centipawns = score.centipawns if score.mate is None else None
    return {"score": centipawns, "mate": score.mate, "chances": round(score.chances, 4)}
