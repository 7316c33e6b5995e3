"""The child process that compiles: `python -P -m engine.native.compiler MODULE FOLDER NAME`.

It saves the build in the cache. It also writes the build to standard output, for a parent whose
cache is not writable. If compiling or saving fails, the last line on standard error says why.
"""

import contextlib
import functools
import gc
import importlib
import json
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import filelock

from engine.errors import PlumblineError, describe
from engine.native.cache import CacheSlot, delete_old_builds
from engine.native.constants import Table
from engine.native.kernels import Kernel
from engine.native.machine import usable_cores
from engine.native.program import SOURCE_ROOT, Program, digest_at_start
from engine.native.target import Target

FAILED, ALREADY_COMPILING = 3, 4
# These settings override the user's environment: numba must generate IR, and must leave all
# optimisation to `backend`.
NUMBA_SETTINGS = {"NUMBA_OPT": "0", "NUMBA_DISABLE_JIT": "0"}


def compile_program(program: Program, slot: CacheSlot) -> bytes:
    from engine.native.backend.linking import build_object, reachable

    target = Target.from_environment()
    is_same_as_parent = program.build_name(target) == slot.name
    _refuse_unhashed_code(program, *reachable(program.exports()))
    code = build_object(program.exports(), target, slot.note_progress, _marker(program))
    if not is_same_as_parent or program.source_digest() != digest_at_start(program):
        raise PlumblineError("the source changed while the engine was running; restart it")
    return code


def compile_levels(program: Program, levels: Sequence[Target], folder: Path) -> None:
    """Write machine code for each instruction set, such as AVX2, into `folder`, in parallel."""
    from engine.native.backend.linking import link_for, reachable
    from engine.native.backend.optimising import optimised_object

    _refuse_unhashed_code(program, *reachable(program.exports()))
    bitcodes = link_for(program.exports(), levels, lambda share: None, _marker(program))
    with ProcessPoolExecutor(min(usable_cores(), len(levels))) as pool:
        for level, code in zip(levels, pool.map(optimised_object, bitcodes, levels), strict=True):
            CacheSlot(folder, program.shipped_name(level)).write(code)


def _marker(program: Program) -> Callable[[str, Any], None]:
    from engine.native.backend.branches import apply_profile

    profile = json.loads((SOURCE_ROOT / program.profile).read_bytes()) if program.profile else {}
    return functools.partial(apply_profile, profile)


def _refuse_unhashed_code(program: Program, kernels: list[Kernel], tables: list[Table]) -> None:
    """Refuse a compiled function or a table that is defined outside the program's folders.

    A build's name contains a hash of only those folders. After a change elsewhere, the name would
    stay the same, and the outdated build would be loaded from the cache.
    """
    functions = {kernel.symbol: kernel.function for kernel in kernels}
    own_packages = {Path(folder).parts[0] for folder in program.folders}
    for table in tables:
        # A table that is filled by a library such as python-chess is not checked, because its
        # contents never change.
        if table.entry.__module__.partition(".")[0] in own_packages:
            functions[table.symbol] = table.entry
    for symbol, function in functions.items():
        if not program.covers(path := Path(function.__code__.co_filename)):
            raise PlumblineError(f"{symbol} is in {path}, outside the folders of {program.module}")


def _tell_parent(descriptor: int, data: bytes) -> None:
    """Write to a pipe to the parent process, and ignore any error.

    The parent may have exited already, for example if a GUI started the engine only to read its
    name.
    """
    with contextlib.suppress(OSError), open(descriptor, "wb", closefd=False) as pipe:
        pipe.write(data)


def _run(program: Program, slot: CacheSlot) -> int:
    lock = filelock.FileLock(slot.lock_path)
    try:
        slot.folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0.5)
    except filelock.Timeout:
        return ALREADY_COMPILING
    except OSError:
        pass  # The cache is not writable. Saving will fail too, and will report the cause.
    if (code := slot.read()) is None:
        code = compile_program(program, slot)
        try:
            slot.write(code)
            delete_old_builds(slot.folder)
        except PlumblineError as error:
            _tell_parent(2, f"\n{error}".encode())
    lock.release()
    _tell_parent(1, code)
    return 0


def main(module: str, folder: str, name: str) -> int:
    gc.disable()  # This process is short-lived, and garbage collection would only slow numba down.
    try:
        return _run(importlib.import_module(module).PROGRAM, CacheSlot(Path(folder), name))
    except Exception as error:
        _tell_parent(2, f"\n{describe(error)}".encode())
        return FAILED


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
