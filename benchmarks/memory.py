"""An engine's resident size after one quick game and after many, on Linux: `memory.py ENGINE`."""

import argparse
import random
from pathlib import Path

import chess
from chess.engine import Limit, SimpleEngine

RANDOM_PLIES, LONGEST_GAME = 4, 120


def resident_megabytes(engine: SimpleEngine) -> float:
    status = Path(f"/proc/{engine.transport.get_pid()}/status").read_text(encoding="utf-8")
    return int(status.partition("VmRSS:")[2].split()[0]) / 1024


def play_itself(engine: SimpleEngine, game: int) -> None:
    board, rng = chess.Board(), random.Random(game)
    while board.ply() < LONGEST_GAME and not board.is_game_over():
        move = None
        if board.ply() >= RANDOM_PLIES:
            move = engine.play(board, Limit(nodes=200), game=game).move
        board.push(move or rng.choice(list(board.legal_moves)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine")
    parser.add_argument("--games", type=int, default=500)
    options = parser.parse_args()
    with SimpleEngine.popen_uci(options.engine) as engine:
        engine.configure({"Hash": 16})
        for game in range(1, options.games + 1):
            play_itself(engine, game)
            if game in (1, options.games):
                print(f"{resident_megabytes(engine):.1f} MB after game {game}")


if __name__ == "__main__":
    main()
