"""Saves a game of `plumbline play` as PGN, without overwriting anything that a user wrote."""

import datetime
import itertools
import os
from collections.abc import Callable
from pathlib import Path

from engine.errors import PlumblineError
from engine.files import STANDARD_STREAM, check_outputs, file_digest, read_lines, replace_file
from engine.files.skipped import Skipped
from engine.notation.pgn import read_games
from engine.player.casual import CasualGame, GameSetup


class SavedGame:
    """Keeps a game in a file. `tell` receives a message if the game has to move to another file."""

    def __init__(self, game: CasualGame, path: Path, tell: Callable[[str], None]) -> None:
        self._game, self.path, self._tell = game, path, tell
        self._last_digest = self._digest()

    def autosave(self) -> None:
        """Save the game, unless the path is a pipe or a device, which can be written only once."""
        if self.path != STANDARD_STREAM and (self.path.is_file() or not self.path.exists()):
            self.save()

    def save(self) -> None:
        """Save the game. If another program has changed the file, save to a new file instead."""
        if self._digest() not in (None, self._last_digest):
            changed, self.path = self.path, unused_name(self.path)
            self._tell(f"{changed} has been changed, so the game goes on in {self.path}.")
        replace_file(self.path, self._game.pgn().encode())
        self._last_digest = self._digest()

    def _digest(self) -> str | None:
        return file_digest(self.path) if self.path.is_file() else None


def read_setup(path: Path, encoding: str | None, default_elo: int) -> GameSetup:
    """Read a game that is to be resumed.

    If exactly one of the game's players is Plumbline, the user plays the other side. Otherwise the
    user plays the side to move.
    """
    if path == STANDARD_STREAM:
        raise PlumblineError("--resume needs a file, since moves are read from standard input")
    skipped = Skipped()
    game, *others = itertools.islice(read_games(path, skipped, encoding), 2)
    if skipped.causes:
        raise PlumblineError(skipped.causes[0])
    if others:
        raise PlumblineError(f"{path} has several games; --resume takes a file of one")
    board = game.end().board()
    if not all(board.move_stack):
        raise PlumblineError(f"the game in {path} has a null move, so it cannot be continued")
    return GameSetup.saved_in(game) or GameSetup(board, board.turn, default_elo)


def choose_path(
    game: CasualGame, asked: Path | None, resumed: Path | None, encoding: str | None
) -> Path:
    """Return the file to save the game in.

    A resumed game is saved to its original file only if that file is writable and holds just what
    we would write. Anything extra, such as a user's comment, would be lost when it is rewritten.
    """
    is_ours = resumed and os.access(resumed, os.W_OK) and _holds_only(resumed, encoding, game)
    if resumed and is_ours and asked in (None, resumed):
        return resumed
    path = asked or Path(f"plumbline-{datetime.datetime.now():%Y%m%d-%H%M%S}.pgn")
    check_outputs([path])
    if path.is_file() and path.stat().st_size:
        raise PlumblineError(
            f"{path} exists already; give --pgn a new name, or go on with --resume alone"
        )
    return path


def _holds_only(path: Path, encoding: str | None, game: CasualGame) -> bool:
    return path.is_file() and " ".join(read_lines(path, encoding)).split() == game.pgn().split()


def unused_name(path: Path) -> Path:
    """Return the first of `game.pgn`, `game-2.pgn`, `game-3.pgn`... that does not exist."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(x for x in itertools.chain([path], numbered) if not x.exists())
