"""Large zeroed blocks straight from the system: page-aligned, and returned when dropped."""

import ctypes
import mmap
import sys
from functools import partial
from typing import Any

from engine.errors import PlumblineError
from engine.native.executable import HUGE_PAGE, map_pages
from engine.native.machine import available_bytes
from engine.native.pool import Pool

MEGABYTE = 1 << 20
_LEAST_SHARE = 16 * MEGABYTE  # that repays waking a thread to clear it


def allocate(kind: Any) -> Any:
    """A zeroed instance of a record class or a ctypes array type."""
    size = ctypes.sizeof(kind)
    # Room to start on a huge page and to end on one, or the last part would get small pages.
    padding = HUGE_PAGE + -size % HUGE_PAGE if size >= HUGE_PAGE else 0
    try:
        block = _map(size + padding)
    except (OSError, MemoryError, OverflowError):
        raise PlumblineError(f"there is not {size // MEGABYTE} MB of memory to be had") from None
    start = ctypes.addressof(ctypes.c_char.from_buffer(block))
    return kind.from_buffer(block, -start % HUGE_PAGE if padding else 0)


def clear_in_parallel(block: Any, pool: Pool) -> None:
    """Each of the pool's threads zeroes a share of whole huge pages."""
    start, size = ctypes.addressof(block), ctypes.sizeof(block)
    share = max(-(-size // (len(pool.seats) * HUGE_PAGE)) * HUGE_PAGE, _LEAST_SHARE)
    own, *others = (
        partial(ctypes.memset, start + offset, 0, min(share, size - offset))
        for offset in range(0, size, share)
    )
    jobs = []
    try:
        for work, seat in zip(others, pool.seats, strict=False):
            try:
                jobs.append(seat.start(work))
            except RuntimeError:  # The system allows no more threads.
                work()
        own()
    finally:
        for job in jobs:
            job.result()


def _map(size: int) -> mmap.mmap:
    # Other systems would promise more than they have, and kill the process when it is used.
    if sys.platform != "win32" and size > available_bytes():
        raise MemoryError
    return map_pages(size)
