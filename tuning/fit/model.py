"""The evaluation with fractional weights: its scores and its gradient, over many positions.

Features are traced afresh on every pass, which keeps memory to the size of the samples.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.board.position import Position
from engine.core import Engine
from engine.evaluation.tally import Trace
from engine.native.allocation import allocate
from engine.native.build import build_of
from engine.weights import material_only
from tuning.fit import kernels
from tuning.fit.dataset import Floats, Indices

# Work is always cut into this many parts, so that sums do not depend on the number of cores.
_PARTS = 4
_TRACED_AT_ONCE = 128


def _address(values: NDArray[Any]) -> Any:
    return values.ctypes.data


class _Part:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._positions = allocate(Position * _TRACED_AT_ONCE)
        self._traces = allocate(Trace * _TRACED_AT_ONCE)

    def _traced(self, samples: NDArray[Any], chosen: Indices) -> Iterator[tuple[int, int]]:
        """Fills the traces a stretch at a time, and gives each stretch's start and length."""
        samples_at, chosen_at = _address(samples), _address(chosen)
        for start in range(0, len(chosen), _TRACED_AT_ONCE):
            count = min(_TRACED_AT_ONCE, len(chosen) - start)
            kernels.unpack_samples(samples_at, chosen_at + 8 * start, count, self._positions)
            self._engine.trace_all(self._positions, count, self._traces)
            yield start, count

    def scores(self, samples: NDArray[Any], chosen: Indices, weights: Floats) -> Floats:
        scores = np.empty(len(chosen), np.float32)
        for start, count in self._traced(samples, chosen):
            kernels.score_traces(self._traces, count, _address(weights), _address(scores[start:]))
        return scores

    def gradient(
        self, samples: NDArray[Any], chosen: Indices, weights: Floats, targets: Floats, steep: float
    ) -> tuple[float, Floats]:
        loss, gradient, wanted = 0.0, np.zeros_like(weights), targets[chosen]
        wanted_at, arrays = _address(wanted), (_address(weights), _address(gradient))
        for start, count in self._traced(samples, chosen):
            loss += kernels.add_gradient(self._traces, count, wanted_at + 4 * start, steep, *arrays)
        return loss, gradient


class Model:
    """Weights are a float32 array with a row for each slot: middlegame, endgame."""

    def __init__(self, threads: int) -> None:
        build_of(kernels.PROGRAM).wait()
        engine = Engine(material_only(), hash_megabytes=1)
        self._parts = [_Part(engine) for _ in range(_PARTS)]
        self._pool = ThreadPoolExecutor(min(threads, _PARTS))

    def scores(self, samples: NDArray[Any], chosen: Indices, weights: Floats) -> Floats:
        """Centipawns for White."""
        shares = self._pool.map(
            lambda part, share: part.scores(samples, share, weights),
            self._parts,
            np.array_split(chosen, _PARTS),
        )
        return np.concatenate(list(shares))

    def gradient(
        self, samples: NDArray[Any], chosen: Indices, weights: Floats, targets: Floats, steep: float
    ) -> tuple[float, Floats]:
        """The mean squared error in expected result, and its gradient."""
        shares = self._pool.map(
            lambda part, share: part.gradient(samples, share, weights, targets, steep),
            self._parts,
            np.array_split(chosen, _PARTS),
        )
        losses, gradients = zip(*shares, strict=True)
        return sum(losses) / len(chosen), np.sum(gradients, axis=0) / np.float32(len(chosen))
