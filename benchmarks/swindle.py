"""Measure the gain from the Swindle option: `swindle.py OPPONENT OPENINGS JOURNAL`.

Plumbline plays from lost positions, with the option off and on, against an opponent that makes
errors. The opponent is one of Plumbline's levels (`level`), or a UCI engine with `UCI_Elo`. No
search has a time limit, so the load on the machine does not matter. Results are appended to the
file JOURNAL, and running the same command again resumes from it.
"""

import argparse
import contextlib
import json
import math
import random
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

import chess
from chess.engine import Limit, SimpleEngine

from engine.core import EngineCore
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener, Variation
from engine.player.chooser import Chooser, Style
from engine.player.outcome import ending_of

# The start positions come from games in which Plumbline plays both sides at the rating SOURCE_ELO.
# The side to move is behind by between LEAST_DEFICIT and MOST_DEFICIT centipawns.
SOURCE_ELO, LEAST_DEFICIT, MOST_DEFICIT = 1200, 600, 1000
# A game is adjudicated when Plumbline's score reaches WON, or LOST, on two consecutive moves.
WON, LOST = 300, -2000
NO_LIMIT = Limits(nodes=10**9)

Opponent = Callable[[chess.Board], chess.Move]


class Contestant:
    def __init__(self, style: Style, limits: Limits) -> None:
        self._engine, self._style, self._limits = EngineCore(hash_megabytes=1), style, limits
        self.new_game(0)

    def new_game(self, seed: int) -> None:
        self._engine.new_game()
        self._chooser = Chooser(self._engine, random.Random(seed))
        self.nodes = self.moves = 0

    def line(self, board: chess.Board) -> Variation:
        report = self._chooser.choose(board, self._limits, self._style, Control(), Listener())
        self.nodes, self.moves = self.nodes + report.nodes, self.moves + 1
        return report.best


def lost_position(
    openings: list[str], seed: int, level: Contestant, judge: Contestant
) -> chess.Board:
    """Play a game at limited strength, and return its first position that is lost for the mover."""
    rng = random.Random(seed)
    while True:
        board = chess.Board(" ".join(rng.choice(openings).split()[:4]))
        level.new_game(rng.getrandbits(32))
        judge.new_game(0)
        while not ending_of(board) and (line := level.line(board)).score > LOST:
            if line.score < -LEAST_DEFICIT and (
                LEAST_DEFICIT <= -judge.line(board).score <= MOST_DEFICIT
            ):
                return board.copy(stack=False)
            board.push(line.moves[0])


def points(start: chess.Board, player: Contestant, opponent: Opponent) -> float:
    """Play the game, and return the points (0, 0.5 or 1) of `player`, who moves first."""
    board, last_score = start.copy(), 0
    while not ending_of(board):
        if board.turn != start.turn:
            board.push(opponent(board))
            continue
        line = player.line(board)
        if min(line.score, last_score) >= WON or max(line.score, last_score) <= LOST:
            return float(line.score > 0)
        board.push(line.moves[0])
        last_score = line.score
    return float(board.turn != start.turn) if board.is_checkmate() else 0.5


@contextlib.contextmanager
def opponents(command: str, elo: int, depth: int) -> Iterator[Callable[[int], Opponent]]:
    """Yield a function that takes a seed and returns the opponent, ready for a new game."""
    if command == "level":
        level = Contestant(Style(elo=elo), NO_LIMIT)

        def seeded_level(seed: int) -> Opponent:
            level.new_game(seed)
            return lambda board: level.line(board).moves[0]

        yield seeded_level
        return
    with SimpleEngine.popen_uci(command) as other:
        other.configure({"UCI_LimitStrength": True, "UCI_Elo": elo, "Hash": 1})

        def other_engine(_: int) -> Opponent:
            limit, game = Limit(depth=depth), object()
            return lambda board: other.play(board, limit, game=game).move or chess.Move.null()

        yield other_engine


def summary(pairs: list[dict[str, float]]) -> str:
    def mean(name: str) -> float:
        return statistics.mean(pair[name] for pair in pairs)

    gains = [pair["on"] - pair["off"] for pair in pairs]
    margin = 1.96 * statistics.stdev(gains) / math.sqrt(len(gains))
    off_nodes, on_nodes = (mean(f"{x} nodes") / mean(f"{x} moves") for x in ("off", "on"))
    return (
        f"{len(pairs)} positions: {mean('off'):.1%} off, {mean('on'):.1%} on, "
        f"difference {100 * statistics.mean(gains):+.1f} +/- {100 * margin:.1f}; "
        f"nodes a move {off_nodes:.0f} off, {on_nodes:.0f} on"
    )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opponent", help="`level`, or the command of a UCI engine")
    parser.add_argument("openings", type=Path, help="an EPD file")
    parser.add_argument("journal", type=Path, help="a new file for each set of options")
    parser.add_argument("--positions", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0, help="the seed of the first position")
    parser.add_argument("--nodes", type=int, default=10_000, help="Plumbline's, for a move")
    parser.add_argument("--elo", type=int, default=1600, help="the opponent's")
    parser.add_argument("--depth", type=int, default=3, help="a UCI opponent's")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    openings = options.openings.read_text(encoding="utf-8").splitlines()
    limits = Limits(nodes=options.nodes)
    source, judge = (
        Contestant(Style(elo=SOURCE_ELO), NO_LIMIT),
        Contestant(Style(), Limits(nodes=5000)),
    )
    players = {
        "off": Contestant(Style(), limits),
        "on": Contestant(Style(swindles=True, opponent_rating=options.elo), limits),
    }
    with (
        opponents(options.opponent, options.elo, options.depth) as new_opponent,
        options.journal.open("a+", encoding="utf-8") as journal,
    ):
        journal.seek(0)
        pairs = [json.loads(line) for line in journal]
        for seed in range(options.first + len(pairs), options.first + options.positions):
            start, pair = lost_position(openings, seed, source, judge), {}
            for name, player in players.items():
                player.new_game(seed)
                pair[name] = points(start, player, new_opponent(seed))
                pair |= {f"{name} nodes": player.nodes, f"{name} moves": player.moves}
            pairs.append(pair)
            print(json.dumps(pair), file=journal, flush=True)
    print(summary(pairs))


if __name__ == "__main__":
    main()
