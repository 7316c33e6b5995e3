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

from engine.evaluation.weighing import STEPS_PER_CENTIPAWN
from engine.files import naming_failures
from engine.weights import WeightSet, load_weights
from engine.weights.sets import PHASES, REGIONS

_DIGEST_LENGTH = 16
_LONGEST_SCRIPT = 1 << 16
_WORD, _QUOTED = re.compile(r"""[^\s"'=;|&<>()]+"""), re.compile(r"""["']([^"'\n]+)(?=["'])""")
# A log changes with every run and decides nothing, so it must not stop a run from resuming.
_LOG = re.compile(r"(?<![A-Za-z])(log|LOG|debug)|Log|Debug")
_SCRIPT_SUFFIXES = (".py", ".sh", ".bat", ".cmd")
_CODE_SUFFIXES = (*_SCRIPT_SUFFIXES, ".js", ".jar", ".dll", ".nnue", ".weights")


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
            found |= _tablebases(value.strip('"'), home)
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
        if path := shutil.which(os.path.abspath(home / program)) or shutil.which(program):
            yield Path(path)
    for before, word in itertools.pairwise(command):
        flag, _, value = word.rpartition("=")
        if before == "-c":
            yield from _code_named_in(word, [home])
        elif before == "-m":
            module = home / word.replace(".", "/")
            yield from _files_named(f"{module}.py", Path())
            yield from module.rglob("*.py")
        elif not _LOG.search(flag or (before if before.startswith("-") else "")):
            yield from _files_named(word, home) or _files_named(value, home)


def _files_named(word: str, home: Path) -> list[Path]:
    path = home / os.path.expanduser(word)
    return [path] if os.path.isfile(path) and path.suffix != ".log" else []


def _tablebases(folders: str, home: Path) -> dict[str, str]:
    found = {}
    for name in filter(None, re.split(f"[;{os.pathsep}]", folders)):
        folder = home / os.path.expanduser(name.strip())
        tables = sorted(folder.glob("*.rtb[wz]")) if os.path.isdir(folder) else []
        if sizes := [(x.name, x.stat().st_size) for x in tables if x.exists()]:
            found[os.path.abspath(folder)] = digest(sizes)
    return found


def _used_by(path: Path, home: Path) -> list[Path]:
    if not os.access(path, os.R_OK):
        return []
    with naming_failures("read", path), open(path, "rb") as file:
        text = os.fsdecode(file.read(_LONGEST_SCRIPT)) if _is_script(path, file.peek()) else ""
    if path.suffix == ".py" or "python" in text.partition("\n")[0]:
        return _imported_by(path)
    return list(_code_named_in(text, [home, path.parent]))


def _is_script(path: Path, start: bytes) -> bool:
    return start.startswith(b"#!") or path.suffix.lower() in _SCRIPT_SUFFIXES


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
            if path.suffix.lower() in _CODE_SUFFIXES or _is_program(path):
                yield path


def _is_program(path: Path) -> bool:
    return path.suffix.lower() == ".exe" if os.name == "nt" else os.access(path, os.X_OK)


_FIRST_WEIGHTS = Path(__file__).with_name("past_weights") / "1.2.json"


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def fingerprint(*settings: object) -> str:
    """Weights count by their digest, which new terms do not change."""
    return _hashed(repr(settings))


def first_fingerprint(*settings: object) -> str:
    """As release 1.2 had it, with each set of weights spelt out."""
    spelt = {repr(weights): _spelt_out(weights) for weights in _weights_in(settings)}
    return _hashed(re.sub(r"WeightSet\(\w+\)", lambda x: spelt.get(x[0], x[0]), repr(settings)))


def past_weights(weights: WeightSet | None) -> WeightSet | None:
    """What the same words meant to release 1.2: `self` had the weights that it shipped with."""
    return load_weights(_FIRST_WEIGHTS) if weights == load_weights() else weights


@functools.cache
def _first_terms() -> list[str]:
    return list(json.loads(_FIRST_WEIGHTS.read_bytes())["terms"])


def first_slots() -> list[int]:
    """Where each slot of release 1.2 is now."""
    terms = (REGIONS[name].term for name in _first_terms())
    return [slot for term in terms for slot in range(term.first, term.first + term.size)]


def _weights_in(value: object) -> list[WeightSet]:
    if isinstance(value, tuple | list):
        return [weights for item in value for weights in _weights_in(item)]
    return [value] if isinstance(value, WeightSet) else []


def _spelt_out(weights: WeightSet) -> str:
    middlegame, endgame = (
        [x // STEPS_PER_CENTIPAWN for name in _first_terms() for x in weights.column(name, phase)]
        for phase in PHASES
    )
    return f"WeightSet({middlegame=}, {endgame=}, origin={weights.origin!r})"
