"""The file that `analyse` reads."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Self

from engine.files import STANDARD_STREAM, naming_failures, read_lines

_SPOOL_BYTES_IN_MEMORY = 8 << 20


class InputText:
    """A text file that can be read more than once, and is never held in memory as a whole.

    A pipe cannot be read again, so its lines are copied to a temporary file.
    """

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path, self._encoding = path, encoding
        self._spool: IO[bytes] | None = None
        if path == STANDARD_STREAM or not path.is_file():
            self._spool = tempfile.SpooledTemporaryFile(_SPOOL_BYTES_IN_MEMORY)  # noqa: SIM115
        self._unread = self._read()

    def lines(self) -> Iterator[str]:
        """Yield the lines from the start. This invalidates the iterator from any earlier call."""
        return self._spooled(self._spool) if self._spool else self._read()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._spool:
            with contextlib.suppress(OSError):
                self._spool.close()

    def _read(self) -> Iterator[str]:
        return read_lines(self.path, self._encoding)

    def _spooled(self, spool: IO[bytes]) -> Iterator[str]:
        with naming_failures("keep a temporary copy of", self.path):
            spool.seek(0)
            for data in iter(spool.readline, b""):
                yield data[:-1].decode()
            for line in self._unread:
                spool.write(f"{line}\n".encode())
                yield line
