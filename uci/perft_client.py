"""Asking another engine for `go perft`, and finding where its counts part from ours."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import chess

from engine.counting import Counter
from engine.errors import PlumblineError
from engine.shell import Conversation

_MOVE_COUNT = re.compile(r"(?i)([a-h][1-8][a-h][1-8][qrbn]?)\s*[:\s-]\s*([0-9]+)")
_TOTAL = re.compile(r"(?i)(total\s+)?(nodes|total)(\s+searched)?\s*[:=]?\s*[0-9]+\b.*|[0-9]+")


class Rival(Conversation):
    """python-chess drives engines too, but does not know `go perft`."""

    def __init__(self, command: Sequence[str], chess960: bool, seconds: float) -> None:
        super().__init__(command, _TOTAL.fullmatch)
        self._seconds = seconds
        self._greeting = ["uci"] + ["setoption name UCI_Chess960 value true"] * chess960

    def divide(self, board: chess.Board, depth: int) -> list[tuple[str, int]]:
        """The position is sent with its moves, since a fault may lie in how they are made."""
        request = [*self._greeting, position_command(board), f"go perft {depth}"]
        *lines, closing = self.ask(request, self._seconds)
        self._greeting = []
        counts = [(x[1].lower(), int(x[2])) for x in map(_MOVE_COUNT.fullmatch, lines) if x]
        if int(re.findall("[0-9]+", closing)[0]) != sum(count for _, count in counts):
            asked = "; ".join(request)
            raise PlumblineError(f"{self.name}'s total is not the sum of its moves after: {asked}")
        return counts


def position_command(board: chess.Board) -> str:
    moves = "".join(f" {move.uci()}" for move in board.move_stack)
    return f"position fen {board.root().fen(shredder=board.chess960)}{moves and ' moves'}{moves}"


class Difference(NamedTuple):
    board: chess.Board
    missing: list[str]
    extra: list[str]


def find_difference(
    counter: Counter, rival: Rival, start: chess.Board, depth: int, tell: Callable[[str], None]
) -> Difference | None:
    """Follow a move with a wrong count, down to the position whose list of moves is wrong."""
    board = start.copy()
    for left in range(depth, 0, -1):
        ours = {move.uci(): count for move, count in counter.divide(board, left)}
        theirs = rival.divide(board, left)
        extra = [move for move, _ in theirs]
        missing = [move for move in ours if move not in extra]
        for move in ours.keys() - missing:
            extra.remove(move)
        if missing or extra:
            return Difference(board, missing, extra)
        wrong = [(count, move) for move, count in theirs if count != ours[move]]
        if not wrong and left == depth:
            return None
        if not wrong:
            break
        count, move = min(wrong)
        tell(f"depth {left}: {move} has {count}, not {ours[move]}")
        board.push_uci(move)
    raise PlumblineError(
        f"the count is wrong after '{position_command(board)}' but right when asked from there: "
        "suspect unmaking moves, or a hash table"
    )
