"""The UCI loop. One thread reads the input, and another carries out the commands in order.

The reading thread handles `stop`, `ponderhit` and `isready` itself, so they take effect during a
search. Other commands are queued. The thread that calls `run` checks that the client is alive.
"""

import contextlib
import queue
import threading
from collections.abc import Callable, Iterator
from typing import BinaryIO

from engine.driver.limits import Control
from engine.errors import describe, quoted
from engine.files import MAX_LINE_LENGTH
from uci import formatting
from uci.channel import SEES_HANGUP, Channel
from uci.commentary import Narrator
from uci.parsing import Go, parse_go, split_command
from uci.session import Session

_QUIT_SECONDS = 2.0
_WATCH_SECONDS = 0.25
_HEARTBEAT_SECONDS = 5.0


class Loop:
    def __init__(self, source: BinaryIO, sink: BinaryIO, narrator: Narrator, dev: bool) -> None:
        self._channel = Channel(source, sink)
        self._quitting = Control()
        self._session = Session(self._channel, narrator, dev, self._quitting)
        self._tasks: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._searches: dict[Control, Go] = {}  # This holds each `go` that is not answered yet.
        self._batch_jobs: list[threading.Event] = []  # Each event is set when its job is done.
        self._worker = threading.Thread(target=self._work, name="commands", daemon=True)
        self.has_failed = False  # This is set once any command has reported an error.

    def run(self) -> None:
        """Run until `quit` arrives, the client disconnects, or all input has been processed."""
        reader = threading.Thread(target=self._read, name="input", daemon=True)
        self._worker.start()
        reader.start()
        while reader.is_alive() and not self._channel.is_abandoned():
            reader.join(_WATCH_SECONDS)

    def _read(self) -> None:
        for line, is_whole in self._channel.lines():
            command, rest = split_command(line) or ("", "")
            if not is_whole:
                self._refuse_long_line(command)
            elif command == "quit":
                self._quit()
                return
            elif command:
                self._dispatch(command, rest)
            elif line:
                self._channel.remark(f"unknown command {quoted(line)}; `help` lists them")
        self._finish_input()

    def _dispatch(self, command: str, rest: str) -> None:
        session = self._session
        if command == "go":
            self._go(parse_go(rest))
        elif command == "stop":
            self._signal(Control.stop)
        elif command == "ponderhit":
            self._signal(Control.ponderhit)
        elif command == "isready":
            self._is_ready()
        elif command == "bench":
            self._add_batch_job(lambda: session.bench(rest))
        elif command == "genfens":
            self._add_batch_job(lambda: session.genfens(rest))
        elif command == "explain":
            self._add_batch_job(session.explain)
        elif command == "debug":
            session.debug = rest.lower() != "off"
        elif command == "uci" and self._is_searching():
            session.identify()
        elif command != "register":
            in_turn: dict[str, Callable[[], None]] = {
                "uci": session.identify,
                "setoption": lambda: session.set_option(rest),
                "ucinewgame": session.new_game,
                "position": lambda: session.set_position(rest),
                "d": session.show_board,
                "eval": session.show_evaluation,
                "help": session.show_help,
            }
            self._tasks.put(in_turn[command])

    def _add_batch_job(self, job: Callable[[], None]) -> None:
        """Queue a job that `quit` waits for, because scripts send `quit` straight after it."""
        self._batch_jobs.append(done := threading.Event())
        self._tasks.put(job)
        self._tasks.put(done.set)

    def _work(self) -> None:
        while task := self._tasks.get():
            with self._reporting_errors():
                task()

    @contextlib.contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.has_failed = True
            self._channel.remark(describe(error))

    def _is_searching(self) -> bool:
        return not all(control.stopped for control in list(self._searches))

    def _signal(self, signal: Callable[[Control], None]) -> None:
        for control in list(self._searches):
            signal(control)

    def _is_ready(self) -> None:
        if self._is_searching():
            self._channel.send("readyok")
            return
        self._tasks.put(self._session.get_ready)
        self._tasks.put(lambda: self._channel.send("readyok"))

    def _go(self, go: Go) -> None:
        control = Control(pondering=go.ponder)
        self._searches[control] = go
        enqueue = self._add_batch_job if "perft" in go.numbers else self._tasks.put
        enqueue(lambda: self._answer(go, control))

    def _answer(self, go: Go, control: Control) -> None:
        for complaint in go.complaints:
            self._channel.remark(complaint)
        answer = None if "perft" in go.numbers else formatting.bestmove(None)
        with self._reporting_errors():
            if "perft" in go.numbers:
                answer = self._session.perft(go.numbers["perft"], control)
            else:
                answer = formatting.bestmove(self._session.search(go, control))
        # Even after an error, `go infinite` and `go ponder` must wait for the client before
        # `bestmove`.
        go.await_client(control)
        del self._searches[control]
        if answer:
            self._channel.send(answer)

    def _refuse_long_line(self, command: str) -> None:
        self._channel.remark(f"a line over the limit of {MAX_LINE_LENGTH} bytes was refused")
        if command == "position":
            self._tasks.put(self._session.forget_position)
        elif command == "go":
            self._go(parse_go("depth 1"))

    def _finish_input(self) -> None:
        """At the end of input, stop infinite and ponder searches, and finish all other work."""
        for control, go in list(self._searches.items()):
            if go.is_endless(control):
                control.stop()
        self._tasks.put(None)
        self._worker.join(None if SEES_HANGUP else _HEARTBEAT_SECONDS)
        while self._worker.is_alive():
            self._channel.remark("still working")
            self._worker.join(_HEARTBEAT_SECONDS)

    def _quit(self) -> None:
        self._tasks.put(None)
        self._quitting.stop()
        for control, go in list(self._searches.items()):
            if "perft" not in go.numbers:
                control.stop()
        for done in self._batch_jobs:
            done.wait()
        self._worker.join(_QUIT_SECONDS)
