"""The commands that OpenBench needs besides games: `bench`, and `genfens` to make openings."""

import itertools
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import chess

from engine.core import EngineCore
from engine.driver.limits import Limits
from engine.errors import PlumblineError, quoted
from engine.files import read_lines
from engine.files.skipped import Skipped
from engine.measuring.bench import DEFAULT_DEPTH, run_bench
from engine.notation.epd import PositionRows
from engine.notation.pgn import detect_pgn, sample_games
from engine.player.openings import after_random_moves
from engine.player.outcome import ending_of
from engine.search.scores import MAX_DEPTH

_PLIES_FROM_START, _PLIES_FROM_BOOK = 8, 2
_FAIRNESS_NODES, _FAIR_SCORE = 2000, 300
_MOST_TRIES, _SPARE_SAMPLE = 200, 200
_MOST = {"depth": MAX_DEPTH, "count": 10**9, "seed": 1 << 64, "plies": 100}


def _number(name: str, text: str, least: int = 0) -> int:
    if not (text.isdecimal() and len(text) < 30 and least <= int(text) <= _MOST[name]):
        raise PlumblineError(f"{name} must be from {least} to {_MOST[name]}, not {quoted(text)}")
    return int(text)


def parse_bench(text: str) -> int:
    """Return the depth that the arguments of `bench [DEPTH]` ask for."""
    return _number("depth", text, least=1) if text else DEFAULT_DEPTH


def bench_lines(engine: EngineCore, depth: int) -> Iterator[str]:
    nodes, seconds = 0, 0.0
    for number, report in enumerate(run_bench(engine, depth), 1):
        yield f"position {number:2}: {report.move} after {report.nodes}"
        nodes, seconds = nodes + report.nodes, seconds + report.seconds
    yield f"{nodes} nodes {round(nodes / seconds)} nps"


class Genfens(NamedTuple):
    """A `genfens` request. Each opening is random moves from the start or from a book position."""

    wanted: int
    seed: int
    book: Path | None
    plies: int

    @classmethod
    def parse(cls, text: str) -> "Genfens":
        count, *words = text.split() or [""]
        fields = dict(zip(map(str.lower, words[::2]), words[1::2], strict=False))
        if not count or len(words) % 2 or fields.keys() - {"seed", "book", "plies"}:
            raise PlumblineError("genfens needs the form: genfens N seed S book FILE [plies P]")
        book = None if (name := fields.get("book", "none")).lower() == "none" else Path(name)
        plies = fields.get("plies", str(_PLIES_FROM_BOOK if book else _PLIES_FROM_START))
        seed = _number("seed", fields.get("seed", "0"))
        return cls(_number("count", count), seed, book, _number("plies", plies))

    def lines(self, engine: EngineCore, note: Callable[[str], None]) -> Iterator[str]:
        """Yield the answer's lines. `note` is told of book entries that cannot be read."""
        # The sample is larger than the request, because one-sided openings are dropped.
        rng, size = random.Random(self.seed), self.wanted + self.wanted // 4 + _SPARE_SAMPLE
        skipped = Skipped()
        sample = _sample_book(self.book, size, rng, skipped) if self.book else [chess.Board()]
        skipped.report(note)
        rng.shuffle(sample)
        starts = itertools.cycle(sample)
        for _ in range(self.wanted):
            tries = (self._random_opening(next(starts), rng) for _ in range(_MOST_TRIES))
            if (board := next((x for x in tries if _is_fair(engine, x)), None)) is None:
                raise PlumblineError(f"{_MOST_TRIES} openings in a row were too one-sided")
            yield f"info string genfens {board.fen()}"

    def _random_opening(self, start: chess.Board, rng: random.Random) -> chess.Board:
        # Half of the openings get one more ply, so that either side may be the one to move.
        return after_random_moves(start, self.plies and self.plies + rng.getrandbits(1), rng)


def _is_fair(engine: EngineCore, board: chess.Board) -> bool:
    if ending_of(board):
        return False
    engine.new_game()
    return abs(engine.search(board, Limits(nodes=_FAIRNESS_NODES)).best.score) <= _FAIR_SCORE


def _sample_book(path: Path, size: int, rng: random.Random, skipped: Skipped) -> list[chess.Board]:
    """Return a random sample of a book's positions, by reservoir sampling.

    Only the sample is parsed, because a book may have millions of lines and OpenBench times out
    after 15 s.
    """
    is_pgn, lines = detect_pgn(read_lines(path))
    if is_pgn:
        return [game.end for game in sample_games(lines, path, size, rng, skipped)]
    sample: list[tuple[int, str]] = []
    for seen, entry in enumerate(x for x in enumerate(lines, 1) if x[1]):
        if seen < size:
            sample.append(entry)
        elif (place := int(rng.random() * (seen + 1))) < size:
            sample[place] = entry
    return _boards_of(sorted(sample), path, skipped)


def _boards_of(sample: list[tuple[int, str]], path: Path, skipped: Skipped) -> list[chess.Board]:
    """Parse lines of a book, each of which comes with its line number."""
    boards, rows = [], PositionRows((line for _, line in sample), chess960=False)
    for place, row in rows:
        try:
            boards.append(rows.board(row))
        except PlumblineError as error:
            skipped.add(f"{path}:{sample[place - 1][0]}", error)
    if not boards:
        raise skipped.nothing_usable(path, "position")
    return boards
