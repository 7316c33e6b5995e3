"""Playing below full strength, by seeing less far and misjudging what is seen.

A level is a number of nodes and an amount of misjudgement, so it is the same on any machine.
"""

import itertools
import math
import random
from typing import NamedTuple

from engine.driver.report import Variation

MIN_ELO, MAX_ELO = 600, 3200
FULL_SKILL, _TOP_SKILL_ELO = 20, 3000
# From this rating people know some openings, and beyond them follow sound rules for a while.
SCHOOLED_ELO = 1200
_OPENING_PLIES, _OPENING_CARE = 16, 0.25
# Even a beginner who sees a mate coming is not indifferent to it.
_MOST_SCORE = 2000


class Level(NamedTuple):
    soft_nodes: int
    candidates: int  # how many of the best moves are considered
    error: float  # typical misjudgement of a move, in centipawns


# `docs/measurements.md` has the matches behind these. Ratings in between are interpolated.
_ANCHORS = (
    (MIN_ELO, Level(30, 14, 260)),
    (1400, Level(400, 6, 66)),
    (1800, Level(1300, 5, 42)),
    (2200, Level(8500, 3, 13)),
    (2600, Level(20_000, 2, 6.5)),
    (3000, Level(150_000, 2, 2)),
    (MAX_ELO, Level(400_000, 2, 1)),
)


def elo_of_skill(skill: int) -> int:
    return MIN_ELO + (_TOP_SKILL_ELO - MIN_ELO) * skill // (FULL_SKILL - 1)


def known_plies(elo: int) -> int:
    """How far into a game the level plays from the repertoire."""
    return 6 + (elo - SCHOOLED_ELO) // 100 if elo >= SCHOOLED_ELO else 0


def level_for(elo: int, ply: int = _OPENING_PLIES) -> Level:
    elo = max(MIN_ELO, min(elo, MAX_ELO))
    (low, weaker), (high, stronger) = next(
        x for x in itertools.pairwise(_ANCHORS) if elo <= x[1][0]
    )
    share = (elo - low) / (high - low)
    nodes, candidates, error = (a * (b / a) ** share for a, b in zip(weaker, stronger, strict=True))
    if elo >= SCHOOLED_ELO and ply < _OPENING_PLIES:
        error *= _OPENING_CARE + (1 - _OPENING_CARE) * (ply / _OPENING_PLIES) ** 2
    return Level(round(nodes), round(candidates), error)


def move_odds(lines: list[Variation], level: Level) -> list[float]:
    """The best has 1, and a move is e times less likely for each `level.error` that it is worse."""
    scores = [max(-_MOST_SCORE, min(line.score, _MOST_SCORE)) for line in lines]
    return [math.exp((score - max(scores)) / level.error) for score in scores]


def misjudge(lines: list[Variation], level: Level, rng: random.Random) -> Variation:
    if (lines[0].mate or 0) > 0:
        return lines[0]  # Hesitating between mates would never finish the game.
    candidates = lines[: level.candidates]
    return rng.choices(candidates, move_odds(candidates, level))[0]
