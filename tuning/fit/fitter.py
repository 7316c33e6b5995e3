"""The fit: Adam on minibatches, with a falling rate, stopping when validation stops improving."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from engine.errors import PlumblineError
from engine.weights import WeightSet, material_only
from tuning.fit import prior, scale
from tuning.fit.checkpoint import FitState, load_state, save_state
from tuning.fit.dataset import Dataset, Floats, Indices
from tuning.fit.model import Model
from tuning.fit.settings import Settings
from tuning.jobs import fingerprint

_MOMENTUM_DECAY, _VARIANCE_DECAY = 0.9, 0.998
_BATCHES_PER_EPOCH, _BATCH_RANGE = 300, (64, 16384)
_FINAL_RATE_SHARE = 0.02
# Makes a regularisation of 1 about right for positions taken from whole games.
_PENALTY_UNIT = 2e-4
_LEAST_PAWN_WORTH = 10


def as_array(weights: WeightSet) -> Floats:
    return np.column_stack(weights[:2]).astype(np.float32)


class Fitter:
    def __init__(self, data: Dataset, start: WeightSet, settings: Settings, threads: int) -> None:
        self.data, self.settings, self.model = data, settings, Model(threads)
        self._job = fingerprint(
            [x["sha256"] for x in data.origins], len(data.training), start, settings
        )
        self._fixed, weights = prior.fixed_slots(), as_array(start)
        weights[self._fixed] = as_array(material_only())[self._fixed]
        self.scale = scale.fit_scale(data, self.model, weights)
        self._targets = scale.blend_targets(data, self.scale, settings.result_share)
        # A belief counts for less the more data there is to overrule it.
        strength = 2 * _PENALTY_UNIT * settings.regularisation / len(data.training)
        self._penalty = prior.penalty_matrix() * np.float32(strength)
        self.state = FitState(
            weights, np.zeros_like(weights), np.zeros_like(weights), weights.copy()
        )

    def run(self, checkpoint: Path) -> Iterator[FitState]:
        """The state after each epoch, which is also saved to resume from."""
        self.state = state = load_state(self._job, checkpoint) or self.state
        if not state.losses:
            training, validation = self.data.training, self.data.validation
            glimpse = training[:: 1 + len(training) // len(validation)].copy()
            state.losses.append((self._loss(glimpse), self._loss(validation)))
        while (epoch := len(state.losses)) <= self.settings.epochs:
            if epoch - state.best_epoch > self.settings.patience:
                return
            state.losses.append((self._train(epoch), self._loss(self.data.validation)))
            if state.best_epoch == epoch:
                state.best = state.weights.copy()
            save_state(state, self._job, checkpoint)
            yield state

    def _loss(self, chosen: Indices) -> float:
        scores = self.model.scores(self.data.samples, chosen, self.state.weights)
        errors = scale.expected(scores, self.scale) - self._targets[chosen]
        return float(np.mean(errors**2, dtype=np.float64))

    def _train(self, epoch: int) -> float:
        settings = self.settings
        order = np.random.default_rng([settings.seed, epoch]).permutation(self.data.training)
        size = np.clip(len(order) // _BATCHES_PER_EPOCH, *_BATCH_RANGE)
        batches, total = np.array_split(order, math.ceil(len(order) / size)), 0.0
        for number, batch in enumerate(batches):
            loss, gradient = self.model.gradient(
                self.data.samples, batch, self.state.weights, self._targets, 1 / self.scale
            )
            done = (epoch - 1 + number / len(batches)) / settings.epochs
            self._step(gradient, settings.rate * _FINAL_RATE_SHARE**done)
            total += loss
        return total / len(batches)

    def _step(self, gradient: Floats, rate: float) -> None:
        state = self.state
        gradient += self._penalty @ state.weights
        gradient[self._fixed] = 0
        state.steps += 1
        state.momentum += (1 - _MOMENTUM_DECAY) * (gradient - state.momentum)
        state.variance += (1 - _VARIANCE_DECAY) * (gradient * gradient - state.variance)
        spread = np.sqrt(state.variance / (1 - _VARIANCE_DECAY**state.steps))
        # The floor stops a weight that only the prior touches from being thrown about at full rate.
        floor = _PENALTY_UNIT / len(self.data.training)
        state.weights -= (
            rate / (1 - _MOMENTUM_DECAY**state.steps) * state.momentum / (spread + floor)
        )

    def _stretch(self) -> float:
        if not self.settings.pawn:
            return 1.0
        if (worth := scale.pawn_worth(self.data, self.model, self.state.best)) is None:
            return 1.0
        if not worth >= _LEAST_PAWN_WORTH:
            raise PlumblineError(
                f"the fit values a pawn at {worth:.0f}; are the labels for the side to move?"
            )
        return self.settings.pawn / worth

    def result(self, origin: dict[str, Any]) -> WeightSet:
        """The best weights in whole centipawns, stretched to make a pawn `settings.pawn`."""
        best, stretch = self.state.best, self._stretch()
        rounded = np.rint(np.nan_to_num(best * stretch, nan=1e9).clip(-1e9, 1e9)).astype(int)
        rounded[self._fixed] = best[self._fixed]
        details = {
            "data": self.data.origins,
            "scale": round(self.scale * stretch, 1),
            "epochs": self.state.best_epoch,
            "validation_loss": round(self.state.losses[self.state.best_epoch][1], 6),
        }
        return WeightSet(rounded[:, 0].tolist(), rounded[:, 1].tolist(), origin | details)
