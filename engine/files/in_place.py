"""Writing over a file that was read, so that nothing that it held can be lost."""

import contextlib
import hashlib
import itertools
import os
import shutil
from collections.abc import Container
from pathlib import Path
from typing import BinaryIO

from engine.errors import PlumblineError
from engine.files.places import naming_failures
from engine.files.writing import replacing


class FileChanged(PlumblineError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} changed while it was being worked on, so it was left as it is")


def file_digest(path: Path) -> str:
    with naming_failures("read", path), open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Original:
    """A file as it was before it was read. Make this first, then read, then call `replacing`."""

    def __init__(self, path: Path, expendable: Container[str] = ()) -> None:
        """`expendable` has the digests of contents that need no backup."""
        self.path, self.digest, self._expendable = path, file_digest(path), expendable
        self.backup: Path | None = None

    def replacing(self) -> contextlib.AbstractContextManager[BinaryIO]:
        """Raises `FileChanged` at the end, if somebody else has written to the file."""
        return replacing(self.path, self._commit)

    def _commit(self, draft: Path, target: Path) -> None:
        is_same = file_digest(draft) == self.digest
        if file_digest(target) != self.digest:
            raise FileChanged(self.path)
        if not is_same:
            if self.digest not in self._expendable:
                self.backup = self._back_up(target)
            os.replace(draft, target)

    def _back_up(self, target: Path) -> Path:
        """The name does not end as the file's does, so `*.pgn` will not find the games twice."""
        for number in itertools.count(1):
            backup = target.with_name(f"{target.name}.{number}.bak")
            if not os.path.lexists(backup):
                break
            if backup.is_file() and file_digest(backup) == self.digest:
                return backup
        try:
            # A link also receives whatever a program that still has the file open adds to it.
            os.link(target, backup)
        except OSError:  # Some file systems have no links.
            with open(target, "rb") as old, replacing(backup) as copy:
                shutil.copyfileobj(old, copy)
            shutil.copymode(target, backup)
        return backup
