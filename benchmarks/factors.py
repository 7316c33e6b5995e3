"""Measure the Elo of many changes in one run of games: `factors.py CHANGES OPENINGS JOURNAL`.

Each line of CHANGES is one change, written as settings such as `futility_margin=60
futility_depth=6`. In each pair of games, every change is given to one of the two players at random,
and linear regression estimates the effects. Every game therefore measures all the changes, and
screening fifty costs no more than screening one.

Each error margin is valid for one change alone. Among many changes, those with the best results
were probably also lucky, so confirm the chosen changes with a match.
"""

import argparse
import math
import random
from pathlib import Path

import numpy as np

from engine.files.skipped import Skipped
from tuning.games.book_files import read_openings
from tuning.games.openings import OpeningBook
from tuning.games.players import parse_player
from tuning.games.referee import Adjudication, Pairing
from tuning.games.time_control import parse_time_control
from tuning.runs.identity import Identity
from tuning.runs.jobs import workers
from tuning.runs.journal import Journal
from tuning.runs.resuming import journal_for
from tuning.spsa.pairs import play_hasty_pair

# A lead is the first player's fraction of the points minus 0.5. This factor converts it to Elo.
ELO_PER_POINT = 1600 / math.log(10)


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
    book = OpeningBook(read_openings(options.openings, False, Skipped()), False, options.seed)
    identity = book.identity() | Identity({"changes": changes, "pace": options.tc._asdict()}, {})

    def pair(number: int) -> Pairing:
        settings: dict[int, list[str]] = {side: ["Move Overhead=1"] for side in (1, -1)}
        for side, change in zip(holders(options.seed, number, len(changes)), changes, strict=True):
            settings[side] += change.split()
        players = parse_player("self", settings[1]), parse_player("self", settings[-1])
        clocks = options.tc, options.tc
        return Pairing(2 * number, players, book.opening(number), clocks, Adjudication())

    with journal_for(identity, options.journal) as journal, workers(None, None) as pool:
        done = {entry["pair"] for entry in journal.entries}
        pairs = (pair(number) for number in range(options.games // 2) if number not in done)
        for played, (lead, _) in pool.run(play_hasty_pair, pairs):
            journal.add({"pair": played.number // 2, "lead": lead / 4})
    report(changes, journal, options.seed)


if __name__ == "__main__":
    main()
