"""Builds the PyInstaller bundle ("the download"), a folder that runs without Python or numba."""

import importlib.metadata
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from packaging.requirements import Requirement

from engine.errors import PlumblineError
from engine.native.cache import SHIPPED_FOLDER
from engine.weights import SHIPPED_WEIGHTS, load_weights, save_weights
from plumbline.cli.app import COMMANDS
from plumbline.packages import PACKAGES, ROOT

_DISTRIBUTION = "plumbline-chess"
_OWN_PACKAGES = ("plumbline", *PACKAGES)
# The bundle excludes these modules. The modules on the first line are needed only for compiling,
# tuning and Dask clusters. The modules on the second line are optional imports of our dependencies.
_LEFT_OUT = """numba engine.native.backend scipy matplotlib distributed
    hypothesis IPython ipywidgets PIL pytest setuptools tkinter yaml""".split()


def build_download(out: Path, weights_file: Path | None = None) -> None:
    """Make the folder `out`. The weights in `weights_file` replace the shipped ones."""
    if out.exists():
        raise PlumblineError(f"{out} already exists; delete it or name another folder")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as name:
        scratch = Path(name).absolute()
        _stage(scratch / "source", weights_file)
        _run_module("PyInstaller", *_pyinstaller_arguments(scratch))
        licence = importlib.metadata.distribution(_DISTRIBUTION).read_text("licenses/LICENSE")
        (scratch / "plumbline" / "LICENSE.txt").write_text(licence or "", encoding="utf-8")
        (scratch / "plumbline").rename(out)


def _stage(folder: Path, weights_file: Path | None) -> None:
    """Copy our packages into `folder`, and compile for each CPU level that has no build yet.

    Each package is copied completely, so that no data file can be forgotten. The Python source is
    included because compiled code is looked up by a hash of its source.
    """

    def staged(path: Path) -> Path:
        return folder / path.resolve().relative_to(Path(ROOT).resolve())

    for package in _OWN_PACKAGES:
        without_bytecode = shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(ROOT, package), folder / package, ignore=without_bytecode)
    if weights_file:
        save_weights(load_weights(weights_file), staged(SHIPPED_WEIGHTS))
    staged(SHIPPED_FOLDER).mkdir(exist_ok=True)
    _run_module("plumbline.bundle.prebuild", str(staged(SHIPPED_FOLDER)))


def _pyinstaller_arguments(scratch: Path) -> list[str]:
    source = scratch / "source"
    return [
        str(source / "plumbline" / "bundle" / "entry.py"),
        *("--name=plumbline", "--noupx", "--log-level=WARN", f"--paths={source}"),
        *(f"--distpath={scratch}", f"--workpath={scratch / 'work'}", f"--specpath={scratch}"),
        *(f"--add-data={source / package}{os.pathsep}{package}" for package in _OWN_PACKAGES),
        *(f"--exclude-module={name}" for name in _LEFT_OUT),
        # Subcommands are imported dynamically, so PyInstaller cannot find them.
        *(f"--hidden-import=plumbline.cli.{name}" for name in COMMANDS),
        "--collect-all=chardet",  # chardet reads its models from data files.
        # Copy the metadata of each library, so that the bundle includes the library's licence.
        *(f"--recursive-copy-metadata={name}" for name in _libraries()),
    ]


def _libraries() -> list[str]:
    """Return the names of the required libraries that the bundle includes."""
    required = map(Requirement, importlib.metadata.requires(_DISTRIBUTION) or ())
    return [x.name for x in required if x.marker is None and x.name not in _LEFT_OUT]


def _run_module(module: str, *arguments: str) -> None:
    if subprocess.run([sys.executable, "-P", "-m", module, *arguments]).returncode:
        raise PlumblineError(f"{module} failed, and its messages above say why")
