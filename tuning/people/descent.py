"""Fitting the model's weights to the moves that people played, by maximum likelihood."""

import ctypes
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.native.allocation import allocate
from engine.people.features import HASHED, LANES
from engine.player.model import SPANS, PeopleModel, Table
from tuning.people import kernels

EPOCHS = 2
# A fit that starts from a model takes smaller steps, so that a small set of games does not erase
# what the model has already learnt.
_FRESH_RATE, _CONTINUING_RATE = 0.45, 0.25
# Adagrad's sums of squared gradients start at these values, which keeps the weights of rare
# features small.
_FIRST_SUM, _FIRST_HASHED_SUM = 60, 10
# A feature may have a constant weight, and further weights that are multiplied by a context, such
# as the rating or the game phase. Those further weights get this share of the learning rate.
_CONTEXT_RATE = 0.45
_BATCH = 10_000
# Each weight is stored in a byte, as a whole number of steps. A step smaller than `_FINEST_STEP`
# would give no useful precision, and would make the file larger.
_MOST_STEPS, _FINEST_STEP = 127, 1 / 128


class Accuracy(NamedTuple):
    hits: float  # In this share of the positions, the model's likeliest move was played.
    log_loss: float


def _address(values: NDArray[Any]) -> Any:
    return values.ctypes.data


class Descent:
    def __init__(self, start: PeopleModel | None) -> None:
        self._learner: kernels.Learner = allocate(kernels.Learner)
        self._rate = _CONTINUING_RATE if start else _FRESH_RATE
        if start:
            self._learner.weights = start.load_weights()
        _floats(self._learner.contextual_sums)[:] = _FIRST_SUM
        _floats(self._learner.plain_sums)[:] = _FIRST_SUM
        for table in HASHED:
            _floats(self._learner.plain_sums)[table.first :][: table.size] = _FIRST_HASHED_SUM
        _floats(self._learner.lane_rates)[:] = [1] + [_CONTEXT_RATE] * (LANES - 1)

    def run(
        self, rows: NDArray[Any], rng: np.random.Generator, advance: Callable[[float], None]
    ) -> None:
        """Train on `rows` for `EPOCHS` epochs.

        The learning rate is constant for the first half of the run, and then falls to zero.
        """
        order = np.concatenate([rng.permutation(len(rows)) for _ in range(EPOCHS)])
        batches = np.array_split(order, max(len(order) // _BATCH, 20))
        for number, indices in enumerate(batches):
            batch, done = rows[indices], (number + 0.5) / len(batches)
            rate = self._rate * min(1, 2 * (1 - done))
            kernels.learn(self._learner, _address(batch), len(batch), rate)
            advance(done)

    def accuracy(self, rows: NDArray[Any]) -> Accuracy:
        played, rival = np.empty(len(rows)), np.empty(len(rows))
        kernels.assess(self._learner, _address(rows), len(rows), _address(played), _address(rival))
        return Accuracy(float(np.mean(played > rival)), float(-np.log(played).mean()))

    def tables(self) -> dict[str, Table]:
        tables, weights = {}, _floats(self._learner.weights)
        for name, (first, shape) in SPANS.items():
            values = weights[first : first + math.prod(shape)]
            step = max(float(np.abs(values).max()) / _MOST_STEPS, _FINEST_STEP)
            tables[name] = Table(step, np.rint(values / step).astype(np.int8).tobytes())
        return tables


def _floats(place: Any) -> NDArray[np.float32]:
    return np.frombuffer(
        memoryview((ctypes.c_char * ctypes.sizeof(place)).from_buffer(place)), np.float32
    )
