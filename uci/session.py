"""Carries out the UCI commands. They run one at a time, in the order in which they were sent."""

import contextlib
import math
import time
from collections.abc import Iterator
from functools import partial

import chess

from engine.core import EngineCore
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener, Report
from engine.errors import PlumblineError
from engine.native.build import build_of
from engine.native.pool import PooledThread
from engine.program import PROGRAM
from engine.search.parameters import PARAMETERS
from engine.version import NAME, VERSION
from engine.weights.wdl import phase_of
from uci import formatting
from uci.channel import Channel
from uci.commentary import FIRST_SECONDS, Commentary, Narrator
from uci.options import OPTIONS, PARAMETER_OPTIONS
from uci.parsing import Go, PositionReader, parse_setoption
from uci.setup import Setup

_POLL_SECONDS = 0.02
_PROGRESS_SECONDS = 2.0
# With `Explain` set to `always` and `go movetime`, the first explanation is due after at most this
# fraction of the move time, so that it can be ready before `bestmove`.
_FIRST_SHARE = 0.25
# With `Explain` set to `always` in a game with a clock, `bestmove` waits for the explanation for at
# most this fraction of the remaining time.
_MOST_CLOCK_SHARE = 0.05


class _Reporter(Listener):
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        # This is the root's game phase, if `UCI_ShowWDL` is on.
        self.wdl_phase: float | None = None
        self.commentary: Commentary | None = None

    def report(self, report: Report) -> None:
        self._channel.send(*formatting.info_lines(report, self.wdl_phase))
        if self.commentary:
            self.commentary.hear(report)

    def current_move(self, depth: int, move: chess.Move, number: int) -> None:
        self._channel.send(f"info depth {depth} currmove {move.uci()} currmovenumber {number}")

    def remark(self, text: str) -> None:
        self._channel.remark(text)


def _start_afresh(limits: Limits, control: Control) -> Limits:
    """Restart the move timer after waiting for compilation, and deduct the wait from the clock."""
    if limits.clock is not None:
        limits = limits._replace(clock=limits.clock - control.on_the_clock())
    control.restart()
    return limits


def _spare_seconds(limits: Limits, control: Control) -> float | None:
    """Return how long `bestmove` may wait for an explanation, or `None` if there is no limit."""
    used, spare = control.on_the_clock() + limits.overhead, []
    if limits.clock is not None:
        spare.append(_MOST_CLOCK_SHARE * (limits.clock - used))
    if limits.move_time is not None:
        spare.append(limits.move_time - used)
    return max(min(spare), 0.0) if spare else None


