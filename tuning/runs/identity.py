"""What tells one run from another: its settings, and the contents of its programs and files."""

import contextlib
import functools
import hashlib
import itertools
import json
import modulefinder
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from engine.driver.tablebases import syzygy_folders
from engine.files import naming_failures
from uci.client.process import find_program

_DIGEST_LENGTH = 16
_LONGEST_SCRIPT = 1 << 16
_WORD, _QUOTED = re.compile(r"""[^\s"'=;|&<>()]+"""), re.compile(r"""["']([^"'\n]+)(?=["'])""")
_CD = re.compile(r"""\bcd\s+["']?([^\s"';&]+)""")
_COMMAND = re.compile(r"(?m)(?:^|[|;&])[ \t]*(?:exec[ \t]+)?([\w.+-]+)(?![\w/=])")
# A log changes with every run and decides nothing, so it must not stop a run from resuming.
_LOG = re.compile(r"(?i)log(?!i)|debug")
_SCRIPT_SUFFIXES = (".py", ".sh", ".bat", ".cmd")
# How a script begins, and a program or library for Linux, Windows or macOS.
_PROGRAM_STARTS = (b"#!", b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_CODE_SUFFIXES = (*_SCRIPT_SUFFIXES, ".js", ".jar", ".nnue", ".weights")


class Identity(NamedTuple):
    """`settings` are by name. `digests` are of contents, each by a file's path or a description."""

    settings: dict[str, Any]
    digests: dict[str, str]

    def __or__(self, other: "Identity") -> "Identity":
        return Identity(self.settings | other.settings, self.digests | other.digests)

    @property
    def contents(self) -> list[str]:
        """Without the paths, so that a run can move to another folder or machine."""
        return sorted(self.digests.values())

    def change_from(self, old: "Identity") -> str:
        """What `old` has that differs, as in "a run with ..."; empty if they are the same run."""
        if names := _differing(self.settings, old.settings):
            return f"other settings ({', '.join(names)})"
        if self.contents != sorted(map(str, old.digests.values())):
            return f"another version of {', '.join(_differing(self.digests, old.digests))}"
        return ""


def _differing(new: Mapping[str, object], old: Mapping[str, object]) -> list[str]:
    names = new.keys() | old.keys()
    return sorted(name for name in names if digest(new.get(name)) != digest(old.get(name)))


def digest(*values: object) -> str:
    """Of plain data, by its JSON, so that the names of classes play no part."""
    text = json.dumps(values, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGEST_LENGTH]


def contents_of(
    command: Sequence[str], options: Mapping[str, str], folder: str = ""
) -> dict[str, str]:
    """A digest for each file that an engine's command or options name, by the file's path.

    A script stands also for the programs that it names and the modules beside it that it imports.
    Tablebases count by their names and sizes. `folder` is the engine's working directory.
    """
    home, found = Path(folder), dict[str, str]()
    waiting = [*_command_files(command, home)]
    for name, value in options.items():
        if not _LOG.search(name):
            waiting += _files_named(value.strip('"'), home)
            found |= _tablebases(value, home)
    while waiting:
        if (key := os.path.abspath(path := waiting.pop())) not in found:
            found[key] = file_digest(path)
            waiting += _used_by(path, home)
    return dict(sorted(found.items()))


def file_digest(path: Path) -> str:
    with naming_failures("read", path):
        status = path.stat()
        return _digest_of_version(
            path.absolute(), status.st_size, status.st_ctime_ns, status.st_mtime_ns
        )


@functools.cache
def _digest_of_version(path: Path, *version: int) -> str:
    """A large network is read once, however often its engine is started."""
    if not os.access(path, os.R_OK):  # A program may be run without being readable.
        return digest(version)
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_LENGTH]


def _command_files(command: Sequence[str], home: Path) -> Iterator[Path]:
    for program in command[:1]:
        if path := find_program(program, str(home) if home.parts else ""):
            yield Path(path)
    for before, word in itertools.pairwise(command):
        flag, _, value = word.rpartition("=")
        if not _LOG.search(flag or (before if before.startswith("-") else "")):
            yield from _files_named(word, home) or _files_named(value, home)
        if before == "-c":  # A shell's command line.
            yield from _run_by_shell(word, [home])
        elif before == "-m" and all(map(str.isidentifier, parts := word.split("."))):
            yield from _files_named(f"{os.path.join(*parts)}.py", home)  # A module of Python's.
            yield from (home / parts[0]).rglob("*.py")


def _files_named(word: str, home: Path) -> list[Path]:
    path = home / os.path.expanduser(word)
    return [path] if os.path.isfile(path) and "log" not in path.name.lower().split(".") else []


def _tablebases(folders: str, home: Path) -> dict[str, str]:
    found = {}
    for folder in (home / name for name in syzygy_folders(folders)):
        tables = sorted(folder.glob("*.rtb[wz]")) if os.path.isdir(folder) else []
        if sizes := [(x.name, x.stat().st_size) for x in tables if x.exists()]:
            found[os.path.abspath(folder)] = digest(sizes)
    return found


def _start_of(path: Path, size: int) -> bytes:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return b""
    with naming_failures("read", path), open(path, "rb") as file:
        return file.read(size)


def _used_by(path: Path, home: Path) -> list[Path]:
    """What a script runs or imports. Any other file uses nothing that we can see."""
    start, folders = _start_of(path, _LONGEST_SCRIPT), [home, path.parent]
    if not (start.startswith(b"#!") or path.suffix.lower() in _SCRIPT_SUFFIXES):
        return []
    text = start.decode(errors="replace")
    if path.suffix == ".py" or re.match(r"#!.*python", text):
        return [*_imported_by(path), *_code_named_in(text, folders)]
    return _run_by_shell(text, folders)


def _run_by_shell(script: str, folders: list[Path]) -> list[Path]:
    script = os.path.expandvars(re.sub(r"(?m)^\s*#.*", "", script))
    entered = [x / os.path.expanduser(name) for name in _CD.findall(script) for x in folders]
    on_path = filter(None, map(shutil.which, _COMMAND.findall(script)))
    return [*_code_named_in(script, folders + entered), *map(Path, on_path)]


def _imported_by(script: Path) -> list[Path]:
    finder = modulefinder.ModuleFinder([str(script.resolve().parent)])
    # The finder fails on some sound packages. The modules found until then still count.
    with contextlib.suppress(Exception):
        finder.run_script(str(script))
    files = (vars(module)["__file__"] for module in finder.modules.values())
    return [Path(file) for file in files if file]


def _code_named_in(script: str, folders: list[Path]) -> Iterator[Path]:
    """Only programs and networks, since the script may write the other files that it names."""
    for word in {*_WORD.findall(script), *_QUOTED.findall(script)}:
        # `$(dirname "$0")/engine` and `$HERE/engine` name a file beside the script.
        names = {word, re.sub(r"^(\$[^/]*)?/|^%~dp0", "", word)}
        for path in (x for name in names for folder in folders for x in _files_named(name, folder)):
            if is_code(path):
                yield path


def is_code(path: Path) -> bool:
    """Whether it is a program, a script or a network, which no engine writes to as it plays."""
    is_program = _start_of(path, max(map(len, _PROGRAM_STARTS))).startswith(_PROGRAM_STARTS)
    return is_program or (os.path.isfile(path) and path.suffix.lower() in _CODE_SUFFIXES)
