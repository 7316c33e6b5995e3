"""Asking another program for perft: an engine in its own dialect, or a script as perftree does."""

import contextlib
import re
import shlex
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import chess

from engine.errors import PlumblineError
from uci.client.process import HANG, Conversation, Fault

_COMMANDS = ("go perft", "perft", "divide")
_NUMBER = r"([0-9]+(?:,[0-9]{3})*)\b"
_MOVE_COUNT = re.compile(
    r"(?i)(?:info string\s+)?(?:[0-9]+[.):]?\s+)?"
    rf"([a-h][1-8][a-h][1-8][qrbnkp]?)\s*[:=\s-]\s*{_NUMBER}"
)
_USUAL_TOTAL = re.compile(
    rf"(?i)(?:(?:total\s+)?(?:nodes|total)(?:\s+searched)?\s*[:=]?\s*|(?=[0-9]+$)){_NUMBER}"
)
_SEARCHING = re.compile(r"bestmove|info\s.*\b(score|pv)\b")
# Each dialect is tried on the start position at this depth, whose count is known.
_TRIAL_DEPTH, _TRIAL_COUNT = 2, 400
# How long an engine may be silent: before it is ready, after, and once a dialect has been found.
_START_SECONDS, _TRIAL_SECONDS, _BRIEF_SECONDS = 10.0, 2.0, 0.3


class Dialect(NamedTuple):
    command: str
    lists_moves: bool
    total: re.Pattern[str] | None  # its line with the total, if it has one
    is_fenced: bool  # no line of its own ends the reply, so `readyok` must


class Counts(NamedTuple):
    moves: list[tuple[str, int]]  # empty if the dialect lists none
    total: int


class MoveGenerator(Protocol):
    """A program under test."""

    name: str
    lists_moves: bool
    plays_chess960: bool

    def count(self, board: chess.Board, depth: int) -> Counts:
        """The position is sent with its moves, since a fault may lie in how they are made."""

    def restart(self) -> None:
        """After a crash or a hang."""

    def close(self) -> None: ...


def fen_of(board: chess.Board) -> str:
    """With the en passant square even if the capture is illegal, which is for them to see."""
    return board.fen(shredder=board.chess960, en_passant="fen")


def _moves_of(board: chess.Board) -> str:
    return " ".join(map(chess.Move.uci, board.move_stack))


def fen_command(board: chess.Board) -> str:
    moves = _moves_of(board)
    return f"position fen {fen_of(board.root())}{moves and ' moves '}{moves}"


class PerftreeScript:
    """Run as `COMMAND DEPTH FEN [MOVES]`, it prints each move with its count, and the total."""

    lists_moves, plays_chess960 = True, False

    def __init__(self, command: Sequence[str], seconds: float) -> None:
        self.name, self._command, self._seconds = command[0], command, seconds

    def count(self, board: chess.Board, depth: int) -> Counts:
        if depth == 0:
            return Counts([], 1)
        arguments = [str(depth), fen_of(board.root()), *filter(None, [_moves_of(board)])]
        command = [*self._command, *arguments]
        # The farewell gives it a moment to end by itself once it has printed the total.
        with Conversation(command, _USUAL_TOTAL.match, farewell=[""]) as talk:
            try:
                lines = talk.ask([], self._seconds)
            except Fault as fault:
                how = f"hung for {self._seconds:g} s" if fault.kind == HANG else "gave no total"
                raise Fault(fault.kind, f"the script {how}: {shlex.join(command)}") from None
        counts = Counts(_move_counts(lines), _matches(_USUAL_TOTAL, lines)[-1])
        return _consistent(counts, shlex.join(command))

    def restart(self) -> None:
        pass

    def close(self) -> None:
        pass


