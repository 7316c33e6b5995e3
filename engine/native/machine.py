"""Finds the cores and memory that this process may use, within the limits of its container."""

import contextlib
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path

_PROC, _GROUPS = Path("/proc"), Path("/sys/fs/cgroup")
# There is one entry for cgroups v2 and one for v1. Each gives the file with the memory limit, the
# file with the memory usage, and the prefix of the names in `memory.stat`.
_MEMORY_FILES = (
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)
# These entries of `memory.stat` give the size of the page cache. It counts as available memory,
# because the system frees it when a program needs more.
_CACHED_FILES = ("active_file", "inactive_file")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    for group in _control_groups("cpu"):
        quota = _words(group / "cpu.max")
        quota = quota or _words(group / "cpu.cfs_quota_us") + _words(group / "cpu.cfs_period_us")
        if len(quota) == 2 and quota[0].isdecimal():
            # Round the quota down to whole cores. The system pauses a process that exceeds its
            # quota, and the engine could then lose on time.
            cores = min(cores, max(int(quota[0]) // int(quota[1]), 1))
    return cores


def available_bytes() -> float:
    """Return the number of bytes that this process can still allocate.

    On Windows the result is infinite. Windows never overcommits, so an allocation that is too large
    simply fails.
    """
    if sys.platform == "win32":
        return math.inf
    room = 1024 * _entry(_PROC / "meminfo", "MemAvailable:")
    room = room or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for group in _control_groups("memory"):
        for limit_file, use_file, prefix in _MEMORY_FILES:
            if (limit := "".join(_words(group / limit_file))).isdecimal():
                used = int("".join(_words(group / use_file)) or 0)
                cached = sum(_entry(group / "memory.stat", prefix + x) for x in _CACHED_FILES)
                room = min(room, int(limit) - used + cached)
    return room


def _control_groups(controller: str) -> Iterator[Path]:
    """Yield the folders of this process's cgroup and its ancestors. Each may set a limit."""
    for line in _words(_PROC / "self" / "cgroup"):
        controllers, _, name = line.partition(":")[2].partition(":")
        if not controllers or controller in controllers.split(","):
            root, group = _GROUPS / (controllers and controller), Path(name.lstrip("/"))
            yield from (root / folder for folder in (group, *group.parents))


def _words(path: Path) -> list[str]:
    with contextlib.suppress(OSError):
        return path.read_text(encoding="ascii", errors="replace").split()
    return []


def _entry(path: Path, name: str) -> int:
    words = _words(path)
    return int(words[words.index(name) + 1]) if name in words else 0
