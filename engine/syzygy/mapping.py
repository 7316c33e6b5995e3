"""The management of Syzygy files, each of which is memory-mapped when it is first probed."""

import contextlib
import ctypes
import mmap
import os
import sys
import threading
import weakref
from collections import deque
from typing import Any

from engine.board.pieces import KING, Piece, color_of, make_piece, type_of
from engine.native.callbacks import Callback
from engine.syzygy.header import Material, pieces_of, read_parts
from engine.syzygy.layout import (
    DTZ,
    OPEN,
    UNOPENED,
    WDL,
    Directory,
    TableFile,
    ending_for,
    material_unit,
)

_LETTERS = "PNBRQK"
# A complete file consists of blocks of this many bytes, followed by a checksum.
_BLOCK_BYTES, _CHECKSUM_BYTES = 64, 16
_UNOPENED_FILE = TableFile(state=UNOPENED)


def _material_named(name: str) -> Material:
    """Parse a table's name, such as `KRPvKR`."""
    sides = enumerate(name.split("v"))
    pieces = [(color, _LETTERS.index(letter)) for color, letters in sides for letter in letters]
    return Material(*(sorted(make_piece(c ^ swap, x) for c, x in pieces) for swap in (0, 1)))


def _check_size(size: int) -> None:
    """Raise `ValueError` if no Syzygy file can have this size.

    This detects most incomplete downloads without reading the file.
    """
    if size % _BLOCK_BYTES != _CHECKSUM_BYTES:
        raise ValueError("it is cut short")


def _complaint_about(path: str, error: Exception) -> str:
    cause = getattr(error, "strerror", None) or error
    return f"the tablebase {path} is damaged or unreadable: {cause}"


def _key(pieces: list[Piece]) -> int:
    return sum(material_unit(color_of(x), type_of(x)) for x in pieces if type_of(x) != KING)


def _address_of(contents: mmap.mmap) -> int:
    """Return the address of a read-only mapping, which ctypes' `from_buffer` would refuse."""
    # This buffer has room for a Py_buffer struct, whose first field is the address.
    view: Any = (ctypes.c_void_p * 16)()
    ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(contents), view, 0)
    address: int = view[0]
    ctypes.pythonapi.PyBuffer_Release(view)
    return address


class _MappedFile:
    def __init__(self, path: str, kind: int, material: Material) -> None:
        with open(path, "rb", buffering=0) as file:
            _check_size(os.fstat(file.fileno()).st_size)
            self._contents = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                # Probes are random, so turn off read-ahead.
                self._contents.madvise(mmap.MADV_RANDOM)
        self._parts = read_parts(self._contents, _address_of(self._contents), kind, material)
        self.record = TableFile(
            state=OPEN,
            material=_key(pieces_of(self._parts[0].numbering)),
            is_symmetric=material.is_symmetric,
            side_count=1 if kind == DTZ or material.is_symmetric else 2,
            parts=ctypes.addressof(self._parts),
        )

    def has_shrunk(self) -> bool:
        """Test whether the file has been truncated since it was mapped.

        Reading a mapped page past the new end of the file would crash the process.
        """
        return self._contents.size() < len(self._contents)


class TableFiles:
    """The set of known files. It keeps `directory` up to date, and opens files for any thread."""

    def __init__(self) -> None:
        self.directory = Directory()
        # This holds messages about files that failed to open.
        self.complaints: deque[str] = deque()
        # The keys are the material key and the kind of file (`WDL` or `DTZ`).
        self._listed: dict[tuple[int, int], tuple[str, Material]] = {}
        self._mapped: dict[str, _MappedFile] = {}
        # These truncated files stay mapped, because a search may still be reading them.
        self._replaced: list[_MappedFile] = []
        self._in_use: list[tuple[int, int]] = []
        self._lock = threading.Lock()
        # The callback refers to this object only weakly. That avoids a reference cycle, so the
        # files are unmapped as soon as this object is no longer used.
        files = weakref.proxy(self)
        self._callback = Callback(lambda key, kind: files._open(key, kind))
        self.directory.open_file = self._callback.address

    def add(self, path: str, kind: int, name: str) -> str | None:
        """Register a file without opening it. Return an error message if it cannot be used."""
        try:
            _check_size(os.stat(path).st_size)
        except (OSError, ValueError) as error:
            return _complaint_about(path, error)
        material = _material_named(name)
        for key in map(_key, material):
            self._listed[key, kind] = path, material
            ending = ending_for(self.directory, key)
            if not ending.material:
                ending.material = key
                self._publish(key, WDL, self.directory.no_file)
                self._publish(key, DTZ, self.directory.no_file)
            self._publish(key, kind, _UNOPENED_FILE)
        return None

    def distrust(self) -> None:
        """Mark the open files as unopened, so that the next probe checks their sizes again."""
        with self._lock:
            while self._in_use:
                self._publish(*self._in_use.pop(), _UNOPENED_FILE)

    def _publish(self, key: int, kind: int, file: TableFile) -> None:
        """Store the address of `file` in the directory.

        This is a single pointer store, so it is safe while other threads are probing.
        """
        files: Any = ending_for(self.directory, key).files
        files[kind] = ctypes.addressof(file)

    def _open(self, key: int, kind: int) -> None:
        path, material = self._listed[key, kind]
        with self._lock:
            files: Any = ending_for(self.directory, key).files
            if files[kind] != ctypes.addressof(_UNOPENED_FILE):
                return  # Another thread has already opened it.
            try:
                self._publish(key, kind, self._map(path, kind, material).record)
                self._in_use.append((key, kind))
            except (OSError, ValueError) as error:
                self.complaints.append(_complaint_about(path, error))
                for either in map(_key, material):
                    self._publish(either, kind, self.directory.no_file)

    def _map(self, path: str, kind: int, material: Material) -> _MappedFile:
        if path in self._mapped and self._mapped[path].has_shrunk():
            self._replaced.append(self._mapped.pop(path))
        if path not in self._mapped:
            self._mapped[path] = _MappedFile(path, kind, material)
        return self._mapped[path]
