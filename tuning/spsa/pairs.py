"""Plays one of SPSA's pairs of games: an opening, once with each colour.

The games of `spsa --hasty` are adjudicated early and scored by the last evaluations. Stopping early
saves time and loses little, because the moves in a position that is already won or drawn say little
about who plays better.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from engine.search.adjudication import DRAWN, Adjudicator
from tuning.games.loop import BY_SCORES
from tuning.games.referee import Pairing, RefereedGame, play_game

# An adjudicated game is scored by a logistic curve, on which a lead of this many centipawns is
# worth 0.73 points.
_SCALE = 100


class PairResult(NamedTuple):
    lead: float  # This is the first player's wins minus losses, from -2 to 2.
    forfeits: list[tuple[str, str]]  # Each has its kind, such as "crash", and its full message.


def play_pair(pairing: Pairing) -> PairResult:
    return _play_both(pairing, pairing.adjudication.adjudicator, _white_result)


def play_hasty_pair(pairing: Pairing) -> PairResult:
    return _play_both(pairing, _hasty_judge, _white_expectation)


def _play_both(
    pairing: Pairing, judge: Callable[[], Adjudicator], white_lead: Callable[[RefereedGame], float]
) -> PairResult:
    """Play the opening with each colour. The first player has White in the first game."""
    first, second = (play_game(pairing._replace(number=pairing.number + x), judge) for x in (0, 1))
    forfeits = [(game.fault, game.cause) for game in (first, second) if game.fault]
    return PairResult(round(white_lead(first) - white_lead(second), 3), forfeits)


def _hasty_judge() -> Adjudicator:
    return Adjudicator(
        win_score=280, win_plies=4, draw_score=12, draw_plies=8, draw_from_ply=30, max_plies=150
    )


def _white_result(game: RefereedGame) -> float:
    """Return White's result, from -1 for a loss to 1 for a win."""
    return game.result - DRAWN


def _white_expectation(game: RefereedGame) -> float:
    if game.cause != BY_SCORES:
        return _white_result(game)
    # The scores of both players are averaged, so neither gains by overrating its position.
    return math.tanh(sum(game.white_scores[-2:]) / (4 * _SCALE))
