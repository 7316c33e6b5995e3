"""The positions that a match's pairs of games start from."""

import contextlib
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import chess

from engine.core import EngineCore
from engine.driver.limits import Limits
from engine.errors import PlumblineError
from engine.files import read_lines
from engine.notation.epd import Skipped, records_in
from engine.notation.pgn import games_in, tell_pgn
from engine.player.openings import random_opening
from engine.player.outcome import ending_of
from engine.weights import material_only
from tuning.games import book_cache
from tuning.runs.identity import Identity, digest

_RANDOM_PLIES = 6
_FAIRNESS_DEPTH = 4
_START = chess.Board()


class Opening(NamedTuple):
    fen: str
    moves: tuple[str, ...]
    chess960: bool

    @classmethod
    def of(cls, board: chess.Board) -> "Opening":
        root = board.root()
        fen = chess.STARTING_FEN if root == _START else root.fen()
        return cls.sharing(fen, map(chess.Move.uci, board.move_stack), board.chess960)

    @classmethod
    def sharing(cls, fen: str, moves: Iterable[str], chess960: bool) -> "Opening":
        """A large book says the same few things over and over, so its strings are shared."""
        return cls(sys.intern(fen), tuple(map(sys.intern, moves)), chess960)

    def board(self) -> chess.Board:
        board = chess.Board(self.fen, chess960=self.chess960)
        for move in self.moves:
            board.push_uci(move)
        return board


def read_openings(
    path: Path,
    chess960: bool,
    skipped: Skipped,
    encoding: str | None = None,
    pieces: str | None = None,
    warn_of_delay: Callable[[], None] = lambda: None,
) -> list[Opening]:
    with book_cache.place_for(read_lines(path, encoding), path, chess960, pieces) as (kept, lines):
        if kept is None:
            return _read(lines, path, chess960, skipped, pieces)
        with contextlib.suppress(PlumblineError, TypeError, ValueError, StopIteration):
            count, causes = next(entries := book_cache.recall(kept))
            openings = [Opening.sharing(*entry) for entry in entries]
            skipped.count, skipped.causes = count, causes
            return openings
        warn_of_delay()
        openings = _read(lines, path, chess960, skipped, pieces)
    book_cache.keep(kept, [(skipped.count, skipped.causes), *openings])
    return openings


def _read(
    lines: Iterator[str], path: Path, chess960: bool, skipped: Skipped, pieces: str | None
) -> list[Opening]:
    is_pgn, lines = tell_pgn(lines)
    boards: Iterator[tuple[int, chess.Board]]
    if is_pgn:
        boards = ((line, game.end) for line, game in games_in(lines, path, skipped, pieces))
    else:
        boards = records_in(lines, path, lambda line: line.board, skipped, chess960)
    openings = []
    for line, board in boards:
        board.chess960 |= chess960
        if ending_of(board) or not all(board.move_stack):
            skipped.add(f"{path}:{line}", f"no game can be played on from {board.fen()}")
        else:
            openings.append(Opening.of(board))
    if not openings:
        raise PlumblineError(f"{path} holds no position that a game can start from")
    return openings


class OpeningBook:
    """The given openings, over and over; or else generated ones.

    Unless they are wanted `in_order`, the seed shuffles them.
    """

    def __init__(
        self, given: list[Opening], chess960: bool, seed: int, in_order: bool = False
    ) -> None:
        self.given, self.chess960, self.seed, self.in_order = given, chess960, seed, in_order
        ordered = given if in_order else random.Random(seed).sample(given, len(given))
        self._openings = list(dict.fromkeys(ordered))
        self._judge = None if given else EngineCore(material_only(), hash_megabytes=1)

    def identity(self) -> Identity:
        settings = {"chess960": self.chess960, "seed": self.seed, "in order": self.in_order}
        return Identity(settings, {"the openings": digest(self.given)})

    def opening(self, pair: int) -> Opening:
        if self._judge is None:
            return self._openings[pair % len(self._openings)]
        rng = random.Random(f"{self.seed}/{pair}")
        while True:
            # Judged by material alone, so that a refit does not change the openings.
            board = random_opening(rng, _RANDOM_PLIES, self.chess960)
            self._judge.new_game()
            if self._judge.search(board, Limits(depth=_FAIRNESS_DEPTH)).best.score == 0:
                return Opening.of(board)
