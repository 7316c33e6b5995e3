import shutil
import sys
import sysconfig
from pathlib import Path

from engine.errors import PlumblineError
from engine.native.build import build_of
from engine.program import PROGRAM
from plumbline.cli.progress import await_build, note


def compile() -> None:
    """Compile the engine now, and print the path to give a chess GUI."""
    await_build()
    if build_of(PROGRAM).why_not_cached:
        raise PlumblineError("the build could not be saved")
    note("The engine is compiled. Give your GUI this path:")
    print(Path(_launcher()).absolute())


def _launcher() -> str:
    """On Windows it drops `.exe` from its own name, and `python -m` does not go through it."""
    started_as, installed = sys.argv[0], Path(sysconfig.get_path("scripts"), "plumbline")
    names = (f"{name}{suffix}" for name in (started_as, installed) for suffix in (".exe", ""))
    return next(filter(None, map(shutil.which, names)), started_as)
