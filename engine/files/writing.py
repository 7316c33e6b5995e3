"""Writing a file atomically, so that a failure leaves the old file as it was."""

import contextlib
import glob
import io
import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, cast

from engine.files.places import STDOUT, is_standard_output, naming_failures

_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")
_DRAFT_DIGITS = 8


def is_compressed_name(path: Path) -> bool:
    return path.suffix.lower() in _COMPRESSED_SUFFIXES


def inner_suffix(path: Path) -> str:
    """Return the suffix, ignoring a compression suffix: `.json` for `a.json` and `a.JSON.gz`."""
    return (Path(path.stem) if is_compressed_name(path) else path).suffix.lower()


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` when the `with` block ends without an error.

    The data is compressed if `path` has a suffix such as `.gz`.
    """
    with (
        naming_failures("write", path),
        _destination(path) as file,
        _compressing(file, path) as compressor,
    ):
        yield compressor


def replace_file(path: Path, contents: bytes) -> None:
    with replacing(path) as file:
        file.write(contents)


def compressed(contents: bytes, path: Path) -> bytes:
    """Return the bytes that `replacing` would write to `path` for these contents."""
    with _compressing(buffer := io.BytesIO(), path) as compressor:
        compressor.write(contents)
    return buffer.getvalue()


def _destination(path: Path) -> contextlib.AbstractContextManager[BinaryIO]:
    """Open the file that receives the output.

    A regular file is written through a draft, which is a temporary file in the same folder. A
    device, a pipe or standard output is written directly.
    """
    if is_standard_output(path):
        sys.stdout.flush()
        return open(STDOUT, "wb", closefd=False)
    if path.exists() and not path.is_file():
        return open(path, "wb")
    return _draft_of(Path(os.path.realpath(path)))


@contextlib.contextmanager
def _draft_of(target: Path) -> Iterator[BinaryIO]:
    prefix = f".{target.name[:40]}."
    for old in target.parent.glob(f"{glob.escape(prefix)}{'[0-9a-f]' * _DRAFT_DIGITS}.tmp"):
        with contextlib.suppress(OSError), _claimed(old):  # A killed run left this draft behind.
            old.unlink()
    draft = target.with_name(f"{prefix}{os.urandom(_DRAFT_DIGITS // 2).hex()}.tmp")
    try:
        with open(draft, "xb") as file, _claimed(draft):
            _copy_permissions(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
            file.close()  # Windows cannot rename an open file.
            os.replace(draft, target)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


@contextlib.contextmanager
def _claimed(draft: Path) -> Iterator[None]:
    """Lock a temporary file, or fail if the process that writes it is still running.

    Windows needs no lock, because it refuses to delete an open file.
    """
    if sys.platform == "win32":
        yield
    else:
        import fcntl

        with open(draft, "r+b") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:  # A network drive may lack locks, and must still be usable.
                if isinstance(error, BlockingIOError):
                    raise
            yield


def _copy_permissions(old: Path, new: Path) -> None:
    # Ignore errors, because the old file may be missing, or may belong to another user.
    with contextlib.suppress(OSError):
        status = old.stat()
        new.chmod(stat.S_IMODE(status.st_mode))
        if sys.platform != "win32":
            os.chown(new, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)


@contextlib.contextmanager
def _compressing(file: BinaryIO, path: Path) -> Iterator[BinaryIO]:
    if not is_compressed_name(path):
        yield file
    elif (kind := path.suffix.lower()[1:]) == "zip":
        import zipfile

        with (
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open(path.stem.lstrip("."), "w", force_zip64=True) as member,
        ):
            yield cast(BinaryIO, member)
    else:
        from xopen import xopen

        with xopen(file, "wb", compresslevel=6, threads=0, format=kind) as compressor:
            yield compressor
