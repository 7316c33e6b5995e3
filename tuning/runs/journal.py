"""A run's checkpoint file: a header, then a line of JSON for each finished game or search."""

import json
from pathlib import Path
from typing import Any

from engine.errors import PlumblineError
from engine.files import naming_failures, replace_file
from engine.version import VERSION as RELEASE
from tuning.runs.appending import append, cut_to
from tuning.runs.identity import Identity

FORMAT, VERSION = "plumbline-journal", 2
_MAX_LINE_BYTES = 1 << 20

Entry = dict[str, Any]


class Journal:
    """The finished work of one run, whose `Identity` is recorded in the header."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.header: Entry = {}
        self.entries: list[Entry] = []
        self.remark = ""  # This message tells the user why earlier work is not being resumed.
        self.is_kept = False  # If this is set, a journal in the cache outlasts its run.
        if has_contents(path):
            self._read()

    @property
    def plan(self) -> Entry:
        """Values that were fixed when the run began, such as the ranges of SPSA's parameters."""
        return dict(self.header["plan"])

    def begin(self, identity: Identity, plan: Entry, entries: list[Entry]) -> None:
        """Replace the file with a new header, followed by `entries`."""
        header = {
            "format": FORMAT,
            "version": VERSION,
            "release": RELEASE,
            "settings": identity.settings,
            "digests": identity.digests,
            "plan": plan,
        }
        replace_file(self.path, b"".join(map(_line, [header, *entries])))
        self.header, self.entries = json.loads(_line(header)), entries

    def add(self, entry: Entry) -> None:
        append(self.path, _line(entry))
        self.entries.append(entry)

    def _read(self) -> None:
        """Read the entries, and drop a last line that a killed run left half written."""
        self.header = read_header(self.path)
        with naming_failures("read", self.path), open(self.path, "rb") as file:
            whole = len(file.readline(_MAX_LINE_BYTES))
            while (line := file.readline(_MAX_LINE_BYTES)).endswith(b"\n"):
                if line.strip():
                    if (entry := _parse(line)) is None:
                        raise PlumblineError(f"{self.path}:{len(self.entries) + 2}: it is damaged")
                    self.entries.append(entry)
                whole = file.tell()
            if file.read(1):
                raise PlumblineError(f"{self.path}:{len(self.entries) + 2}: the line is too long")
        cut_to(self.path, whole)


def has_contents(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def read_header(path: Path) -> Entry:
    with naming_failures("read", path), open(path, "rb") as file:
        header = _parse(file.readline(_MAX_LINE_BYTES))
    if header is None or header.get("format") != FORMAT:
        raise PlumblineError(f"{path} is not a checkpoint of a match or an SPSA run")
    if header.get("version") not in (1, VERSION):
        raise PlumblineError(f"{path} needs another version of Plumbline")
    tables = (header.get(key) for key in ("settings", "digests", "plan"))
    if header["version"] == VERSION and not all(isinstance(x, dict) for x in tables):
        raise PlumblineError(f"{path}:1: it is damaged")
    return header


def identity_in(header: Entry) -> Identity:
    return Identity(header.get("settings", {}), header.get("digests", {}))


def _line(entry: Entry) -> bytes:
    return json.dumps(entry).encode() + b"\n"


def _parse(line: bytes) -> Entry | None:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return entry if isinstance(entry, dict) else None
