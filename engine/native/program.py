"""A program is a set of `@exported` functions that are compiled, cached and loaded together."""

import functools
import hashlib
import importlib
import importlib.util
from pathlib import Path
from typing import NamedTuple

import llvmlite

from engine.errors import PlumblineError
from engine.native.kernels import EXPORTS, Kernel
from engine.native.target import SYSTEM, Target

SOURCE_ROOT = Path(__file__).resolve().parents[2]


class Program(NamedTuple):
    """Describes what is compiled together.

    `module` is the module that holds this object as `PROGRAM`. It must import every `@exported`
    function of its package. `folders` are the folders or files under `SOURCE_ROOT` whose source can
    end up in the machine code. `profile` is an optional branch profile (see `backend.branches`).
    """

    module: str
    folders: tuple[str, ...]
    profile: str = ""

    @property
    def package(self) -> str:
        return self.module.rpartition(".")[0]

    def exports(self) -> list[Kernel]:
        importlib.import_module(self.module)
        return [kernel for kernel in EXPORTS if kernel.symbol.startswith(self.package + ".")]

    def covers(self, path: Path) -> bool:
        """Return whether a change to this file changes `source_digest`."""
        return any(path.resolve().is_relative_to((SOURCE_ROOT / x).resolve()) for x in self.folders)

    def source_digest(self) -> str:
        """Hash the source. The result is the same on every machine, whatever the line endings."""
        digest = hashlib.sha256()
        for folder in filter(None, (*self.folders, self.profile)):
            for path in _source_files(SOURCE_ROOT / folder):
                digest.update(path.read_bytes().replace(b"\r\n", b"\n") + b"\0")
        return digest.hexdigest()

    def shipped_name(self, target: Target) -> str:
        """Return the name of a precompiled build that is shipped with the package.

        The name does not depend on the installed versions of numba and llvmlite.
        """
        return self._name(target.name, (digest_at_start(self), SYSTEM, target))

    def build_name(self, target: Target) -> str:
        """Return the name of a build in the cache.

        The name changes whenever the source, the target or the compiler's version changes.
        """
        # This import is late because an engine with a precompiled build never needs it.
        from importlib.metadata import version

        if importlib.util.find_spec("numba") is None:
            raise PlumblineError(
                f"this copy of Plumbline has no intact {self.package} code for the processor "
                f"{target.name!r}, and cannot compile any without numba"
            )
        versions = version("numba"), llvmlite.__version__
        return self._name(target.name, (self.shipped_name(target), versions))

    def _name(self, level: str, identity: object) -> str:
        return f"{self.package}-{level}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:24]}"


@functools.cache
def digest_at_start(program: Program) -> str:
    """Return the source digest, computed only once in each process.

    The result therefore describes the source that was imported, even if the files are edited later.
    """
    return program.source_digest()


def _source_files(place: Path) -> list[Path]:
    """Return the file itself, or a folder's Python files in the same order on every system."""
    return [place] if place.is_file() else sorted(place.rglob("*.py"), key=Path.as_posix)
