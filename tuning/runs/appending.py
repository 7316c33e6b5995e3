"""A file that only grows, by whole records, under one writer at a time."""

import contextlib
import hashlib
import io
import itertools
import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import filelock

from engine.errors import PlumblineError
from engine.files import STANDARD_STREAM, is_packed_name, naming_failures, packed, reading
from engine.files.places import STDOUT

# Fewer bytes than this could match the start of a game by chance.
_TELLING_BYTES = 4
# What differs when the same game is played again: the date, the times and so the line breaks.
_INCIDENTAL = re.compile(rb'\[Date "[^"]*"\]|\{[^}]*\}|\s+')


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


def set_aside(path: Path) -> Path:
    """Gives the file a name that is free, so that starting afresh destroys nothing."""
    path = path.resolve() if path.is_symlink() else path
    names = (path.with_name(f"{path.name}.{number}.old") for number in itertools.count(1))
    with naming_failures("rename", path):
        return path.rename(next(name for name in names if not os.path.lexists(name)))


@contextlib.contextmanager
def growing(path: Path) -> Iterator[Callable[[str], None]]:
    """A function that adds text to a file. In a compressed one, each piece is a stream."""
    if path.suffix.lower() == ".zip":
        raise PlumblineError(f"cannot add to {path}: use .gz, .bz2, .xz or .zst")
    is_stream = path == STANDARD_STREAM
    with naming_failures("write", path):
        file = io.FileIO(STDOUT if is_stream else path, "ab", closefd=not is_stream)

    def add(text: str) -> None:
        with naming_failures("write", path):
            _write_whole(file, packed(text.encode(errors="replace"), path))

    with file:
        yield add


@contextlib.contextmanager
def game_log(path: Path | None, played: Sequence[str]) -> Iterator[Callable[[str], None]]:
    """A function that adds a game to a PGN file, unless the file holds that game already.

    The file first gets whichever of `played` it lacks: a kill can fall between the journal and
    this file, or within a game, and a resumed match may name a new file.
    """
    if path is None:
        yield lambda game: None
        return
    with growing(path) as add:
        held: set[bytes] = set()
        if path != STANDARD_STREAM and path.is_file() and path.stat().st_size:
            with naming_failures("write", path):
                _mend(path, [packed(game.encode(errors="replace"), path) for game in played])
            held = set(map(_game_key, _games_in(path)))

        def add_if_new(game: str) -> None:
            if _game_key(game.encode(errors="replace")) not in held:
                add(game)

        for game in played:
            add_if_new(game)
        yield add_if_new


def _games_in(path: Path) -> Iterator[bytes]:
    """Those that `game_log` wrote, whole, among whatever else the file holds."""
    game: list[bytes] = []
    with contextlib.suppress(PlumblineError), reading(path) as file:
        for line in file:
            if line.startswith(b"[") and game and not game[-1].strip():
                yield b"".join(game)
                game.clear()
            game.append(line)
    yield b"".join(game)


def _game_key(game: bytes) -> bytes:
    return hashlib.sha256(_INCIDENTAL.sub(b"", game)).digest()


def _mend(path: Path, records: list[bytes]) -> None:
    """Drops the torn start of one of `records`, and ends the file so that a game can follow."""
    with open(path, "rb") as file:
        start = file.seek(0 if records else max(path.stat().st_size - _TELLING_BYTES, 0))
        data = file.read()
    lines = data if is_packed_name(path) else data.replace(b"\r\n", b"\n")
    size, at = len(data), 0
    for record in records:
        if (found := lines.find(record, at)) < 0 and record not in lines:
            size = min(size, _whole_bytes(data, record, records))
        at = max(at, found)
    cut_to(path, start + size)
    if size and not is_packed_name(path) and not data.endswith((b"\n\n", b"\n\r\n"), 0, size):
        append(path, b"\n\n")


def _whole_bytes(data: bytes, next_record: bytes, records: list[bytes]) -> int:
    """Only the start of the game that was being written is dropped, never anyone else's text."""
    for size in range(min(len(next_record) - 1, len(data)), 0, -1):
        cut = len(data) - size
        if data.endswith(next_record[:size]) and (
            size >= _TELLING_BYTES or cut == 0 or data.endswith((b"\n\n", *records), 0, cut)
        ):
            return cut
    return len(data)
