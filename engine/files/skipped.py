"""Collects the errors of a reader that skips bad lines, games or records and goes on."""

from collections.abc import Callable
from pathlib import Path

from engine.errors import PlumblineError

_MOST_NAMED = 5


class Skipped:
    """Counts the lines that could not be used, and keeps the first few error messages."""

    def __init__(self, most_named: int = _MOST_NAMED, label: str = "skipped") -> None:
        self.count, self._most_named, self._label = 0, most_named, label
        self.causes: list[str] = []
        self.on_add: Callable[[], None] = lambda: None
        self._reported = 0
        self._first_causes: dict[str, str] = {}  # This maps each file name to its first error.

    def add(self, place: str, cause: object) -> None:
        self.count += 1
        self._first_causes.setdefault(place.rpartition(":")[0], f"{place}: {cause}")
        if len(self.causes) < self._most_named:
            self.causes.append(f"{place}: {cause}")
        self.on_add()

    def report_new(self, note: Callable[[str], None]) -> None:
        """Pass each message that has not been reported yet to `note`."""
        for cause in self.causes[self._reported :]:
            note(f"{self._label} {cause}")
        self._reported = len(self.causes)

    def report(self, note: Callable[[str], None]) -> None:
        """Report the remaining messages, and the total if there were too many to keep."""
        self.report_new(note)
        if self.count > len(self.causes):
            note(f"{self._label} {self.count} in all")

    def nothing_usable(self, path: Path, kind: str) -> PlumblineError:
        cause = f" ({first})" if (first := self._first_causes.get(str(path))) else ""
        return PlumblineError(f"{path} holds no usable {kind}{cause}")
