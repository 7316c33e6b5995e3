"""Converting centipawns to expected results, and measuring what a pawn is worth."""

import random
from typing import NamedTuple

import chess
import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit

from engine.search.adjudication import WHITE_WON
from tuning.data import samples
from tuning.data.bulk import Samples, as_samples
from tuning.fit.dataset import Dataset, DataSplit, Floats
from tuning.fit.model import Model

# The scale is the score in centipawns at which the expected result is 73%. This default is used for
# data without game results.
USUAL_SCALE = 130.0
_SCALE_RANGE = (20.0, 2000.0)
_MOST_FOR_SCALE = 500_000
_PAWNS_REMOVED = 4000


class ScaleFit(NamedTuple):
    scale: float
    loss: float


def expected(scores: Floats, scale: float) -> Floats:
    results: Floats = expit(scores.astype(np.float32) / np.float32(scale))
    return results


def loss(scores: Floats, targets: Floats, scale: float) -> float:
    """Return the mean squared error of the results that the scores predict."""
    return float(np.mean((expected(scores, scale) - targets) ** 2, dtype=np.float64))


def results_of(rows: Samples) -> Floats:
    halves: Floats = rows["result"].astype(np.float32)
    return halves / np.float32(WHITE_WON)


def score_targets(rows: Samples) -> Floats:
    """Return the expected results for positions that are labelled with a score alone."""
    return expected(rows["score"], USUAL_SCALE)


def best_scale(scores: Floats, targets: Floats) -> ScaleFit:
    best = minimize_scalar(
        lambda scale: loss(scores, targets, scale),
        bounds=_SCALE_RANGE,
        method="bounded",
        options={"xatol": 0.05},
    )
    return ScaleFit(round(float(best.x), 1), float(best.fun))


def fit_scale(data: Dataset, model: Model) -> float:
    """Find the logistic curve's scale at which the scores best predict the game results.

    The scores come from the data's labels, or from the model if the data has no scores.
    """
    rows = data.training.subsample(_MOST_FOR_SCALE)
    if len(rows := rows[rows["result"] != samples.NO_RESULT]) == 0:
        return USUAL_SCALE
    if len(scored := rows[rows["score"] != samples.UNSCORED]):
        return best_scale(scored["score"], results_of(scored)).scale
    return best_scale(model.scores(rows), results_of(rows)).scale


def blend_targets(rows: Samples, scale: float, result_share: float) -> Floats:
    """Blend each position's game result with its score. If it has only one of them, use that."""
    scores, results = rows["score"], rows["result"]
    share = np.where(scores == samples.UNSCORED, np.float32(1), np.float32(result_share))
    share[results == samples.NO_RESULT] = 0
    from_results = share * results / np.float32(WHITE_WON)
    blended: Floats = from_results + (1 - share) * expected(scores, scale)
    return blended.astype(np.float32)


def pawn_value(positions: DataSplit, model: Model) -> float | None:
    """Measure a pawn's value by removing a random pawn from each of many positions.

    Return the median drop in the score of the pawn's owner, or `None` if no position has at least
    two pawns. The pawn's material weight is not a good measure, since a pawn's value is spread over
    many terms.
    """
    rng, pairs, signs = random.Random(0), bytearray(), []
    for board, _, _ in samples.split(positions.subsample(_PAWNS_REMOVED).tobytes()):
        if board.pawns.bit_count() > 1:
            pairs += samples.pack(board)
            square = rng.choice(list(chess.SquareSet(board.pawns)))
            signs.append(1 if board.color_at(square) == chess.WHITE else -1)
            board.remove_piece_at(square)
            board.ep_square = None
            pairs += samples.pack(board)
    if not signs:
        return None
    scores = model.scores(as_samples(bytes(pairs)))
    return float(np.median((scores[0::2] - scores[1::2]) * signs))
