"""Giving each worker cores of its own, so that the system does not move a game between them."""

import os
import sys
from pathlib import Path

from engine.errors import PlumblineError

_CPUS = Path("/sys/devices/system/cpu")


def core_sets(workers: int, threads: int) -> list[list[int]]:
    """Two hardware threads of one core slow each other, so second threads are given out last."""
    if sys.platform != "linux":
        raise PlumblineError("--affinity works only on Linux")
    by_core: dict[str, list[int]] = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = _CPUS / f"cpu{cpu}/topology/thread_siblings_list"
        by_core.setdefault(siblings.read_text() if siblings.exists() else str(cpu), []).append(cpu)
    ranked = [cpu for _, cpu in sorted(x for cpus in by_core.values() for x in enumerate(cpus))]
    if workers * threads > len(ranked):
        raise PlumblineError(
            f"--affinity needs {workers * threads} cores for these games, and has {len(ranked)}"
        )
    return [ranked[n * threads : (n + 1) * threads] for n in range(workers)]


def pin(cores: list[int]) -> None:
    """The threads and engines that the caller starts from now on stay there too."""
    if sys.platform == "linux":
        os.sched_setaffinity(0, cores)
