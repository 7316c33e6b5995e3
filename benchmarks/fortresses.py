"""Measure the depth that engines reach in fortress positions: `fortresses.py ENGINE...`.

If extensions make the search tree grow too much, these positions are the first to show it: the
engine reaches a far lower depth than other engines do.
"""

import argparse

import chess
from chess.engine import Limit, SimpleEngine

POSITIONS = {
    "wrong bishop": "7k/8/7P/7P/4B3/8/8/K7 w - - 0 1",
    "wrong bishop, one pawn": "k7/8/8/P7/8/2B5/8/4K3 w - - 0 1",
    "rook against queen": "8/6k1/5p2/4r3/8/8/3Q4/4K3 w - - 0 1",
    "bishop against rook": "7k/8/8/3b4/8/8/1R6/4K3 w - - 0 1",
    "locked pawns": "k7/8/8/p1p1p1p1/P1P1P1P1/8/8/K7 w - - 0 1",
    "locked pawns, spare rook": "3k4/8/1p1p1p1p/pPpPpPpP/P1P1P1P1/8/8/R3K3 w - - 0 1",
    "opposite bishops": "8/4k3/4b3/3pP3/3P1P2/4BK2/8/8 w - - 0 1",
    "two knights": "8/8/4k3/8/8/2NN4/8/4K3 w - - 0 1",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="+")
    parser.add_argument("--depth", type=int, default=22)
    parser.add_argument("--nodes", type=int, default=3_000_000, help="the most to spend on it")
    options = parser.parse_args()
    for command in options.engines:
        print(command)
        with SimpleEngine.popen_uci(command) as engine:
            for name, fen in POSITIONS.items():
                limit = Limit(depth=options.depth, nodes=options.nodes)
                info = engine.analyse(chess.Board(fen), limit, game=name)
                print(f"  {name:<26} depth {info['depth']:>2} in {info['nodes']:>9,} nodes")


if __name__ == "__main__":
    main()
