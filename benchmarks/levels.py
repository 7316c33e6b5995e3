"""Measure how the strength levels play whole games: `python -m benchmarks.levels COMMAND`.

`ladder` plays each level against the level 200 points below it. `style GAMES.pgn` compares a
level's self-play games with human games. `mates SYZYGY` plays the basic mates against the longest
defence. `speed` times the moves. No game has a clock, and each is played to its end.
"""

import argparse
import itertools
import math
import random
import statistics
import time
from collections.abc import Sequence
from pathlib import Path

import chess
import chess.pgn
import chess.syzygy

from benchmarks.people_games import games_near
from benchmarks.random_endings import with_white_to_move
from engine.core import EngineCore
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener
from engine.player.chooser import Chooser, Style
from engine.player.levels import MAX_ELO, MIN_ELO
from engine.player.outcome import RESULT_TAGS, ending_of

_STEP = 200
_POINTS = {"1-0": 1.0, "1/2-1/2": 0.5, "0-1": 0.0}
_VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
# A side counts as a piece up once its material lead has been at least three pawns for this many
# plies in a row. A shorter lead may be only the middle of an exchange.
_SETTLED_PLIES = 6


class LevelEngine:
    def __init__(self, seed: int) -> None:
        self.engine = EngineCore(hash_megabytes=1)
        self._chooser = Chooser(self.engine, random.Random(seed))

    def move(self, board: chess.Board, elo: int) -> chess.Move:
        limits, style = Limits(nodes=10**9), Style(elo=elo)
        return self._chooser.choose(board, limits, style, Control(), Listener()).best.moves[0]


def play(engines: Sequence[LevelEngine], white: int, black: int) -> tuple[chess.Board, str]:
    """Play a game between two strength levels, and return its last position and its result."""
    board = chess.Board()
    for each in engines:
        each.engine.new_game()
    while not (ending := ending_of(board)):
        board.push(engines[board.turn].move(board, white if board.turn else black))
    return board, RESULT_TAGS[ending[0]]


def elo_gap(points: Sequence[float]) -> str:
    """Return the difference in Elo that these results show, with its 95% margin."""
    mean = min(max(statistics.mean(points), 0.001), 0.999)
    slope = 400 / (math.log(10) * mean * (1 - mean))
    margin = 1.96 * slope * statistics.stdev(points) / math.sqrt(len(points))
    return f"{400 * math.log10(mean / (1 - mean)):+.0f} ± {margin:.0f}"


