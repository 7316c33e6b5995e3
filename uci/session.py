"""What each command does. These run one at a time, in the order in which they were sent."""

import contextlib
import math
from collections.abc import Callable

import chess

from engine.core import Engine
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener, Report
from engine.errors import PlumblineError
from engine.features import itemise
from engine.measuring.counting import Counter
from engine.native.build import build_of
from engine.program import PROGRAM
from engine.version import NAME, VERSION
from engine.weights.wdl import phase_of
from uci import formatting
from uci.channel import Channel
from uci.options import OPTIONS, PARAMETER_OPTIONS
from uci.parsing import Go, PositionReader, parse_setoption
from uci.setup import Setup

_POLL_SECONDS = 0.02
_PROGRESS_SECONDS = 2.0


class _Reporter(Listener):
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self.wdl_phase: float | None = None  # of the root, if chances are to be shown

    def report(self, report: Report) -> None:
        self._channel.send(*formatting.info_lines(report, self.wdl_phase))

    def current_move(self, depth: int, move: chess.Move, number: int) -> None:
        self._channel.send(f"info depth {depth} currmove {move.uci()} currmovenumber {number}")

    def remark(self, text: str) -> None:
        self._channel.remark(text)


class Session:
    def __init__(self, channel: Channel, dev: bool) -> None:
        self._channel, self._dev = channel, dev
        self._build = build_of(PROGRAM)
        self._setup, self._reporter = Setup(channel), _Reporter(channel)
        self._reader = PositionReader()
        self._position_text = "startpos"
        self._board: chess.Board | None = chess.Board()
        self._has_explained_slow_start = False
        self.debug = False

    def identify(self) -> None:
        options = OPTIONS + PARAMETER_OPTIONS if self._dev else OPTIONS
        names = (f"id name {NAME} {VERSION}", f"id author the {NAME} developers")
        self._channel.send(*names, *(option.declaration() for option in options), "uciok")

    def get_ready(self, control: Control) -> None:
        """Wait for the compile, but no longer than a client will."""
        self._setup.weights()  # Unpacking them overlaps the loading of the compiled code.
        if self._await_build(control, self._setup.values["Compile Wait"] / 1000):
            self._setup.engine()

    def set_option(self, text: str) -> None:
        was_chess960 = self._setup.values["UCI_Chess960"]
        self._setup.set_option(*parse_setoption(text))
        if self._board is not None and self._setup.values["UCI_Chess960"] != was_chess960:
            self._reread_position()

    def _reread_position(self) -> None:
        """Castling is read differently now. Moves that were written the old way still stand."""
        with contextlib.suppress(PlumblineError):
            chess960 = self._setup.values["UCI_Chess960"]
            self._board = PositionReader().read(self._position_text, chess960)

    def new_game(self) -> None:
        self._setup.new_game()

    def forget_position(self) -> None:
        self._board = None

    def set_position(self, text: str) -> None:
        self._board, self._position_text = None, text
        self._board = self._reader.read(text, self._setup.values["UCI_Chess960"])

    def show_board(self) -> None:
        self._channel.send(*formatting.diagram(self._position()))

    def show_evaluation(self, control: Control) -> None:
        board = self._position()
        if self._await_build(control):
            self._channel.send(*formatting.evaluation_table(itemise(self._setup.engine(), board)))

    def bench(self, text: str) -> None:
        """On an engine of its own, so that no option changes the signature."""
        from uci.openbench import bench_lines, parse_bench

        depth = parse_bench(text)
        self._await_build(Control())
        for line in bench_lines(Engine(), depth):
            self._channel.send(line)

    def genfens(self, text: str) -> None:
        from uci.openbench import Genfens

        order = Genfens.parse(text)
        self._await_build(Control())
        for line in order.lines(Engine(self._setup.weights(), hash_megabytes=1)):
            self._channel.send(line)

    def perft(self, depth: int, control: Control) -> str:
        """Returns the closing line."""
        board, total, moves = self._position(), 0, 0
        if depth == 0:
            return "\nNodes searched: 1\n"
        if self._await_build(control):
            for move, count in Counter(self._setup.values["Threads"]).divide(board, depth, control):
                self._channel.send(f"{move.uci()}: {count}")
                total, moves = total + count, moves + 1
        if moves < board.legal_moves.count():
            raise PlumblineError("perft was stopped before it had a total")
        return f"\nNodes searched: {total}\n"

    def search(self, go: Go, control: Control) -> Report:
        board, values = self._position(), self._setup.values
        self._reporter.wdl_phase = phase_of(board) if values["UCI_ShowWDL"] else None
        if complaint := go.complaint_about_moves(board):
            self._channel.remark(complaint)
        limits = self._setup.complete(go.limits(board))
        if self.debug and limits.is_timed:
            budget = self._setup.budget(board, limits)
            self._channel.remark(f"time limits: soft {budget.soft:.3f} s, hard {budget.hard:.3f} s")
        must_stand_in = limits.is_timed and self._build.is_compiling()
        if must_stand_in and (report := self._stand_in(board, limits, control)):
            return report
        if self._await_build(control):
            return self._setup.choose(board, limits, control, self._reporter)
        return self._fall_back(board, limits, control, lambda: False)

    def _stand_in(self, board: chess.Board, limits: Limits, control: Control) -> Report | None:
        """The fallback's answer, unless the compile ends with time left for a real search."""
        halfway = self._setup.budget(board, limits).hard / 2

        def is_relieved() -> bool:
            return not self._build.is_compiling() and control.on_the_clock() < halfway

        report = self._fall_back(board, limits, control, is_relieved)
        return None if is_relieved() else report

    def _fall_back(
        self, board: chess.Board, limits: Limits, control: Control, is_relieved: Callable[[], bool]
    ) -> Report:
        from engine.reference.fallback import Fallback

        self._report_compiling("; this move comes from a slow stand-in search")
        fallback = Fallback(limits, self._setup.budget(board, limits), control, is_relieved)
        return fallback.search(board, self._reporter)

    def _position(self) -> chess.Board:
        if self._board is None:
            raise PlumblineError("there is no position, since the last one was refused")
        return self._board

    def _await_build(self, control: Control, seconds: float = math.inf) -> bool:
        """Whether the compiled code is ready. Reports progress, and raises if compiling failed."""
        next_report = 0.0
        while self._build.is_compiling() and not control.stopped:
            if control.elapsed() >= next_report:
                self._report_compiling()
                next_report = control.elapsed() + _PROGRESS_SECONDS
            if control.elapsed() >= seconds:
                break
            self._build.wait(_POLL_SECONDS)
        self._explain_slow_start()
        return self._build.wait(0)

    def _report_compiling(self, consequence: str = "") -> None:
        self._explain_slow_start()
        self._channel.remark(f"still compiling, {self._build.progress():.0%} done{consequence}")

    def _explain_slow_start(self) -> None:
        if self._build.why_not_cached and not self._has_explained_slow_start:
            self._has_explained_slow_start = True
            self._channel.remark(
                f"every start is slow, since the compiled engine cannot be cached "
                f"({self._build.why_not_cached}); set PLUMBLINE_CACHE to a writable folder"
            )