class PerftEngine:
    """It may know nothing of UCI but `position`, and its own command for perft."""

    def __init__(self, command: Sequence[str], seconds: float) -> None:
        self.name, self._command, self._seconds = command[0], command, seconds
        self.lists_moves = self.plays_chess960 = self.answers_isready = False
        self.dialect: Dialect | None = None
        self._closes: Callable[[str], object] = lambda line: False
        # Its standard error is hidden during the trial, when a script would only complain.
        self._start(muted=True)

    def _start(self, muted: bool) -> None:
        self._talk = Conversation(
            self._command, lambda line: self._closes(line), muted, farewell=["stop", "quit"]
        )
        self._talk.send(["uci"])
        self._is_in_chess960 = False

    def restart(self) -> None:
        self.close()
        self._start(muted=False)

    def close(self) -> None:
        self._talk.close()

    def _set_up(self, board: chess.Board) -> list[str]:
        is_new, self._is_in_chess960 = board.chess960 != self._is_in_chess960, board.chess960
        switch = f"setoption name UCI_Chess960 value {str(board.chess960).lower()}"
        return [switch] * is_new + [fen_command(board)]

    def try_dialect(self, command: str, patience: float) -> None:
        self.dialect = self._learn_dialect(command, patience)
        self.lists_moves = bool(self.dialect and self.dialect.lists_moves)

    def _learn_dialect(self, command: str, patience: float) -> Dialect | None:
        """After a silence it is asked if it is ready: if so, it has no more to say."""
        lines: list[str] = []

        def nudge_after(seconds: float) -> threading.Timer:
            wait = min(seconds, self._seconds / 2)
            (timer := threading.Timer(wait, self._talk.send, [["stop", "isready"]])).start()
            return timer

        timer = nudge_after(_START_SECONDS)
        request = ["isready", *self._set_up(chess.Board()), f"{command} {_TRIAL_DEPTH}"]
        try:
            for line in self._talk.hear(request, min(self._seconds, 2 * _START_SECONDS)):
                if line == "readyok" and not self.answers_isready:
                    timer.cancel()
                    self.answers_isready, timer = True, nudge_after(patience)
                    lines.clear()
                elif _SEARCHING.match(line):
                    return None
                elif line == "readyok":
                    break
                elif line.startswith("option "):
                    self.plays_chess960 |= "uci_chess960" in line.lower().split()
                elif not line.startswith("id "):
                    lines = [*lines[-999:], line]
                    if total := _total_in(lines):
                        return _dialect(command, lines, total)
        finally:
            timer.cancel()
        return _dialect(command, lines, _USUAL_TOTAL if _matches(_USUAL_TOTAL, lines) else None)

    def count(self, board: chess.Board, depth: int) -> Counts:
        assert self.dialect
        if depth == 0:  # Some engines would start a search.
            return Counts([], 1)
        command, lists_moves, total, is_fenced = self.dialect
        self._closes = "readyok".__eq__
        if self.answers_isready:  # The last reply may have gone on after its total.
            self._talk.ask(["isready"], self._seconds)
        if total and not is_fenced:
            self._closes = total.match
        request = [*self._set_up(board), f"{command} {depth}", *["isready"] * is_fenced]
        lines = self._talk.ask(request, self._seconds)
        moves, totals = _move_counts(lines), _matches(total, lines) if total else []
        listed, asked = sum(count for _, count in moves), "; ".join(request)
        if not (totals or lists_moves):
            raise PlumblineError(f"{self.name} gave no total after: {asked}")
        counts = Counts(moves, totals[-1] if totals else listed)
        return _consistent(counts, asked) if lists_moves else counts


def _consistent(counts: Counts, request: str) -> Counts:
    if counts.total != sum(count for _, count in counts.moves):
        raise PlumblineError(f"the total is not the sum of the moves' counts after: {request}")
    return counts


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


def open_generator(command: Sequence[str], seconds: float) -> MoveGenerator:
    """A program that shows no sign of being an engine is tried as a perftree script."""
    found: PerftEngine | None = None
    faults: list[Fault] = []
    speaks_uci = False
    for words in _COMMANDS:
        # Each dialect is tried on a new process, since a wrong one may start an endless search.
        with contextlib.closing(engine := PerftEngine(command, seconds)):
            try:
                engine.try_dialect(words, _BRIEF_SECONDS if found else _TRIAL_SECONDS)
            except Fault as fault:
                faults.append(fault)
        speaks_uci |= engine.answers_isready
        found = engine if engine.dialect else found
        if engine.lists_moves:
            break
    if found and (speaks_uci or _listens(found)):
        found.restart()
        return found
    cause = "it knows none of " + ", ".join(f"`{words} N`" for words in _COMMANDS)
    if speaks_uci:
        raise faults[0] if faults else PlumblineError(f"{command[0]} has no perft: {cause}")
    try:
        (script := PerftreeScript(command, seconds)).count(chess.Board(), 1)
    except Fault as fault:
        as_engine = faults[0] if faults else cause
        raise PlumblineError(
            f"{command[0]} has no perft. As an engine, {as_engine}; {fault}"
        ) from None
    return script


def _listens(engine: PerftEngine) -> bool:
    """A script that was given no arguments may have printed some count all the same, and ended."""
    engine.restart()
    with contextlib.closing(engine):
        try:
            for _ in range(2):
                engine.count(chess.Board(), 1)
        except Fault:
            return False
    return True
