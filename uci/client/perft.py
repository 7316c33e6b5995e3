"""Asks another program for perft counts. It may be an engine, or a script for perftree."""

import contextlib
import re
import shlex
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import chess

from engine.errors import PlumblineError
from uci.client.divide import (
    TRIAL_DEPTH,
    USUAL_TOTAL,
    Dialect,
    dialect_of,
    move_counts,
    total_pattern,
    totals,
)
from uci.client.process import HANG, Conversation, Fault

_COMMANDS = ("go perft", "perft", "divide")
_SEARCHING = re.compile(r"bestmove|info\s.*\b(score|pv)\b")
# These limit the wait for an answer while each of `_COMMANDS` is tried. `_START_SECONDS` applies
# during start-up, and `_TRIAL_SECONDS` after `readyok`. `_BRIEF_SECONDS` replaces `_TRIAL_SECONDS`
# if an earlier command has already given a total.
_START_SECONDS, _TRIAL_SECONDS, _BRIEF_SECONDS = 10.0, 2.0, 0.3


class Counts(NamedTuple):
    moves: list[tuple[str, int]]  # This is empty if the program prints only a total.
    total: int


class MoveGenerator(Protocol):
    """A program under test."""

    name: str
    lists_moves: bool
    plays_chess960: bool
    reads_moves: bool  # If false, a position is sent as a FEN without moves.

    def count(self, board: chess.Board, depth: int) -> Counts:
        """Return the program's perft counts for a position.

        The position is sent as a FEN plus moves, because the bug may be in making moves.
        """

    def restart(self) -> None:
        """Start the program again after a crash or a hang."""

    def close(self) -> None: ...


def fen_of(board: chess.Board) -> str:
    """Return the FEN, with the en passant square even if the capture is illegal.

    The generator under test must detect for itself that the capture is illegal.
    """
    return board.fen(shredder=board.chess960, en_passant="fen")


def _moves_of(board: chess.Board) -> str:
    return " ".join(map(chess.Move.uci, board.move_stack))


def fen_command(board: chess.Board) -> str:
    moves = _moves_of(board)
    return f"position fen {fen_of(board.root())}{moves and ' moves '}{moves}"


class PerftreeScript:
    """A script is run as `COMMAND DEPTH FEN [MOVES]`, and prints each move's count and a total."""

    lists_moves, plays_chess960, reads_moves = True, False, True

    def __init__(self, command: Sequence[str], seconds: float) -> None:
        self.name, self._command, self._seconds = command[0], command, seconds

    def count(self, board: chess.Board, depth: int) -> Counts:
        if depth == 0:
            return Counts([], 1)
        board = board if self.reads_moves else board.copy(stack=False)
        arguments = [str(depth), fen_of(board.root()), *filter(None, [_moves_of(board)])]
        command = [*self._command, *arguments]
        # Without any quit command, `Conversation` would kill the script at once. An empty command
        # gives the script a moment to exit by itself.
        with Conversation(command, USUAL_TOTAL.match, quit_commands=[""]) as talk:
            try:
                lines = talk.ask([], self._seconds)
            except Fault as fault:
                how = f"hung for {self._seconds:g} s" if fault.kind == HANG else "gave no total"
                raise Fault(fault.kind, f"the script {how}: {shlex.join(command)}") from None
        counts = Counts(move_counts(lines), [0, *totals(USUAL_TOTAL, lines)][-1])
        return _consistent(counts, shlex.join(command))

    def restart(self) -> None:
        pass

    def close(self) -> None:
        pass


