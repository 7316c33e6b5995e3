"""Another program: its command line as a user types it, and a conversation over its pipes."""

import collections
import contextlib
import os
import queue
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Self

from engine.errors import PlumblineError, quoted
from engine.files import MAX_LINE_LENGTH, decode

# So that a program that babbles cannot fill the memory.
_LINES_KEPT, _REPLIES_KEPT = 1000, 10


def split_command(text: str) -> tuple[str, ...]:
    """No shell is involved. A path with spaces needs no quotes if it is the whole command."""
    try:
        words = [text] if shutil.which(text) else shlex.split(text, posix=os.name != "nt")
    except ValueError as error:
        raise PlumblineError(f"cannot read the command {quoted(text)}: {error}") from None
    if not words:
        raise PlumblineError("the engine's command is empty")
    return tuple(word.strip('"') for word in words)


class Conversation:
    """`is_closing` knows the last line of a reply. A hang or a crash is reported as such."""

    def __init__(self, command: Sequence[str], is_closing: Callable[[str], object]) -> None:
        self.name, self._is_closing = command[0], is_closing
        self._replies: queue.Queue[list[str] | None] = queue.Queue(_REPLIES_KEPT)
        try:
            self._process = _start(command)
        except OSError as error:
            raise PlumblineError(f"cannot start {self.name}: {error.strerror}") from None
        threading.Thread(target=self._listen, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def is_open(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def ask(self, lines: Sequence[str], seconds: float) -> list[str]:
        assert self._process.stdin
        with contextlib.suppress(OSError):  # If it has died, reading will show it.
            os.write(self._process.stdin.fileno(), "\n".join([*lines, ""]).encode())
        try:
            if (reply := self._replies.get(timeout=seconds)) is not None:
                return reply
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            fault = f"crashed ({self._process.returncode})"
        except queue.Empty:
            fault = f"hung for {seconds:g} s"
        self.close()
        raise PlumblineError(f"{self.name} {fault} on: {'; '.join(lines)}")

    def _listen(self) -> None:
        reply = collections.deque[str](maxlen=_LINES_KEPT)
        while self._process.stdout and (line := self._process.stdout.readline(MAX_LINE_LENGTH)):
            reply.append(decode(line).strip())
            if self._is_closing(reply[-1]):
                self._replies.put(list(reply))
                reply.clear()
        self._replies.put(None)


def _start(command: Sequence[str]) -> "subprocess.Popen[bytes]":
    """In a process group of its own, or Ctrl-C would look like its crash."""
    pipe = subprocess.PIPE
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, creationflags=flags)
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, process_group=0)
