"""Elo and the sequential test, from pairs of games.

The two games of an opening are not independent, so the unit is the pair, which scores 0, 1/2, 1,
3/2 or 2 points. Counts of those five outcomes are "pentanomial".
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

_PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
_Z95 = NormalDist().inv_cdf(0.975)
# Keeps an outcome that has not been seen yet from counting as impossible.
_UNSEEN = 1e-3


def elo_of(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def elo_with_margin(pairs: Sequence[int]) -> tuple[float, float]:
    """The first player's lead in logistic Elo, and half the width of its 95% interval."""
    if (total := sum(pairs)) == 0:
        return 0.0, math.inf
    mean = sum(n * score for n, score in zip(pairs, _PAIR_SCORES, strict=True)) / total
    squares = sum(n * (score - mean) ** 2 for n, score in zip(pairs, _PAIR_SCORES, strict=True))
    reach = _Z95 * math.sqrt(squares) / total
    if not 0 < mean < 1 or total < 2:
        return elo_of(mean), math.inf
    return elo_of(mean), (elo_of(mean + reach) - elo_of(mean - reach)) / 2


class Sprt(NamedTuple):
    """Is the lead `elo1` rather than `elo0`? `alpha` is the risk of a wrong yes, `beta` of no."""

    elo0: float
    elo1: float
    alpha: float = 0.05
    beta: float = 0.05

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def log_likelihood_ratio(self, pairs: Sequence[int]) -> float:
        counts = [count or _UNSEEN for count in pairs]
        return _fit(counts, score_of(self.elo1)) - _fit(counts, score_of(self.elo0))

    def verdict(self, pairs: Sequence[int]) -> bool | None:
        """True for `elo1`, False for `elo0`, and `None` while more games are needed."""
        ratio, (lower, upper) = self.log_likelihood_ratio(pairs), self.bounds
        return None if lower < ratio < upper else ratio >= upper


def _fit(counts: Sequence[float], mean: float) -> float:
    """The log likelihood, up to a constant, of the likeliest distribution that has this mean.

    That distribution is the observed one divided by 1 + tilt * (score - mean), for some tilt.
    """
    from scipy.optimize import brentq

    gaps = [(count, score - mean) for count, score in zip(counts, _PAIR_SCORES, strict=True)]
    inside = 1 - 1e-12
    tilt = brentq(
        lambda t: sum(count * gap / (1 + t * gap) for count, gap in gaps),
        -inside / (1 - mean),
        inside / mean,
    )
    return -sum(count * math.log1p(tilt * gap) for count, gap in gaps)
