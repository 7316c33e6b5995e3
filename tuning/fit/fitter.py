"""The fit of `tune`: epochs over a fixed data set, until the validation loss stops improving."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from engine.errors import PlumblineError
from engine.evaluation import terms
from engine.evaluation.contexts import ENDGAME, LANES, MIDDLEGAME, STAGE_COUNT
from engine.weights import WeightSet, material_only
from tuning.data.bulk import Samples
from tuning.fit import prior, scale
from tuning.fit.checkpoint import FirstFormat, FitState, load_state, save_state
from tuning.fit.dataset import Dataset, Floats, Indices
from tuning.fit.descent import Descent
from tuning.fit.kernels import FIRST_PAIR_ROW
from tuning.fit.model import Model
from tuning.fit.rows import as_rows, as_weight_set
from tuning.fit.settings import Settings
from tuning.migration import slots_1_2
from tuning.runs.appending import set_aside
from tuning.runs.identity import digest
from tuning.runs.resuming import Start

_CHUNKS_PER_SAVE = 32
_LEAST_PAWN_VALUE = 10
# The result is a weighted average of the starting weights and the fitted weights. Each of these
# values is tried as the share of the fitted weights.
_SHARES = np.linspace(1, 0.3, 8, dtype=np.float32)


class Fitter:
    """Fits weights to a data set.

    If `settings.terms` is set, only those evaluation terms are fitted. `start` must then hold plain
    weights, which are one middlegame and one endgame weight for each feature.
    """

    def __init__(self, data: Dataset, start: WeightSet, settings: Settings, threads: int) -> None:
        self.data, self.settings, self._start = data, settings, start
        count, weights = len(data.training), as_rows(start)
        typical = data.training.subsample(Model.TYPICAL_POSITIONS)
        self.model = model = Model(threads, typical, count, start.is_plain)
        model.set_weights(weights)
        self._first_scores = self._validation_scores()
        self.scale = scale.fit_scale(data, model)
        if start.is_plain:
            rates = prior.plain_rates(settings.terms)
        else:
            rates = prior.rates(slow_pairs=prior.has_pairs(weights))
        self._descent = Descent(model, rates, self.scale, count, settings.regularisation)
        self.state = FitState(model.own, model.learners["variance"], model.basis, weights)

    def run(self, checkpoint: Path, start: Start = Start.UNSPECIFIED) -> Iterator[float]:
        """Run the fit, saving checkpoints regularly, and yield the number of epochs done so far."""
        state, count = self.state, len(self.data.training)
        # Empty settings are left out of the digest, so that old checkpoints still match after a new
        # setting is added.
        settings = {name: x for name, x in self.settings._asdict().items() if x != ()}
        job = digest([x["sha256"] for x in self.data.origins], count, self._start.digest, settings)
        if checkpoint.exists() and start is Start.FRESH:
            set_aside(checkpoint)
        elif checkpoint.exists():
            self._resume(load_state(state, checkpoint, job, start))
        if not state.losses:
            some = self.data.training.subsample(len(self.data.validation))
            training = scale.loss(self.model.scores(some), self._targets(some), self.scale)
            state.losses.append((training, self._best_mixture()[0]))
        while (epoch := len(state.losses)) <= self.settings.epochs:
            if epoch - state.best_epoch > self.settings.patience:
                return
            for chunk in self._train(epoch):
                if chunk % _CHUNKS_PER_SAVE == 0:
                    save_state(state, job, checkpoint)
                yield epoch - 1 + state.seen / count
            self._close_epoch()
            save_state(state, job, checkpoint)
            yield epoch

    def _resume(self, old: FirstFormat | None) -> None:
        if old:
            self.model.set_weights(_from_tapered(old.weights))
            self.state.best, self.state.losses = _from_tapered(old.best), old.losses
        self.model.adopt()

    def _close_epoch(self) -> None:
        state, (loss, share) = self.state, self._best_mixture()
        state.losses.append((state.error / state.seen, loss))
        state.seen, state.error = 0, 0.0
        if state.best_epoch == len(state.losses) - 1:
            first = as_rows(self._start)
            state.best = first + share * (self.model.weights() - first)

    def _targets(self, samples: Samples) -> Floats:
        return scale.blend_targets(samples, self.scale, self.settings.result_share)

    def _validation_scores(self) -> Floats:
        return np.concatenate([self.model.scores(x) for x in self.data.validation.chunks()])

    def _best_mixture(self) -> tuple[float, float]:
        """Find the best weighted average of the starting weights and the fitted weights.

        Return the average's validation loss, and the share of the fitted weights in it. Fitting to
        new data erases some of what the starting weights learned from their own data. The two sets
        of weights therefore make different errors, and their average can be better than either.
        """
        targets = np.concatenate([self._targets(x) for x in self.data.validation.chunks()])
        first, change = self._first_scores, self._validation_scores() - self._first_scores
        return min((scale.loss(first + x * change, targets, self.scale), x) for x in _SHARES)

    def _train(self, epoch: int) -> Iterator[int]:
        """Finish an epoch. After each chunk, yield the number of chunks done in this call."""
        state, count, size = self.state, len(self.data.training), self._descent.chunk_size

        def rate_at(index: int) -> float:
            epochs_done = epoch - 1 + (state.seen + index) / count
            return self.settings.rate * (1 - epochs_done / self.settings.epochs)

        for done, start in enumerate(range(state.seen, count, size), 1):
            turns = np.arange(start, min(start + size, count))
            chunk = self.data.training.take(shuffled(turns, count, self.settings.seed, epoch))
            state.error += self._descent.learn(chunk, self._targets(chunk), rate_at)
            state.seen += len(chunk)
            yield done

    def _pawn_factor(self) -> float:
        """Return the factor for the weights that makes a pawn worth `settings.pawn` centipawns.

        The factor is 1 if that setting is 0, if the material weights were not fitted, or if a
        pawn's value cannot be measured.
        """
        self.model.set_weights(self.state.best)
        fitted = self.settings.terms
        if not self.settings.pawn or fitted and terms.MATERIAL.name not in fitted:
            return 1.0
        if (value := scale.pawn_value(self.data.training, self.model)) is None:
            return 1.0
        if not value >= _LEAST_PAWN_VALUE:
            raise PlumblineError(
                f"the fit values a pawn at {value:.0f}; are the labels for the side to move?"
            )
        return self.settings.pawn / value

    def result(self, origin: dict[str, Any]) -> WeightSet:
        """Return the best weights, scaled so that a pawn is worth `settings.pawn`.

        The model keeps the unscaled weights.
        """
        factor = self._pawn_factor()
        details = {
            "data": self.data.origins,
            "scale": round(self.scale * factor, 1),
            "epochs": self.state.best_epoch,
            "validation_loss": round(self.state.losses[self.state.best_epoch][1], 6),
        }
        rows = self.state.best * np.float32(factor)
        return as_weight_set(rows, origin | details, self._start.is_plain)


def _from_tapered(tapered: Floats) -> Floats:
    """Convert release 1.2's middlegame and endgame weights to the fitter's current layout."""
    rows = np.zeros_like(as_rows(material_only()))
    features = rows[:FIRST_PAIR_ROW].reshape(-1, STAGE_COUNT, LANES)
    in_every_stage = np.ix_(slots_1_2(), range(STAGE_COUNT), [MIDDLEGAME, ENDGAME])
    features[in_every_stage] = tapered[:, None]
    return rows


def shuffled(turns: Indices, count: int, seed: int, epoch: int) -> Indices:
    """Return the index of the position to visit at each step (`turns`) of an epoch.

    This shuffles without building a permutation in memory: a stride that is coprime with `count`
    visits every position exactly once.
    """
    rng = np.random.default_rng([seed, epoch])
    stride = int(rng.integers(count // 4, count // 2 + 1))
    while math.gcd(stride, count) != 1:
        stride += 1
    return (int(rng.integers(count)) + turns * stride) % count
