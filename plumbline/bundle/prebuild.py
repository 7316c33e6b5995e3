"""What a wheel holds besides the source: `python -m plumbline.bundle.prebuild FOLDER`."""

import gc
import os
import sys
from pathlib import Path

from engine.native.compiler import NUMBA_SETTINGS, compile_levels
from engine.native.target import LEVELS
from engine.program import PROGRAM
from engine.weights import SHIPPED_WEIGHTS, load_weights
from engine.weights.unpacked import save_copy


def prebuild(folder: Path) -> None:
    """A build for every level of processor, since the wheel may be taken to another machine."""
    save_copy(load_weights(SHIPPED_WEIGHTS), SHIPPED_WEIGHTS, folder)
    compile_levels(PROGRAM, LEVELS, folder)


if __name__ == "__main__":
    gc.disable()  # The process is short-lived, and collecting numba's objects slows it.
    os.environ.update(NUMBA_SETTINGS, PLUMBLINE_CHECKED="", PLUMBLINE_CPU="")
    prebuild(Path(sys.argv[1]))
