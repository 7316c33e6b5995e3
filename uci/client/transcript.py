"""What was said to and by another program, kept so that a fault can be shown and repeated."""

import collections
import time
from collections.abc import Sequence

SENT, HEARD, ERROR = ">", "<", "!"
_LINES_KEPT, _MOST_LINES_LOGGED, _ERRORS_KEPT = 1000, 1_000_000, 20
_COMMAND_CHARACTERS_KEPT = 1 << 20

# The time of day in seconds, one of the three marks above, and the text.
Line = tuple[float, str, str]


class Transcript:
    """All of it is bounded, so that a program that babbles cannot fill the memory."""

    def __init__(self) -> None:
        self.errors = collections.deque[str](maxlen=_ERRORS_KEPT)  # from standard error
        self._lines = collections.deque[Line](maxlen=_LINES_KEPT)
        self._commands, self._command_characters = collections.deque[str](), 0
        self._setup: dict[str, str] = {}  # what still matters of the commands that were dropped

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
        """All since the program started; after a long life, its options and the latest ones."""
        return [*self._setup.values(), *self._commands]

    def dialogue(self, count: int) -> list[str]:
        """The last lines that were sent and heard."""
        return [f"{mark} {text}" for _, mark, text in self._lines.copy() if mark != ERROR][-count:]

    def keep_all(self) -> None:
        """For a caller that will `drain` it."""
        if self._lines.maxlen != _MOST_LINES_LOGGED:
            self._lines = collections.deque(self._lines, _MOST_LINES_LOGGED)

    def drain(self) -> list[Line]:
        return [self._lines.popleft() for _ in range(len(self._lines))]