class Session:
    def __init__(self, channel: Channel, narrator: Narrator, dev: bool, quitting: Control) -> None:
        self._channel, self._dev, self._quitting = channel, dev, quitting
        self._build = build_of(PROGRAM)
        self._setup, self._reporter = Setup(channel), _Reporter(channel)
        self._narrator, self._narrator_thread = narrator, PooledThread()
        self._reader = PositionReader()
        self._position_text = "startpos"
        self._board: chess.Board | None = chess.Board()
        self._waited_until = -math.inf  # This is when the last wait for compilation ended.
        self._has_explained_slow_start = False
        self.debug = False

    def identify(self) -> None:
        lines = [f"id name {NAME} {VERSION}", f"id author the {NAME} developers"]
        lines += [option.declaration() for option in OPTIONS]
        for option in PARAMETER_OPTIONS if self._dev else ():
            # An `option` line cannot hold a description, so it follows in an `info string`.
            lines.append(option.declaration())
            lines.append(f"info string {option.name}: {PARAMETERS[option.name].meaning}")
        self._channel.send(*lines, "uciok")

    def get_ready(self) -> None:
        self._await_build()
        self._setup.engine()

    def show_help(self) -> None:
        self._channel.send(*formatting.HELP)

    def set_option(self, text: str) -> None:
        was_chess960 = self._setup.values["UCI_Chess960"]
        self._setup.set_option(*parse_setoption(text))
        if self._board is not None and self._setup.values["UCI_Chess960"] != was_chess960:
            self._reread_position()

    def _reread_position(self) -> None:
        """Parse the last `position` command again, after `UCI_Chess960` has changed.

        That option changes the castling notation. If parsing fails, the old board is kept.
        """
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

    def show_evaluation(self) -> None:
        from engine.features import itemise

        board = self._position()
        self._await_build()
        self._channel.send(*formatting.evaluation_table(itemise(self._setup.engine(), board)))

    def explain(self) -> None:
        board, weights = self._position(), self._setup.weights()
        self._await_build(despite_quit=True)
        # The narrator, which writes the explanations, runs one task at a time and may still be
        # explaining the last search. So this task is queued on its thread.
        self._narrator_thread.start(
            lambda: self._channel.send(*self._narrator(weights, board, None, False))
        ).result()

    def bench(self, text: str) -> None:
        """Run the bench on a new engine, so that no option changes its node count."""
        from uci.openbench import bench_lines, parse_bench

        depth = parse_bench(text)
        self._await_build(despite_quit=True)
        for line in bench_lines(EngineCore(), depth):
            self._channel.send(line)

    def genfens(self, text: str) -> None:
        from uci.openbench import Genfens

        order = Genfens.parse(text)
        self._await_build(despite_quit=True)
        engine = EngineCore(self._setup.weights(), hash_megabytes=1)
        for line in order.lines(engine, self._channel.remark):
            self._channel.send(line)

    def perft(self, depth: int, control: Control) -> str:
        """Send the count for each move, and return the closing line with the total."""
        from engine.measuring.perft_counter import PerftCounter

        board, total, moves = self._position(), 0, 0
        if depth == 0:
            return "\nNodes searched: 1\n"
        self._await_build(despite_quit=True)
        counter = PerftCounter(self._setup.values["Threads"])
        for move, count in counter.divide(board, depth, control):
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
        self._await_build()
        if control.started < self._waited_until:
            limits = _start_afresh(limits, control)
        if self.debug and limits.is_timed:
            budget = self._setup.engine().budget(board, limits)
            self._channel.remark(f"time limits: soft {budget.soft:.3f} s, hard {budget.hard:.3f} s")
        is_analysis = go.infinite or bool(limits.mate) or values["UCI_AnalyseMode"]
        if values["Explain"] == "always" or values["Explain"] == "analysis" and is_analysis:
            with self._commenting(board, limits, control, is_analysis) as commentary:
                report = self._setup.choose(board, limits, control, self._reporter)
                go.await_client(control)
                if values["Explain"] == "always":
                    commentary.finish(report, _spare_seconds(limits, control))
                return report
        return self._setup.choose(board, limits, control, self._reporter)

    @contextlib.contextmanager
    def _commenting(
        self, board: chess.Board, limits: Limits, control: Control, is_analysis: bool
    ) -> Iterator[Commentary]:
        """Explain the search that runs inside the block."""
        is_best = (is_analysis or self._setup.style().always_plays_best) and not limits.root_moves
        narrate = partial(self._narrator, self._setup.weights(), board.copy(), is_best=is_best)
        first = FIRST_SECONDS
        if self._setup.values["Explain"] == "always" and limits.move_time is not None:
            first = min(first, _FIRST_SHARE * limits.move_time)
        self._reporter.commentary = commentary = Commentary(self._channel, control, narrate, first)
        self._narrator_thread.start(commentary.run)
        try:
            yield commentary
        finally:
            self._reporter.commentary = None
            commentary.close()

    def _position(self) -> chess.Board:
        if self._board is None:
            raise PlumblineError("there is no position, since the last one was refused")
        return self._board

    def _await_build(self, despite_quit: bool = False) -> None:
        """Wait for any running compilation, and report its progress. Raise an error if it failed.

        `quit` ends the wait, unless `despite_quit` is set.
        """
        next_report = 0.0
        while self._build.is_compiling():
            if self._quitting.stopped and not despite_quit:
                raise PlumblineError("the compile goes on in the background")
            if time.monotonic() >= next_report:
                self._report_compiling()
                next_report = time.monotonic() + _PROGRESS_SECONDS
            self._build.wait(_POLL_SECONDS)
            self._waited_until = time.perf_counter()
        self._explain_slow_start()
        self._build.wait()

    def _report_compiling(self) -> None:
        self._explain_slow_start()
        done, left = self._build.progress(), math.ceil(self._build.seconds_left())
        self._channel.remark(f"compiling for this machine: {done:.0%} done, about {left} s to go")

    def _explain_slow_start(self) -> None:
        if self._build.why_not_cached and not self._has_explained_slow_start:
            self._has_explained_slow_start = True
            self._channel.remark(
                f"every start is slow, since the compiled engine cannot be cached "
                f"({self._build.why_not_cached}); set PLUMBLINE_CACHE to a writable folder"
            )
