"""Elo, its margin, and the sequential probability ratio test (SPRT) for a match.

The two games of an opening are not independent, so one observation is a pair of games, which scores
0, 1/2, 1, 3/2 or 2 points. The counts of those five outcomes are called pentanomial counts.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

_PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
Z95 = NormalDist().inv_cdf(0.975)
# An outcome that has not occurred yet gets this count, so that it is not treated as impossible.
_UNSEEN = 1e-3
# A lead that equals the standard deviation of a pair's score is worth this much normalised Elo.
_NORMALISED_UNIT = 800 / math.log(10) / math.sqrt(2)
# This is the smallest margin of error for a match's total points. By the statistical "rule of
# three", an outcome that did not occur in N pairs may still have a probability of 3 / N, at 95%
# confidence. That is three pairs in the match, and each would change the total by at least half a
# point.
MIN_MARGIN_IN_POINTS = 1.5
_MAX_ROUNDS, _ROUND_PRECISION = 50, 1e-10
_MAX_NEWTON_STEPS, _NEWTON_PRECISION = 100, 1e-14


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


def _mean_and_margin(pairs: Sequence[int]) -> tuple[float, float]:
    """Return the mean score, and half the width of its 95% interval.

    The margin has a minimum, because a few pairs with identical results would give a margin of 0.
    """
    (mean, deviation), total = _mean_and_deviation(pairs), sum(pairs)
    return mean, max(Z95 * deviation / math.sqrt(total), MIN_MARGIN_IN_POINTS / (2 * total))


def likelihood_of_superiority(pairs: Sequence[int]) -> float:
    """Return the probability that the first player is the stronger."""
    if not any(pairs):
        return 0.5
    mean, margin = _mean_and_margin(pairs)
    return NormalDist().cdf(Z95 * (mean - 0.5) / margin)


def elo_with_margin(pairs: Sequence[int]) -> tuple[float, float]:
    """Return the first player's lead in logistic Elo, and half the width of its 95% interval."""
    if (total := sum(pairs)) == 0:
        return 0.0, math.inf
    mean, margin = _mean_and_margin(pairs)
    if not 0 < mean < 1 or total < 2:
        return elo_of(mean), math.inf
    return elo_of(mean), (elo_of(mean + margin) - elo_of(mean - margin)) / 2


def normalised_elo_with_margin(pairs: Sequence[int]) -> tuple[float, float]:
    """Return the lead divided by the standard deviation of the results, scaled like Elo."""
    if (total := sum(pairs)) == 0:
        return 0.0, math.inf
    mean, deviation = _mean_and_deviation(pairs)
    if deviation == 0 and mean != 0.5:
        return math.copysign(math.inf, mean - 0.5), math.inf
    lead = (mean - 0.5) / deviation if deviation else 0.0
    return _NORMALISED_UNIT * lead, _NORMALISED_UNIT * Z95 / math.sqrt(total)


class Sprt(NamedTuple):
    """Tests whether the lead is `elo1` rather than `elo0`.

    `alpha` is the probability of a false positive, and `beta` that of a false negative.
    https://www.chessprogramming.org/Sequential_Probability_Ratio_Test
    """

    elo0: float
    elo1: float
    alpha: float = 0.05
    beta: float = 0.05
    normalised: bool = False  # If true, `elo0` and `elo1` are in normalised Elo, not logistic Elo.

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def log_likelihood_ratio(self, pairs: Sequence[int]) -> float:
        counts = [count or _UNSEEN for count in pairs]
        fit = _fit_normalised if self.normalised else _fit_logistic
        likelihoods = zip(counts, fit(counts, self.elo1), fit(counts, self.elo0), strict=True)
        return sum(count * math.log(high / low) for count, high, low in likelihoods)

    def result(self, pairs: Sequence[int]) -> bool | None:
        """Return true for `elo1`, false for `elo0`, and `None` while more games are needed."""
        ratio, (lower, upper) = self.log_likelihood_ratio(pairs), self.bounds
        return None if lower < ratio < upper else ratio >= upper


def _fit_logistic(counts: Sequence[float], elo: float) -> list[float]:
    return _likeliest(counts, [score - score_of(elo) for score in _PAIR_SCORES])


def _fit_normalised(counts: Sequence[float], elo: float) -> list[float]:
    """Fit the maximum-likelihood distribution of pair scores that has this normalised Elo.

    That constraint is not linear, so each iteration solves a linear approximation of it.
    """
    deviations, weights = elo / _NORMALISED_UNIT, [1.0] * len(counts)
    for _ in range(_MAX_ROUNDS):
        mean, deviation = _mean_and_deviation(weights)
        spreads = ((deviation + (x - mean) ** 2 / deviation) / 2 for x in _PAIR_SCORES)
        gaps = [x - 0.5 - deviations * y for x, y in zip(_PAIR_SCORES, spreads, strict=True)]
        weights = _likeliest(counts, gaps)
        if math.dist((mean, deviation), _mean_and_deviation(weights)) < _ROUND_PRECISION:
            break
    return weights


def _likeliest(counts: Sequence[float], gaps: Sequence[float]) -> list[float]:
    """Return the maximum-likelihood counts under the constraint that the mean of `gaps` is zero.

    `gaps` holds each outcome's distance from the mean that the hypothesis requires. Each result is
    the observed count divided by (1 + multiplier * gap), where the Lagrange multiplier is the same
    for all outcomes.
    """
    outcomes = list(zip(counts, gaps, strict=True))
    multiplier = _lagrange_multiplier(outcomes)
    return [count / (1 + multiplier * gap) for count, gap in outcomes]


def _lagrange_multiplier(outcomes: Sequence[tuple[float, float]]) -> float:
    """Find the Lagrange multiplier at which the weighted mean of the gaps is zero.

    Between the first `low` and `high`, the weighted sum of the gaps falls steadily from infinity to
    minus infinity, so there is exactly one solution. Newton's method finds it. If a Newton step
    would leave the interval, the midpoint of the interval is used instead.
    """
    gaps = [gap for _, gap in outcomes]
    low, high, multiplier = -1 / max(gaps), -1 / min(gaps), 0.0
    for _ in range(_MAX_NEWTON_STEPS):
        weighted = [(count, gap / (1 + multiplier * gap)) for count, gap in outcomes]
        step = sum(count * x for count, x in weighted) / sum(count * x * x for count, x in weighted)
        if abs(step) < _NEWTON_PRECISION:
            break
        low, high = (multiplier, high) if step > 0 else (low, multiplier)
        multiplier = multiplier + step if low < multiplier + step < high else (low + high) / 2
    return multiplier
