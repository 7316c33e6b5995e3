"""What is costly to make and kept on disk: one checksummed file each, replaced atomically."""

import contextlib
import mmap
import os
import zlib
from pathlib import Path

from engine.files import replace_file

# What the installation compiled, if it came from a wheel. Nothing is written here afterwards.
SHIPPED_FOLDER = Path(__file__).with_name("builds")
_SEAL_BYTES = 128  # whole cache lines, so that mapped contents are aligned
# Several releases may share the folder, as when one is matched against another.
_FILES_KEPT = 12


def cache_folder() -> Path:
    if override := os.environ.get("PLUMBLINE_CACHE"):
        return Path(override).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("plumbline", appauthor=False)


class CacheSlot:
    """The place of one file, with the lock and the progress file of whoever is making it."""

    def __init__(self, folder: Path, name: str, suffix: str = ".build") -> None:
        self.folder, self.name = folder, name
        self.path = folder / f"{name}{suffix}"
        self.lock_path = folder / f"{name}.lock"
        self._progress_path = folder / f"{name}.progress"

    def _seal(self, contents: bytes | memoryview) -> bytes:
        seal = f"plumbline {len(contents)} {zlib.crc32(contents):08x} {self.name}\n"
        return seal.encode().ljust(_SEAL_BYTES)[:_SEAL_BYTES]

    def map(self) -> memoryview | None:
        """The contents, unless they are missing, damaged or another slot's.

        Processes share the memory. It counts as writable, since ctypes takes no other kind, but a
        change would not reach the file.
        """
        try:
            with open(self.path, "rb") as file:
                whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        except (OSError, ValueError):  # The second is for an empty file.
            return None
        contents = whole[_SEAL_BYTES:]
        return contents if whole[:_SEAL_BYTES] == self._seal(contents) else None

    def read(self) -> bytes | None:
        contents = self.map()
        return None if contents is None else contents.tobytes()

    def write(self, contents: bytes | memoryview) -> None:
        replace_file(self.path, self._seal(contents) + contents)
        with contextlib.suppress(OSError):
            self._progress_path.unlink(missing_ok=True)
            alike = self.folder.glob(f"*-*{self.path.suffix}")
            for old in sorted(alike, key=lambda path: path.stat().st_mtime)[:-_FILES_KEPT]:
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
