"""The `compile` command."""

import shutil
import sys
import sysconfig
from pathlib import Path

from engine.errors import PlumblineError
from engine.native.build import build_of
from engine.program import PROGRAM
from plumbline.cli.display import await_build, note


def compile() -> None:
    """Compile the engine now, and print the path to give a chess GUI."""
    await_build()
    if build_of(PROGRAM).why_not_cached:
        raise PlumblineError("the build could not be saved")
    note("The engine is compiled. Give your GUI this path:")
    print(Path(_launcher()).absolute())


def _launcher() -> str:
    """Return the path of the `plumbline` executable.

    `sys.argv[0]` cannot be used directly. On Windows it lacks the `.exe`, and if the program was
    started with `python -m plumbline`, it is the path of a source file.
    """
    started_as, installed = sys.argv[0], str(Path(sysconfig.get_path("scripts"), "plumbline"))
    name = installed if started_as.endswith(".py") else started_as
    return shutil.which(name + ".exe") or shutil.which(name) or started_as
