"""A bundle's `__main__`. It has only the standard library until it has unpacked the rest.

Files cannot be mapped, nor libraries loaded, from inside a zip file. Each part is named by
its contents, so many bundles of one engine share one unpacked copy of their libraries.
"""

import contextlib
import fcntl
import os
import shutil
import sys
import tempfile
import time
import zipfile
from pathlib import Path

_UNUSED_SECONDS = 14 * 24 * 3600


def _home() -> Path:
    if override := os.environ.get("PLUMBLINE_CACHE"):
        return Path(override).expanduser().absolute() / "bundles"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "plumbline", "bundles")


def _unpack(bundle: zipfile.ZipFile, part: str) -> Path:
    """Many copies start at once. One unpacks, aside so that it may be killed, and the rest wait."""
    folder = _home() / part.removesuffix(".zip")
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with open(folder.parent.with_suffix(".lock"), "ab") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.is_dir():
                with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
                    (whole := Path(draft, "whole")).mkdir()
                    shutil.unpack_archive(bundle.extract(part, draft), whole)
                    whole.rename(folder)
    os.utime(folder)
    return folder


def _drop_unused() -> None:
    """Renamed first, so that a part is either whole or absent."""
    for folder in _home().iterdir():
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > _UNUSED_SECONDS:
                shutil.rmtree(folder.rename(folder.with_suffix(".unused")))


def launch() -> None:
    try:
        with zipfile.ZipFile(os.path.dirname(__file__)) as bundle:
            parts = [_unpack(bundle, name) for name in bundle.namelist() if name.endswith(".zip")]
        _drop_unused()
    except (OSError, zipfile.BadZipFile) as error:
        sys.exit(f"plumbline: cannot unpack into {_home()}: {error}")
    sys.path[:1] = map(str, parts)
    os.environ["PYTHONPATH"] = os.pathsep.join(map(str, parts))  # for the workers of a match
    sys.argv[1:] = sys.argv[1:] or ["--dev"]  # A tuner may set only the options that are declared.
    from plumbline.cli.main import main

    try:
        main()
    except ModuleNotFoundError as error:
        sys.exit(f"plumbline: this needs {error.name}, which only an installed Plumbline has")


if __name__ == "__main__":
    launch()
