"""Measure how well human moves are predicted, and compare each level's errors with human errors.

`python -m benchmarks.people_moves HELD_OUT.pgn.xz`

One position after ply 10 is sampled for each side of a game. Stockfish scores the best move, the
human's move and several moves sampled from the level. It scores them all in one search, so that
noise between searches is not counted as an error.
"""

import argparse
import math
import random
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import chess
from chess.engine import Limit, SimpleEngine

from benchmarks.levels import LevelEngine
from benchmarks.people_games import game_passages, ratings_of
from engine.core import EngineCore
from engine.notation.pgn_game import parse_game
from engine.player.prediction import move_probabilities

BANDS = ((600, 1200), (1200, 1500), (1500, 1800), (1800, 2100), (2100, 2800))
_FIRST_PLY, _DRAWS, _JUDGE_DEPTH = 10, 3, 8
# This is the slope of the logistic curve that converts centipawns to winning chances.
_LICHESS_SLOPE = 0.00368208


class Case(NamedTuple):
    board: chess.Board
    played: chess.Move
    elo: int


def cases_by_band(path: Path, count: int, rng: random.Random) -> list[list[Case]]:
    found: list[list[Case]] = [[] for _ in BANDS]
    rng.shuffle(games := list(game_passages(path)))
    for passage in games:
        for color, elo in ratings_of(passage).items():
            band = next((x for x, ends in zip(found, BANDS) if ends[0] <= elo < ends[1]), None)  # noqa: B905
            if band is not None and len(band) < count:
                board = parse_game(passage).end
                if plies := range(_FIRST_PLY + (color == chess.BLACK), board.ply(), 2):
                    later = [board.pop() for _ in range(board.ply() - rng.choice(plies))]
                    band.append(Case(board, later[-1], elo))
    return found


def accuracy(cases: Sequence[Case], engine: EngineCore) -> tuple[float, float]:
    """Return how often the played move was the model's most likely move, and the log-loss."""
    found = [(move_probabilities(engine, x.board, x.elo), x.played) for x in cases]
    hits = statistics.mean(max(odds, key=odds.__getitem__) == move for odds, move in found)
    return hits, statistics.mean(-math.log(odds[move]) for odds, move in found)


def losses(judge: SimpleEngine, board: chess.Board, moves: list[chess.Move]) -> list[float]:
    """Return the expected score (0 to 1) that each move loses compared with the best move."""
    limit = Limit(depth=_JUDGE_DEPTH)
    rivals = list({judge.play(board, limit).move or moves[0], *moves})
    chances = {
        line["pv"][0]: 1
        / (1 + math.exp(-_LICHESS_SLOPE * line["score"].relative.score(mate_score=3000)))
        for line in judge.analyse(board, limit, root_moves=rivals, multipv=len(rivals))
    }
    return [max(chances.values()) - chances[move] for move in moves]


def errors(
    cases: Sequence[Case], judge: SimpleEngine, play: Callable[[Case], chess.Move]
) -> tuple[float, float]:
    """Return the mean loss of a move, for the people and for Plumbline at their ratings."""
    rows = [losses(judge, x.board, [x.played, *(play(x) for _ in range(_DRAWS))]) for x in cases]
    return statistics.mean(x[0] for x in rows), statistics.mean(y for x in rows for y in x[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path, help="games that the model was not fitted to")
    parser.add_argument("--positions", type=int, default=1000, help="from each band")
    parser.add_argument("--stockfish", default="stockfish")
    options = parser.parse_args()
    level = LevelEngine(seed=1)

    def play(case: Case) -> chess.Move:
        level.engine.new_game()
        return level.move(case.board, case.elo)

    print(
        "| Rating | Positions | Likeliest played | Log-loss | People lose | Level loses | Ratio |"
    )
    bands = cases_by_band(options.games, options.positions, random.Random(1))
    with SimpleEngine.popen_uci(options.stockfish) as judge:
        for (low, high), cases in zip(BANDS, bands, strict=True):
            hits, loss = accuracy(cases, level.engine)
            people, own = errors(cases, judge, play)
            figures = f"{hits:.1%} | {loss:.2f} | {people:.2%} | {own:.2%} | {own / people:.2f}"
            print(f"| {low} to {high - 1} | {len(cases)} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
