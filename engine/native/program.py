"""A set of exported kernels that is compiled, cached and loaded as one."""

import hashlib
import importlib
import importlib.util
from pathlib import Path
from typing import NamedTuple

from engine.native.kernels import EXPORTS, Kernel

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
            root = SOURCE_ROOT / folder
            for path in [root] if root.is_file() else sorted(root.rglob("*.py"), key=Path.as_posix):
                digest.update(path.read_bytes().replace(b"\r\n", b"\n") + b"\0")
        return digest.hexdigest()

    def build_name(self, target: object) -> str:
        """Changes with anything that could change the machine code."""
        versions = [_version_file(package) for package in ("numba", "llvmlite")]
        identity = repr((self.source_digest(), versions, target)).encode()
        return f"{self.package}-{hashlib.sha256(identity).hexdigest()[:24]}"


def _version_file(package: str) -> bytes:
    """Importing numba, or even `importlib.metadata`, would cost more than the rest of the start."""
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        return b""
    return Path(spec.origin).with_name("_version.py").read_bytes()
