"""Drives any UCI engine, to play or to analyse.

python-chess also has a UCI client, but it does not suit fast matches. It spends more time on a move
than a shallow search takes, sends `ucinewgame` while the first move's clock is running, and reads
the option value "False" as true.
"""

import re
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import chess
from chess.engine import Limit

from engine.driver.limits import Limits
from engine.driver.report import Listener, Report, game_over_report
from engine.errors import PlumblineError, quoted
from uci.client.info import InfoReader, last_nodes, last_score
from uci.client.process import Conversation, Fault
from uci.declaration import Option

ILLEGAL_MOVE = "illegal move"
START_SECONDS = 60.0
# An engine is treated as hung if it exceeds its time by `OVERDUE_SECONDS`, or if a search without a
# time limit takes `UNTIMED_SECONDS`.
OVERDUE_SECONDS, UNTIMED_SECONDS = 10.0, 600.0
_PONDER_MOVE = re.compile(r"\sponder\s+([a-h][1-8]\S*)")


class Reply(NamedTuple):
    move: chess.Move
    score: int | None  # The score is from the point of view of the side that moved.
    depth: int
    seconds: float  # This is the thinking time, without the time to set up the position.
    nodes: int = 0
    lines: Sequence[str] = ()  # These are the lines that an outside engine sent before its move.
    ponder: str = ""  # This is the expected reply in UCI notation. It may be illegal.


class Client:
    """A running UCI engine. Its `search` method can stand in for `EngineCore.search`."""

    def __init__(
        self,
        command: Sequence[str],
        settings: Mapping[str, str] | None = None,
        start_seconds: float = START_SECONDS,
        folder: str = "",
    ) -> None:
        self.name = command[0]
        self.talk = Conversation(command, _is_closing, True, ["stop", "quit"], folder)
        self.options: dict[str, Option] = {}  # The keys are the names in lower case.
        self._values: dict[str, Any] = {}
        self._is_analysing = self._ponders = False
        self._start_seconds = start_seconds
        try:
            self.start(settings or {})
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.talk.close()

    def start(self, settings: Mapping[str, str]) -> None:
        for line in self._until("uciok", ["uci"]):
            if option := Option.declared_by(line):
                self.options[option.name.lower()] = option
        self.configure(settings)

    def _until(self, word: str, request: Sequence[str], seconds: float | None = None) -> list[str]:
        """Send a request, and return the output up to the line that starts with `word`.

        A late `bestmove`, `readyok` or `uciok` from an earlier request may arrive first. Reading
        continues past that line, unless it starts with `word`.
        """
        seconds = seconds or self._start_seconds
        deadline, lines = time.monotonic() + seconds, self.talk.ask(request, seconds)
        while not lines[-1].startswith(word):
            lines += self.talk.ask([], deadline - time.monotonic())
        return lines

    def option(self, name: str) -> Option:
        if option := self.options.get(" ".join(name.lower().split())):
            return option
        raise PlumblineError(f"{self.name} has no option {quoted(name)}")

    def configure(self, settings: Mapping[str, str]) -> None:
        """Check each value against its option's declaration, and send those that have changed."""
        changes = []
        for name, text in settings.items():
            option = self.option(name)
            try:
                changes += self._change(option, option.parse_exactly(text))
            except PlumblineError as error:
                raise PlumblineError(f"cannot set up {self.name}: {error}") from None
        self._until("readyok", [*changes, "isready"])

    def _change(self, option: Option, value: Any) -> list[str]:
        if self._values.get(option.name) == value:
            return []
        self._values[option.name] = value
        return [option.setting(value)]

    def new_game(self) -> None:
        self._until("readyok", ["ucinewgame", "isready"])

    def rules(self, chess960: bool) -> list[str]:
        """Return the command that turns Chess960 on or off, if one is needed."""
        if (option := self.options.get("uci_chess960")) is None and chess960:
            raise PlumblineError(f"{self.name} does not play Chess960")
        return self._change(option, chess960) if option else []

    def _analyse_mode(self, is_on: bool) -> list[str]:
        """Return the command that sets UCI_AnalyseMode, which turns off an engine's book.

        Return no command if the mode is unchanged, or if the user has set that option.
        """
        option = self.options.get("uci_analysemode")
        if option is None or option.name in self._values or is_on == self._is_analysing:
            return []
        self._is_analysing = is_on
        return [option.setting(is_on)]

    def set_up(self, board: chess.Board) -> list[str]:
        """Return the commands that give the engine this position."""
        return [*self.rules(board.chess960), position_command(board)]

    def think(self, request: Sequence[str], seconds: float) -> list[str]:
        """Send a request, and return the engine's output up to and including `bestmove`."""
        return self._until("bestmove", request, seconds)

    def play(self, board: chess.Board, limit: Limit) -> Reply:
        """Ask for a move. A crash, a hang or an illegal move raises a `Fault`."""
        request = [*self._analyse_mode(False), *self.set_up(board), go_command(limit)]
        timeout = _timeout(board, limit)
        if _allowance(board, limit) is not None:  # As in fastchess, `position` is not timed.
            self._until("readyok", [*request[:-1], "isready"], timeout)
            del request[:-1]
        start = time.perf_counter()
        lines = self.think(request, timeout)
        return self._reply(board, lines, time.perf_counter() - start)

    def allow_pondering(self, is_wanted: bool) -> bool:
        """Turn pondering on or off, and return whether the engine will ponder.

        Only an engine that declares the Ponder option can ponder.
        """
        if "ponder" in self.options and (is_wanted or self._ponders):
            self._ponders = is_wanted
            self.configure({"Ponder": str(is_wanted)})
        return self._ponders

    def ponder(self, board: chess.Board, limit: Limit) -> None:
        """Start a ponder search. The last move on `board` is the opponent's expected move."""
        go = go_command(limit).replace("go", "go ponder", 1)
        self.talk.ask_in_background([*self.set_up(board), go], "bestmove")

    @property
    def is_pondering(self) -> bool:
        return self.talk.is_reading_in_background

    def ponderhit(self, board: chess.Board, limit: Limit) -> Reply:
        start = time.perf_counter()
        lines = self.talk.finish_background_reply(["ponderhit"], _timeout(board, limit))
        return self._reply(board, lines, time.perf_counter() - start)

    def stop_pondering(self) -> None:
        self.talk.finish_background_reply(["stop"], OVERDUE_SECONDS)

    def _reply(self, board: chess.Board, lines: list[str], seconds: float) -> Reply:
        move = self._best_move(board, last := lines.pop())
        ponder = "".join(_PONDER_MOVE.findall(last.lower())[:1])
        return Reply(move, *last_score(lines), seconds, last_nodes(lines), lines, ponder)

    def _best_move(self, board: chess.Board, line: str) -> chess.Move:
        try:
            if move := board.parse_uci(line.lower().split()[1]):
                return move
        except (IndexError, ValueError):
            pass
        raise Fault(ILLEGAL_MOVE, f"{self.name} said {quoted(line)} in {board.fen()}")

    def search(
        self, board: chess.Board, limits: Limits, listener: Listener | None = None
    ) -> Report:
        """Search by time, depth, nodes or mate. `listener` receives each depth and the result."""
        listener, start = listener or Listener(), time.perf_counter()
        if not (choices := len(limits.root_moves) or board.legal_moves.count()):
            listener.report(report := game_over_report(board))
            return report
        limit = Limit(limits.move_time, depth=limits.depth, nodes=limits.nodes, mate=limits.mate)
        request = [
            *self._analyse_mode(True),
            *self._ask_for_lines(limits.lines),
            *self.set_up(board),
        ]
        request.append(go_command(limit, limits.root_moves))
        analysis, shown = InfoReader(board, min(limits.lines, choices)), None
        for line in self.talk.hear(request, _timeout(board, limit), each=limit.time is None):
            if analysis.read(line) and (shown := analysis.report(time.perf_counter() - start)):
                listener.report(shown)
        final = analysis.report(time.perf_counter() - start, self._best_move(board, line))
        if final is None:
            raise PlumblineError(f"{self.name} gave no score for {board.fen()}")
        if shown is None or shown.lines != final.lines:
            listener.report(final)
        return final

    def _ask_for_lines(self, count: int) -> list[str]:
        if count == 1 and "multipv" not in self.options:
            return []
        option = self.option("MultiPV")
        return self._change(option, option.parse(str(count)))


