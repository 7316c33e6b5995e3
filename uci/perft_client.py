"""Asking another engine for `go perft`, and finding where its counts part from ours."""

import contextlib
import queue
import re
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import chess

from engine.counting import Counter
from engine.errors import PlumblineError
from engine.files import MAX_LINE_LENGTH, decode

_MOVE_COUNT = re.compile(r"(?i)([a-h][1-8][a-h][1-8][qrbn]?)\s*[:\s-]\s*([0-9]+)")
_TOTAL = re.compile(
    r"(?i)(?:total\s+)?(?:nodes|total)(?:\s+searched)?\s*[:=]?\s*([0-9]+)\b.*|([0-9]+)"
)


class Rival(contextlib.AbstractContextManager["Rival"]):
    """python-chess drives engines too, but does not know `go perft`."""

    def __init__(self, command: Sequence[str], chess960: bool, seconds: float) -> None:
        self._name, self._seconds = command[0], seconds
        self._greeting = ["uci"] + ["setoption name UCI_Chess960 value true"] * chess960
        try:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
            )
        except OSError as error:
            raise PlumblineError(f"cannot start {self._name}: {error.strerror}") from None
        self._lines: queue.Queue[str | None] = queue.Queue(maxsize=1000)
        threading.Thread(target=self._listen, daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def _listen(self) -> None:
        while self._process.stdout and (line := self._process.stdout.readline(MAX_LINE_LENGTH)):
            self._lines.put(decode(line).strip())
        self._lines.put(None)

    def divide(self, board: chess.Board, depth: int) -> list[tuple[str, int]]:
        """The position is sent with its moves, since a fault may lie in how they are made."""
        request = [position_command(board), f"go perft {depth}"]
        with contextlib.suppress(OSError):  # If it has died, reading will show it.
            if self._process.stdin:
                self._process.stdin.write("\n".join([*self._greeting, *request, ""]).encode())
        self._greeting, counts = [], []
        deadline, asked = time.monotonic() + self._seconds, "; ".join(request)
        while not (total := _TOTAL.fullmatch(line := self._next_line(deadline, asked))):
            if match := _MOVE_COUNT.fullmatch(line):
                counts.append((match[1].lower(), int(match[2])))
        if int(total[1] or total[2]) != sum(count for _, count in counts):
            raise PlumblineError(f"{self._name}'s total is not the sum of its moves after: {asked}")
        return counts

    def _next_line(self, deadline: float, asked: str) -> str:
        try:
            if (left := deadline - time.monotonic()) <= 0:
                raise queue.Empty
            line = self._lines.get(timeout=left)
        except queue.Empty:
            raise PlumblineError(f"{self._name} hung for {self._seconds:g} s on: {asked}") from None
        if line is None:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            raise PlumblineError(f"{self._name} crashed ({self._process.returncode}) on: {asked}")
        return line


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
