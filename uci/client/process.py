"""Starts another program, and exchanges lines with it over its pipes."""

import atexit
import collections
import contextlib
import io
import math
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Self

from engine.errors import PlumblineError, quoted, shortened
from engine.files import MAX_LINE_LENGTH
from uci.client.transcript import ERROR, HEARD, Transcript

CRASH, HANG = "crash", "hang"
# Only this many lines of a reply are kept, so that endless output cannot fill the memory.
_LINES_KEPT = 1000
_WATCH_SECONDS, _QUIT_SECONDS = 0.05, 0.4
_SUSPENDED_SECONDS = 0.5  # If the watchdog wakes this late, our own process was suspended.
_ERRORS_QUOTED = 3
_CHUNK_BYTES, _GATHER_SECONDS = 1 << 16, 0.001


def split_command(text: str) -> tuple[str, ...]:
    """Split a command line into a program and its arguments, without running a shell.

    If the whole text is the path of a program, it is not split, even if it contains spaces.
    """
    try:
        words = [text] if shutil.which(text) else shlex.split(text, posix=os.name != "nt")
    except ValueError as error:
        raise PlumblineError(f"cannot read the command {quoted(text)}: {error}") from None
    if not words:
        raise PlumblineError("the engine's command is empty")
    return tuple(word.strip('"') if os.name == "nt" else word for word in words)


def find_program(name: str, folder: str = "") -> str | None:
    """Look for a program in `folder`, if one is given, and then as a shell would."""
    in_folder = folder and shutil.which(os.path.abspath(os.path.join(folder, name)))
    return in_folder or shutil.which(name)


