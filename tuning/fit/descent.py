"""Stochastic gradient descent on the evaluation's weights: Adagrad on minibatches, with a prior.

`tune` feeds it epochs of a fixed data set, and `train` feeds it a stream of new positions.
"""

from collections.abc import Callable

import numpy as np

from tuning.data.bulk import Samples
from tuning.fit import prior
from tuning.fit.dataset import Floats
from tuning.fit.model import Model

# The batch size is interpolated between these values by the size of the training set. A small set
# needs small batches to get enough steps. A large batch is faster, because it updates a weight once
# for many positions.
_SET_SIZES = (19_200, 614_400, 250_000_000, 1_000_000_000)
_BATCH_SIZES = (64, 2048, 2048, 8192)
# Regularisation updates every weight, so it is applied only once for each chunk of this many
# batches.
_CHUNK_BATCHES = 128
# This is the initial value of Adagrad's sum of squared gradients. It is about what the sum would
# reach after a weight has occurred in a few hundred positions. Adagrad divides each step by the
# root of the sum, so the first steps are small.
_FIRST_VARIANCE = 1.0
# The `--regularisation` value is multiplied by this. It is chosen so that a value of 1 is about
# right for positions taken from whole games.
_PENALTY_UNIT = 2e-4


class Descent:
    """The optimiser that updates a `Model`.

    `positions` is the size of the training set, which determines the batch size and the strength of
    the regularisation per position. `scale` is the score in centipawns at which the model expects a
    result of 73%.
    """

    def __init__(
        self, model: Model, rates: Floats, scale: float, positions: int, regularisation: float
    ) -> None:
        self.model, self._scale = model, scale
        model.learners["rate"], model.learners["family"] = rates, prior.families()
        model.learners["variance"] = _FIRST_VARIANCE
        self._batch_size = int(np.interp(positions, _SET_SIZES, _BATCH_SIZES))
        self.chunk_size = self._batch_size * _CHUNK_BATCHES
        strength = 4 * scale * _PENALTY_UNIT * regularisation
        self._penalty = prior.penalty_matrix() * np.float32(strength / positions)

    def learn(self, chunk: Samples, targets: Floats, rate_at: Callable[[int], float]) -> float:
        """Learn from at most `chunk_size` positions, and return their summed squared error.

        `rate_at` gives the learning rate for the batch that starts at an index of the chunk.
        """
        error = rate = 0.0
        for start in range(0, len(chunk), self._batch_size):
            batch, rate = slice(start, start + self._batch_size), rate_at(start)
            error += self.model.learn(chunk[batch], targets[batch], self._scale, rate)
        self._regularise(rate * len(chunk))
        return error

    def _regularise(self, total_rate: float) -> None:
        """Take one gradient step on the regularisation penalty, damped so as not to overshoot."""
        own, learners = self.model.own, self.model.learners
        step = np.float32(total_rate) * learners["rate"] / np.sqrt(learners["variance"])
        own -= (step / (1 + 2 * step * self._penalty.diagonal()))[:, None] * (self._penalty @ own)
        self.model.merge()
