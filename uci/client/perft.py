"""Asking another engine for perft, which UCI leaves out, in whichever dialect it speaks."""

import re
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import chess

from engine.errors import PlumblineError
from uci.client.engine import Client, position_command
from uci.client.process import Fault

_COMMANDS = ("go perft", "perft", "divide")
_NUMBER = r"([0-9]+(?:,[0-9]{3})*)\b"
_MOVE_COUNT = re.compile(
    r"(?i)(?:info string\s+)?(?:[0-9]+[.):]?\s+)?"
    rf"([a-h][1-8][a-h][1-8][qrbn]?)\s*[:=\s-]\s*{_NUMBER}"
)
_USUAL_TOTAL = re.compile(
    rf"(?i)(?:(?:total\s+)?(?:nodes|total)(?:\s+searched)?\s*[:=]?\s*|(?=[0-9]+$)){_NUMBER}"
)
_SEARCHING = re.compile(r"bestmove|info\s.*\b(score|pv)\b")
# Each dialect is tried on the start position at this depth, whose count is known.
_TRIAL_DEPTH, _TRIAL_COUNT = 2, 400
# How long an engine may be silent: before it is ready, after, and once a dialect has been found.
_START_SECONDS, _TRIAL_SECONDS, _GLANCE_SECONDS = 10.0, 2.0, 0.3


class Dialect(NamedTuple):
    command: str
    lists_moves: bool
    total: re.Pattern[str] | None  # its line with the total, if it has one
    is_fenced: bool  # no line of its own ends the reply, so `readyok` must


class Counts(NamedTuple):
    moves: list[tuple[str, int]]  # empty if the dialect lists none
    total: int


class Rival(Client):
    """A move generator under test. It may know nothing of UCI but `position`."""

    def __init__(self, command: Sequence[str], seconds: float) -> None:
        self._seconds, self._answers_isready, self._chess960 = seconds, False, False
        self._closes: Callable[[str], object] = super().is_closing
        self.dialect: Dialect | None = None
        super().__init__(command, muted=False)

    def is_closing(self, line: str) -> bool:
        return bool(self._closes(line))

    def start(self, settings: Mapping[str, str]) -> None:
        self.talk.send(["uci", "isready"])

    def set_up(self, board: chess.Board) -> list[str]:
        is_new, self._chess960 = board.chess960 != self._chess960, board.chess960
        switch = f"setoption name UCI_Chess960 value {str(board.chess960).lower()}"
        return [switch] * is_new + [position_command(board, by_fen=True)]

    def try_dialect(self, command: str, patience: float) -> Dialect | None:
        """After a silence it is asked if it is ready: if so, it has no more to say."""
        lines: list[str] = []

        def nudge_after(seconds: float) -> threading.Timer:
            wait = min(seconds, self._seconds / 2)
            (timer := threading.Timer(wait, self.talk.send, [["stop", "isready"]])).start()
            return timer

        self._closes, timer = lambda line: False, nudge_after(_START_SECONDS)
        request = [*self.set_up(chess.Board()), f"{command} {_TRIAL_DEPTH}"]
        try:
            for line in self.talk.hear(request, min(self._seconds, 2 * _START_SECONDS)):
                if line == "readyok" and not self._answers_isready:
                    timer.cancel()
                    self._answers_isready, timer = True, nudge_after(patience)
                    lines.clear()
                elif _SEARCHING.match(line):
                    return None
                elif line == "readyok":
                    break
                elif not line.startswith(("id ", "option ")):
                    lines = [*lines[-999:], line]
                    if total := _total_in(lines):
                        return _dialect(command, lines, total)
        finally:
            timer.cancel()
        return _dialect(command, lines, _USUAL_TOTAL if _matches(_USUAL_TOTAL, lines) else None)

    def count(self, board: chess.Board, depth: int) -> Counts:
        """The position is sent with its moves, since a fault may lie in how they are made."""
        assert self.dialect
        if depth == 0:  # Some engines would start a search.
            return Counts([], 1)
        command, lists_moves, total, is_fenced = self.dialect
        self._closes = "readyok".__eq__
        if self._answers_isready:  # The last reply may have gone on after its total.
            self.talk.ask(["isready"], self._seconds)
        if total and not is_fenced:
            self._closes = total.match
        request = [*self.set_up(board), f"{command} {depth}", *["isready"] * is_fenced]
        lines = self.talk.ask(request, self._seconds)
        moves, totals = _move_counts(lines), _matches(total, lines) if total else []
        listed, asked = sum(count for _, count in moves), "; ".join(request)
        if not (totals or lists_moves):
            raise PlumblineError(f"{self.name} gave no total after: {asked}")
        if totals and lists_moves and totals[-1] != listed:
            raise PlumblineError(f"{self.name}'s total is not the sum of its moves after: {asked}")
        return Counts(moves, totals[-1] if totals else listed)


def _whole(text: str) -> int:
    return int(text.replace(",", "")[:30])


def _move_counts(lines: list[str]) -> list[tuple[str, int]]:
    return [(x[1].lower(), _whole(x[2])) for x in map(_MOVE_COUNT.match, lines) if x]


def _matches(total: re.Pattern[str], lines: list[str]) -> list[int]:
    return [_whole(x[1]) for x in map(total.match, lines) if x and not _MOVE_COUNT.match(x.string)]


def _total_in(lines: list[str]) -> re.Pattern[str] | None:
    """If the last line holds the trial's total, a pattern for lines of its form."""
    total = sum(count for _, count in _move_counts(lines)) or _TRIAL_COUNT
    found = re.fullmatch(rf"(.*?)(?<![0-9.,]){total}(?![0-9]|[.,][0-9])\s*([^\W\d]*).*", lines[-1])
    if not found or _MOVE_COUNT.match(lines[-1]):
        return None
    # Other numbers, such as the depth and the time, will differ, and with them any padding.
    parts = re.split(r"[0-9][0-9.,]*", found[1])
    before = r"[0-9][0-9.,]*".join(r"\s*".join(map(re.escape, f"{x} ".split(" "))) for x in parts)
    return re.compile(rf"{before}{_NUMBER}\s*{found[2] or ('' if found[1] else '$')}")


def _dialect(command: str, lines: list[str], total: re.Pattern[str] | None) -> Dialect | None:
    lists_moves = bool(_move_counts(lines))
    if not (total or lists_moves):
        return None
    # Some print a total for each depth on the way.
    return Dialect(command, lists_moves, total, not total or len(_matches(total, lines)) > 1)


def meet_rival(command: Sequence[str], seconds: float) -> Rival:
    """Each dialect is tried on a new process, since a wrong one may start an endless search."""
    found: list[Rival] = []
    faults: list[Fault] = []
    for words in _COMMANDS:
        rival = Rival(command, seconds)
        try:
            rival.dialect = rival.try_dialect(words, _GLANCE_SECONDS if found else _TRIAL_SECONDS)
        except Fault as fault:
            faults.append(fault)
        finally:
            if not rival.dialect:
                rival.close()
        found += [rival] if rival.dialect else []
        if rival.dialect and rival.dialect.lists_moves:
            break
    for lesser in found[:-1]:
        lesser.close()
    if found:
        return found[-1]
    tried = ", ".join(f"`{words} N`" for words in _COMMANDS)
    if faults:
        raise faults[0]
    raise PlumblineError(f"{command[0]} has no perft: it knows none of {tried}")
