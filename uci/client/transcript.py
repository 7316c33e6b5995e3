"""Records the lines exchanged with another program, so that a fault can be shown and repeated."""

import collections
import time
from collections.abc import Sequence

SENT, HEARD, ERROR = ">", "<", "!"
_LINES_KEPT, _MAX_LINES_LOGGED, _ERRORS_KEPT = 1000, 1_000_000, 20
_COMMAND_CHARACTERS_KEPT = 1 << 20

# A line holds its time in seconds since the epoch, its direction (`SENT`, `HEARD` or `ERROR`), and
# its text.
Line = tuple[float, str, str]


class Transcript:
    """The recent input and output of a program.

    Each buffer has a size limit, so that endless output cannot fill the memory.
    """

    def __init__(self) -> None:
        # These lines are from standard error.
        self.errors = collections.deque[str](maxlen=_ERRORS_KEPT)
        self._lines = collections.deque[Line](maxlen=_LINES_KEPT)
        self._commands, self._command_characters = collections.deque[str](), 0
        # This keeps the `uci` and `setoption` commands that were dropped from `_commands`.
        self._setup: dict[str, str] = {}

    def note(self, mark: str, text: str) -> None:
        self._lines.append((time.time(), mark, text))
        if mark == ERROR and text:
            self.errors.append(text)

    def note_commands(self, commands: Sequence[str]) -> None:
        for command in commands:
            self.note(SENT, command)
            self._commands.append(command)
            self._command_characters += len(command)
        while self._command_characters > _COMMAND_CHARACTERS_KEPT:
            self._command_characters -= len(oldest := self._commands.popleft())
            if oldest == "uci" or oldest.startswith("setoption"):
                self._setup[oldest.partition(" value ")[0]] = oldest

    def commands(self) -> list[str]:
        """Return the commands that were sent.

        If old commands were dropped to save memory, the `uci` and `setoption` commands among them
        are still included.
        """
        return [*self._setup.values(), *self._commands]

    def dialogue(self, count: int) -> list[str]:
        """Return the last lines that were sent and received."""
        return [f"{mark} {text}" for _, mark, text in self._lines.copy() if mark != ERROR][-count:]

    def keep_all(self) -> None:
        """Keep every line from now on. The caller must `drain` them regularly."""
        if self._lines.maxlen != _MAX_LINES_LOGGED:
            self._lines = collections.deque(self._lines, _MAX_LINES_LOGGED)

    def drain(self) -> list[Line]:
        return [self._lines.popleft() for _ in range(len(self._lines))]
