"""Reading the bytes of a file, a pipe or standard input, and decompressing them."""

import contextlib
import io
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import IO, Any

from engine.files.places import STANDARD_STREAM, STDIN, naming_failures

_CHUNK_BYTES = 1 << 16
# xopen detects most compression formats, but not these two, so they are recognised here by their
# first bytes. The Week in Chess publishes zip files, and Lichess uses pzstd (parallel zstd).
_ZIP, _PARALLEL_ZSTD = b"PK\3\4", b"\x50\x2a\x4d\x18"
# A line break takes two bytes in UTF-16. The keys are the byte-order marks.
_UTF_16_NEWLINES = {b"\xff\xfe": b"\n\0", b"\xfe\xff": b"\0\n"}


class _Joined(io.RawIOBase):
    """A readable stream that is made from an iterator of chunks."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = chunks, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._rest or next(self._chunks, b"")
        size = min(len(chunk), len(buffer))
        buffer[:size], self._rest = chunk[:size], chunk[size:]
        return size


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield full chunks even from a slow pipe, so that `peek` can detect the file's format."""
    return iter(lambda: stream.read(_CHUNK_BYTES), b"")


def _stream(chunks: Iterator[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Joined(chunks), _CHUNK_BYTES)


@contextlib.contextmanager
def reading(path: Path) -> Iterator[io.BufferedReader]:
    """Open a file, and decompress it if its first bytes show that it is compressed.

    A failure to read is raised as `PlumblineError`.
    """
    source = STDIN if path == STANDARD_STREAM else path
    with (
        naming_failures("read", path),
        open(source, "rb", _CHUNK_BYTES, closefd=source is path) as file,
        contextlib.closing(_decompressed(file)) as chunks,
    ):
        yield _stream(chunks)


def _decompressed(file: IO[bytes]) -> Generator[bytes, None, None]:
    from xopen import xopen

    stream = _stream(_chunks(file))
    start = stream.peek()
    try:
        if start.startswith(_ZIP):
            yield from _zip_members(file if file.seekable() else stream)
        else:
            kind = "zst" if start.startswith(_PARALLEL_ZSTD) else None
            yield from _chunks(xopen(stream, "rb", threads=0, format=kind))
    except (OSError, MemoryError):
        raise
    except Exception as error:  # Each compression library has its own exceptions.
        raise OSError(f"it cannot be decompressed ({error})") from None


def _zip_members(file: IO[bytes]) -> Iterator[bytes]:
    """Yield the contents of each file in an archive, with a line break between files.

    A zip's index is at its end, so a pipe is first copied to a temporary file.
    """
    import shutil
    import tempfile
    import zipfile

    with contextlib.ExitStack() as stack:
        if not file.seekable():
            shutil.copyfileobj(file, file := stack.enter_context(tempfile.TemporaryFile()))
        archive = stack.enter_context(zipfile.ZipFile(file))
        # Skip hidden files, because macOS adds a hidden metadata file for each real file.
        members = [x for x in archive.infolist() if not Path(x.filename).name.startswith(".")]
        for number, member in enumerate(x for x in members if x.file_size):
            for index, chunk in enumerate(_chunks(archive.open(member.filename))):
                if number and not index:
                    yield _UTF_16_NEWLINES.get(chunk[:2], b"\n")
                yield chunk
