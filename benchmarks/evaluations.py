"""How many boards a second `plumbline.Engine` evaluates, one by one and in bulk.

    python -m benchmarks.evaluations

The boards are positions from random games. Each is rebuilt from its FEN, so it has no move history.
They are shuffled, so consecutive boards rarely have the same pawn structure.
"""

import random
import statistics
import time
from collections.abc import Callable

import chess

import plumbline

_BOARDS, _PLIES, _ROUNDS = 20_000, 100, 5


def random_boards(rng: random.Random) -> list[chess.Board]:
    boards, board = list[chess.Board](), chess.Board()
    while len(boards) < _BOARDS:
        if board.ply() == _PLIES or not (moves := list(board.legal_moves)):
            board.reset()
            continue
        board.push(rng.choice(moves))
        boards.append(chess.Board(board.fen()))
    return rng.sample(boards, len(boards))


def rate(engine: plumbline.Engine, work: Callable[[], object]) -> float:
    seconds = []
    for _ in range(_ROUNDS):
        engine.new_game()
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return _BOARDS / statistics.median(seconds)


def main() -> None:
    engine, boards = plumbline.Engine(), random_boards(random.Random(1))
    singly = rate(engine, lambda: list(map(engine.evaluate, boards)))
    print(f"evaluate:      {singly:9,.0f} a second")
    print(f"evaluate_many: {rate(engine, lambda: engine.evaluate_many(boards)):9,.0f} a second")


if __name__ == "__main__":
    main()