def ladder(options: argparse.Namespace) -> None:
    engines = [LevelEngine(seed) for seed in (1, 2)]
    for high in options.levels or range(MIN_ELO + _STEP, MAX_ELO + 1, _STEP):
        points, low = [], high - _STEP
        for _ in range(options.games // 2):
            points.append(_POINTS[play(engines, high, low)[1]])
            points.append(1 - _POINTS[play(engines, low, high)[1]])
        counts = ", ".join(str(points.count(x)) for x in (1, 0.5, 0))
        print(f"| {high} against {low} | {counts} | {elo_gap(points)} |", flush=True)


def _piece_up_side(moves: Sequence[chess.Move]) -> chess.Color | None:
    board, leaders = chess.Board(), []
    for move in moves:
        board.push(move)
        lead = sum(
            value * (len(board.pieces(piece, chess.WHITE)) - len(board.pieces(piece, chess.BLACK)))
            for piece, value in _VALUES.items()
        )
        leaders.append(None if abs(lead) < _VALUES[chess.KNIGHT] else lead > 0)
        if leaders[-1] is not None and leaders[-_SETTLED_PLIES:] == leaders[-1:] * _SETTLED_PLIES:
            return leaders[-1]
    return None


def _castlings(moves: Sequence[chess.Move]) -> int:
    board, count = chess.Board(), 0
    for move in moves:
        count += board.is_castling(move)
        board.push(move)
    return count


def style_row(games: Sequence[tuple[chess.Board, str]]) -> str:
    lines = [board.move_stack for board, _ in games]
    mates = [board.fullmove_number for board, _ in games if board.is_checkmate()]
    leaders = [(_piece_up_side(board.move_stack), result) for board, result in games]
    pairs = [pair for line in lines for pair in zip(line, line[2:], strict=False)]
    shares = (
        [result == "1/2-1/2" for _, result in games],
        [_castlings(line[:40]) / 2 for line in lines if len(line) >= 40],
        [_POINTS[result] == side for side, result in leaders if side is not None],
        [(a.from_square, a.to_square) == (b.to_square, b.from_square) for a, b in pairs],
    )
    lengths = statistics.median(len(line) / 2 for line in lines), statistics.median(mates)
    cells = [
        len(games),
        *(f"{x:.0f}" for x in lengths),
        *(f"{statistics.mean(x):.1%}" for x in shares),
    ]
    return " | ".join(map(str, cells))


def style(options: argparse.Namespace) -> None:
    engines = [LevelEngine(seed) for seed in (1, 2)]
    print(
        "| | Games | Moves | Moves to mate | Draws | Castled by 20 | Piece up wins | Moves undone |"
    )
    for elo in options.levels or (1200, 1600, 2000):
        theirs = itertools.islice(games_near(options.path, elo, _STEP // 2), options.games)
        people = [(game.end().board(), game.headers["Result"]) for game in theirs]
        print(f"| People at {elo} | {style_row([x for x in people if x[1] in _POINTS])} |")
        own = [play(engines, elo, elo) for _ in range(options.games)]
        print(f"| Level {elo} | {style_row(own)} |", flush=True)
        for board, _ in own[: options.show]:
            print(chess.pgn.Game.from_board(board).mainline(), board.result(claim_draw=True))


def _longest_defence(tables: chess.syzygy.Tablebase, board: chess.Board) -> chess.Move:
    def resistance(move: chess.Move) -> float:
        board.push(move)
        plies = tables.probe_dtz(board)
        board.pop()
        return plies or math.inf

    return max(list(board.legal_moves), key=resistance)


def mates(options: argparse.Namespace) -> None:
    level, rng, endings = LevelEngine(1), random.Random(1), ("KQk", "KRk", "KPk", "KBBk", "KBNk")
    print("| Level |", " | ".join(endings), "|")
    with chess.syzygy.open_tablebase(str(options.path)) as tables:
        for elo in options.levels or (600, 900, 1200, 1500, 1800, 2200):
            cells = []
            for pieces in endings:
                starts = with_white_to_move(rng, pieces)
                won, lengths = (x for x in starts if tables.probe_wdl(x) == 2), []
                for board in itertools.islice(won, options.games):
                    level.engine.new_game()
                    while not ending_of(board):
                        board.push(
                            level.move(board, elo)
                            if board.turn
                            else _longest_defence(tables, board)
                        )
                    lengths += [board.fullmove_number] * board.is_checkmate()
                cells.append(f"{len(lengths)} in {statistics.median(lengths or [0]):.0f} moves")
            print(f"| {elo} |", " | ".join(cells), "|", flush=True)


def speed(options: argparse.Namespace) -> None:
    level = LevelEngine(1)
    # This untimed move loads the model of human play. In a real game, `isready` loads it before the
    # first move.
    level.move(chess.Board(), MIN_ELO)
    print("| Level | Moves | Median ms | 99th percentile | Longest |")
    for elo in options.levels or (600, 1500, 2200, 2600, 3000, MAX_ELO):
        times = []
        for _ in range(options.games):
            board = chess.Board()
            while not ending_of(board):
                began = time.perf_counter()
                board.push(level.move(board, elo))
                times.append(1000 * (time.perf_counter() - began))
        figures = statistics.median(times), statistics.quantiles(times, n=100)[-1], max(times)
        print(f"| {elo} | {len(times)} |", " | ".join(f"{x:.1f}" for x in figures), "|")


def main() -> None:
    commands = {command.__name__: command for command in (ladder, style, mates, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=commands)
    parser.add_argument("path", type=Path, nargs="?", help="people's games, or Syzygy tables")
    parser.add_argument("--games", type=int, default=200, help="for each figure")
    parser.add_argument("--levels", type=int, nargs="+")
    parser.add_argument("--show", type=int, default=0, help="print this many games of each level")
    options = parser.parse_args()
    commands[options.command](options)


if __name__ == "__main__":
    main()
