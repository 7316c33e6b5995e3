"""What each of many changes is worth, from one run of games: `factors.py CHANGES OPENINGS JOURNAL`.

CHANGES has a change on each line, as settings such as `futility_margin=60 futility_depth=6`. In
each pair of games, every change goes to one of the two players at random. So every game measures
all of them, and fifty cost no more to screen than one. The margin holds for each change alone:
the best of many owe some of their lead to luck, so confirm the chosen ones by a match.
"""

import argparse
import math
import random
from pathlib import Path
from typing import NamedTuple

import chess
import numpy as np

from engine.notation.epd import Skipped
from engine.search.adjudication import WHITE_WON, Adjudicator
from tuning.game import BY_SCORES, play_out
from tuning.identity import fingerprint
from tuning.jobs import workers
from tuning.journal import Journal
from tuning.match.openings import Book, Opening, read_openings
from tuning.match.pace import Clocks, Pace, parse_time_control
from tuning.players import Player, parse_player, seat_own
from uci.client import Reply

# A game that is called off counts by its last scores: a lead of this many centipawns is 73%.
SCALE = 100
ELO_PER_POINT = 1600 / math.log(10)


class Pair(NamedTuple):
    number: int
    settings: tuple[list[str], list[str]]
    opening: Opening
    pace: Pace


def hasty_judge() -> Adjudicator:
    """Moves in a position that is won, or dead level, tell little of who plays better."""
    return Adjudicator(
        win_score=280, win_plies=4, draw_score=12, draw_plies=8, draw_from_ply=30, max_plies=150
    )


def white_points(white: Player, black: Player, pair: Pair) -> float:
    clocks, scores = Clocks(pair.pace, pair.pace), [0]

    def choose(board: chess.Board) -> Reply:
        reply = (white if board.turn else black).play(board, clocks.limit(board.turn))
        clocks.charge(board.turn, reply.seconds)
        scores.append((reply.score or 0) * (1 if board.turn else -1))
        return reply

    white.new_game()
    black.new_game()
    result, cause = play_out(pair.opening.board(), choose, hasty_judge())
    if cause != BY_SCORES:
        return result / WHITE_WON
    return (1 + math.tanh(sum(scores[-2:]) / (4 * SCALE))) / 2


def play_pair(pair: Pair) -> float:
    """The first player's share of the points, less a half."""
    first, second = (seat_own(n, parse_player("self", x)) for n, x in enumerate(pair.settings))
    return (white_points(first, second, pair) - white_points(second, first, pair)) / 2


def holders(seed: int, pair: int, count: int) -> list[int]:
    """For each change, 1 if the first player has it and -1 if the second has."""
    return random.Random(f"{seed}/{pair}").choices((1, -1), k=count)


def report(changes: list[str], journal: Journal, seed: int) -> None:
    design = np.array([holders(seed, x["pair"], len(changes)) for x in journal.entries], float)
    leads = ELO_PER_POINT * np.array([x["lead"] for x in journal.entries])
    gains = np.linalg.lstsq(design, leads)[0]
    noise = np.sum((leads - design @ gains) ** 2) / (len(leads) - len(changes))
    margins = 1.96 * np.sqrt(noise * np.linalg.inv(design.T @ design).diagonal())
    print(f"{2 * len(leads)} games")
    for gain, margin, change in sorted(zip(gains, margins, changes, strict=True), reverse=True):
        print(f"{gain:+6.1f} +/- {margin:.1f}  {change}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("changes", type=Path)
    parser.add_argument("openings", type=Path)
    parser.add_argument("journal", type=Path, help="the same command resumes from it")
    parser.add_argument("--games", type=int, default=4000)
    parser.add_argument("--tc", type=parse_time_control, default="1+0.01")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    changes = list(filter(str.strip, options.changes.read_text("utf-8-sig").splitlines()))
    if options.games <= 4 * len(changes):
        parser.error(f"{len(changes)} changes need over {4 * len(changes)} games")
    book = Book(read_openings(options.openings, False, Skipped()), False, options.seed)
    journal = Journal(options.journal, fingerprint(changes, book.identity, options.tc))

    def pair(number: int) -> Pair:
        settings: dict[int, list[str]] = {side: ["Move Overhead=1"] for side in (1, -1)}
        for side, change in zip(holders(options.seed, number, len(changes)), changes, strict=True):
            settings[side] += change.split()
        return Pair(number, (settings[1], settings[-1]), book.opening(number), options.tc)

    done = {entry["pair"] for entry in journal.entries}
    with workers(None, None) as pool:
        pairs = (pair(number) for number in range(options.games // 2) if number not in done)
        for played, lead in pool.run(play_pair, pairs):
            journal.add({"pair": played.number, "lead": round(lead, 4)})
    report(changes, journal, options.seed)


if __name__ == "__main__":
    main()
