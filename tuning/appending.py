"""A file that only grows, by whole records, under one writer at a time."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import filelock

from engine.errors import PlumblineError
from engine.files import naming_failures


@contextlib.contextmanager
def exclusive(path: Path) -> Iterator[None]:
    lock_path = path.with_name(path.name + ".lock")
    lock = filelock.FileLock(lock_path)
    with naming_failures("write", path):
        path.parent.stat()  # The lock would quietly create a mistyped folder.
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
    """All of `data` reaches the disk, or none of it stays there."""
    with naming_failures("write", path), open(path, "ab", buffering=0) as file:
        size, rest = file.tell(), memoryview(data)
        try:
            while rest:
                rest = rest[file.write(rest) :]
            os.fsync(file.fileno())
        except BaseException:
            with contextlib.suppress(OSError):
                file.truncate(size)
            raise


def cut_to(path: Path, size: int) -> None:
    """Drop the half record that a killed writer left."""
    with naming_failures("write", path):
        if path.exists() and path.stat().st_size > size:
            os.truncate(path, size)
