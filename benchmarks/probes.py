"""Check the compiled tablebase probes against python-chess, and time them: `probes.py FOLDER...`.

The positions are random and spread evenly over the tables, so the table data that a probe needs is
rarely in the CPU cache. Times are CPU times, and include each probe's search of captures.
"""

import argparse
import random
import sys
import time
from pathlib import Path

import chess
import chess.syzygy

from benchmarks.random_endings import of_table
from engine.board.position import Position
from engine.driver.conversion import position_of
from engine.driver.tablebases import Tablebases
from engine.native.build import build_of
from engine.program import PROGRAM
from engine.syzygy.probing import probe_wdl


def random_position(rng: random.Random, ending: str) -> chess.Board:
    """Return a random position with random colours, and an en passant square if one is possible."""
    board = next(of_table(rng, ending))
    for square in chess.SquareSet(chess.BB_RANK_6 if board.turn else chess.BB_RANK_3):
        board.ep_square = square
        if board.has_legal_en_passant() and board.is_valid():
            return board
    board.ep_square = None
    return board


def seconds_to_probe(tables: Tablebases, positions: list[Position]) -> float:
    directory, start = tables.directory, time.process_time()
    for pos in positions:
        probe_wdl(directory, pos)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="positions come from the first")
    parser.add_argument("--positions", type=int, default=200_000)
    options = parser.parse_args()
    build_of(PROGRAM).wait()
    rng, tables = random.Random(1), Tablebases(";".join(map(str, options.folders)))
    endings = sorted(path.stem for path in options.folders[0].glob("*.rtbw"))
    positions, values, wrong = [], dict.fromkeys(range(-2, 3), 0), 0
    oracle = chess.syzygy.Tablebase()
    for folder in options.folders:
        oracle.add_directory(str(folder))
    for number in range(options.positions):
        board = random_position(rng, endings[number % len(endings)])
        positions.append(position_of(board))
        values[wanted := oracle.probe_wdl(board)] += 1
        if (found := probe_wdl(tables.directory, positions[-1])) != wanted:
            wrong += 1
            print(f"{found} where python-chess has {wanted}: {board.fen()}")
    print(f"{wrong} of {len(positions)} differ, in {len(endings)} tables; by value, {values}")
    # A position with two bare kings needs no table, so it measures only the Python call overhead.
    bare = [position_of(chess.Board("k7/8/8/8/8/8/8/K7 w"))] * len(positions)
    gross, calls = (min(seconds_to_probe(tables, x) for _ in range(3)) for x in (positions, bare))
    print(f"{len(positions) / gross:,.0f} probes a second from Python")
    print(f"{len(positions) / (gross - calls):,.0f} without the cost of the calls")
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
