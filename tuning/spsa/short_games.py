"""Games for tuning, which are called off early and then count by their last scores.

Moves in a position that is won, or dead level, tell little of who plays better.
"""

import math

from engine.search.adjudication import DRAWN, Adjudicator
from tuning.games.loop import BY_SCORES
from tuning.games.referee import Pairing, play_game

# A lead of this many centipawns counts as 73% of a point.
_SCALE = 100


def _hasty_judge() -> Adjudicator:
    return Adjudicator(
        win_score=280, win_plies=4, draw_score=12, draw_plies=8, draw_from_ply=30, max_plies=150
    )


def _lead(pairing: Pairing) -> float:
    """Of the first player: 1 for a win and -1 for a loss."""
    game = play_game(pairing, _hasty_judge)
    white_lead = float(game.result - DRAWN)
    if game.cause == BY_SCORES:
        # One score of each player, so that neither gains by being an optimist.
        white_lead = math.tanh(sum(game.white_scores[-2:]) / (4 * _SCALE))
    return -white_lead if pairing.number % 2 else white_lead


def play_hasty_pair(pairing: Pairing) -> float:
    """The first player's lead in this game and its return game, from -2 to 2."""
    return round(_lead(pairing) + _lead(pairing._replace(number=pairing.number + 1)), 3)
