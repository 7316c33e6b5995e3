"""Append-only files, which grow by whole records and have one writer at a time."""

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
from engine.files import STANDARD_STREAM, compressed, is_compressed_name, naming_failures, reading
from engine.files.places import STDOUT

# If a file ends with at least this many of a game's first bytes, those bytes are treated as a
# half-written copy of the game. Fewer bytes could match by coincidence.
_LEAST_MATCHED_BYTES = 4
# These parts of a PGN text are ignored when games are compared, because they differ when the same
# game is played again: the date, the comments (which hold move times), and the line breaks.
_INCIDENTAL = re.compile(rb'\[Date "[^"]*"\]|\{[^}]*\}|\s+')


@contextlib.contextmanager
def exclusive(path: Path) -> Iterator[None]:
    """Lock a file that a run appends to and later reads back in order to resume."""
    if path == STANDARD_STREAM or path.is_fifo():
        raise PlumblineError(f"cannot write {path}: a run resumes from it, so it must be a file")
    if is_compressed_name(path) and not path.exists():
        raise PlumblineError(
            f"cannot write {path}: a run appends to it, so it cannot be compressed"
        )
    if path.is_char_device():
        yield
        return
    lock_path = Path(os.path.realpath(path) + ".lock")
    lock = filelock.FileLock(lock_path)
    with naming_failures("write", path):
        lock_path.parent.stat()  # Fail if the folder is missing; filelock would create it.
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
    """Write all of `data` to disk. If that fails, remove the part that was written."""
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
    """Truncate a file, to drop the half-written record that a killed writer left."""
    with naming_failures("write", path):
        if path.exists() and path.stat().st_size > size:
            os.truncate(path, size)


def set_aside(path: Path) -> Path:
    """Rename a file to the first unused `NAME.N.old`, so that a fresh start deletes nothing."""
    path = path.resolve() if path.is_symlink() else path
    names = (path.with_name(f"{path.name}.{number}.old") for number in itertools.count(1))
    with naming_failures("rename", path):
        return path.rename(next(name for name in names if not os.path.lexists(name)))


@contextlib.contextmanager
def appending_to(path: Path) -> Iterator[Callable[[str], None]]:
    """Yield a function that appends text to a file.

    In a compressed file, each call appends a separate compressed stream.
    """
    if path.suffix.lower() == ".zip":
        raise PlumblineError(f"cannot add to {path}: use .gz, .bz2, .xz or .zst")
    is_stream = path == STANDARD_STREAM
    with naming_failures("write", path):
        file = io.FileIO(STDOUT if is_stream else path, "ab", closefd=not is_stream)

    def add(text: str) -> None:
        with naming_failures("write", path):
            _write_whole(file, compressed(text.encode(errors="replace"), path))

    with file:
        yield add


@contextlib.contextmanager
def game_log(path: Path | None, played: Sequence[str]) -> Iterator[Callable[[str], None]]:
    """Yield a function that appends a game to a PGN file, unless the file already has that game.

    Any games in `played` that are missing from the file are added first. They can be missing
    because a run was killed after it wrote its checkpoint but before it wrote this file, or because
    a resumed match names a new file.
    """
    if path is None:
        yield lambda game: None
        return
    with appending_to(path) as add:
        held: set[bytes] = set()
        if path != STANDARD_STREAM and path.is_file() and path.stat().st_size:
            with naming_failures("write", path):
                _repair_end(
                    path, [compressed(game.encode(errors="replace"), path) for game in played]
                )
            held = set(map(_game_key, _games_in(path)))

        def add_if_new(game: str) -> None:
            if _game_key(game.encode(errors="replace")) not in held:
                add(game)

        for game in played:
            add_if_new(game)
        yield add_if_new


def _games_in(path: Path) -> Iterator[bytes]:
    """Yield the text of each game in a file, split in the way that `game_log` writes games."""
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


def _repair_end(path: Path, records: list[bytes]) -> None:
    """Remove a half-written copy of one of `records` from the end of the file.

    Also make an uncompressed file end with a blank line, so that a game can be appended.
    """
    with open(path, "rb") as file:
        start = file.seek(0 if records else max(path.stat().st_size - _LEAST_MATCHED_BYTES, 0))
        data = file.read()
    lines = data if is_compressed_name(path) else data.replace(b"\r\n", b"\n")
    size, at = len(data), 0
    for record in records:
        if (found := lines.find(record, at)) < 0 and record not in lines:
            size = min(size, _length_without_partial_record(data, record, records))
        at = max(at, found)
    cut_to(path, start + size)
    if size and not is_compressed_name(path) and not data.endswith((b"\n\n", b"\n\r\n"), 0, size):
        append(path, b"\n\n")


def _length_without_partial_record(data: bytes, next_record: bytes, records: list[bytes]) -> int:
    """Return the length of `data`, not counting an incomplete `next_record` at its end.

    Text that another program wrote is never removed.
    """
    for size in range(min(len(next_record) - 1, len(data)), 0, -1):
        cut = len(data) - size
        if data.endswith(next_record[:size]) and (
            size >= _LEAST_MATCHED_BYTES or cut == 0 or data.endswith((b"\n\n", *records), 0, cut)
        ):
            return cut
    return len(data)
