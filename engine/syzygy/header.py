"""The parser for a Syzygy file's header, which fills the records that compiled code probes.

A file has one *part* for each side to move (only one in a DTZ file). A part is also called a
subtable. If there are pawns, there are separate parts for each board file, a to d, on which the
leading pawn (see `indexing`) can stand. The header lists the indexing scheme of every part, and
then the Huffman code of every part. The data after the header is also grouped by kind: all sparse
indices, then all block lengths, then all blocks.
"""

import itertools
import math
import struct
from collections import Counter
from collections.abc import Sequence
from mmap import mmap
from typing import Any, NamedTuple

from engine.board.pieces import PAWN, Piece, make_piece, type_of
from engine.syzygy.decoding import WORD_BYTES, measure_symbols
from engine.syzygy.indexing import leading_pawn_placements
from engine.syzygy.layout import (
    DTZ,
    HAS_VALUE_MAPS,
    HAS_WIDE_MAPS,
    MAX_CODE_BITS,
    MAX_SYMBOLS,
    WDL,
    Numbering,
    Part,
    Stream,
)

_MAGIC = {WDL: b"\x71\xe8\x23\x5d", DTZ: b"\xd7\x66\x0c\xa5"}
_HAS_TWO_SIDES, _HAS_PAWNS = 1, 2  # These are flags in the file's header.
# This flag of a subtable (`Part`) says that all of its positions have the same value.
_IS_CONSTANT = 0x80
_MOST_BITS = 32  # This is the largest accepted log2 of a block size or of a sparse index span.
_BLOCK_ALIGNMENT = 64
# These are the numbers of placements of two kings, and of three different pieces, up to symmetry.
_LEADING_PLACEMENTS = {2: 462, 3: 31332}
_PAWN_SQUARES = 48


class Material(NamedTuple):
    """The pieces that a file's name lists, and the same pieces with the colours swapped."""

    pieces: list[Piece]
    swapped: list[Piece]

    @property
    def is_symmetric(self) -> bool:
        return self.pieces == self.swapped

    @property
    def sides_with_pawns(self) -> int:
        return len({piece for piece in self.pieces if type_of(piece) == PAWN})


class _Cursor:
    """A read position in a mapped file, which refuses to go past the end."""

    def __init__(self, contents: mmap, address: int) -> None:
        self._contents, self._address, self._place = contents, address, 0

    def read(self, form: str) -> tuple[Any, ...]:
        start = self.skip(struct.calcsize("<" + form)) - self._address
        return struct.unpack_from("<" + form, self._contents, start)

    def skip(self, size: int, overreach: int = 0) -> Any:
        """Skip `size` bytes and return their address.

        The file must contain at least `overreach` more bytes after them.
        """
        start, self._place = self._place, self._place + size
        _require(self._place + overreach <= len(self._contents), "it is cut short")
        return self._address + start

    def align(self, unit: int) -> None:
        self._place += -self._place % unit


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def read_parts(contents: mmap, address: int, kind: int, material: Material) -> Any:
    """Return an array of `Part`, ordered by the leading pawn's file and then by side to move.

    Raise `ValueError` if the header is invalid.
    """
    cursor = _Cursor(contents, address)
    magic, flags = cursor.read("4sB")
    _require(magic == _MAGIC[kind], "it is not a Syzygy file of that kind")
    files = 4 if material.sides_with_pawns else 1
    sides = 1 if kind == DTZ or material.is_symmetric else 2
    has_its_sides = kind == DTZ or bool(flags & _HAS_TWO_SIDES) == (sides == 2)
    _require(has_its_sides and bool(flags & _HAS_PAWNS) == (files == 4), "it holds another ending")
    parts: Any = (Part * (files * sides))()
    sizes = []
    for file in range(files):
        # Each byte holds two numbers: the low four bits are for the subtable with White to move,
        # and the high four bits are for the subtable with Black to move.
        both = cursor.read(f"{max(material.sides_with_pawns, 1) + len(material.pieces)}B")
        for side in range(sides):
            numbers = [byte >> 4 * side & 15 for byte in both]
            sizes.append(
                _read_numbering(parts[file * sides + side].numbering, numbers, material, file)
            )
    _check_same_pieces([pieces_of(part.numbering) for part in parts])
    cursor.align(2)
    for part, size in zip(parts, sizes, strict=True):
        _read_stream(cursor, part, size, kind)
    if kind == DTZ:
        _read_value_maps(cursor, parts)
    _find_tables(cursor, [part.stream for part in parts])
    return parts


def pieces_of(numbering: Numbering) -> list[Piece]:
    return list(numbering.pieces)[: numbering.piece_count]


