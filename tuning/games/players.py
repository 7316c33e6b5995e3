"""Describes a player: Plumbline in this process, or any UCI engine. Both take UCI options."""

import functools
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from engine.errors import PlumblineError, quoted
from engine.files import inner_suffix
from engine.weights import WeightSet, load_weights
from tuning.games.parameter_file import FORMER_NAMES, is_parameter_file, read_parameters
from tuning.runs.identity import BUILD, Identity, build_digest, named_files
from tuning.runs.jobs import Workers
from uci.client.process import split_command
from uci.options import find_option

# An extension begins with a letter, so the ".2" of "mine-1.2" is part of the engine's name.
_EXTENSION = re.compile(r"(?<=.)\.[A-Za-z]\w*$")
_OWN_NAMES, _OWN_SUFFIXES = ("self", "material"), (".json", ".weights")
# These options, in lower case, have no effect on a game without a clock.
_IGNORED_IF_UNTIMED = ("move overhead", "ponder", "uci_showwdl", "compile wait", "debug log file")


class PlayerSpec(NamedTuple):
    """Everything that a worker needs to start a player. Either `command` or `weights` is set."""

    name: str
    command: tuple[str, ...]
    weights: WeightSet | None
    options: dict[str, str]
    folder: str = ""  # This is an outside engine's working directory.
    # For each file that the player uses, this holds the digests found on the workers' machines.
    # There may be several, for example if the engine is built for several systems.
    files: Mapping[str, tuple[str, ...]] = {}

    def setting(self, name: str) -> str | None:
        return next((x for key, x in self.options.items() if key.lower() == name.lower()), None)

    @property
    def threads(self) -> int:
        text = self.setting("Threads") or ""
        return max(int(text), 1) if text.isdecimal() else 1

    def with_files(self, workers: Workers | None = None) -> "PlayerSpec":
        """Return a copy that has the digests of the files named in the command and options.

        The files are hashed on each machine of `workers`, or locally if `workers` is not given.
        """
        find = functools.partial(named_files, self.command, self.options, self.folder)
        machines = workers.on_each_machine(find) if workers else [find()]
        paths = sorted({path for found in machines for path in found})
        files = {path: tuple(sorted({x[path] for x in machines if path in x})) for path in paths}
        return self._replace(files=files)

    def identity(self, role: str, is_timed: bool = True) -> Identity:
        """Return this player's settings and files, which must be unchanged for a run to resume.

        Call `with_files` first.

        `role` is a label that distinguishes this player from the other players of the run.
        """
        options = {name.lower(): x for name, x in self.options.items()}
        if not is_timed:
            options = {name: x for name, x in options.items() if name not in _IGNORED_IF_UNTIMED}
        settings = {"command": self.command, "options": options, "folder": self.folder}
        digests = {path: " ".join([role, *found]) for path, found in self.files.items()}
        if self.weights:
            digests[BUILD] = build_digest()
            if self.weights != load_weights():  # The shipped weights are part of the build.
                digests[f"the weights of {role}"] = f"{role} {self.weights.digest}"
        named = {f"{role} {name}": x for name, x in settings.items()}
        return Identity(named, digests, has_outside_engine=bool(self.command))

    def with_settings(self, values: Mapping[str, object]) -> "PlayerSpec":
        replaced = {name.lower() for name in values}
        kept = {name: x for name, x in self.options.items() if name.lower() not in replaced}
        return self._replace(options=kept | {name: str(x) for name, x in values.items()})

    def with_default(self, name: str, value: object) -> "PlayerSpec":
        """Return a copy with this option set, unless it already has a value."""
        if value is None or self.setting(name) is not None:
            return self
        return self.with_settings({name: value})


def is_own(text: str) -> bool:
    """Return whether the text names Plumbline in this process, rather than a command."""
    if text in _OWN_NAMES or inner_suffix(Path(text)) not in _OWN_SUFFIXES:
        return text in _OWN_NAMES
    # Text that ends in a file name may still be a command, such as `./engine net.weights`.
    return os.path.exists(text) or not shutil.which(text.split()[0]) or len(text.split()) == 1


def parse_player(text: str, settings: list[str], folder: str = "") -> PlayerSpec:
    """Read `self`, `material`, a weights or parameter file, or the command of a UCI engine."""
    if not is_own(text):
        command = split_command(text)
        name = _EXTENSION.sub("", Path(command[0]).name)
        return PlayerSpec(name, command, None, parse_settings(settings), folder)
    if folder:
        raise PlumblineError(f"{text} plays in this process, so it has no working directory")
    name, source = " ".join([Path(text).stem, *settings]), "" if text == "self" else text
    if _names_parameters(text):
        source, settings = "", [text, *settings]
    options = {" ".join(key.lower().split()): x for key, x in parse_settings(settings).items()}
    typed = {setting.partition("=")[0].strip().lower() for setting in settings}
    for key, value in options.items():
        # Check each option's name and value. A renamed parameter is accepted under its old name,
        # because a run of an earlier release resumes only with its original command line. A removed
        # parameter is an error on the command line, but is ignored in a parameter file, so that old
        # files keep loading.
        if (present := FORMER_NAMES.get(key, key)) or key in typed:
            find_option(present or key).parse_exactly(value)
    if source and "weightsfile" in options:
        raise PlumblineError(f"{text} has weights of its own, so WeightsFile cannot be set")
    source = find_option("WeightsFile").parse(options.pop("weightsfile", "")) or source
    return PlayerSpec(name, (), load_weights(source), options)


def parse_settings(settings: Iterable[str]) -> dict[str, str]:
    """Return the option values from settings that are each `NAME=VALUE` or a parameter file.

    A later value replaces an earlier value for the same option.
    """
    latest: dict[str, tuple[str, str]] = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if _names_parameters(setting, must_exist=bool(equals)):
            pairs = [(key, str(x)) for key, x in read_parameters(Path(setting)).items()]
        elif equals and setting.isprintable():
            pairs = [(name.strip(), value.strip())]
        else:
            raise PlumblineError(f"a setting has the form NAME=VALUE, not {quoted(setting)}")
        latest |= {key.lower(): (key, x) for key, x in pairs}
    return dict(latest.values())


def _names_parameters(text: str, must_exist: bool = False) -> bool:
    if inner_suffix(Path(text)) != ".json" or (must_exist and not os.path.isfile(text)):
        return False
    return is_parameter_file(Path(text))


def input_paths_of(player: str, settings: Iterable[str], folder: str = "") -> list[str]:
    """Return every word that may be the path of one of the player's files.

    The caller uses these to check that no output overwrites an input.
    """
    words = [] if player in _OWN_NAMES else [player] if is_own(player) else split_command(player)
    words = [*words, *(word for x in settings for word in (x, x.partition("=")[2].strip(' "')))]
    return words + [os.path.join(folder, word) for word in words if folder and word]
