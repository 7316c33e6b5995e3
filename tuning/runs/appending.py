"""Append-only files, which grow by whole records and have one writer at a time."""

import contextlib
import io
import itertools
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock

from engine.errors import PlumblineError
from engine.files import STANDARD_STREAM, compressed, is_compressed_name, naming_failures
from engine.files.places import STDOUT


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
