"""A set of exported kernels that is compiled, cached and loaded as one."""

import functools
import hashlib
import importlib
import importlib.util
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from engine.native.kernels import EXPORTS, Kernel
from engine.native.target import SYSTEM, Target

SOURCE_ROOT = Path(__file__).resolve().parents[2]


class Program(NamedTuple):
    """`module` names this object `PROGRAM`, and imports its package's exported kernels.

    `folders` are the folders or files under `SOURCE_ROOT` that can end up in the machine code.
    """

    module: str
    folders: tuple[str, ...]
    profile: str = ""  # a file there too, of the kind that `backend.branches` reads

    @property
    def package(self) -> str:
        return self.module.rpartition(".")[0]

    def exports(self) -> list[Kernel]:
        importlib.import_module(self.module)
        return [kernel for kernel in EXPORTS if kernel.symbol.startswith(self.package + ".")]

    def covers(self, path: Path) -> bool:
        """Whether a change to this file changes `source_digest`."""
        return any(path.resolve().is_relative_to((SOURCE_ROOT / x).resolve()) for x in self.folders)

    def source_digest(self) -> str:
        """The same on every machine that has the same source, whatever its line ends."""
        digest = hashlib.sha256()
        for folder in filter(None, (*self.folders, self.profile)):
            for path in _source_files(os.path.join(SOURCE_ROOT, folder)):
                with open(path, "rb", buffering=0) as file:
                    digest.update(file.read().replace(b"\r\n", b"\n") + b"\0")
        return digest.hexdigest()

    def shipped_name(self, target: Target) -> str:
        """That of a build in the package, which is right whatever compiler is installed now."""
        return self._name(target.name, (digest_at_start(self), SYSTEM, target))

    def build_name(self, target: Target) -> str:
        """That of a build in the cache. It changes with anything that could change the code."""
        versions = [_version_file(package) for package in ("numba", "llvmlite")]
        return self._name(target.name, (self.shipped_name(target), versions))

    def _name(self, level: str, identity: object) -> str:
        return f"{self.package}-{level}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:24]}"


@functools.cache
def digest_at_start(program: Program) -> str:
    """That of the source which this process has imported, though it may have been edited since."""
    return program.source_digest()


def _source_files(place: str) -> Iterator[str]:
    """In a fixed order. `Path.rglob` would take several times as long as reading them."""
    if os.path.isfile(place):
        yield place
    for folder, subfolders, names in os.walk(place):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        yield from (os.path.join(folder, name) for name in sorted(names) if name.endswith(".py"))


def _version_file(package: str) -> bytes:
    """Importing numba, or even `importlib.metadata`, would cost more than the rest of the start."""
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        return b""
    return Path(spec.origin).with_name("_version.py").read_bytes()
