"""Identifying the file that a path names, and checking that a command may write to it."""

import contextlib
import hashlib
import os
import stat
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

from engine.errors import PlumblineError

STANDARD_STREAM = Path("-")
STDIN, STDOUT = 0, 1


@contextlib.contextmanager
def naming_failures(action: str, path: Path) -> Iterator[None]:
    """Turn an `OSError` into a `PlumblineError` such as `cannot read x: No such file`."""
    try:
        yield
    except (OSError, EOFError) as error:
        cause = getattr(error, "strerror", None) or error
        raise PlumblineError(f"cannot {action} {path}: {cause}") from None


def file_digest(path: Path) -> str:
    """Return the SHA-256 of a file's bytes, in hexadecimal."""
    with naming_failures("read", path), open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_numbered(status: os.stat_result) -> bool:
    """Return whether a file has an inode number. On Windows, all pipes and devices have 0."""
    return status.st_ino != 0


def is_standard_output(path: Path) -> bool:
    try:
        if path == STANDARD_STREAM:
            return True
        return _is_numbered(status := path.stat()) and os.path.samestat(status, os.fstat(STDOUT))
    except OSError:
        return False


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | str | None] = ()) -> None:
    """Refuse an output that cannot be written, or that is also an input or another output.

    Call this before the work begins. `inputs` may include any argument that might name a file, such
    as a player in a match or an option's value. Those that name no file are ignored.
    """
    taken = {
        _identity(Path(os.path.expanduser(source)), STDIN): "an input"
        for source in inputs
        if source
        and (Path(source) == STANDARD_STREAM or os.path.exists(os.path.expanduser(source)))
    }
    for path in filter(None, outputs):
        if path != STANDARD_STREAM:
            with naming_failures("write", path):
                _check_writable(path)
        if (identity := _identity(path, STDOUT)) in taken:
            raise PlumblineError(
                f"cannot write {path}: it is also {taken[identity]}; name another file"
            )
        taken[identity] = "another output"


def _identity(path: Path, stream: int) -> Hashable:
    """Return a key that is equal for any two names of one file, including links.

    For a device, each call returns a different key, because several outputs may share a device.
    """
    try:
        status = os.stat(stream if path == STANDARD_STREAM else path)
    except OSError:
        return os.path.normcase(os.path.realpath(path))
    if stat.S_ISCHR(status.st_mode) or stat.S_ISSOCK(status.st_mode) or not _is_numbered(status):
        return stream if path == STANDARD_STREAM else object()
    return status.st_dev, status.st_ino


def _check_writable(path: Path) -> None:
    folder = Path(os.path.realpath(path)).parent
    if path.is_dir():
        raise OSError("it is a folder")
    if path.exists():
        if not os.access(path, os.W_OK):
            raise OSError("it is read-only")
        if not path.is_file() or is_standard_output(path):
            return
    if not folder.is_dir():
        raise OSError(f"there is no folder {folder if path.is_symlink() else path.parent}")
    if not os.access(folder, os.W_OK):
        raise OSError("its folder is read-only")
