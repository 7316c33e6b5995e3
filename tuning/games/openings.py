"""The positions that games start from, and the order in which a run uses them."""

import functools
import itertools
import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

import chess

from engine.core import EngineCore
from engine.driver.limits import Limits
from engine.player.openings import random_opening
from engine.weights import material_only
from tuning.runs.identity import Identity, digest

_RANDOM_PLIES = 6
_BALANCE_DEPTH = 4
# If a book gives this many duplicate openings in a row, the rest of it is not read.
_MOST_REPEATS = 1000
_START = chess.Board()


class Opening(NamedTuple):
    fen: str
    moves: tuple[str, ...]  # The moves are in UCI notation.
    chess960: bool

    @classmethod
    def of(cls, board: chess.Board) -> "Opening":
        root = board.root()
        fen = chess.STARTING_FEN if root == _START else root.fen()
        return cls(fen, tuple(map(chess.Move.uci, board.move_stack)), board.chess960)

    def board(self) -> chess.Board:
        board = chess.Board(self.fen, chess960=self.chess960)
        for move in self.moves:
            board.push_uci(move)
        return board


class LazyOpenings(NamedTuple):
    """The entries of a large book, each of which is parsed only when a game needs it."""

    size: int
    parse: Callable[[int], Opening | None]  # This returns None for an unusable entry.
    digest: str


class OpeningBook:
    """Supplies the opening for each pair of games.

    It cycles through the given openings, or generates random ones if none are given. The seed
    shuffles the given openings, unless `in_order` is set.
    """

    def __init__(
        self, given: list[Opening] | LazyOpenings, chess960: bool, seed: int, in_order: bool = False
    ) -> None:
        self.chess960, self.seed, self.in_order = chess960, seed, in_order
        self._judge = None if given else EngineCore(material_only(), hash_megabytes=1)
        self._name = "the openings" if isinstance(given, list) else "the opening book"
        if isinstance(given, list):
            given = LazyOpenings(len(given), given.__getitem__, digest(given))
        order = iter(range(given.size)) if in_order else _shuffled(given.size, seed)
        self._digest, self._unused = given.digest, _distinct(filter(None, map(given.parse, order)))
        self._used: list[Opening] = []
        self._size, self._parse = given.size, functools.cache(given.parse)

    def identity(self) -> Identity:
        settings = {"chess960": self.chess960, "seed": self.seed, "in order": self.in_order}
        return Identity(settings, {self._name: self._digest})

    def opening(self, pair: int) -> Opening:
        if self._judge is None:
            self._used += itertools.islice(self._unused, max(pair + 1 - len(self._used), 0))
            return self._used[pair % len(self._used)]
        rng = random.Random(f"{self.seed}/{pair}")
        while True:
            # The balance of an opening is tested with material-only weights, so that new evaluation
            # weights do not change which openings are chosen.
            board = random_opening(rng, _RANDOM_PLIES, self.chess960)
            self._judge.new_game()
            if self._judge.search(board, Limits(depth=_BALANCE_DEPTH)).best.score == 0:
                return Opening.of(board)

    def drawn_opening(self, game: int) -> Opening:
        """Return a random one of the given openings. Unlike `opening`, it parses no other entry."""
        rng = random.Random(f"{self.seed}/{game}/book")
        while not (opening := self._parse(rng.randrange(self._size))):
            pass
        return opening


def _shuffled(count: int, seed: int) -> Iterator[int]:
    """Yield the numbers below `count` in random order.

    This is a Fisher-Yates shuffle. It stores only the swapped entries, so it is quick to start.
    """
    rng, swapped = random.Random(seed), dict[int, int]()
    for last in reversed(range(count)):
        chosen = rng.randrange(last + 1)
        yield swapped.get(chosen, chosen)
        swapped[chosen] = swapped.get(last, last)


def _distinct(openings: Iterator[Opening]) -> Iterator[Opening]:
    seen, repeats = set[Opening](), 0
    for opening in openings:
        if opening not in seen:
            seen.add(opening)
            repeats = 0
            yield opening
        elif (repeats := repeats + 1) == _MOST_REPEATS:
            return