def _is_closing(line: str) -> bool:
    return line.startswith(("bestmove", "readyok", "uciok"))


def position_command(board: chess.Board) -> str:
    """Return a `position` command with all the moves of the game, as a GUI sends it.

    Sending only the final FEN would hide bugs in how the engine makes moves.
    """
    root = board.root() if board.move_stack else board
    fen = root.fen(shredder=board.chess960)
    start = "startpos" if fen == chess.STARTING_FEN else f"fen {fen}"
    moves = " ".join(map(chess.Move.uci, board.move_stack))
    return f"position {start}{moves and ' moves '}{moves}"


def clock_of(color: chess.Color, limit: Limit) -> tuple[float | None, float]:
    """Return a side's remaining time and its increment."""
    if color == chess.WHITE:
        return limit.white_clock, limit.white_inc or 0.0
    return limit.black_clock, limit.black_inc or 0.0


def _allowance(board: chess.Board, limit: Limit) -> float | None:
    return limit.time or clock_of(board.turn, limit)[0]


def _timeout(board: chess.Board, limit: Limit) -> float:
    allowed = _allowance(board, limit)
    return UNTIMED_SECONDS if allowed is None else allowed + OVERDUE_SECONDS


def go_command(limit: Limit, root_moves: Sequence[chess.Move] = ()) -> str:
    times = {"wtime": limit.white_clock, "btime": limit.black_clock, "movetime": limit.time}
    increments = {"winc": limit.white_inc, "binc": limit.black_inc}
    counts = {"movestogo": limit.remaining_moves, "depth": limit.depth, "nodes": limit.nodes}
    # Many engines take a time of 0 to mean no limit, so the minimum is 1 ms.
    words = [f"{name} {max(round(x * 1000), 1)}" for name, x in times.items() if x is not None]
    words += [f"{name} {round(x * 1000)}" for name, x in increments.items() if x is not None]
    words += [f"{name} {x}" for name, x in (counts | {"mate": limit.mate}).items() if x and x > 0]
    words += ["searchmoves", *map(chess.Move.uci, root_moves)] if root_moves else []
    return " ".join(["go", *words])
