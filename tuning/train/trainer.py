"""The training loop: play a round of games, fit to its positions once, and discard them.

The result is a running average of the weights, which cancels most of the noise of the gradient
steps. So the result is usable at any point of a run, even before the learning rate reaches zero.
The next round of games is played with the averaged weights, so the new data includes positions that
those weights evaluate wrongly.
"""

import hashlib
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engine.weights import WeightSet
from tuning.data.bulk import Samples
from tuning.datagen.run import Datagen
from tuning.fit import prior, scale
from tuning.fit.checkpoint import FitState, load_state, save_state
from tuning.fit.dataset import DataSplit
from tuning.fit.descent import Descent
from tuning.fit.model import Model
from tuning.fit.rows import as_rows, as_weight_set
from tuning.fit.settings import StreamSettings
from tuning.runs.identity import digest
from tuning.runs.jobs import Workers
from tuning.runs.resuming import Start
from tuning.train.stream import play_round

# Each round of games is shuffled in memory, at 32 bytes a position. A short run has smaller rounds.
_LARGEST_ROUND, _FEWEST_ROUNDS = 4_000_000, 10
_MOST_HELD_OUT = 500_000
# The running average covers roughly this most recent fraction of the positions seen so far.
_AVERAGED_SHARE = 1 / 6
# Starting weights from an earlier fit are already good, and full-size steps would only add noise to
# them. So the learning rate is reduced as if they had already been trained on this many positions.
# This shrinks the first steps of a long run, and all the steps of a short run.
_HEAD_START = 100_000_000


class Round(NamedTuple):
    """The state of a run after one round of playing and fitting. Round 0 is the start."""

    positions: int
    held_out_loss: float
    weights: WeightSet


def round_size(positions: int) -> int:
    return -(-positions // max(-(-positions // _LARGEST_ROUND), _FEWEST_ROUNDS))


def play_held_out(
    games: Datagen, start: WeightSet, settings: StreamSettings, workers: Workers
) -> Samples:
    """Play the validation games. They count as round 0, and are never trained on."""
    return play_round(games, 0, start, min(round_size(settings.positions), _MOST_HELD_OUT), workers)


class Trainer:
    def __init__(
        self,
        games: Datagen,
        start: WeightSet,
        settings: StreamSettings,
        held_out: Samples,
        threads: int,
    ) -> None:
        self._games, self._settings, self._held_out = games, settings, DataSplit.of_all(held_out)
        identity, held_digest = games.identity(), hashlib.sha256(held_out.tobytes()).hexdigest()
        self._job = digest(identity.settings, identity.contents, settings, held_digest)
        typical, rows = self._held_out.subsample(Model.TYPICAL_POSITIONS), as_rows(start)
        model = Model(threads, typical, settings.positions)
        model.set_weights(rows)
        self._judge = Model(threads, typical, settings.positions)  # It tests the averaged weights.
        self._pawn = scale.pawn_value(self._held_out, model)
        self._scale = self._held_out_loss(start).scale
        # A run that is continued with `skip` keeps the rates of its first part.
        began_unfitted = settings.skip and start.origin.get("head_start") == 0
        self._head_start = _HEAD_START if prior.has_pairs(rows) and not began_unfitted else 0
        self._descent = Descent(
            model, prior.rates(), self._scale, settings.positions, settings.regularisation
        )
        self._state = FitState(model.own, model.learners["variance"], model.basis, rows)
        self._state.seen = settings.skip

    def resume(self, checkpoint: Path, start: Start) -> None:
        load_state(self._state, checkpoint, self._job, start)
        self._descent.model.adopt()

    def run(
        self,
        workers: Workers,
        checkpoint: Path,
        origin: dict[str, Any],
        on_progress: Callable[[int], None],
    ) -> Iterator[Round]:
        """Yield the state at the start, and again after each round has been checkpointed."""
        state, total = self._state, self._settings.positions
        latest = self._averaged(origin)
        yield latest
        while size := min(round_size(total), total - state.seen):
            positions = play_round(
                self._games,
                1 + math.ceil(state.seen / round_size(total)),
                latest.weights,
                size,
                workers,
                lambda played: on_progress(state.seen + played),
            )
            self._learn(positions)
            latest = self._averaged(origin)
            save_state(state, self._job, checkpoint)
            yield latest

    def _learn(self, positions: Samples) -> None:
        """Make one pass over the positions, and update the running average of the weights."""
        state, size = self._state, self._descent.chunk_size
        for at in range(0, len(positions), size):
            chunk = positions[at : at + size]
            self._descent.learn(chunk, scale.score_targets(chunk), self._rate_at)
            state.seen += len(chunk)
            share = np.float32(min(len(chunk) / (_AVERAGED_SHARE * state.seen), 1))
            state.best += share * (self._descent.model.weights() - state.best)

    def _rate_at(self, index: int) -> float:
        """Return the learning rate at this index of the next chunk.

        The rate falls to zero at the end of the run. Adagrad divides each step by the root of the
        squared gradients that it has summed. That sum lacks the positions of the head start and
        the skipped ones, so the rate is reduced by the root of the share that it does hold.
        """
        seen, total = self._state.seen + index, self._settings.positions
        summed_share = (seen + 1 - self._settings.skip) / (seen + 1 + self._head_start)
        run_share = total / (total + self._head_start)
        return self._settings.rate * (1 - seen / total) * math.sqrt(summed_share * run_share)

    def _averaged(self, origin: dict[str, Any]) -> Round:
        """Return the averaged weights, rounded to the engine's integers, with their loss.

        The weights are scaled so that a pawn keeps the value that it had at the start.
        """
        state = self._state
        self._judge.set_weights(state.best)
        pawn = scale.pawn_value(self._held_out, self._judge) if state.seen else None
        factor = self._pawn / pawn if pawn and self._pawn and min(pawn, self._pawn) > 0 else 1.0
        weights = as_weight_set(state.best * np.float32(factor), origin)
        fit = self._held_out_loss(weights)
        weights.origin = origin | {
            "positions": state.seen,
            "head_start": self._head_start,
            "scale": fit.scale,
            "validation_loss": round(fit.loss, 6),
        }
        return Round(state.seen, fit.loss, weights)

    def _held_out_loss(self, weights: WeightSet) -> scale.ScaleFit:
        """Return the held-out loss at the logistic scale that fits these weights best.

        Multiplying all weights by a constant therefore does not change the loss.
        """
        self._judge.set_weights(as_rows(weights))
        held_out = np.concatenate(list(self._held_out.chunks()))
        return scale.best_scale(self._judge.scores(held_out), scale.score_targets(held_out))
