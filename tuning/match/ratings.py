"""Fits the ratings of all the players of a tournament jointly, with their 95% margins.

The model is Bradley-Terry on the logistic Elo scale, with a draw counted as half a win. The margins
come from the sandwich (robust) variance estimator. One observation is a pair of games, as it is for
the margin of a two-player match.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuning.match.score import Opponents
from tuning.match.statistics import MIN_MARGIN_IN_POINTS, Z95

_Floats = NDArray[np.float64]

_ELO_PER_UNIT = 400 / math.log(10)  # The fit works in natural log-odds.
_PAIR_POINTS = np.arange(5) / 2
_MAX_ITERATIONS, _PRECISION = 500, 1e-9


class Rating(NamedTuple):
    """A player's Elo rating and its 95% margin.

    `margin` is 0 for an anchor, which is a player with a fixed rating. It is infinite if the games
    do not bound the rating.
    """

    elo: float
    margin: float


def fit_ratings(
    player_count: int, pairs: Mapping[Opponents, Sequence[int]], anchors: Mapping[int, float]
) -> list[Rating]:
    """Return each player's rating. Without anchors, the ratings average 0.

    `pairs` has each match's pentanomial counts, and `anchors` has the fixed ratings by player.
    """
    counts = np.array(list(pairs.values()), float)
    games, points = 2 * counts.sum(axis=1), counts @ _PAIR_POINTS
    # The design matrix has a row for each match, with 1 in its first player's column and -1 in
    # its second player's.
    first, second = np.array(list(pairs)).T
    design = np.eye(player_count)[first] - np.eye(player_count)[second]
    linked = _linked_by_points(player_count, pairs, anchors)
    bounded = linked[min(anchors) if anchors else linked.sum(axis=1).argmax()]
    # If one group of players won every game against another, their rating difference would be
    # infinite. So one virtual draw is added to each match between such groups.
    draws = 1.0 * ~linked[first, second]

    free = [player for player in range(player_count) if player not in (anchors or [0])]
    ratings = np.full(player_count, np.mean([*anchors.values()] or [0.0]) / _ELO_PER_UNIT)
    ratings[list(anchors)] = np.array(list(anchors.values())) / _ELO_PER_UNIT
    _maximise_likelihood(ratings, free, design, games + draws, points + draws / 2)

    expected = _expected_scores(design @ ratings)
    # `sensitivity` is the derivative of each rating with respect to each match's points.
    sensitivity = np.zeros((player_count, len(pairs)))
    sensitivity[free] = _solve(design[:, free], (games + draws) * expected * (1 - expected))
    if not anchors:
        ratings -= ratings[bounded].mean()
        sensitivity -= sensitivity[bounded].mean(axis=0)
    variances = (counts * (_PAIR_POINTS - 2 * expected[:, None]) ** 2).sum(axis=1)
    variances = np.maximum(variances, (MIN_MARGIN_IN_POINTS / Z95) ** 2)
    margins = Z95 * np.sqrt(sensitivity**2 @ variances) * _ELO_PER_UNIT
    margins[~bounded | (not anchors and bounded.sum() == 1)] = math.inf
    elos = (ratings * _ELO_PER_UNIT).tolist()
    return [Rating(anchors.get(x, elos[x]), float(margins[x])) for x in range(player_count)]


def _linked_by_points(
    player_count: int, pairs: Mapping[Opponents, Sequence[int]], anchors: Mapping[int, float]
) -> NDArray[np.bool_]:
    """Return a matrix that says, for any two players, whether their rating difference is finite.

    Player A reaches player B if A scored at least a draw against B, or against a player who reaches
    B. The difference is finite if A and B reach each other.
    """
    reaches = np.eye(player_count, dtype=bool)
    reaches[np.ix_(list(anchors), list(anchors))] = True
    for (first, second), counts in pairs.items():
        reaches[first, second] |= any(counts[1:])
        reaches[second, first] |= any(counts[:-1])
    for middle in range(player_count):  # This is Warshall's transitive closure.
        reaches |= np.outer(reaches[:, middle], reaches[middle])
    return reaches & reaches.T


def _expected_scores(differences: _Floats) -> _Floats:
    return np.asarray(1 / (1 + np.exp(-differences)))


def _solve(design: _Floats, information: _Floats) -> _Floats:
    """Return the matrix of a Newton step.

    Multiplying it by each match's actual minus expected points gives the change of each rating.
    """
    return np.asarray(np.linalg.pinv(design.T * information @ design, hermitian=True) @ design.T)


def _maximise_likelihood(
    ratings: _Floats, free: list[int], design: _Floats, games: _Floats, points: _Floats
) -> None:
    """Improve the ratings of the players in `free` by Newton's method, in place.

    One step changes a rating by at most 1 in natural log-odds, which is about 174 Elo.
    """
    for _ in range(_MAX_ITERATIONS):
        expected = _expected_scores(design @ ratings)
        surplus = points - games * expected
        step = _solve(design[:, free], games * expected * (1 - expected)) @ surplus
        if (size := np.abs(step).max(initial=0)) < _PRECISION:
            return
        ratings[free] += step / max(size, 1)
