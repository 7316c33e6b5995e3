"""Between centipawns and expected results, and what keeps a centipawn a hundredth of a pawn."""

import random

import chess
import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit

from engine.search.adjudication import WHITE_WON
from tuning.data import samples
from tuning.data.bulk import Samples, as_samples
from tuning.fit.dataset import Dataset, Floats
from tuning.fit.model import Model

# For data with no results to fit it to: a lead of this many centipawns scores 73%.
USUAL_SCALE = 130.0
_SCALE_RANGE = (20.0, 2000.0)
_MOST_FOR_SCALE = 500_000
_PAWNS_REMOVED = 4000


def expected(scores: Floats, scale: float) -> Floats:
    results: Floats = expit(scores.astype(np.float32) / np.float32(scale))
    return results


def results_of(rows: Samples) -> Floats:
    halves: Floats = rows["result"].astype(np.float32)
    return halves / np.float32(WHITE_WON)


def fit_scale(data: Dataset, model: Model) -> float:
    """The scale at which the data's scores, or else the model's, best predict its results."""
    rows = data.training.subsample(_MOST_FOR_SCALE)
    if len(rows := rows[rows["result"] != samples.NO_RESULT]) == 0:
        return USUAL_SCALE
    if len(scored := rows[rows["score"] != samples.UNSCORED]):
        scores, results = scored["score"], results_of(scored)
    else:
        scores, results = model.scores(rows), results_of(rows)
    best = minimize_scalar(
        lambda scale: np.mean((expected(scores, scale) - results) ** 2, dtype=np.float64),
        bounds=_SCALE_RANGE,
        method="bounded",
        options={"xatol": 0.05},
    )
    return round(float(best.x), 1)


def blend_targets(rows: Samples, scale: float, result_share: float) -> Floats:
    """A position with only one kind of label is given that one."""
    scores, results = rows["score"], rows["result"]
    share = np.where(scores == samples.UNSCORED, np.float32(1), np.float32(result_share))
    share[results == samples.NO_RESULT] = 0
    from_results = share * results / np.float32(WHITE_WON)
    blended: Floats = from_results + (1 - share) * expected(scores, scale)
    return blended.astype(np.float32)


def pawn_worth(data: Dataset, model: Model) -> float | None:
    """What taking a random pawn off the board typically costs its owner; `None` without pawns.

    The pawn's own weight would not do, since its worth is spread over many terms.
    """
    rng, pairs, signs = random.Random(0), bytearray(), []
    for board, _, _ in samples.split(data.training.subsample(_PAWNS_REMOVED).tobytes()):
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
