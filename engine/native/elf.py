"""Loading an x86-64 ELF object, the form that a build has on Linux and on Windows alike.

LLVM can do this too, but it is a library of 170 MB that would take a third of the start. The code
is position-independent and calls only a few functions of the C library, so there is little to do.
"""

import ctypes
import mmap
import struct
from typing import NamedTuple

from engine.native.executable import HUGE_PAGE, make_executable, system_function, writable_pages

_SECTION_TABLE = struct.Struct("<40xQ12xH")  # in the file's header: its offset and its length
_SECTION = struct.Struct("<4xIQ8xQQIIQ8x")
_SYMBOL = struct.Struct("<I2xHQ8x")  # name, section, offset in that section
_RELOCATION = struct.Struct("<QIIq")  # place, type, symbol, addend
_SYMBOLS, _RELOCATIONS, _ZEROS = 2, 4, 8  # types of section
_WRITABLE, _LOADED = 1, 2  # flags of a section
_UNDEFINED = 0  # as a symbol's section
# Types of relocation: a whole address, or the distance to the symbol or to its address in a table.
_ABSOLUTE, _RELATIVE, _RELATIVE_TO_TABLE = 1, (2, 4), (9, 41, 42)
_ADDRESS, _DISTANCE = struct.Struct("<Q"), struct.Struct("<i")
# The C library may be out of a call's reach, so each symbol gets a jump: `jmp [rip + 2]`, two
# bytes of padding, and its address. Those addresses also serve as the global offset table.
_JUMP = bytes.fromhex("ff2502000000 cccc")
_JUMP_BYTES = len(_JUMP) + _ADDRESS.size


class _Section(NamedTuple):
    type: int
    flags: int
    offset: int
    size: int
    link: int  # of the symbols: the section that has their names
    info: int  # of relocations: the section that they change
    alignment: int

    def contents(self, code: bytes) -> bytes:
        return b"" if self.type == _ZEROS else code[self.offset : self.offset + self.size]


def load_object(code: bytes) -> dict[str, int]:
    """Put the object in memory, ready to run. Returns the address of each symbol."""
    table, count = _SECTION_TABLE.unpack_from(code)
    sections = [_Section(*x) for x in _SECTION.iter_unpack(code[table:][: count * _SECTION.size])]
    symbols = _symbols_of(code, sections)
    starts, read_only_size, size = _arrange(sections, _JUMP_BYTES * len(symbols))
    base = writable_pages(size)
    for number, start in starts.items():
        contents = sections[number].contents(code)
        ctypes.memmove(base + start, contents, len(contents))
    image = memoryview((ctypes.c_char * size).from_address(base)).cast("B")
    addresses = []
    for number, (name, section, offset) in enumerate(symbols):
        address = base + starts.get(section, 0) + offset
        addresses.append(base + _JUMP_BYTES * number if section == _UNDEFINED else address)
        if section == _UNDEFINED and name:
            address = ctypes.cast(system_function(name), ctypes.c_void_p).value or 0
        image[_JUMP_BYTES * number :][:_JUMP_BYTES] = _JUMP + _ADDRESS.pack(address)
    for changes in sections:
        if changes.type == _RELOCATIONS and changes.info in starts:
            _relocate(image, base, starts[changes.info], changes.contents(code), addresses)
    make_executable(base, read_only_size)
    return {name: address for (name, _, _), address in zip(symbols, addresses, strict=True)}


def _symbols_of(code: bytes, sections: list[_Section]) -> list[tuple[str, int, int]]:
    (table,) = (section for section in sections if section.type == _SYMBOLS)
    names = sections[table.link].contents(code)
    return [
        (names[start : names.index(0, start)].decode(), section, offset)
        for start, section, offset in _SYMBOL.iter_unpack(table.contents(code))
    ]


def _arrange(sections: list[_Section], end: int) -> tuple[dict[int, int], int, int]:
    """Where each section goes after `end`, where the read-only ones end, and where all do."""
    starts, ends = {}, []
    # One huge page holds all the code and tables, so their addresses are translated only once.
    for flags, page in (_LOADED, HUGE_PAGE), (_LOADED | _WRITABLE, mmap.PAGESIZE):
        for number, section in enumerate(sections):
            if section.flags & (_LOADED | _WRITABLE) == flags:
                starts[number] = end + -end % max(section.alignment, 1)
                end = starts[number] + section.size
        end += -end % page
        ends.append(end)
    return starts, ends[0], ends[1]


def _relocate(
    image: memoryview, base: int, start: int, relocations: bytes, addresses: list[int]
) -> None:
    for offset, kind, symbol, addend in _RELOCATION.iter_unpack(relocations):
        place = start + offset
        if kind in _RELATIVE:
            _DISTANCE.pack_into(image, place, addresses[symbol] + addend - base - place)
        elif kind in _RELATIVE_TO_TABLE:
            _DISTANCE.pack_into(image, place, _JUMP_BYTES * symbol + len(_JUMP) + addend - place)
        elif kind == _ABSOLUTE:
            _ADDRESS.pack_into(image, place, addresses[symbol] + addend)
        else:
            raise ValueError(f"the build has a relocation of unknown type {kind}")