class PerftEngine:
    """A running engine that is asked for perft counts.

    It needs to support only `position` and some perft command, and not the rest of UCI.
    """

    def __init__(self, command: Sequence[str], seconds: float) -> None:
        self.name, self._command, self._seconds = command[0], command, seconds
        self.lists_moves = self.plays_chess960 = self.answers_isready = False
        self.reads_moves = True
        self.dialect: Dialect | None = None
        self._is_last_line: Callable[[str], object] = lambda line: False
        # Hide standard error while perft commands are tried. The program may really be a perftree
        # script, which would print a usage message because it gets no arguments.
        self._start(muted=True)

    def _start(self, muted: bool) -> None:
        self._talk = Conversation(
            self._command,
            lambda line: self._is_last_line(line),
            muted,
            quit_commands=["stop", "quit"],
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
        position = fen_command(board if self.reads_moves else board.copy(stack=False))
        return [switch, position] if is_new else [position]

    def try_dialect(self, command: str, silence: float) -> None:
        self.dialect = self._learn_dialect(command, silence)
        self.lists_moves = bool(self.dialect and self.dialect.lists_moves)

    def _learn_dialect(self, command: str, silence: float) -> Dialect | None:
        """Try a perft command on the start position, and return its output format if it works.

        If no total arrives within `silence` seconds, `stop` and `isready` are sent, and the
        `readyok` marks the end of the output.
        """
        lines: list[str] = []

        def send_isready_after(seconds: float) -> threading.Timer:
            wait = min(seconds, self._seconds / 2)
            (timer := threading.Timer(wait, self._talk.send, [["stop", "isready"]])).start()
            return timer

        timer = send_isready_after(_START_SECONDS)
        request = ["isready", *self._set_up(chess.Board()), f"{command} {TRIAL_DEPTH}"]
        try:
            for line in self._talk.hear(request, min(self._seconds, 2 * _START_SECONDS)):
                if line == "readyok" and not self.answers_isready:
                    timer.cancel()
                    self.answers_isready, timer = True, send_isready_after(silence)
                    lines.clear()
                elif _SEARCHING.match(line):
                    return None
                elif line == "readyok":
                    break
                elif line.startswith("option "):
                    self.plays_chess960 |= "uci_chess960" in line.lower().split()
                elif not line.startswith("id "):
                    lines = [*lines[-999:], line]
                    if total_pattern(lines):
                        break
        finally:
            timer.cancel()
        return dialect_of(command, lines)

    def count(self, board: chess.Board, depth: int) -> Counts:
        dialect = self.dialect
        assert dialect
        if depth == 0:  # Do not ask, because some engines start a search at depth 0.
            return Counts([], 1)
        self._is_last_line = "readyok".__eq__
        if self.answers_isready:  # Discard any lines that followed the previous answer's total.
            self._talk.ask(["isready"], self._seconds)
        request = [*self._set_up(board), f"{dialect.command} {depth}"]
        if dialect.needs_isready:
            request.append("isready")
        elif total := dialect.total:
            self._is_last_line = lambda line: totals(total, [line])
        lines, asked = self._talk.ask(request, self._seconds), "; ".join(request)
        moves = move_counts(lines, dialect.count_field)
        found = totals(dialect.total, lines) if dialect.total else []
        if not (found or dialect.lists_moves):
            raise PlumblineError(f"{self.name} gave no total after: {asked}")
        counts = Counts(moves, found[-1] if found else sum(count for _, count in moves))
        return _consistent(counts, asked) if dialect.lists_moves else counts


def _consistent(counts: Counts, request: str) -> Counts:
    if counts.total != (summed := sum(count for _, count in counts.moves)):
        raise PlumblineError(
            f"the total is {counts.total}, but the counts of the moves on the board add up to "
            f"{summed}, after: {request}"
        )
    return counts


def open_generator(command: Sequence[str], seconds: float) -> MoveGenerator:
    """Find out how to ask the program for perft: first as an engine, and then as a script."""
    found: PerftEngine | None = None
    faults: list[Fault] = []
    speaks_uci = False
    for words in _COMMANDS:
        # Each command is tried on a new process, since a wrong one may start an endless search.
        with contextlib.closing(engine := PerftEngine(command, seconds)):
            try:
                engine.try_dialect(words, _BRIEF_SECONDS if found else _TRIAL_SECONDS)
            except Fault as fault:
                faults.append(fault)
        speaks_uci |= engine.answers_isready
        found = engine if engine.dialect else found
        if engine.lists_moves:
            break
    if found and (speaks_uci or _answers_repeatedly(found)):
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


def _answers_repeatedly(engine: PerftEngine) -> bool:
    """Return whether the program answers two requests in a row, as an engine does.

    A script may also print a count when it is run without arguments, but it then exits.
    """
    engine.restart()
    with contextlib.closing(engine):
        try:
            for _ in range(2):
                engine.count(chess.Board(), 1)
        except Fault:
            return False
    return True
