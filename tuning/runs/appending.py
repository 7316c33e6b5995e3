"""A file that only grows, by whole records, under one writer at a time."""

import contextlib
import io
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import filelock

from engine.errors import PlumblineError
from engine.files import STANDARD_STREAM, is_packed_name, naming_failures, packed
from engine.files.places import STDOUT

# Fewer bytes than this could match the start of a game by chance.
_TELLING_BYTES = 4


@contextlib.contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """For a file that a run reads back in order to resume."""
    if path == STANDARD_STREAM or path.is_fifo():
        raise PlumblineError(f"cannot write {path}: a run resumes from it, so it must be a file")
    if is_packed_name(path) and not path.exists():
        raise PlumblineError(f"cannot write {path}: it grows as the run goes, so compress it after")
    if path.is_char_device():
        yield
        return
    lock_path = Path(os.path.realpath(path) + ".lock")
    lock = filelock.FileLock(lock_path)
    with naming_failures("write", path):
        lock_path.parent.stat()  # The lock would quietly create a mistyped folder.
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            raise PlumblineError(f"another process is writing {path}") from None
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            lock_path.unlink()
        lock.release()


def append(path: Path, data: bytes) -> None:
    with naming_failures("write", path), open(path, "ab", buffering=0) as file:
        _write_whole(file, data)


def _write_whole(file: io.FileIO, data: bytes) -> None:
    """All of `data` reaches the disk, or none of it stays there."""
    status, rest = os.fstat(file.fileno()), memoryview(data)
    try:
        while rest:
            rest = rest[file.write(rest) :]
        if stat.S_ISREG(status.st_mode):
            os.fsync(file.fileno())
    except BaseException:
        with contextlib.suppress(OSError):
            file.truncate(status.st_size)
        raise


def cut_to(path: Path, size: int) -> None:
    """Drop the half record that a killed writer left."""
    with naming_failures("write", path):
        if path.exists() and path.stat().st_size > size:
            os.truncate(path, size)


@contextlib.contextmanager
def game_log(path: Path | None, played: Sequence[str]) -> Iterator[Callable[[str], None]]:
    """A function that adds a game to a PGN file, which first gets whichever of `played` it lacks.

    A kill can fall between the journal and this file, or within a game, and a resumed match may
    name a new file. In a compressed file each game is a stream of its own.
    """
    if path is None:
        yield lambda game: None
        return
    if path.suffix.lower() == ".zip":
        raise PlumblineError(f"cannot add games to {path}: use .gz, .bz2, .xz or .zst")
    with naming_failures("write", path):
        is_stream = path == STANDARD_STREAM
        lacking = [packed(game.encode(), path) for game in played]
        if not is_stream and path.is_file():
            lacking = _mend(path, lacking)
        file = io.FileIO(STDOUT if is_stream else path, "ab", closefd=not is_stream)

    def add(record: bytes) -> None:
        with naming_failures("write", path):
            _write_whole(file, record)

    with file:
        add(b"".join(lacking))
        yield lambda game: add(packed(game.encode(), path))


def _mend(path: Path, records: list[bytes]) -> list[bytes]:
    """Drops a torn end, and gives what must be added to make the file whole."""
    with open(path, "rb") as file:
        if not records:
            file.seek(max(path.stat().st_size - _TELLING_BYTES, 0))
        data = file.read()
    lines = data if is_packed_name(path) else data.replace(b"\r\n", b"\n")
    lacking, at = [], 0
    for record in records:
        if (found := lines.find(record, at)) < 0 and record not in lines:
            lacking.append(record)
        at = max(at, found)
    if lacking:
        cut_to(path, size := _whole_bytes(data, lacking[0], records))
        data = data[:size]
    is_closed = not data or is_packed_name(path) or data.endswith((b"\n\n", b"\n\r\n"))
    return lacking if is_closed else [b"\n\n", *lacking]


def _whole_bytes(data: bytes, next_record: bytes, records: list[bytes]) -> int:
    """Only the start of the game that was being written is dropped, never anyone else's text."""
    for size in range(min(len(next_record) - 1, len(data)), 0, -1):
        cut = len(data) - size
        if data.endswith(next_record[:size]) and (
            size >= _TELLING_BYTES or cut == 0 or data.endswith((b"\n\n", *records), 0, cut)
        ):
            return cut
    return len(data)
