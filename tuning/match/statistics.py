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
# Normalised Elo for a lead of one standard deviation of a pair's score.
_NORMALISED_UNIT = 800 / math.log(10) / math.sqrt(2)
# An outcome that N pairs never showed may yet have a chance of 3 / N, at 95% confidence.
_RULE_OF_THREE = 3
_MOST_ROUNDS, _SETTLED = 50, 1e-10
_MOST_TILTS, _TILT_PRECISION = 100, 1e-14


def elo_of(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def _mean_and_deviation(weights: Sequence[float]) -> tuple[float, float]:
    outcomes, total = list(zip(weights, _PAIR_SCORES, strict=True)), sum(weights)
    mean = sum(weight * score for weight, score in outcomes) / total
    return mean, math.sqrt(sum(weight * (score - mean) ** 2 for weight, score in outcomes) / total)


def _mean_and_reach(pairs: Sequence[int]) -> tuple[float, float]:
    """The score, and half the width of its 95% interval.

    Pairs that all ended alike show no spread, but do not show that there is none.
    """
    (mean, deviation), total = _mean_and_deviation(pairs), sum(pairs)
    return mean, max(_Z95 * deviation / math.sqrt(total), _RULE_OF_THREE * _PAIR_SCORES[1] / total)


def likelihood_of_superiority(pairs: Sequence[int]) -> float:
    """The chance that the first player is the stronger, by the same spread as the Elo's margin."""
    if not any(pairs):
        return 0.5
    mean, reach = _mean_and_reach(pairs)
    return NormalDist().cdf(_Z95 * (mean - 0.5) / reach)


def elo_with_margin(pairs: Sequence[int]) -> tuple[float, float]:
    """The first player's lead in logistic Elo, and half the width of its 95% interval."""
    if (total := sum(pairs)) == 0:
        return 0.0, math.inf
    mean, reach = _mean_and_reach(pairs)
    if not 0 < mean < 1 or total < 2:
        return elo_of(mean), math.inf
    return elo_of(mean), (elo_of(mean + reach) - elo_of(mean - reach)) / 2


def normalised_elo_with_margin(pairs: Sequence[int]) -> tuple[float, float]:
    """The lead in units of its own noise, which says how many games it takes to show."""
    if (total := sum(pairs)) == 0:
        return 0.0, math.inf
    mean, deviation = _mean_and_deviation(pairs)
    if deviation == 0 and mean != 0.5:
        return math.copysign(math.inf, mean - 0.5), math.inf
    lead = (mean - 0.5) / deviation if deviation else 0.0
    return _NORMALISED_UNIT * lead, _NORMALISED_UNIT * _Z95 / math.sqrt(total)


class Sprt(NamedTuple):
    """Is the lead `elo1` rather than `elo0`? `alpha` is the risk of a wrong yes, `beta` of no."""

    elo0: float
    elo1: float
    alpha: float = 0.05
    beta: float = 0.05
    normalised: bool = False  # the two leads are in normalised Elo, not logistic

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def log_likelihood_ratio(self, pairs: Sequence[int]) -> float:
        counts = [count or _UNSEEN for count in pairs]
        fit = _fit_normalised if self.normalised else _fit_logistic
        likelihoods = zip(counts, fit(counts, self.elo1), fit(counts, self.elo0), strict=True)
        return sum(count * math.log(high / low) for count, high, low in likelihoods)

    def verdict(self, pairs: Sequence[int]) -> bool | None:
        """True for `elo1`, False for `elo0`, and `None` while more games are needed."""
        ratio, (lower, upper) = self.log_likelihood_ratio(pairs), self.bounds
        return None if lower < ratio < upper else ratio >= upper


def _fit_logistic(counts: Sequence[float], elo: float) -> list[float]:
    return _likeliest(counts, [score - score_of(elo) for score in _PAIR_SCORES])


def _fit_normalised(counts: Sequence[float], elo: float) -> list[float]:
    """The lead must be so many deviations, a condition that is linearised anew in each round."""
    deviations, weights = elo / _NORMALISED_UNIT, [1.0] * len(counts)
    for _ in range(_MOST_ROUNDS):
        mean, deviation = _mean_and_deviation(weights)
        spreads = ((deviation + (x - mean) ** 2 / deviation) / 2 for x in _PAIR_SCORES)
        gaps = [x - 0.5 - deviations * y for x, y in zip(_PAIR_SCORES, spreads, strict=True)]
        weights = _likeliest(counts, gaps)
        if math.dist((mean, deviation), _mean_and_deviation(weights)) < _SETTLED:
            break
    return weights


def _likeliest(counts: Sequence[float], gaps: Sequence[float]) -> list[float]:
    """The likeliest distribution, times the number of pairs, under which the mean gap is zero.

    It is the observed one divided by 1 + tilt * gap, for some tilt.
    """
    outcomes = list(zip(counts, gaps, strict=True))
    tilt = _tilt(outcomes)
    return [count / (1 + tilt * gap) for count, gap in outcomes]


def _tilt(outcomes: Sequence[tuple[float, float]]) -> float:
    """By Newton's method, and by bisection where that would leave the bounds on the root.

    Between the first bounds the mean gap falls steadily, from infinity to minus infinity.
    """
    gaps = [gap for _, gap in outcomes]
    low, high, tilt = -1 / max(gaps), -1 / min(gaps), 0.0
    for _ in range(_MOST_TILTS):
        tilted = [(count, gap / (1 + tilt * gap)) for count, gap in outcomes]
        step = sum(count * x for count, x in tilted) / sum(count * x * x for count, x in tilted)
        if abs(step) < _TILT_PRECISION:
            break
        low, high = (tilt, high) if step > 0 else (low, tilt)
        tilt = tilt + step if low < tilt + step < high else (low + high) / 2
    return tilt
