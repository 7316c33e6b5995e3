"""Where the reviewed games go, which may be over the file that they came from."""

import codecs
import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from engine.files import replacing
from engine.files.in_place import Original, file_digest
from engine.files.places import is_same_file, is_standard_output
from plumbline.cli.analysis.resuming import Finished
from plumbline.cli.analysis.source import InputText
from plumbline.cli.progress import note


class PgnOutput:
    """Make it before the games are read, so that a change at any later moment is noticed."""

    def __init__(self, path: Path | None, source: InputText, finished: Finished) -> None:
        self._path, self._source, self._finished = path, source, finished
        self._original = None
        if path and is_same_file(path, source.path):
            self._original = Original(path, finished.partial_outputs)

    @property
    def is_file(self) -> bool:
        return self._path is not None and not is_standard_output(self._path)

    @contextlib.contextmanager
    def writing(self) -> Iterator[Callable[[str], None]]:
        """In place the encoding stays, so even letters that were misread keep their bytes."""
        original = self._original
        if original:
            next(self._source.lines(), None)  # It may have been saved anew since the last reading.
        encoding = original and self._source.encoding or "utf-8"
        encoder = codecs.getincrementalencoder(encoding)("replace")
        with (
            original.replacing() if original else replacing(self._path or Path(os.devnull)) as file
        ):

            def write(text: str) -> None:
                file.write(encoder.encode(f"{text}\n\n"))
                file.flush()

            yield write
        if original and original.backup:
            note(f"{self._path} as it was is kept in {original.backup.name}.")

    def note_interruption(self) -> None:
        """What was just written is half-way to the result, and will need no backup of its own."""
        if self._original:
            self._finished.add_partial_output(file_digest(self._original.path))
        note(f"{self._path} has the finished games. The same command resumes.")
