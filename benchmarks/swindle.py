"""What the Swindle option is worth when a piece down: `swindle.py ENGINE OPPONENT OPENINGS`.

The engine has White, less one piece, and plays each opening with the option off and then on. Both
sides are limited by nodes or depth, so the load on the machine does not matter.
"""

import argparse
import math
import statistics
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import chess
from chess.engine import Limit, SimpleEngine

ENGINE_LIMIT = Limit(nodes=10_000)
# The piece that is given up, and an opponent weak enough to let some of that lead slip.
ODDS = {"knight": (chess.KNIGHT, Limit(nodes=1000)), "queen": (chess.QUEEN, Limit(depth=1))}
POINTS = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}


def openings_at_odds(path: Path, piece_type: chess.PieceType) -> Iterator[chess.Board]:
    for line in path.read_text(encoding="utf-8").splitlines():
        board = chess.Board(" ".join(line.split()[:4]))
        if squares := board.pieces(piece_type, chess.WHITE):
            board.remove_piece_at(min(squares))
            if board.is_valid():
                yield board


def white_points(
    opening: chess.Board, white: SimpleEngine, black: SimpleEngine, black_limit: Limit
) -> float:
    board, game = opening.copy(), object()
    while not board.is_game_over():
        if board.is_fifty_moves() or board.is_repetition():
            return 0.5
        player, limit = (white, ENGINE_LIMIT) if board.turn else (black, black_limit)
        board.push(player.play(board, limit, game=game).move or chess.Move.null())
    return POINTS[board.result()]


def report(off: list[float], on: list[float]) -> str:
    gains = [after - before for before, after in zip(off, on, strict=True)]
    margin = 1.96 * statistics.stdev(gains) / math.sqrt(len(gains))
    return (
        f"{len(gains)} openings: {statistics.mean(off):.1%} off, {statistics.mean(on):.1%} on, "
        f"difference {100 * statistics.mean(gains):+.1f} +/- {100 * margin:.1f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine")
    parser.add_argument("opponent")
    parser.add_argument("openings", type=Path, help="an EPD file")
    parser.add_argument("--odds", choices=ODDS, default="knight")
    parser.add_argument("--games", type=int, default=400, help="with each setting")
    options = parser.parse_args()
    piece_type, limit = ODDS[options.odds]
    openings = list(islice(openings_at_odds(options.openings, piece_type), options.games))
    points = []
    with (
        SimpleEngine.popen_uci(options.engine) as engine,
        SimpleEngine.popen_uci(options.opponent) as opponent,
    ):
        for swindle in (False, True):
            engine.configure({"Swindle": swindle})
            points.append([white_points(board, engine, opponent, limit) for board in openings])
    print(report(*points))


if __name__ == "__main__":
    main()
