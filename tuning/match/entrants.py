"""The players of a match or tournament, read from the words of a command line.

A player may be followed by properties in the style of fastchess, such as `name=new`, `nodes=500`
or `option.Hash=64`.
"""

import os
import re
import shutil
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from engine.driver.tablebases import syzygy_folders
from engine.errors import PlumblineError, quoted
from tuning.games.loop import open_tablebases
from tuning.games.players import PlayerSpec, input_paths_of, parse_player
from tuning.games.time_control import TimeControl, choose_time_control
from uci.declaration import Option

_NUMERIC = ("elo", "movetime", "nodes", "depth")
_KEYS = ("name", "dir", "tc", *_NUMERIC, "ponder", "parameters")
_PROPERTY = re.compile(rf"(?is)({'|'.join(_KEYS)})=(.*)")
_OPTION = re.compile(r"(?is)option\.(.*)")
_LOOKS_LIKE_A_PROPERTY = re.compile(r"\w[\w ]*=")


class Entrant(NamedTuple):
    player: PlayerSpec
    time_control: TimeControl
    ponders: bool


@dataclass
class PlayerArguments:
    """What the command line says about one player."""

    text: str
    settings: list[str] = field(default_factory=list)  # Each is NAME=VALUE or a parameter file.
    properties: dict[str, Any] = field(default_factory=dict)

    def add(self, **properties: Any) -> None:
        """Add each property whose value is not `None`."""
        for key, value in properties.items():
            if value is not None and self.properties.setdefault(key, value) != value:
                raise PlumblineError(f"{self.text} is given two values for {key}")

    def input_paths(self) -> list[str]:
        return input_paths_of(self.text, self.settings, self.properties.get("dir", ""))


def split_players(words: Sequence[str]) -> list[PlayerArguments]:
    players: list[PlayerArguments] = []
    for word in words:
        option, named = _OPTION.fullmatch(word), _PROPERTY.fullmatch(word)
        if (option or named) and not players:
            raise PlumblineError(f"{quoted(word)} must come after the player that it is for")
        if option:
            players[-1].settings.append(option[1])
        elif named and named[1].lower() == "parameters":
            players[-1].settings.append(named[2])
        elif named:
            players[-1].add(**{(key := named[1].lower()): _value_of(key, named[2])})
        else:
            players.append(PlayerArguments(_checked_player(word)))
    if len(players) < 2:
        raise PlumblineError("a match needs at least two players")
    return players


def _value_of(key: str, text: str) -> Any:
    if key == "ponder":
        return Option(key, "check", False).parse_exactly(text)
    if key in _NUMERIC and not re.fullmatch("[1-9][0-9]{0,17}", text):
        raise PlumblineError(f"{key} must be a positive whole number, not {quoted(text)}")
    return int(text) if key in _NUMERIC else text


def _checked_player(word: str) -> str:
    is_command = shutil.which(word) or shutil.which("".join(word.split()[:1]))
    if _LOOKS_LIKE_A_PROPERTY.match(word) and not (is_command or os.path.exists(word)):
        raise PlumblineError(
            f"{quoted(word)} is not a player. For a UCI option, write {quoted('option.' + word)}; "
            f"the other properties are {', '.join(_KEYS)}"
        )
    return word


def make_entrants(
    players: Sequence[PlayerArguments],
    usual: TimeControl,
    ponder: bool,
    syzygy: str | None,
) -> list[Entrant]:
    """Build an entrant for each player.

    `usual`, `ponder` and `syzygy` are the defaults for players that do not set their own.
    """
    entrants, specs = [], _with_unique_names([_spec(x, syzygy) for x in players])
    for arguments, spec in zip(players, specs, strict=True):
        control = _own_time_control(arguments) or usual
        ponders = arguments.properties.get("ponder", ponder and control.is_timed)
        if ponders and not control.is_timed:
            raise PlumblineError(f"{spec.name} cannot ponder without a clock or a move time")
        entrants.append(Entrant(spec, control._replace(margin=usual.margin), ponders))
    if ponder and not any(entrant.time_control.is_timed for entrant in entrants):
        raise PlumblineError("--ponder needs --tc or --movetime")
    return entrants


def _own_time_control(arguments: PlayerArguments) -> TimeControl | None:
    limits = [arguments.properties.get(key) for key in ("tc", "movetime", "nodes", "depth")]
    if len(limits) - limits.count(None) > 1:
        raise PlumblineError(f"give {arguments.text} only one of tc, movetime, nodes and depth")
    return choose_time_control(*limits)


def _spec(arguments: PlayerArguments, syzygy: str | None) -> PlayerSpec:
    folder, elo = arguments.properties.get("dir", ""), arguments.properties.get("elo")
    # The engine runs in another working directory, so the tablebase paths are made absolute.
    if folder and syzygy:
        syzygy = os.pathsep.join(map(os.path.abspath, syzygy_folders(syzygy)))
    spec = parse_player(arguments.text, arguments.settings, folder)
    name = arguments.properties.get("name") or (f"{spec.name} {elo}" if elo else spec.name)
    if elo:
        level = ["UCI_LimitStrength=true", f"UCI_Elo={elo}"]
        spec = parse_player(arguments.text, [*arguments.settings, *level], folder)
    return spec.with_default("SyzygyPath", syzygy)._replace(name=name)


def letter_of(index: int) -> str:
    """Return A for the first player, B for the second, and so on. After Z come 27, 28..."""
    return string.ascii_uppercase[index : index + 1] or str(index + 1)


def _with_unique_names(specs: list[PlayerSpec]) -> list[PlayerSpec]:
    """Make the players' names unique.

    If players share a name, each gets a letter for its place on the command line. For example, if
    the first two players are both named "sf", they become "sf A" and "sf B".
    """
    while max((uses := Counter(spec.name for spec in specs)).values()) > 1:
        specs = [
            spec._replace(name=f"{spec.name} {letter_of(index)}") if uses[spec.name] > 1 else spec
            for index, spec in enumerate(specs)
        ]
    return specs


def parse_anchors(texts: Sequence[str], entrants: Sequence[Entrant]) -> dict[int, float]:
    """Read each `NAME=RATING`, and return the ratings by the players' indices."""
    names, anchors = [entrant.player.name for entrant in entrants], dict[int, float]()
    for text in texts:
        name, _, rating = (part.strip() for part in text.rpartition("="))
        if not (name and re.fullmatch(r"[+-]?[0-9]{1,4}(\.[0-9]+)?", rating)):
            raise PlumblineError(f"--anchor has the form NAME=RATING, not {quoted(text)}")
        if name not in names:
            listed = ", ".join(map(quoted, names))
            raise PlumblineError(f"no player is named {quoted(name)}; the players are {listed}")
        if anchors.setdefault(names.index(name), float(rating)) != float(rating):
            raise PlumblineError(f"--anchor gives {name} two ratings")
    return anchors


def check_folders(entrants: Sequence[Entrant], tablebases: Sequence[str | None]) -> None:
    """Refuse a working directory or a set of tablebases that this machine does not have."""
    for folders in filter(None, tablebases):
        open_tablebases(folders)
    for folder in (entrant.player.folder for entrant in entrants):
        if folder and not os.path.isdir(folder):
            raise PlumblineError(f"there is no folder {folder}")


def cores_per_game(entrants: Sequence[Entrant]) -> int:
    """Return the most cores that a game can keep busy. With pondering, both sides think at once."""
    threads = sorted(entrant.player.threads for entrant in entrants)
    return sum(threads[-2:]) if any(entrant.ponders for entrant in entrants) else threads[-1]
