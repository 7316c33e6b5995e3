"""Reading text as people save it, and writing files so that a crash loses nothing."""

import codecs
import contextlib
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from engine.errors import PlumblineError

MAX_LINE_LENGTH = 1 << 20
_GZIP_MAGIC = b"\x1f\x8b"
_SNIFFED_BYTES = 512


def _as_latin1(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("latin-1"), error.end


codecs.register_error("latin-1", _as_latin1)


def decode(data: bytes) -> str:
    """UTF-8, in which any bytes that cannot be UTF-8 are taken for Latin-1."""
    return data.decode("utf-8-sig", "latin-1")


@contextlib.contextmanager
def naming_failures(action: str, path: Path) -> Iterator[None]:
    """Turn the system's errors into a sentence such as `cannot read x: No such file`."""
    try:
        yield
    except (OSError, EOFError) as error:
        cause = getattr(error, "strerror", None) or error
        raise PlumblineError(f"cannot {action} {path}: {cause}") from None


def _encoding_of(start: bytes, path: Path) -> str:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # Without a mark, UTF-16 shows as a zero in every other byte.
    if len(start) >= 4 and start[1::2].count(0) > len(start) // 3:
        return "utf-16-le"
    if len(start) >= 4 and start[0::2].count(0) > len(start) // 3:
        return "utf-16-be"
    # Some tools close each line with a NUL; anywhere else, control bytes mean a binary file.
    lines = (line.strip(b"\0") for line in start.splitlines())
    if sum(byte < 9 for line in lines for byte in line) > len(start) // 100:
        raise PlumblineError(f"{path} is not a text file")
    return "utf-8-sig"


@contextlib.contextmanager
def reading(path: Path) -> Iterator[Any]:
    """A file's bytes, unpacked if it is gzipped. Any failure to read them becomes a sentence."""
    import gzip
    import zlib

    with naming_failures("read", path), open(path, "rb") as file:
        try:
            yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == _GZIP_MAGIC else file
        except zlib.error as error:
            raise OSError(f"its compressed data is damaged ({error})") from None


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a text file, without their ends, whatever its encoding."""
    with reading(path) as stream:
        encoding = _encoding_of(stream.peek(_SNIFFED_BYTES)[:_SNIFFED_BYTES], path)
        text = io.TextIOWrapper(stream, encoding, "latin-1")
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH + 1), ""), 1):
            if len(line.rstrip("\n")) > MAX_LINE_LENGTH:
                raise PlumblineError(f"{path}:{number}: over {MAX_LINE_LENGTH} characters long")
            # Joined files carry a mark at each join, and DOS files end with Ctrl-Z.
            yield line.strip("\n\0\x1a\ufeff").replace("\xa0", " ")


def read_text(path: Path, most_characters: int) -> str:
    lines, length = [], 0
    for line in read_lines(path):
        lines.append(line)
        length += len(line) + 1
        if length > most_characters:
            raise PlumblineError(f"{path} is over the limit of {most_characters} characters")
    return "\n".join(lines)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[io.BufferedWriter]:
    """A file that takes the place of `path` only once it is whole."""
    draft = path.parent / f".{path.name}.{os.getpid()}.tmp"
    with naming_failures("write", path):
        if path.exists() and not path.is_file():  # A device or a pipe must not be replaced.
            with open(path, "wb") as file:
                yield file
            return
        try:
            with open(draft, "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, path)
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()


def replace_file(path: Path, contents: bytes) -> None:
    with replacing(path) as file:
        file.write(contents)
