"""Reading a file as text, in the encoding that the user names or else the one that is detected."""

import io
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from engine.errors import PlumblineError, quoted
from engine.files.decompression import reading
from engine.files.encodings import SAMPLE_BYTES, EncodingGuess, guess_encoding

MAX_LINE_LENGTH = 1 << 20
_BLOCK_CHARACTERS = 1 << 16
# Some tools end each line with a NUL, and DOS ends a file with Ctrl-Z.
_LINE_PADDING = "\0\x1a"
# These limits bound the memory that a parsed JSON file needs. A list, object or string (a
# container) takes about a hundred bytes, and a number about thirty.
_MOST_JSON_CONTAINERS, _MOST_JSON_VALUES = 200_000, 8_000_000


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    """Yield each line without its line ending."""
    with reading(path) as stream:
        yield from lines_of(stream, path, encoding)


def lines_of(stream: io.BufferedReader, path: Path, encoding: str | None = None) -> Iterator[str]:
    """Yield the lines of an open binary stream. `path` names the stream in error messages."""
    return itertools.chain.from_iterable(_batches_of_lines(_blocks(stream, path, encoding), path))


def _batches_of_lines(blocks: Iterator[str], path: Path) -> Iterator[list[str]]:
    count, unfinished = 0, ""
    for block in blocks:
        *lines, unfinished = (text := unfinished + block).split("\n")
        # Only the first line can be too long. Every other line lies within this block, and a block
        # is shorter than the limit.
        if len(lines[0] if lines else unfinished) > MAX_LINE_LENGTH:
            raise PlumblineError(f"{path}:{count + 1}: over {MAX_LINE_LENGTH} characters long")
        count += len(lines)
        is_padded = any(x in text for x in _LINE_PADDING)
        yield [line.strip(_LINE_PADDING) for line in lines] if is_padded else lines
    if unfinished:
        yield [unfinished.strip(_LINE_PADDING)]


def _blocks(stream: io.BufferedReader, path: Path, encoding: str | None) -> Iterator[str]:
    if encoding is None:
        stream = io.BufferedReader(stream, SAMPLE_BYTES + 1)
        if not (guess := guess_encoding(stream.peek())).is_sure:
            raise _unknown_encoding(path, "is not UTF-8 text", guess)
        encoding = guess.name
    try:
        text = io.TextIOWrapper(stream, encoding)
    except LookupError:
        raise PlumblineError(f"there is no text encoding {quoted(encoding)}") from None
    try:
        while block := text.read(_BLOCK_CHARACTERS):
            # A file that was made by concatenating files may have a byte-order mark at each join.
            yield block.replace("\ufeff", "").replace("\xa0", " ")
    except UnicodeError as error:
        guess = guess_encoding(getattr(error, "object", b""))
        raise _unknown_encoding(path, f"is not {encoding} text throughout", guess) from None


def _unknown_encoding(path: Path, cause: str, guess: EncodingGuess) -> PlumblineError:
    advice = f"; the best guess is --encoding {guess.name}" if guess.name else ""
    return PlumblineError(f"{path} {cause}: save it as UTF-8, or name its --encoding{advice}")


def json_of(stream: io.BufferedReader, path: Path, most_characters: int) -> Any:
    """Parse a JSON document, but first refuse it if parsing would take too much memory."""
    blocks, length, containers, values = [], 0, 0, 0
    for block in _blocks(stream, path, None):
        blocks.append(block.translate(dict.fromkeys(map(ord, _LINE_PADDING))))
        length, values = length + len(block), values + block.count(",")
        containers += block.count("[") + block.count("{") + block.count('"') // 2
        if length > most_characters:
            raise PlumblineError(f"{path} is over the limit of {most_characters} characters")
        if containers > _MOST_JSON_CONTAINERS or values > _MOST_JSON_VALUES:
            raise PlumblineError(f"{path} holds too many values to be one of Plumbline's files")
    try:
        return json.loads("".join(blocks), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise PlumblineError(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        raise PlumblineError(f"{path}: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object, and refuse a key that appears twice with different values.

    By default the last value wins, so a user's edit of the first would be silently ignored.
    """
    table: dict[str, Any] = {}
    for key, value in pairs:
        if table.setdefault(key, value) != value and table[key] is not value:
            raise ValueError(f"{quoted(key)} is given twice, with different values")
    return table


def read_json(path: Path, most_characters: int) -> Any:
    with reading(path) as stream:
        return json_of(stream, path, most_characters)
