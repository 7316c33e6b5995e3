"""A run's identity: the settings and file contents that must be the same for it to resume."""

import functools
import hashlib
import itertools
import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from engine.driver.tablebases import syzygy_folders
from engine.files import file_digest
from engine.native.cache import SHIPPED_FOLDER
from engine.native.program import SOURCE_ROOT
from uci.client.process import find_program

# This is the key under which `Identity.digests` holds `build_digest()`.
BUILD = "Plumbline"
_PACKAGES = ("engine", "plumbline", "tuning", "uci")
_DIGEST_LENGTH = 16
# This matches the names of logging options. A log file changes with every run and does not affect
# the games, so it must not stop a run from resuming.
_LOG = re.compile(r"(?i)log(?!i)|debug")


class Identity(NamedTuple):
    """The settings and files that a run is known to depend on. Combine identities with `|`.

    `digests` maps the path or description of each file to a digest of its contents. An outside
    engine may also depend on files that Plumbline cannot see, such as a module or shared library.
    """

    settings: dict[str, Any]
    digests: dict[str, str]
    has_outside_engine: bool = False

    def __or__(self, other: "Identity") -> "Identity":
        return Identity(
            self.settings | other.settings,
            self.digests | other.digests,
            self.has_outside_engine or other.has_outside_engine,
        )

    @property
    def contents(self) -> list[str]:
        """The digests without their paths.

        Runs are compared by these, so that a run can move to another folder or machine.
        """
        return sorted(map(str, self.digests.values()))

    def change_from(self, old: "Identity") -> str:
        """Describe how this differs from `old`, or return "" if it does not.

        The text completes the phrase "a run with ...", as in "a run with other settings (seed)".
        """
        if names := _differing(self.settings, old.settings):
            return f"other settings ({', '.join(map(_label, names))})"
        if self.contents != old.contents:
            return f"another version of {', '.join(_differing(self.digests, old.digests))}"
        return ""

    def shared_with(self, other: "Identity") -> "Identity":
        """Keep the settings and files that both identities record, to compare two releases' runs.

        Plumbline's own hash is left out, and so are the players' names, because each release has
        its own way to derive a name from a command.
        """
        shared = {name for name in other.settings if not name.endswith(" name")}
        return Identity(
            {name: x for name, x in self.settings.items() if name in shared},
            {name: x for name, x in self.digests.items() if name in other.digests.keys() - {BUILD}},
        )


def _label(key: str) -> str:
    """Return a setting's name for a message, such as "player A's time control" for "A pace".

    The keys themselves cannot be given clearer names. The name of a run's checkpoint file includes
    a digest of them, so existing checkpoints would no longer be found.
    """
    return re.sub(r"^([A-Z]|[0-9]+) ", r"player \1's ", re.sub(r"\bpace$", "time control", key))


def _differing(new: Mapping[str, object], old: Mapping[str, object]) -> list[str]:
    names = new.keys() | old.keys()
    return sorted(name for name in names if digest(new.get(name)) != digest(old.get(name)))


def digest(*values: object) -> str:
    """Hash values by their JSON form, so that renaming a class does not change the result."""
    text = json.dumps(values, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH]


@functools.cache
def build_digest() -> str:
    """Hash Plumbline's source and shipped data, with the same result on every system."""
    whole = hashlib.sha256()
    for package in _PACKAGES:
        for folder, subfolders, names in os.walk(SOURCE_ROOT / package):
            subfolders[:] = sorted(set(subfolders) - {"__pycache__", SHIPPED_FOLDER.name})
            for name in sorted(name for name in names if not name.startswith(".")):
                whole.update(Path(folder, name).read_bytes().replace(b"\r\n", b"\n") + b"\0")
    return whole.hexdigest()


def named_files(
    command: Sequence[str], options: Mapping[str, str], folder: str = ""
) -> dict[str, str]:
    """Return a digest, by absolute path, of each file that an engine's command or options name.

    Tablebases are identified by their file names and sizes only, and log files are left out.
    `folder` is the engine's working directory.
    """
    values = [value.strip('"') for name, value in options.items() if not _LOG.search(name)]
    paths = [Path(find_program(program, folder) or "") for program in command[:1]]
    for before, word in itertools.pairwise(command):
        flag, _, value = word.rpartition("=")
        if not _LOG.search(flag or (before if before.startswith("-") else "")):
            values += [word, value]
    paths += [Path(folder, os.path.expanduser(x)) for x in values if not x.endswith(".log")]
    found = {os.path.abspath(x): content_digest(x) for x in paths if os.path.isfile(x)}
    for value in options.values():
        found |= _tablebases(value, Path(folder))
    return dict(sorted(found.items()))


def content_digest(path: Path) -> str:
    """Hash a file's contents. If the file is not readable, hash its size and modification time."""
    if not os.access(path, os.R_OK):
        return digest(path.stat().st_size, path.stat().st_mtime_ns)
    return file_digest(path)[:_DIGEST_LENGTH]


def _tablebases(folders: str, home: Path) -> dict[str, str]:
    found = {}
    for folder in (home / name for name in syzygy_folders(folders)):
        tables = sorted(folder.glob("*.rtb[wz]")) if os.path.isdir(folder) else []
        if sizes := [(x.name, x.stat().st_size) for x in tables if x.exists()]:
            found[os.path.abspath(folder)] = digest(sizes)
    return found
