"""Reading labelled positions from a data file, a PGN file or a text file."""

from collections.abc import Iterator
from pathlib import Path

from engine.errors import PlumblineError
from engine.files import lines_of, reading
from engine.files.skipped import Skipped
from engine.notation.pgn import detect_pgn
from engine.weights.origin import shareable
from tuning.data import store, text
from tuning.data.game_scores import MOVERS, WHITES
from tuning.data.labels import LabelMeaning


class Source:
    """Iterates over a file's packed positions, a game at a time or, for text, a line at a time."""

    def __init__(
        self,
        path: Path,
        skipped: Skipped,
        side_to_move: bool = False,
        labels: str | None = None,
        encoding: str | None = None,
        pieces: str | None = None,
    ) -> None:
        self.path, self.skipped = path, skipped
        self._meaning, self._encoding, self._pieces = LabelMeaning.named(labels), encoding, pieces
        if side_to_move and self._meaning.side == WHITES:
            raise PlumblineError(f"--side-to-move contradicts --labels {WHITES}")
        if side_to_move:
            self._meaning = self._meaning._replace(side=MOVERS)
        self.commands: list[str] = []  # These commands made the data, if the file records them.

    def __iter__(self) -> Iterator[bytes]:
        path, skipped = self.path, self.skipped
        with reading(path) as stream:
            if stream.peek().startswith(store.MAGIC):
                yield from store.games_in_order(stream, path, skipped, self.commands)
                self.commands = shareable(self.commands, "commands")
                return
            is_pgn, lines = detect_pgn(lines_of(stream, path, self._encoding))
            if is_pgn:
                yield from text.read_played_games(
                    lines, path, skipped, self._pieces, self._meaning.side
                )
            else:
                yield from text.read_positions(lines, path, skipped, self._meaning)
