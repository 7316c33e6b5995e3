"""Measure how well engines see draws with unequal material: `draws.py SYZYGY_FOLDERS ENGINE...`.

It prints the share of random tablebase draws that each engine scores near zero without tablebases.
The positions are spread evenly over the endings, and none has a capture or a check that would make
it easy. Endings that are nearly always or hardly ever drawn are left out.
"""

import argparse
import os
import random
import shlex
from collections import Counter
from pathlib import Path

import chess
import chess.engine
import chess.syzygy

from benchmarks.random_endings import is_quiet, of_table

VALUES = {"K": 0, "Q": 9, "R": 5, "B": 3, "N": 3, "P": 1}
NEAR_ZERO = 50
# An ending is used if TRIAL_POSITIONS random positions include LEAST_OF_EACH draws and as many
# wins.
TRIAL_POSITIONS, LEAST_OF_EACH = 400, 4


def quiet_position(rng: random.Random, ending: str) -> chess.Board:
    return next(filter(is_quiet, of_table(rng, ending)))


def is_telling(rng: random.Random, ending: str, tables: chess.syzygy.Tablebase) -> bool:
    if len({sum(map(VALUES.__getitem__, side)) for side in ending.split("v")}) == 1:
        return False
    draws = sum(tables.probe_wdl(quiet_position(rng, ending)) == 0 for _ in range(TRIAL_POSITIONS))
    return LEAST_OF_EACH <= draws <= TRIAL_POSITIONS - LEAST_OF_EACH


def find_draws(folders: list[str], count: int) -> list[tuple[str, chess.Board]]:
    rng, draws = random.Random(1), list[tuple[str, chess.Board]]()
    with chess.syzygy.Tablebase() as tables:
        for folder in folders:
            tables.add_directory(folder)
        names = sorted({path.stem for folder in folders for path in Path(folder).glob("*.rtbw")})
        endings = [ending for ending in names if is_telling(rng, ending, tables)]
        while len(draws) < count:
            ending = endings[len(draws) % len(endings)]
            if tables.probe_wdl(board := quiet_position(rng, ending)) == 0:
                draws.append((ending, board))
    return draws


def sees_draw(engine: chess.engine.SimpleEngine, board: chess.Board, nodes: int) -> bool:
    info = engine.analyse(board, chess.engine.Limit(nodes=nodes), game=object())
    return abs(info["score"].relative.score(mate_score=100_000)) <= NEAR_ZERO


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("syzygy", help="folders, separated as in PATH")
    parser.add_argument("engines", nargs="+")
    parser.add_argument("--positions", type=int, default=1000)
    parser.add_argument("--nodes", type=int, default=100_000)
    options = parser.parse_args()
    draws = find_draws(options.syzygy.split(os.pathsep), options.positions)
    asked = Counter(ending for ending, _ in draws)
    for command in options.engines:
        with chess.engine.SimpleEngine.popen_uci(shlex.split(command)) as engine:
            seen = Counter(x for x, board in draws if sees_draw(engine, board, options.nodes))
        print(f"{command}: {seen.total()} of {len(draws)} within {NEAR_ZERO} centipawns")
        print("  " + ", ".join(f"{x} {seen[x]}/{count}" for x, count in asked.items()))


if __name__ == "__main__":
    main()
