"""The evaluation with floating-point weights that can be fitted, computed on several threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from engine.evaluation import terms
from engine.evaluation.contexts import ENDGAME, IN_STAGE, LANES, MIDDLEGAME, STAGE_COUNT, WHOLE
from engine.evaluation.weight_layout import PLAIN, STANDARD, WITH_RETIRED
from engine.native.allocation import allocate
from engine.native.build import build_of
from tuning.data.bulk import Samples, address
from tuning.fit import kernels
from tuning.fit.dataset import Floats
from tuning.fit.kernels import FIRST_PAIR_ROW, MEMBER_ROWS, MEMBER_WORDS, ROWS, WIDTH
from tuning.fit.prior import rows_of

T = TypeVar("T")

# A context is a number from the position, such as whether a side has the move, that multiplies its
# own set of weights. The gain is how fast those weights learn, relative to the weights that apply
# in every position. On a small data set they would fit only noise, so the gain is interpolated
# between the two `_CONTEXT_GAINS` as the set grows from 10^4 to 10^6.5 positions.
_POWERS_OF_TEN, _CONTEXT_GAINS = (4, 6.5), (0.1, 0.45)
_PLAIN_GAIN = 0.8
# Each context is divided by its standard deviation. This amount is added to the variance first, so
# that a context that hardly varies in the data is not magnified too much.
_LEAST_VARIANCE = 0.005
# The bitset of updated rows is divided into blocks of this many 64-bit words. The blocks go to the
# threads in rotation, which balances the load: some terms are updated far more often than others.
_BLOCK_WORDS = 16


class Model:
    """The weights being fitted, in a basis that makes the contexts uncorrelated.

    A context is a number from the position, such as the game phase, that multiplies weights.
    Contexts are correlated (queens are common in the middlegame), which slows gradient descent. So
    the model fits weights for linear combinations of them that are uncorrelated in the `typical`
    positions, and `basis` converts back to real weights. `positions` is the size of the training
    set.
    """

    TYPICAL_POSITIONS = 50_000  # This many positions are enough to estimate the basis.

    def __init__(
        self, threads: int, typical: Samples, positions: int, is_plain: bool = False
    ) -> None:
        build_of(kernels.PROGRAM).wait()
        self._is_plain = is_plain
        self._threads, self._pool = threads, ThreadPoolExecutor(threads)
        self._params = allocate(kernels.FitParameters)
        self._scratches = allocate(kernels.Scratch * threads)
        self.own = np.frombuffer(self._params.own, np.float32).reshape(ROWS, WIDTH)
        self.learners = np.frombuffer(self._params.learners, np.dtype(kernels.Learner))
        self.basis = np.frombuffer(self._params.basis, np.float32).reshape(-1, LANES, LANES)
        self._merged = np.frombuffer(self._params.merged, np.float32).reshape(ROWS, WIDTH)
        words = np.arange(MEMBER_WORDS)
        self._words = [words[words // _BLOCK_WORDS % threads == n] for n in range(threads)]
        self._family_words = np.arange(MEMBER_WORDS, ROWS // 64)
        gain = float(np.interp(np.log10(positions), _POWERS_OF_TEN, _CONTEXT_GAINS))
        self.basis[:] = _bases(*self._contexts(typical), _PLAIN_GAIN if is_plain else gain)
        if is_plain:  # A plain evaluation has only middlegame and endgame weights.
            self.basis[:, :, ENDGAME + 1 :] = 0

    def _contexts(self, samples: Samples) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """Return each side's vector of weight multipliers in each position, and the game stage."""
        values = np.empty((2 * len(samples), LANES), np.int16)
        stages = np.empty(len(values), np.int64)
        kernels.read_contexts(
            self._scratches[0], address(samples), len(samples), address(values), address(stages)
        )
        return values / WHOLE, stages

    def set_weights(self, centipawns: Floats) -> None:
        """Load weights that are in centipawns. This is the inverse of `weights`.

        The model fits its weights in other coordinates, so they are multiplied by the inverse of
        the matrix `basis`.
        """
        self.own[:] = 0
        self.own[:MEMBER_ROWS] = transformed(centipawns, np.linalg.pinv(self.basis.astype(float)))
        self.adopt()

    def adopt(self) -> None:
        """Update the evaluation mode and `_merged` after new weights were written to `own`.

        Retired terms, which remain only for older weights files, are fitted only if they already
        have non-zero weights.
        """
        with_retired = any(self.own[rows_of(term)].any() for term in terms.RETIRED)
        self._params.mode = PLAIN if self._is_plain else WITH_RETIRED if with_retired else STANDARD
        self.merge()

    def weights(self) -> Floats:
        self.merge()
        return transformed(self._merged[:MEMBER_ROWS], self.basis)

    def merge(self) -> None:
        """Recompute `_merged`: each row of `own`, plus the row that it shares with related rows.

        Call this after changing `own` from outside the model.
        """
        families = self.learners["family"]
        np.add(self.own, self.own.take(families, 0) * (families > 0)[:, None], out=self._merged)

    def _on_each_thread(self, work: Callable[[int], T]) -> list[T]:
        others = [self._pool.submit(work, thread) for thread in range(1, self._threads)]
        return [work(0), *(other.result() for other in others)]

    def _share(self, thread: int, count: int) -> slice:
        return slice(count * thread // self._threads, count * (thread + 1) // self._threads)

    def scores(self, samples: Samples) -> Floats:
        """Return each position's score for White, in centipawns."""
        scores = np.empty(len(samples), np.float32)

        def work(thread: int) -> None:
            share, scratch = self._share(thread, len(samples)), self._scratches[thread]
            mine, out = samples[share], scores[share]
            kernels.score_samples(scratch, self._params, address(mine), len(mine), address(out))

        self._on_each_thread(work)
        return scores

    def learn(self, samples: Samples, targets: Floats, scale: float, rate: float) -> float:
        """Take one step on a batch, and return its summed squared error in expected result."""

        def work(thread: int) -> int:
            share, scratch = self._share(thread, len(samples)), self._scratches[thread]
            mine, wanted = samples[share], address(targets[share])
            return kernels.add_gradient(
                scratch, self._params, address(mine), len(mine), wanted, scale
            )

        loss = sum(self._on_each_thread(work))
        self._on_each_thread(lambda thread: self._descend(thread, self._words[thread], rate))
        self._descend(0, self._family_words, rate)
        return loss / kernels.LOSS_STEPS

    def _descend(self, thread: int, words: NDArray[np.int64], rate: float) -> None:
        kernels.descend(
            self._scratches, self._threads, thread, self._params, address(words), len(words), rate
        )


def transformed(rows: Floats, matrices: NDArray[Any]) -> Floats:
    """Multiply each feature's weight vector for each game stage by that stage's matrix.

    The weights of piece pairs use the top-left `WIDTH` x `WIDTH` block, which is the same in all
    the matrices.
    """
    by_stage = rows[:FIRST_PAIR_ROW].reshape(-1, STAGE_COUNT, LANES)
    features = np.einsum("tij,stj->sti", matrices, by_stage)
    pairs = np.einsum("ij,sj->si", matrices[0, :WIDTH, :WIDTH], rows[FIRST_PAIR_ROW:])
    return np.concatenate([features.reshape(-1, WIDTH), pairs]).astype(np.float32)


def _bases(
    contexts: NDArray[np.float64], stages: NDArray[np.int64], gain: float
) -> NDArray[np.float64]:
    """Return, for each game stage, the matrix (basis) that makes its contexts uncorrelated.

    The top-left `WIDTH` x `WIDTH` block is the same in every stage. It applies to the weights that
    all stages share, such as those of piece pairs, so it must not depend on the stage.
    """
    # Each game stage gets one extra sample, which is 1 at `MIDDLEGAME` and 0 elsewhere, so that no
    # stage is without data.
    plain = np.eye(1, LANES, MIDDLEGAME)
    seen = [np.vstack([plain, contexts[stages == stage]]) for stage in range(STAGE_COUNT)]
    bases = np.array(
        [_uncorrelated_basis(x[:, : len(IN_STAGE[n])], gain) for n, x in enumerate(seen)]
    )
    bases[:, :WIDTH, :WIDTH] = _uncorrelated_basis(contexts[:, :WIDTH], gain)[:WIDTH, :WIDTH]
    return bases


def _uncorrelated_basis(contexts: NDArray[np.float64], gain: float) -> NDArray[np.float64]:
    """Return a matrix that makes the columns of `contexts` uncorrelated (Cholesky whitening).

    The whitening matrix is triangular, so that no new column depends on a later column. The first
    new column is the sum of the middlegame and endgame shares, which is constant.
    """
    count = contexts.shape[1]
    mixing, is_later = np.eye(count), np.arange(count) > 0
    mixing[ENDGAME, MIDDLEGAME] = 1
    mixed = contexts @ mixing
    moments = np.einsum("si,sj->ij", mixed, mixed) / len(mixed) + np.diag(
        _LEAST_VARIANCE * is_later
    )
    whitening = np.triu(np.linalg.inv(np.linalg.cholesky(moments)).T)
    basis = np.eye(LANES)
    basis[:count, :count] = mixing @ whitening * np.where(is_later, gain, 1)
    return basis.round(4)
