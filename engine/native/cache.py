"""Keeps compiled code on disk. Each object file has a checksum, and is written atomically."""

import contextlib
import zlib
from pathlib import Path

from engine.files import replace_file

# A wheel or a PyInstaller bundle has its precompiled builds in this folder. The engine never writes
# there at run time.
SHIPPED_FOLDER = Path(__file__).with_name("builds")
# The cache keeps this many builds, because several releases may share it, for example when one
# release plays a match against another.
_FILES_KEPT = 12


class CacheSlot:
    """One build's file in the cache, with the lock and progress files that its compiler uses."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder, name
        self.path = folder / f"{name}.build"
        self.lock_path = folder / f"{name}.lock"
        self._progress_path = folder / f"{name}.progress"

    def _header(self, contents: bytes) -> bytes:
        return f"plumbline {len(contents)} {zlib.crc32(contents):08x} {self.name}".encode()

    def read(self) -> bytes | None:
        """Return the contents, or `None` if the file is missing, damaged or renamed."""
        try:
            header, _, contents = self.path.read_bytes().partition(b"\n")
        except OSError:
            return None
        return contents if header == self._header(contents) else None

    def write(self, contents: bytes) -> None:
        replace_file(self.path, self._header(contents) + b"\n" + contents)
        with contextlib.suppress(OSError):
            self._progress_path.unlink(missing_ok=True)

    def note_progress(self, share: float) -> None:
        """Tell the processes that wait for this file what share of the work is done."""
        with contextlib.suppress(OSError):
            self._progress_path.write_text(f"{share:.3f}")

    def progress(self) -> float:
        try:
            return float(self._progress_path.read_text())
        except (OSError, ValueError):
            return 0.0


def delete_old_builds(cache: Path) -> None:
    """Delete all but the newest builds in the cache."""
    with contextlib.suppress(OSError):
        builds = sorted(cache.glob("*-*.build"), key=lambda path: path.stat().st_mtime)
        for old in builds[:-_FILES_KEPT]:
            old.unlink()
            old.with_suffix(".lock").unlink(missing_ok=True)
