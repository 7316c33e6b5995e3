"""Conversions between a `WeightSet` and the fitter's matrix of weights in centipawns."""

from typing import Any

import numpy as np

from engine.errors import PlumblineError
from engine.evaluation.weight_layout import MAX_PAIR_WEIGHT, MAX_WEIGHT, STEPS_PER_CENTIPAWN
from engine.weights import WeightSet, material_only
from tuning.fit import prior
from tuning.fit.dataset import Floats
from tuning.fit.kernels import FIRST_PAIR_ROW, WIDTH


def as_rows(weights: WeightSet) -> Floats:
    steps = np.frombuffer(weights.buffer, np.int16).reshape(-1, WIDTH)
    return steps.astype(np.float32) / np.float32(STEPS_PER_CENTIPAWN)


def as_weight_set(rows: Floats, origin: dict[str, Any], is_plain: bool = False) -> WeightSet:
    """Round the fitter's weights to the engine's integer weights.

    A piece-pair weight beyond its limit is clipped. Any other weight beyond its limit is an error.
    If `is_plain` is set (for `tune --terms`), weights are rounded to whole centipawns. Otherwise,
    the weights of the known endings, which are never fitted, are set to their fixed values.
    """
    if is_plain:
        rows = np.rint(rows)
    else:
        rows, fixed = rows.copy(), prior.fixed_rows()
        fixed = fixed[fixed < FIRST_PAIR_ROW]
        rows[fixed] = as_rows(material_only())[fixed]
    rows[FIRST_PAIR_ROW:] = rows[FIRST_PAIR_ROW:].clip(-MAX_PAIR_WEIGHT, MAX_PAIR_WEIGHT)
    if not np.abs(rows).max() <= MAX_WEIGHT:
        raise PlumblineError(f"the fit has a weight beyond {MAX_WEIGHT}, which could overflow")
    steps = np.rint(rows * STEPS_PER_CENTIPAWN).astype(np.int16)
    return WeightSet(steps.tobytes(), origin, is_plain)
