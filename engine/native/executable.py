"""Memory that machine code can run from. It is never writable and executable at once."""

import contextlib
import ctypes
import functools
import mmap
import sys
from typing import Any

HUGE_PAGE = 2 << 20
_MEM_COMMIT_AND_RESERVE, _PAGE_READWRITE, _PAGE_EXECUTE_READ = 0x3000, 0x04, 0x20
# Daemon threads may run the code to the very end of the process, so none is ever unmapped.
_MAPPINGS: list[mmap.mmap] = []


@functools.cache
def _system_libraries() -> list[ctypes.CDLL]:
    if sys.platform == "win32":
        return [ctypes.CDLL(name) for name in ("kernel32", "ucrtbase", "ntdll")]
    return [ctypes.CDLL(None)]


def system_function(name: str) -> Any:
    """From the C library or the operating system."""
    for library in _system_libraries():
        if hasattr(library, name):
            return library[name]
    raise OSError(f"this system has no function {name}")


def map_pages(size: int) -> mmap.mmap:
    """Linux gives huge pages to the parts that are aligned to them."""
    if sys.platform == "win32":
        return mmap.mmap(-1, size)
    pages = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS)
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            pages.madvise(mmap.MADV_HUGEPAGE)
    return pages


def writable_pages(size: int) -> int:
    """The address of new, zeroed pages, which are huge if the size and the system allow."""
    if sys.platform == "win32":
        allocate = system_function("VirtualAlloc")
        allocate.restype = ctypes.c_void_p
        address = allocate(None, ctypes.c_size_t(size), _MEM_COMMIT_AND_RESERVE, _PAGE_READWRITE)
        if not address:
            raise MemoryError
        return int(address)
    _MAPPINGS.append(pages := map_pages(size + HUGE_PAGE * (size >= HUGE_PAGE)))
    start = ctypes.addressof(ctypes.c_char.from_buffer(pages))
    return start + -start % HUGE_PAGE if size >= HUGE_PAGE else start


def make_executable(address: int, size: int) -> None:
    span = ctypes.c_void_p(address), ctypes.c_size_t(size)
    if sys.platform == "win32":
        old = ctypes.byref(ctypes.c_uint32())
        is_done = system_function("VirtualProtect")(*span, _PAGE_EXECUTE_READ, old) != 0
    else:
        is_done = system_function("mprotect")(*span, mmap.PROT_READ | mmap.PROT_EXEC) == 0
    if not is_done:
        raise OSError("this system does not let a program run machine code from its memory")
