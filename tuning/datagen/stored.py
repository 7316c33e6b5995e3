"""The positions that `datagen --score` labels again, kept on disk instead of in memory."""

import array
import contextlib
import hashlib
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from engine.files import naming_failures
from tuning.data.samples import SAMPLE_BYTES

# Each line of a text file counts as a game, and keeping track of every game separately would take
# too much memory. So small games are joined into groups. The minimum size of a group grows by one
# for every `_POSITIONS_PER_STEP` positions read, up to `_LARGEST_JOINED`.
_POSITIONS_PER_STEP, _LARGEST_JOINED = 10_000, 256


class StoredGames:
    """Numbered groups of records in a temporary file. A group is one or more whole games."""

    def __init__(self, games: Iterable[bytes], file: IO[bytes]) -> None:
        self._file, self._starts, digest = file, array.array("Q", [0]), hashlib.sha256()
        self.positions = 0
        for records in games:
            digest.update(records)
            file.write(records)
            self.positions += len(records) // SAMPLE_BYTES
            smallest = min(1 + self.positions // _POSITIONS_PER_STEP, _LARGEST_JOINED)
            if self.positions - self._starts[-1] >= smallest:
                self._starts.append(self.positions)
        if self.positions > self._starts[-1]:
            self._starts.append(self.positions)
        self.digest = digest.hexdigest()

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> bytes:
        start, end = self._starts[number : number + 2]
        self._file.seek(SAMPLE_BYTES * start)
        return self._file.read(SAMPLE_BYTES * (end - start))


@contextlib.contextmanager
def stored_games(games: Iterable[bytes]) -> Iterator[StoredGames]:
    with tempfile.TemporaryFile() as file:
        with naming_failures("write", Path(tempfile.gettempdir())):
            stored = StoredGames(games, file)
        yield stored
