"""The compiling process: `python -P -m engine.native.compiler MODULE FOLDER NAME`.

It saves the build in the cache and also writes it to standard output, which serves a parent with
no writable cache. Standard error gets one line: why it failed, or why it could not save.
"""

import contextlib
import functools
import gc
import importlib
import json
import os
import sys
from pathlib import Path

import filelock

from engine.errors import PlumblineError, describe
from engine.native.cache import CacheSlot
from engine.native.constants import Table
from engine.native.kernels import Kernel
from engine.native.program import SOURCE_ROOT, Program
from engine.native.target import Target

FAILED, ALREADY_COMPILING = 3, 4


def compile_program(program: Program, slot: CacheSlot) -> bytes:
    from engine.native.backend.branches import apply_profile
    from engine.native.backend.linking import build_object, reachable

    _refuse_strays(program, *reachable(program.exports()))
    target = Target.from_environment()
    profile = json.loads((SOURCE_ROOT / program.profile).read_bytes()) if program.profile else {}
    mark = functools.partial(apply_profile, profile)
    code = build_object(program.exports(), target, slot.note_progress, mark)
    if program.build_name(target) != slot.name:
        raise PlumblineError("the source changed while the engine was running; restart it")
    return code


def _refuse_strays(program: Program, kernels: list[Kernel], tables: list[Table]) -> None:
    """A change to code outside the program's folders would leave its old build in use."""
    functions = {kernel.symbol: kernel.function for kernel in kernels}
    own_packages = {Path(folder).parts[0] for folder in program.folders}
    for table in tables:
        # One that a library fills, such as python-chess, holds facts that do not change.
        if table.entry.__module__.partition(".")[0] in own_packages:
            functions[table.symbol] = table.entry
    for symbol, function in functions.items():
        if not program.covers(path := Path(function.__code__.co_filename)):
            raise PlumblineError(f"{symbol} is in {path}, outside the folders of {program.module}")


def _tell_parent(descriptor: int, data: bytes) -> None:
    """The parent may be long gone, having only been probed by a GUI."""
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
        pass  # Saving will fail too, and say why.
    if (code := slot.read()) is None:
        code = compile_program(program, slot)
        try:
            slot.write(code)
        except PlumblineError as error:
            _tell_parent(2, f"\n{error}".encode())
    lock.release()
    _tell_parent(1, code)
    return 0


def main(module: str, folder: str, name: str) -> int:
    gc.disable()  # The process is short-lived, and collecting numba's objects slows it.
    try:
        return _run(importlib.import_module(module).PROGRAM, CacheSlot(Path(folder), name))
    except Exception as error:
        _tell_parent(2, f"\n{describe(error)}".encode())
        return FAILED


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
