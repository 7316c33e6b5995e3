"""The moves of a line, with the PGN's existing comments, NAGs, variations and arrows."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import chess
import chess.pgn

from engine.notation.pgn_game import comments_of

# This matches a score with an optional depth, as in `[%eval -0.25]`, `[%eval #3]`, `[%eval 31,20]`
# and `[%eval 0.3/14]`.
EVAL = re.compile(r"\[%eval\s+[#M]?[-+]?[#M]?[\d.]+(?:\s*[,/]\s*\d+){0,2}\s*\]")
# This matches an embedded command such as `[%clk 0:05:00]`, whose argument is one word or a
# comma-separated list. Any other argument is probably a person's text, so it stays visible.
_COMMAND = re.compile(rf"{EVAL.pattern}|\[%(?!eval)\w+(?:\s+(?:[^\s\[\]]|(?<=,)\s+)+)?\s*\]")
_DRAWING_COMMAND = re.compile(r"\[%(?:cal|csl)\s([^\[\]]*)\]")
_DRAWING = re.compile(r"\b[A-Z](?:[a-h][1-8]){1,2}\b")


class NumberedMove(NamedTuple):
    """A move, and the position that it leads to."""

    move: chess.Move
    number: int
    color: chess.Color
    san: str
    fen: str

    @classmethod
    def push(cls, board: chess.Board, move: chess.Move) -> "NumberedMove":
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


def numbered_moves(board: chess.Board, moves: Iterable[chess.Move]) -> list[NumberedMove]:
    board = board.copy(stack=False)
    return [NumberedMove.push(board, move) for move in moves]


class Notes(NamedTuple):
    """The annotations that the PGN already had for one move."""

    nags: list[int]
    comments: list[str]
    introduction: list[str]  # These comments come before the first move of a variation.
    # Each variation begins with an alternative to the move.
    variations: list[list[tuple[NumberedMove, "Notes"]]]
    drawings: list[str]  # These are arrows and highlighted squares, such as "Ge2e4" and "Rd5".

    @classmethod
    def at(cls, node: chess.pgn.ChildNode, board: chess.Board) -> "Notes":
        """Read the annotations of a move. `board` is the position before that move."""
        others = node.parent.variations[1:] if node.parent.variations[0] is node else []
        variations = [_variation(first, board.copy(stack=False)) for first in others]
        comments, introduction = comments_of(node), prose(introduction_of(node))
        return cls(sorted(node.nags), prose(comments), introduction, variations, drawings(comments))

    def as_json(self) -> dict[str, Any]:
        return {
            "nags": self.nags,
            "comment": " ".join(self.comments),
            "comments": self.comments,
            "introduction": self.introduction,
            "drawings": self.drawings,
            "variations": [
                [numbered.as_json() | notes.as_json() for numbered, notes in line]
                for line in self.variations
            ],
        }


def _variation(first: chess.pgn.ChildNode, board: chess.Board) -> list[tuple[NumberedMove, Notes]]:
    line = []
    for node in (first, *first.mainline()):
        notes = Notes.at(node, board)
        line.append((NumberedMove.push(board, node.move), notes))
    return line


def introduction_of(node: chess.pgn.ChildNode) -> list[str]:
    """Return the comments before a move.

    Version 1 of python-chess stores them as one string, and version 2 stores a list.
    """
    return getattr(node, "starting_comments", None) or [getattr(node, "starting_comment", "")]


def prose(comments: Iterable[str]) -> list[str]:
    """Return the comments without the commands that are meant for programs, such as `[%clk]`."""
    return [text for comment in comments if (text := " ".join(_COMMAND.sub("", comment).split()))]


def drawings(comments: Iterable[str]) -> list[str]:
    """Return the arrows of `[%cal]` and the squares of `[%csl]`. Each starts with a colour code."""
    return _DRAWING.findall(",".join(_DRAWING_COMMAND.findall(" ".join(comments))))