class Fault(PlumblineError):
    """Another program has failed. `kind` says how, for example `CRASH` or `HANG`."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind

    def __reduce__(self) -> tuple[type[Self], tuple[str, str]]:
        return type(self), (self.kind, str(self))


class Conversation:
    """A running program. If it hangs or crashes during a request, a `Fault` is raised.

    `is_closing` recognises the last line of a reply. The caller's thread reads the pipe itself,
    since passing lines between threads would take longer than a shallow search. If the program
    misses its deadline, a watchdog thread kills it, which ends the blocking read. If `muted` is
    set, the program's standard error goes to the transcript instead of to our standard error.
    """

    def __init__(
        self,
        command: Sequence[str],
        is_closing: Callable[[str], object],
        muted: bool = False,
        quit_commands: Sequence[str] = (),
        folder: str = "",
    ) -> None:
        self.name, self._is_closing, self._quit_commands = command[0], is_closing, quit_commands
        self._deadline, self._closed = math.inf, threading.Event()
        self.transcript, self._is_late = Transcript(), False
        self._background_reader = threading.Thread()
        try:
            self._process = _start(command, subprocess.PIPE if muted else None, folder)
        except OSError as error:
            raise PlumblineError(f"cannot start {self.name}: {error.strerror}") from None
        _open_conversations.add(self)
        self._error_reader = threading.Thread(target=self._read_errors, daemon=True)
        self._error_reader.start()
        threading.Thread(target=self._watch, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_open(self) -> bool:
        return not self._closed.is_set() and self._process.poll() is None

    def close(self) -> None:
        self.dismiss()
        self._process.wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            pipe.close()

    def dismiss(self) -> None:
        """Ask the program to quit, and kill it after a moment. Any thread may call this."""
        if self._quit_commands and self.is_open:
            # Write from another thread, because the write may block if a hung program's input pipe
            # is full.
            threading.Thread(target=self._write, args=(self._quit_commands,), daemon=True).start()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_QUIT_SECONDS)
        self._kill()

    def _kill(self) -> None:
        self._closed.set()
        _open_conversations.discard(self)
        if self._process.returncode is None:
            _kill_with_children(self._process)

    def send(self, lines: Sequence[str]) -> None:
        self.transcript.note_commands(lines)
        self._write(lines)

    def _write(self, lines: Sequence[str]) -> None:
        assert self._process.stdin
        rest = memoryview("\n".join([*lines, ""]).encode())
        with contextlib.suppress(OSError, ValueError):  # The next read will detect a crash.
            while rest:  # A signal, such as Ctrl-Z, ends a write to a full pipe part of the way.
                rest = rest[os.write(self._process.stdin.fileno(), rest) :]

    def ask(self, lines: Sequence[str], seconds: float) -> list[str]:
        return list(collections.deque(self.hear(lines, seconds), _LINES_KEPT))

    def hear(self, lines: Sequence[str], seconds: float, each: bool = False) -> Iterator[str]:
        """Send `lines`, and yield each line of the reply.

        `seconds` limits the whole reply, or the wait for each line if `each` is true.
        """
        self._deadline = time.monotonic() + seconds
        try:
            self.send(lines)
            for line in self._output():
                yield line
                if self._is_closing(line):
                    return
                if each:
                    self._deadline = time.monotonic() + seconds
            raise self._fault(lines, seconds)
        finally:
            self._deadline = math.inf

    def _output(self) -> Iterator[str]:
        assert self._process.stdout
        read = self._process.stdout.readline
        while not self._closed.is_set() and (data := read(MAX_LINE_LENGTH)):
            self.transcript.note(HEARD, line := data.decode(errors="replace").strip())
            yield line

    def ask_in_background(self, lines: Sequence[str], last_word: str) -> None:
        """Send `lines`, and read the reply on another thread, with no time limit.

        Reading keeps the output pipe from filling up, which would block the program.
        """
        self._background_reply = reply = collections.deque[str](maxlen=_LINES_KEPT)
        self._has_background_reply = False

        def read() -> None:
            with contextlib.suppress(ValueError):  # The pipe may be closed at exit.
                for line in self._output():
                    reply.append(line)
                    if line.startswith(last_word):
                        self._has_background_reply = True
                        return

        self.send(lines)
        self._background_reader = threading.Thread(target=read, daemon=True)
        self._background_reader.start()

    @property
    def is_reading_in_background(self) -> bool:
        return self._background_reader.is_alive()

    def finish_background_reply(self, lines: Sequence[str], seconds: float) -> list[str]:
        """Send `lines`, and wait for the end of the reply to `ask_in_background`."""
        self._deadline = time.monotonic() + seconds
        self.send(lines)
        self._background_reader.join()
        self._deadline = math.inf
        if not self._has_background_reply:
            raise self._fault(lines, seconds)
        return list(self._background_reply)

    def skim(
        self, lines: Sequence[str], wanted: re.Pattern[bytes], closing: bytes, seconds: float
    ) -> list[bytes]:
        """Send many commands, and return the matches of `wanted` in the output before `closing`.

        This is faster than `ask`, because the output is not split into lines or decoded.
        """
        assert isinstance(self._process.stdout, io.BufferedReader)
        found, rest, self._deadline = list[bytes](), b"\n", time.monotonic() + seconds
        # Write from another thread to avoid a deadlock: the program stops reading its input when
        # its output pipe is full.
        threading.Thread(target=self._write, args=(lines,), daemon=True).start()
        try:
            while not self._closed.is_set() and (data := self._process.stdout.read1(_CHUNK_BYTES)):
                whole, end, part = (rest + data).rpartition(b"\n")
                found += wanted.findall(whole)
                if b"\n" + closing in whole:
                    return found
                rest = end + part[:MAX_LINE_LENGTH]
                # Let more output collect, because waking for each line would slow both processes.
                if len(data) < _CHUNK_BYTES // 2:
                    time.sleep(_GATHER_SECONDS)
            raise self._fault(lines, seconds)
        finally:
            self._deadline = math.inf

    def last_errors(self) -> list[str]:
        """Return the last lines of standard error, after waiting a moment for them to arrive."""
        self._error_reader.join(_WATCH_SECONDS if self.is_open else _QUIT_SECONDS)
        return list(self.transcript.errors.copy())

    def _fault(self, lines: Sequence[str], seconds: float) -> Fault:
        self._deadline = math.inf
        request = shortened("; ".join(lines).replace("\n", "; "), 400)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self.close()
        if errors := self.last_errors()[-_ERRORS_QUOTED:]:
            request += f"; it said {quoted(' / '.join(map(str.strip, errors)), 400)}"
        if self._is_late:
            return Fault(HANG, f"{self.name} hung for {seconds:g} s on: {request}")
        code = self._process.returncode
        status = signal.strsignal(-code) if code < 0 else code
        return Fault(CRASH, f"{self.name} crashed ({status}) on: {request}")

    def _read_errors(self) -> None:
        if pipe := self._process.stderr:
            with pipe:
                while data := pipe.readline(MAX_LINE_LENGTH):
                    self.transcript.note(ERROR, data.decode(errors="replace").rstrip())

    def _watch(self) -> None:
        last = time.monotonic()
        while not self._closed.wait(_WATCH_SECONDS):
            now = time.monotonic()
            if now - last > _SUSPENDED_SECONDS:  # We were suspended, so extend the deadline.
                self._deadline += now - last
            elif now > self._deadline:
                self._is_late = True
                self._kill()
            last = now


_open_conversations: set[Conversation] = set()


@atexit.register
def dismiss_all() -> None:
    """End every program that we started.

    Closing their input is not enough, because a hung program would not notice it.
    """
    for conversation in list(_open_conversations):
        conversation.dismiss()


def _start(command: Sequence[str], errors: int | None, folder: str) -> "subprocess.Popen[bytes]":
    """Start a program in its own process group.

    Otherwise Ctrl-C would also kill the program, and that would be reported as a crash.
    """
    if folder and (program := find_program(command[0], folder)):
        command = [os.path.abspath(program), *command[1:]]
    pipe, cwd = subprocess.PIPE, folder or None
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
        return subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=errors, cwd=cwd, creationflags=flags
        )
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=errors, cwd=cwd, process_group=0
    )


def _kill_with_children(process: "subprocess.Popen[bytes]") -> None:
    """Kill the program and all its child processes.

    The command may be a wrapper script, and a surviving child would keep the pipe open.
    """
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