def _read_numbering(numbering: Numbering, numbers: list[int], material: Material, file: int) -> int:
    """Fill in `numbering`, and return the number of indices in its subtable.

    An index is a mixed-radix number with one digit for each group of pieces (see `indexing`).
    `numbers` starts with the digit position of the leading group. If both sides have pawns, the
    digit position of the other side's pawns comes next. The piece codes follow. The remaining
    groups take the unused digit positions in order.
    """
    count = len(material.pieces)
    places, codes = numbers[:-count], numbers[-count:]
    pieces = [make_piece(code >> 3, (code & 7) - 1) for code in codes]
    _require(sorted(pieces) in material, "it holds another ending")
    groups = _group_sizes(pieces)
    _require(
        len(set(places) & set(range(len(groups)))) == len(places), "its index order is invalid"
    )
    places += [place for place in range(len(groups)) if place not in places]
    starts = [0, *itertools.accumulate(groups)]
    numbering.piece_count, weight = count, 1
    for place, piece in enumerate(pieces):
        numbering.pieces[place] = piece
    for _, start, size in sorted(zip(places, starts, groups, strict=False)):
        numbering.group_size[start], numbering.group_weight[start] = size, weight
        is_pawn = type_of(pieces[start]) == PAWN
        if start == 0:
            weight *= leading_pawn_placements(size, file) if is_pawn else _LEADING_PLACEMENTS[size]
        else:
            weight *= math.comb((_PAWN_SQUARES if is_pawn else 64) - start, size)
    return weight


def _group_sizes(pieces: list[Piece]) -> list[int]:
    """Split the pieces into the groups that are indexed together, and return their sizes.

    A group is all the pieces of one type and colour, with pawns first. Without pawns, the first
    group is three pieces that each occur once, or else the two kings.
    """
    counts, runs = Counter(pieces), [len(list(run)) for _, run in itertools.groupby(pieces)]
    is_pawn = [type_of(piece) == PAWN for piece in pieces]
    leaders = 0 if any(is_pawn) else min(list(counts.values()).count(1), 3)
    is_in_order = is_pawn == sorted(is_pawn, reverse=True) and runs[:leaders] == [1] * leaders
    _require(is_in_order and len(runs) == len(counts), "its piece order is invalid")
    return [leaders, *runs[leaders:]] if leaders else runs


def _check_same_pieces(orders: list[list[Piece]]) -> None:
    """Check that all subtables list the same pieces, in any order.

    If the first piece is a pawn, it must be a pawn of the same colour in every subtable.
    """
    first = orders[0]
    for pieces in orders:
        has_same_leader = type_of(first[0]) != PAWN or pieces[0] == first[0]
        _require(sorted(pieces) == sorted(first) and has_same_leader, "its piece order is invalid")


def _read_stream(cursor: _Cursor, part: Part, size: int, kind: int) -> None:
    stream = part.stream
    part.flags, second = cursor.read("BB")
    if part.flags & _IS_CONSTANT:
        stream.constant = second if kind == WDL else 0
        return
    stream.block_bits = second
    stream.span_bits, spare_lengths, stream.block_count = cursor.read("BBI")
    _require(max(stream.block_bits, stream.span_bits) <= _MOST_BITS, "its blocks are too large")
    _require(stream.block_count > 0, "it has no values")
    stream.length_count = stream.block_count + spare_lengths
    stream.sparse_count = -(-size >> stream.span_bits)
    _read_code(cursor, stream)


def _read_code(cursor: _Cursor, stream: Stream) -> None:
    """Read a canonical Huffman code.

    The longest codes have the lowest numeric values, and stand for the lowest symbol numbers.
    """
    longest, shortest = cursor.read("BB")
    _require(0 < shortest <= longest <= MAX_CODE_BITS, "its codes are too long")
    *least_symbols, stream.symbol_count = cursor.read(f"{longest - shortest + 2}H")
    stream.shortest_code, code = shortest, 0
    for length in range(longest, shortest - 1, -1):
        stream.least_symbol[length] = least_symbols[length - shortest]
        if length < longest:
            code = (code + stream.least_symbol[length] - stream.least_symbol[length + 1]) // 2
        _require(0 <= code < 1 << length, "its codes overlap")
        stream.least_code[length] = code << MAX_CODE_BITS - length
    stream.pairs = cursor.skip(3 * stream.symbol_count)
    cursor.skip(stream.symbol_count % 2)
    is_sound = stream.symbol_count <= MAX_SYMBOLS and measure_symbols(stream) > 0
    _require(is_sound, "its symbols are invalid")


def _read_value_maps(cursor: _Cursor, parts: Sequence[Part]) -> None:
    for part in parts:
        width = 2 if part.flags & HAS_WIDE_MAPS else 1
        for value_map in part.value_maps if part.flags & HAS_VALUE_MAPS else ():
            cursor.align(width)
            (value_map.length,) = cursor.read("H" if width == 2 else "B")
            value_map.values = cursor.skip(width * value_map.length)
    cursor.align(2)


def _find_tables(cursor: _Cursor, streams: list[Stream]) -> None:
    """Find the address of each subtable's sparse index, block lengths and compressed blocks."""
    for stream in streams:
        stream.sparse_index = cursor.skip(6 * stream.sparse_count)
    for stream in streams:
        stream.block_lengths = cursor.skip(2 * stream.length_count)
    for stream in streams:
        if stream.block_count:
            cursor.align(_BLOCK_ALIGNMENT)
            stream.blocks = cursor.skip(stream.block_count << stream.block_bits, WORD_BYTES)
