"""The files that a match writes: its PGN, its log, and the commands that made an engine fail."""

import contextlib
import os
import shlex
from collections.abc import Callable
from pathlib import Path

from engine.errors import PlumblineError
from engine.files import naming_failures, replace_file
from engine.files.cache import cache_folder
from tuning.games.evidence import Evidence
from tuning.games.players import PlayerSpec
from tuning.games.referee import MatchGame, Pairing
from tuning.runs.appending import appending_to
from tuning.runs.identity import digest
from uci.client.process import find_program

# At most this many reports of each kind of failure, such as a crash, are saved for a player, so
# that they cannot fill the disk.
_MAX_REPORTS = 10


class MatchOutputs:
    """The output files of a match. `announce` gets a message when an engine fails."""

    def __init__(
        self,
        pgn: Path | None,
        log: Path | None,
        faults: Path | None,
        announce: Callable[[str], None],
    ) -> None:
        self.pgn, self.log, self._announce = pgn, log, announce
        self._faults = faults or cache_folder() / "faults"
        self._reported: list[tuple[str, str]] = []

    def dialogue_log(self) -> contextlib.AbstractContextManager[Callable[[str], None]]:
        return appending_to(self.log) if self.log else contextlib.nullcontext(lambda text: None)

    def report(self, pairing: Pairing, game: MatchGame, evidence: Evidence) -> str:
        """Save the commands that made an engine fail, and return a report for the summary."""
        player = pairing.players[game.culprit]
        if self._reported.count((player.name, game.fault)) >= _MAX_REPORTS:
            return ""
        self._reported.append((player.name, game.fault))
        name = f"{game.fault.replace(' ', '-')}-{digest(evidence.commands)[:8]}.uci"
        try:
            with naming_failures("write", self._faults):
                self._faults.mkdir(parents=True, exist_ok=True)
            replace_file(self._faults / name, "\n".join([*evidence.commands, ""]).encode())
            advice = f"To repeat it: {_replay_command(player, self._faults / name)}"
        except PlumblineError as error:  # The match goes on even if the commands cannot be saved.
            advice = f"Its commands are not saved: {error}."
        title = f"Game {pairing.round}, {player.name}"
        self._announce(f"{title}: {game.fault}. {advice}")
        return f"{title}: {evidence.text()}\n  {advice}"


def _replay_command(player: PlayerSpec, commands: Path) -> str:
    """Return a shell command that sends the saved commands to the engine.

    The `-` argument of `cat` keeps the input open, because engines quit at the end of input.
    """
    engine = shlex.join(player.command)
    if player.folder:
        program = os.path.abspath(find_program(player.command[0], player.folder) or "")
        engine = (
            f"(cd {shlex.quote(player.folder)} && {shlex.join([program, *player.command[1:]])})"
        )
    return f"cat {shlex.quote(str(commands))} - | {engine}"
