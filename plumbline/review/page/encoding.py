"""The compact forms in which the page's script gets its data.

A line of play is one string, with each move in UCI notation and then in SAN. A sentence is an index
into its game's list of sentences. Fields that are empty are left out.
"""

from collections.abc import Iterable
from typing import Any

import chess

from plumbline.review.notes import NumberedMove
from plumbline.review.scale import Score


class Sentences:
    """A table of unique sentences. Many positions share a sentence, so each is stored only once."""

    def __init__(self) -> None:
        self._indices: dict[str, int] = {}

    def index(self, text: str) -> int:
        return self._indices.setdefault(text, len(self._indices))

    def as_list(self) -> list[str]:
        return list(self._indices)


def without_empty(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [])}


def score_text(score: Score) -> str:
    if score.mate is None:
        return f"{score.centipawns / 100:+.2f}" if score.centipawns else "0.00"
    return str(score) if score.mate else "mate"


def squares_text(squares: Iterable[chess.Square]) -> str:
    return "".join(map(chess.square_name, squares))


def moves_text(moves: Iterable[NumberedMove]) -> str:
    return " ".join(f"{numbered.move} {numbered.san}" for numbered in moves)


def line_text(board: chess.Board, moves: Iterable[chess.Move]) -> str:
    board = board.copy(stack=False)
    return " ".join(f"{move} {board.san_and_push(move)}" for move in moves)
