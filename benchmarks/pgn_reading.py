"""Compare the processor time that Plumbline and python-chess take to read a PGN file.

Usage: python -m benchmarks.pgn_reading FILE...
"""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import chess.pgn

from engine.files.skipped import Skipped
from engine.notation.pgn import read_games

_ROUNDS = 5


def _ours(path: Path) -> Iterator[chess.pgn.Game]:
    return read_games(path, Skipped())


def _python_chess(path: Path) -> Iterator[chess.pgn.Game]:
    with open(path, encoding="utf-8-sig") as file:
        yield from iter(lambda: chess.pgn.read_game(file), None)


def _timed(reader: Callable[[Path], Iterator[chess.pgn.Game]], path: Path) -> tuple[float, int]:
    start = time.process_time()
    games = sum(1 for _ in reader(path))
    return time.process_time() - start, games


def main() -> None:
    for path in map(Path, sys.argv[1:]):
        rounds = [(_timed(_ours, path), _timed(_python_chess, path)) for _ in range(_ROUNDS)]
        (ours, games), (theirs, _) = map(min, zip(*rounds, strict=True))
        times = f"Plumbline {ours:.3f} s, python-chess {theirs:.3f} s"
        print(f"{path.name}: {games} games, {times}, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
