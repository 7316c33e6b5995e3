"""The engine that a command searches with: Plumbline in process, or any other over UCI."""

import os
from pathlib import Path
from typing import NamedTuple

from engine.core import EngineCore
from engine.driver.tablebases import syzygy_folders
from engine.errors import PlumblineError
from engine.weights import load_weights
from tuning.games.players import PlayerSpec, parse_player
from tuning.games.slots import OwnPlayer, external_player, own_player
from uci.client.engine import Client


def _checked_syzygy_path(paths: str) -> str:
    """Return the folders as a value for `SyzygyPath` that any engine can read.

    They are checked here, because an engine that finds no tables would silently go without them.
    """
    folders = syzygy_folders(paths)
    for folder in folders:
        if not any(folder.glob("*.rtb[wz]")):
            raise PlumblineError(f"{folder} is not a folder of Syzygy tablebases")
    if not any(any(folder.glob("*.rtbw")) for folder in folders):
        raise PlumblineError(f"{paths} holds no WDL tablebases, which end in .rtbw")
    return os.pathsep.join(map(str, folders))


class EngineChoice(NamedTuple):
    """A description from which any worker can start the engine.

    Each worker keeps its engine from one task to the next.
    """

    spec: PlayerSpec
    # These options are sent to an external engine only if it declares them. Numeric values are
    # clamped to the declared range.
    optional: dict[str, str]

    @classmethod
    def of(
        cls,
        command: str | None,
        settings: list[str],
        syzygy: str | None,
        weights: Path | None,
        threads: int,
        hash_megabytes: int,
    ) -> "EngineChoice":
        """Each of `settings` is NAME=VALUE, and takes precedence over the other arguments."""
        spec = parse_player(command or "self", settings)
        spec = spec.with_default("SyzygyPath", syzygy and _checked_syzygy_path(syzygy))
        usual = {"Threads": str(threads), "Hash": str(hash_megabytes)}
        if spec.command:
            # UCI_AnalyseMode stops an engine from playing moves from its opening book.
            usual["UCI_AnalyseMode"] = "true"
            return cls(spec, {name: x for name, x in usual.items() if spec.setting(name) is None})
        for name, value in (usual | {"Move Overhead": "0"}).items():
            spec = spec.with_default(name, value)
        return cls(spec._replace(weights=load_weights(weights)) if weights else spec, {})

    def number(self, option: str) -> int:
        """Return the value of a numeric option, which must be Threads or Hash."""
        text = self.spec.setting(option) or self.optional.get(option, "")
        return max(int(text), 1) if text.isdecimal() else 1

    def player(self) -> OwnPlayer | Client:
        if not self.spec.command:
            return own_player(0, self.spec)
        client = external_player(0, self.spec, Client)
        settings = {}
        for name, value in self.optional.items():
            if option := client.options.get(name.lower()):
                is_number = option.kind == "spin" and value.isdecimal()
                low, high = option.low, option.high
                settings[name] = str(max(low, min(int(value), high))) if is_number else value
        client.configure(settings)
        return client

    def searcher(self) -> EngineCore | Client:
        player = self.player()
        return player.engine if isinstance(player, OwnPlayer) else player
