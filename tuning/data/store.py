"""The training data file: a header, then checksummed blocks. `docs/formats.md` describes it."""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from engine.errors import PlumblineError
from engine.files import naming_failures, reading
from tuning.appending import append, cut_to
from tuning.data.samples import SAMPLE_BYTES

MAGIC, VERSION = b"PLUMBLINE DATA\0", 1
HEADER = MAGIC + bytes([VERSION])
GAME, NOTE = b"GAME", b"NOTE"
MAX_BLOCK_BYTES = 1 << 20

_FIELDS = struct.Struct("<4sQII")
_CHECKSUMS = struct.Struct("<II")
_BLOCK_HEADER_BYTES = _FIELDS.size + _CHECKSUMS.size


class Block(NamedTuple):
    """One game's samples, or a note of the command behind a run. `run` and `number` name a game."""

    kind: bytes
    run: int
    number: int
    payload: bytes

    def encode(self) -> bytes:
        fields = _FIELDS.pack(self.kind, self.run, self.number, len(self.payload))
        return fields + _CHECKSUMS.pack(zlib.crc32(fields), zlib.crc32(self.payload)) + self.payload


def is_store(path: Path) -> bool:
    with reading(path) as file:
        return bool(file.read(len(MAGIC)) == MAGIC)


class Reader:
    """Iterates over the blocks. `is_torn` then says whether a half-written one followed them."""

    def __init__(self, path: Path) -> None:
        self.path, self.whole_bytes, self.is_torn = path, 0, False

    def __iter__(self) -> Iterator[Block]:
        with reading(self.path) as file:
            self._check_header(file.read(len(HEADER)))
            self.whole_bytes = len(HEADER)
            while header := file.read(_BLOCK_HEADER_BYTES):
                if (block := self._read_block(header, file)) is None:
                    self.is_torn = True
                    return
                self.whole_bytes += len(header) + len(block.payload)
                yield block

    def _check_header(self, header: bytes) -> None:
        if len(header) < len(HEADER) or not header.startswith(MAGIC):
            raise PlumblineError(f"{self.path} is not a Plumbline data file")
        if header != HEADER:
            raise PlumblineError(
                f"{self.path} has data format {header[-1]}, from another Plumbline"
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


class Appender:
    """Adds the games of one run to a file, which may hold some of them, and other runs, already."""

    def __init__(self, path: Path, run: int, command: str) -> None:
        self._path, self._run = path, run
        self.positions_by_game: dict[int, int] = {}
        if not (path.exists() and path.stat().st_size):
            append(path, HEADER)
        with naming_failures("read", path), open(path, "rb") as file:
            if file.read(len(MAGIC)) != MAGIC:
                raise PlumblineError(
                    f"{path} exists, and is not an uncompressed Plumbline data file"
                )
        note, reader, is_noted = Block(NOTE, run, 0, command.encode()), Reader(path), False
        for block in reader:
            is_noted |= block == note
            if block.kind == GAME and block.run == run:
                self.positions_by_game[block.number] = len(block.payload) // SAMPLE_BYTES
        cut_to(path, reader.whole_bytes)
        if not is_noted:
            append(path, note.encode())

    def add(self, games: dict[int, bytes]) -> None:
        blocks = (Block(GAME, self._run, number, records) for number, records in games.items())
        append(self._path, b"".join(block.encode() for block in blocks))
        self.positions_by_game |= {n: len(records) // SAMPLE_BYTES for n, records in games.items()}
