"""Polyglot opening books."""

import random
from pathlib import Path

import chess

from engine.errors import PlumblineError
from engine.files import naming_failures

_ENTRY_BYTES = 16
_SAMPLED_ENTRIES = 64


class Book:
    def __init__(self, path: Path) -> None:
        import chess.polyglot

        with naming_failures("read", path):
            if path.is_dir():
                raise PlumblineError(f"{path} is a folder, not a Polyglot book")
            size = path.stat().st_size
            if size == 0 or size % _ENTRY_BYTES:
                raise PlumblineError(f"{path} is not a Polyglot book, or is cut short")
            self._reader = chess.polyglot.open_reader(path)
        count = len(self._reader)
        keys = [self._reader[at].key for at in range(0, count, 1 + count // _SAMPLED_ENTRIES)]
        if keys != sorted(keys):
            raise PlumblineError(f"{path} is not a Polyglot book: its positions are out of order")

    def choose(
        self, board: chess.Board, allowed: tuple[chess.Move, ...], rng: random.Random
    ) -> chess.Move | None:
        """Pick a book move at random, with a probability in proportion to its weight.

        Only the moves in `allowed` can be picked, unless `allowed` is empty.
        """
        try:
            entries = [x for x in self._reader.find_all(board) if not allowed or x.move in allowed]
        except (ValueError, IndexError):
            raise PlumblineError("the opening book has a damaged entry") from None
        if not entries:
            return None
        return rng.choices(entries, [entry.weight for entry in entries])[0].move
