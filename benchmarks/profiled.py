"""Run any `plumbline` command on a shared library, so that a profiler can name its functions.

    perf record python -m benchmarks.profiled bench --depth 15 && perf report

The system's C compiler links the library from the same object file that the engine loads.
"""

import ctypes
import subprocess

from engine.files.cache import cache_folder
from engine.native.build import build_of
from engine.native.loader import bind
from engine.program import PROGRAM
from plumbline.cli.main import main


def switch_to_shared_library() -> None:
    build_of(PROGRAM).wait()
    (folder := cache_folder()).mkdir(parents=True, exist_ok=True)
    object_file, library_file = folder / "profiled.o", folder / "profiled.so"
    object_file.write_bytes(build_of(PROGRAM).code)
    subprocess.run(["cc", "-shared", "-Wl,-Bsymbolic", "-o", library_file, object_file], check=True)
    library = ctypes.CDLL(str(library_file))
    for kernel in PROGRAM.exports():
        bind(kernel, ctypes.cast(library[kernel.symbol], ctypes.c_void_p).value or 0)


if __name__ == "__main__":
    switch_to_shared_library()
    main()
