"""The training data file: a header, then checksummed blocks. `docs/formats.md` describes it."""

import struct
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from engine.errors import PlumblineError
from engine.files import naming_failures
from engine.files.skipped import Skipped
from tuning.data.samples import SAMPLE_BYTES
from tuning.runs.appending import append, cut_to

MAGIC, VERSION = b"PLUMBLINE DATA\0", 1
HEADER = MAGIC + bytes([VERSION])
GAME, NOTE = b"GAME", b"NOTE"
MAX_BLOCK_BYTES = 1 << 20

_FIELDS = struct.Struct("<4sQII")
_CHECKSUMS = struct.Struct("<II")
_BLOCK_HEADER_BYTES = _FIELDS.size + _CHECKSUMS.size


class Block(NamedTuple):
    """One block of a data file.

    A `GAME` block holds one game's samples. A `NOTE` block holds the command line of a run. `run`
    is a digest of the run's settings, and `number` is the game's number within the run.
    """

    kind: bytes
    run: int
    number: int
    payload: bytes

    def encode(self) -> bytes:
        fields = _FIELDS.pack(self.kind, self.run, self.number, len(self.payload))
        return fields + _CHECKSUMS.pack(zlib.crc32(fields), zlib.crc32(self.payload)) + self.payload


class Reader:
    """Iterates over a file's blocks.

    Afterwards, `is_torn` is true if the file ended in the middle of a block.
    """

    def __init__(self, file: IO[bytes], path: Path) -> None:
        self._file, self.path, self.whole_bytes, self.is_torn = file, path, 0, False

    def __iter__(self) -> Iterator[Block]:
        self._check_header(self._file.read(len(HEADER)))
        self.whole_bytes = len(HEADER)
        while header := self._file.read(_BLOCK_HEADER_BYTES):
            if (block := self._read_block(header, self._file)) is None:
                self.is_torn = True
                return
            self.whole_bytes += len(header) + len(block.payload)
            yield block

    def _check_header(self, header: bytes) -> None:
        if len(header) < len(HEADER) or not header.startswith(MAGIC):
            raise PlumblineError(f"{self.path} is not a Plumbline data file")
        if header != HEADER:
            raise PlumblineError(
                f"{self.path} has data format {header[-1]}, which this release cannot read"
            )

    def _read_block(self, header: bytes, file: IO[bytes]) -> Block | None:
        if len(header) < _BLOCK_HEADER_BYTES:
            return None
        kind, run, number, size = _FIELDS.unpack_from(header)
        fields_check, payload_check = _CHECKSUMS.unpack_from(header, _FIELDS.size)
        fits = size <= MAX_BLOCK_BYTES and (kind == NOTE or size % SAMPLE_BYTES == 0)
        if fits and zlib.crc32(header[: _FIELDS.size]) == fields_check:
            if len(payload := file.read(size)) < size:
                return None
            if zlib.crc32(payload) == payload_check:
                return Block(kind, run, number, payload)
        raise PlumblineError(f"{self.path} is damaged at byte {self.whole_bytes}")


def games_in_order(
    file: IO[bytes], path: Path, skipped: Skipped, commands: list[str]
) -> Iterator[bytes]:
    """Yield the games sorted by run and number, and add the recorded commands to `commands`.

    Sorting makes the result independent of the order in which workers finished the games.
    """
    reader, places = Reader(file, path), []
    with tempfile.TemporaryFile() as spool:
        for block in reader:
            if block.kind == NOTE:
                commands.append(block.payload.decode(errors="replace"))
            elif block.payload:
                with naming_failures("write", Path(tempfile.gettempdir())):
                    places.append(
                        (block.run, block.number, spool.tell(), spool.write(block.payload))
                    )
        if reader.is_torn:
            skipped.add(str(path), f"the game at byte {reader.whole_bytes} is cut short")
        for _, _, start, size in sorted(places):
            spool.seek(start)
            yield spool.read(size)


def is_data_file(path: Path) -> bool:
    if not path.is_file():
        return False
    with naming_failures("read", path), open(path, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC


class Appender:
    """Adds the games of one run to a file, which may already hold games of this run or others."""

    def __init__(
        self,
        path: Path,
        run: int,
        command: str,
        on_game: Callable[[bytes, bool], None] = lambda records, is_own: None,
    ) -> None:
        """Open the file, and call `on_game` for each game that it already holds.

        `on_game` receives the game's records, and whether the game belongs to this run.
        """
        self._path, self._run, self.other_games = path, run, 0
        self.positions_by_game: dict[int, int] = {}
        if not (path.exists() and path.stat().st_size):
            append(path, HEADER)
        note, is_noted = Block(NOTE, run, 0, command.encode()), False
        if not is_data_file(path):
            raise PlumblineError(f"{path} exists, and is not an uncompressed Plumbline data file")
        with naming_failures("read", path), open(path, "rb") as file:
            for block in (reader := Reader(file, path)):
                is_noted |= block == note
                if block.kind != GAME:
                    continue
                on_game(block.payload, is_own := block.run == run)
                if is_own:
                    self.positions_by_game[block.number] = len(block.payload) // SAMPLE_BYTES
                else:
                    self.other_games += 1
        cut_to(path, reader.whole_bytes)
        self._note = b"" if is_noted else note.encode()  # The note is written with the first games.

    def add(self, games: dict[int, bytes]) -> None:
        blocks = (Block(GAME, self._run, number, records) for number, records in games.items())
        append(self._path, self._note + b"".join(block.encode() for block in blocks))
        self._note = b""
        self.positions_by_game |= {n: len(records) // SAMPLE_BYTES for n, records in games.items()}
