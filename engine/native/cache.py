"""Builds on disk: one checksummed file each, replaced atomically."""

import contextlib
import hashlib
import os
from pathlib import Path

from engine.files import replace_file

_MAGIC = b"plumbline build 1\n"
_DIGEST_BYTES = 32
# Several releases may share the folder, as when one is matched against another.
_BUILDS_KEPT = 12


def cache_folder() -> Path:
    if override := os.environ.get("PLUMBLINE_CACHE"):
        return Path(override).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("plumbline", appauthor=False)


class CacheSlot:
    """The place of one build, with the lock and the progress file of whoever is compiling it."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder, name
        self.path = folder / f"{name}.build"
        self.lock_path = folder / f"{name}.lock"
        self._progress_path = folder / f"{name}.progress"

    def _seal(self, code: bytes) -> bytes:
        return _MAGIC + hashlib.sha256(self.name.encode() + code).digest()

    def read(self) -> bytes | None:
        """The machine code, unless it is missing, damaged or another build's."""
        try:
            contents = self.path.read_bytes()
        except OSError:
            return None
        code = contents[len(_MAGIC) + _DIGEST_BYTES :]
        return code if contents.startswith(self._seal(code)) else None

    def write(self, code: bytes) -> None:
        replace_file(self.path, self._seal(code) + code)
        with contextlib.suppress(OSError):
            self._progress_path.unlink(missing_ok=True)
            builds = sorted(self.folder.glob("*-*.build"), key=lambda path: path.stat().st_mtime)
            for old in builds[:-_BUILDS_KEPT]:
                old.unlink()
                old.with_suffix(".lock").unlink(missing_ok=True)

    def note_progress(self, share: float) -> None:
        with contextlib.suppress(OSError):
            self._progress_path.write_text(f"{share:.3f}")

    def progress(self) -> float:
        try:
            return float(self._progress_path.read_text())
        except (OSError, ValueError):
            return 0.0
