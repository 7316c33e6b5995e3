"""The checkpoint of a match or an SPSA run: a line of JSON for each finished piece of work."""

import contextlib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

from engine.errors import PlumblineError
from engine.files import naming_failures
from engine.native.cache import cache_folder
from tuning.runs.appending import append, cut_to, exclusive
from tuning.runs.identity import fingerprint, first_fingerprint
from tuning.runs.jobs import build_identity

FORMAT, VERSION = "plumbline-journal", 1
_MAX_LINE_BYTES = 1 << 20


class Journal:
    """`job` is a fingerprint of the settings, so that one run never resumes from another's work."""

    def __init__(self, path: Path, job: str) -> None:
        self.path = path
        self.entries: list[dict[str, Any]] = []
        if path.exists() and path.stat().st_size:
            self._read(job)
        else:
            self._write({"format": FORMAT, "version": VERSION, "job": job})

    def add(self, entry: dict[str, Any]) -> None:
        self._write(entry)
        self.entries.append(entry)

    def _write(self, entry: dict[str, Any]) -> None:
        append(self.path, json.dumps(entry).encode() + b"\n")

    def _read(self, job: str) -> None:
        with naming_failures("read", self.path), open(self.path, "rb") as file:
            self._check_header(_parse(file.readline(_MAX_LINE_BYTES)), job)
            whole = file.tell()
            while (line := file.readline(_MAX_LINE_BYTES)).endswith(b"\n"):
                if line.strip():
                    if (entry := _parse(line)) is None:
                        raise PlumblineError(f"{self.path}:{len(self.entries) + 2}: it is damaged")
                    self.entries.append(entry)
                whole = file.tell()
            if file.read(1):
                raise PlumblineError(f"{self.path}:{len(self.entries) + 2}: the line is too long")
        cut_to(self.path, whole)

    def _check_header(self, header: dict[str, Any] | None, job: str) -> None:
        if header is None or header.get("format") != FORMAT:
            raise PlumblineError(f"{self.path} is not a checkpoint of a match or an SPSA run")
        if header.get("version") != VERSION:
            raise PlumblineError(f"{self.path} needs another version of Plumbline")
        if header.get("job") != job:
            raise PlumblineError(f"{self.path} is the checkpoint of a run with other settings")


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return entry if isinstance(entry, dict) else None


def job_of(path: Path) -> str | None:
    """The fingerprint in a journal's header, if there is such a file."""
    if not path.is_file():
        return None
    with naming_failures("read", path), open(path, "rb") as file:
        return (_parse(file.readline(_MAX_LINE_BYTES)) or {}).get("job")


class Run(Protocol):
    def settings(self) -> tuple[object, ...]:
        """All that decides its games."""

    def earlier_meanings(self) -> Iterator[Self]:
        """The runs that the same command began in earlier releases, with their defaults."""


R = TypeVar("R", bound=Run)


def as_begun(run: R, checkpoint: Path | None) -> tuple[R, str]:
    """The run that the checkpoint belongs to, which is `run` if it is new, and its fingerprint."""
    if begun := checkpoint and job_of(checkpoint):
        for meaning in itertools.chain([run], run.earlier_meanings()):
            settings = meaning.settings()
            if begun == fingerprint(*settings) or begun == first_fingerprint(*settings):
                return meaning, begun
    return run, fingerprint(*run.settings())


@contextlib.contextmanager
def journal_for(job: str, path: Path | None, fresh: bool = False) -> Iterator[Journal]:
    """Without a path, it is kept in the cache folder, for this build, until the block ends well.

    So the run's result must be written within the block.
    """
    chosen = path or cache_folder() / "jobs" / f"{job}-{build_identity()[:8]}.jsonl"
    if path is None:
        with naming_failures("write", chosen):
            chosen.parent.mkdir(parents=True, exist_ok=True)
    with exclusive(chosen):
        if fresh:
            chosen.unlink(missing_ok=True)
        yield Journal(chosen, job)
        if path is None:
            chosen.unlink()
