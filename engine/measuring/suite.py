"""Reading the problems of an EPD test suite, and deciding whether a search has solved one."""

import re
from typing import NamedTuple

import chess

from engine.driver.report import Variation
from engine.errors import PlumblineError
from engine.notation.epd import EpdLine
from engine.notation.moves import read_move

_MATE = re.compile(r"[#M]([+-]?[0-9]{1,3})")
_MOVE_NUMBER = re.compile(r"(?<![\w#+-])([0-9]*)(?:(?<=[0-9])\s?[.…]|\.\.|…)[.…]*")
_EN_PASSANT = re.compile(r"(?i)\(?(?:e\.\s?p\b\.?|ep\b)\)?")
_PROMOTION = re.compile(r"(?<=[a-h][18])(?:\s*[=/]\s*|\s+)(?=[QRBNqrbn](?![\w-]))")
_POINTS = re.compile(r"\s*(\S+?)\s*=\s*([0-9]{1,4})\s*")


class Problem(NamedTuple):
    name: str
    board: chess.Board
    best: list[chess.Move]
    avoid: list[chess.Move]
    # This is the number of moves to mate. It is negative if the side to move is mated.
    mate: int | None
    # These are the points for each move, as the Strategic Test Suite gives them.
    points: dict[chess.Move, int]

    def is_solved_by(self, line: Variation) -> bool:
        move, found = line.moves[0], line.mate
        if self.mate is not None and not (found and 0 < found / self.mate <= 1):
            return False
        return (not self.best or move in self.best) and move not in self.avoid

    def wanted(self) -> str:
        words = [self.board.san(move) for move in self.best]
        words += [f"not {self.board.san(move)}" for move in self.avoid]
        return " ".join(words + ([] if self.mate is None else [f"#{self.mate}"]))


def _words(operands: str) -> list[str]:
    """Split an EPD operand into its moves.

    If it is a numbered variation such as `1.Qg6 fxg6 2.Nf7`, return only the first move.
    """
    is_line = len(set(_MOVE_NUMBER.findall(operands))) > 1
    moves = _EN_PASSANT.sub(" ", _MOVE_NUMBER.sub(" ", _PROMOTION.sub("=", operands)))
    words = re.split(r"[\s,]+", moves)
    return [word for word in words if word.strip("+#!?")][: 1 if is_line else None]


def _points(board: chess.Board, comment: str) -> dict[chess.Move, int]:
    """Read the points for each move from an EPD `c0` operand such as "Qd2=10, f5=3".

    A `c0` in any other form is an ordinary comment, and gives an empty result.
    """
    awards = [_POINTS.fullmatch(award) for award in comment.split(",")]
    try:
        return {read_move(board, x[1]): int(x[2]) for x in awards if x} if all(awards) else {}
    except PlumblineError:
        return {}


def read_problem(line: EpdLine) -> Problem:
    board, operations = line.board, line.operations()
    if not any(board.legal_moves):
        raise PlumblineError("the game is already over")
    words = _words(operations.get("bm", ""))
    distances = [
        _MATE.fullmatch(word) for word in (*words, "#" + operations.get("dm", "").lstrip("#M"))
    ]
    mate = next((int(distance[1]) for distance in distances if distance), 0) or None
    best = [read_move(board, word) for word in words if not _MATE.fullmatch(word)]
    avoid = [read_move(board, word) for word in _words(operations.get("am", ""))]
    points = _points(board, operations.get("c0", ""))
    if not (best or avoid or mate or points):
        raise PlumblineError("it has no bm, am or dm to solve for")
    if points and not best:
        best = [move for move in points if points[move] == max(points.values())]
    return Problem(operations.get("id", ""), board, best, avoid, mate, points)
