"""Bytes as text: Unicode or Windows-1252, as chardet says, unless the user names an encoding."""

import io
from collections.abc import Iterator
from pathlib import Path

from engine.errors import PlumblineError, quoted
from engine.files.places import is_shipped
from engine.files.unpacking import reading

MAX_LINE_LENGTH = 1 << 20
# It covers Latin-1, which the PGN standard prescribes. A chess file has too few words to tell one
# code page from another, so chardet is offered no other.
WESTERN = "cp1252"
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", WESTERN)
_SAMPLE_BYTES = 4 << 20


def _encoding_of(data: bytes) -> str:
    import chardet

    found = chardet.detect(
        data, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]
    return found if found and found != "ascii" else "utf-8"


def decode(data: bytes) -> str:
    """One line from a UCI client, which has no way to name its encoding."""
    return data.decode("ascii" if data.isascii() else _encoding_of(data), "replace")


def as_text(stream: io.BufferedReader, path: Path, encoding: str | None = None) -> io.TextIOWrapper:
    """A stream from `reading`. The result's `encoding` says how it is being read."""
    if encoding is None and not is_shipped(path):
        stream = io.BufferedReader(stream, _SAMPLE_BYTES + 1)
        encoding = _encoding_of(stream.peek())
    try:
        return io.TextIOWrapper(stream, encoding or "utf-8")
    except LookupError:
        raise PlumblineError(f"there is no text encoding {quoted(str(encoding))}") from None


def lines_in(text: io.TextIOWrapper, path: Path, longest: int = MAX_LINE_LENGTH) -> Iterator[str]:
    """Without their ends."""
    try:
        for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
            if len(line.rstrip("\n")) > longest:
                raise PlumblineError(f"{path}:{number}: over {longest} characters long")
            # Some tools close each line with a NUL, DOS ends a file with Ctrl-Z, and joined files
            # carry a byte-order mark at each join.
            yield line.strip("\n\0\x1a").replace("\ufeff", "").replace("\xa0", " ")
    except UnicodeError as error:
        raise PlumblineError(
            f"{path} is not {text.encoding} text ({getattr(error, 'reason', error)}): "
            "save it as UTF-8, or name its --encoding"
        ) from None


def lines_of(stream: io.BufferedReader, path: Path, encoding: str | None = None) -> Iterator[str]:
    return lines_in(as_text(stream, path, encoding), path)


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    with reading(path) as stream:
        yield from lines_of(stream, path, encoding)


def read_text(path: Path, most_characters: int) -> str:
    with reading(path) as stream:
        return text_of(stream, path, most_characters)


def text_of(stream: io.BufferedReader, path: Path, most_characters: int) -> str:
    """A whole document. It may be on one line, as programs often write JSON."""
    lines, length = [], 0
    for line in lines_in(as_text(stream, path), path, most_characters):
        lines.append(line)
        length += len(line) + 1
        if length > most_characters:
            raise PlumblineError(f"{path} is over the limit of {most_characters} characters")
    return "\n".join(lines)
