"""The games of `spsa --hasty`, which are adjudicated early and scored by the last evaluations.

Stopping early saves time and loses little, because the moves in a position that is already won or
drawn say little about who plays better.
"""

import math

from engine.search.adjudication import DRAWN, Adjudicator
from tuning.games.loop import BY_SCORES
from tuning.games.referee import Pairing, play_game

# An adjudicated game is scored by a logistic curve, on which a lead of this many centipawns is
# worth 0.73 points.
_SCALE = 100


def _hasty_judge() -> Adjudicator:
    return Adjudicator(
        win_score=280, win_plies=4, draw_score=12, draw_plies=8, draw_from_ply=30, max_plies=150
    )


def _lead(pairing: Pairing) -> float:
    """Play one game, and return the first player's result, from -1 for a loss to 1 for a win."""
    game = play_game(pairing, _hasty_judge)
    white_lead = float(game.result - DRAWN)
    if game.cause == BY_SCORES:
        # The scores of both players are averaged, so neither gains by overrating its position.
        white_lead = math.tanh(sum(game.white_scores[-2:]) / (4 * _SCALE))
    return -white_lead if pairing.number % 2 else white_lead


def play_hasty_pair(pairing: Pairing) -> float:
    """Play the opening with both colours, and return the first player's lead, from -2 to 2."""
    return round(_lead(pairing) + _lead(pairing._replace(number=pairing.number + 1)), 3)
