"""Any file of labelled positions, whatever its kind, as groups of samples."""

from collections.abc import Iterator
from pathlib import Path

from engine.notation.epd import Skipped
from engine.notation.pgn import looks_like_pgn
from tuning.data import store, text


class Source:
    """Iterates over games' records; where a file has no games, each line is a group."""

    def __init__(self, path: Path, skipped: Skipped, side_to_move: bool = False) -> None:
        self.path, self._skipped, self._side_to_move = path, skipped, side_to_move
        self.commands: list[str] = []  # that made the data, where the file records them

    def __iter__(self) -> Iterator[bytes]:
        if store.is_store(self.path):
            return self._stored_games()
        if looks_like_pgn(self.path):
            return text.read_played_games(self.path, self._skipped)
        return text.read_positions(self.path, self._skipped, self._side_to_move)

    def _stored_games(self) -> Iterator[bytes]:
        """In the order of their numbers: the order in which workers finished them is chance."""
        reader, games = store.Reader(self.path), []
        for block in reader:
            if block.kind == store.NOTE:
                self.commands.append(block.payload.decode(errors="replace"))
            elif block.payload:
                games.append(block)
        if reader.is_torn:
            self._skipped.add(str(self.path), f"the game at byte {reader.whole_bytes} is cut short")
        games.sort(reverse=True)
        while games:
            yield games.pop().payload
