"""The PGN file of a match, which holds each game exactly once even if the match was killed."""

import contextlib
import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from engine.errors import PlumblineError
from engine.files import STANDARD_STREAM, compressed, is_compressed_name, naming_failures, reading
from tuning.runs.appending import append, appending_to, cut_to

# If a file ends with at least this many of a game's first bytes, those bytes are treated as a
# half-written copy of the game. Fewer bytes could match by coincidence.
_LEAST_MATCHED_BYTES = 4
# These parts of a PGN text are ignored when games are compared, because they differ when the same
# game is played again: the date, the comments (which hold move times), and the line breaks.
_INCIDENTAL = re.compile(rb'\[Date "[^"]*"\]|\{[^}]*\}|\s+')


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
