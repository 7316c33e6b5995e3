"""Generate endgame start positions for a match, as EPD: `ending_book.py ENGINE > endings.epd`.

Each position is random and quiet, and is a few captures away from the tablebases. A short search
must find one side better, but not clearly winning.
"""

import argparse
import random

import chess
import chess.engine

from benchmarks.random_endings import is_quiet, placed_at_random

OFFICERS = ("", "N", "B", "R", "R", "Q")
LEAST_EDGE, MOST_EDGE = 50, 400
NODES = 5000


def random_ending(rng: random.Random, count: int) -> chess.Board:
    """Return a position with `count` pieces: the kings, pawns, and at most one other per side."""
    symbols = "Kk" + rng.choice(OFFICERS) + rng.choice(OFFICERS).lower()
    symbols += "".join(rng.choices("Pp", k=count - len(symbols)))
    return placed_at_random(rng, symbols)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine")
    parser.add_argument("--positions", type=int, default=200)
    parser.add_argument("--pieces", type=int, nargs=2, default=(5, 7), metavar=("LEAST", "MOST"))
    options = parser.parse_args()
    rng, found = random.Random(1), 0
    with chess.engine.SimpleEngine.popen_uci(options.engine) as engine:
        while found < options.positions:
            board = random_ending(rng, rng.randint(*options.pieces))
            if not is_quiet(board) or board.is_insufficient_material():
                continue
            info = engine.analyse(board, chess.engine.Limit(nodes=NODES), game=object())
            if LEAST_EDGE <= abs(info["score"].relative.score(mate_score=100_000)) <= MOST_EDGE:
                print(board.epd())
                found += 1


if __name__ == "__main__":
    main()
