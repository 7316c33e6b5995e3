"""Lookup tables and index arithmetic that are fixed when the program is compiled."""

import itertools
import math
from collections.abc import Callable
from typing import Any

from engine.native.records import ArrayOf, Layout, ctype_of, layout_of

_serial_numbers = itertools.count()


class Table:
    """A constant array. The compiler computes its entries and stores them in the build."""

    def __init__(self, element: Any, shape: tuple[int, ...], entry: Callable[..., int]) -> None:
        self.symbol = f"{entry.__module__}.table{next(_serial_numbers)}"
        self.element = layout_of(element)
        self.shape = shape
        self.entry = entry

    @property
    def layout(self) -> Layout:
        layout = self.element
        for length in reversed(self.shape):
            layout = ArrayOf(layout, length)
        return layout

    def contents(self) -> bytes:
        entries = [self.entry(*index) for index in itertools.product(*map(range, self.shape))]
        stored = (ctype_of(self.element) * len(entries))(*entries)
        # Python's integers do not wrap at 64 bits, and ctypes silently truncates a value that is
        # too large. So the stored entries are compared with the originals.
        if list(stored) != entries:
            raise OverflowError(f"{self.symbol} has an entry that its type cannot hold")
        return bytes(stored)


def table(element: Any, shape: tuple[int, ...], entry: Callable[..., int]) -> Any:
    """Declare a table for compiled code, in which `TABLE[i][j]` is `entry(i, j)`."""
    return Table(element, shape, entry)


class Grid:
    """Maps coordinates to consecutive numbers: `grid[i, j]` is `first` plus the row-major offset.

    `clamps` has an entry for each axis (dimension). If the entry is a number, it is the axis's
    lowest coordinate, and a coordinate outside the axis is clamped to the nearest end. If it is
    `None`, the axis starts at 0 and is not clamped.
    """

    def __init__(self, first: int, shape: tuple[int, ...], clamps: tuple[int | None, ...]) -> None:
        self.clamps = clamps
        self.first = first
        self.shape = shape
        self.size = math.prod(shape)

    def __getitem__(self, index: int | tuple[int, ...]) -> int:
        coordinates = index if isinstance(index, tuple) else (index,)
        offset = 0
        for coordinate, length, lowest in zip(coordinates, self.shape, self.clamps, strict=True):
            step = coordinate if lowest is None else max(0, min(coordinate - lowest, length - 1))
            offset = offset * length + step
        return self.first + offset
