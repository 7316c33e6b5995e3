"""The prior (regularisation) and the learning rates.

These matter most for a weight that rarely occurs in the data. The prior pulls each weight towards
zero. In a table that is indexed by a count, it also pulls each weight towards its neighbours, so
that the curve extends to counts that are too rare to fit.

Related weights form a family, which has a shared row (vector) of weights that is added to each
member. Piece pairs with the same two piece types and the same offset form one family. A feature's
weights in all game stages also form one.
"""

from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from engine.evaluation import terms
from engine.evaluation.declaration import TERMS, Term
from tuning.fit.dataset import Floats
from tuning.fit.kernels import (
    FIRST_FAMILY_ROW,
    FIRST_PAIR_ROW,
    FIRST_SHARED_ROW,
    MEMBER_ROWS,
    PARTS,
    ROWS,
    ROWS_PER_SLOT,
)

# These penalty strengths are relative to the pull towards zero in an ordinary table, which is 1.
_COUNT_TABLE_PULL, _NEIGHBOUR_PULL, _PAIR_PULL, _FAMILY_PULL = 0.25, 2.0, 10.0, 4.0
# Hundreds of piece-pair weights contribute to each score, so each should learn more slowly than a
# feature's weight.
_FEATURE_RATE, _PAIR_RATE, _FAMILY_RATE = 2.0, 1.0, 1.0
# The learning rate of the piece-pair weights is multiplied by this if they come from an earlier
# fit. Most pairs are rare, so at the full rate the new data would erase what that fit learned.
_REFIT_RATE = 0.3
# A feature's weight is a value that all game stages share, plus an offset for the current stage.
# This is the learning rate of the offsets.
_STAGE_RATE = 1.0
# A fit with `tune --terms` needs a high rate. It has few weights, and it starts from piece values
# alone, so each weight may have to change a lot.
_PLAIN_RATE = 8.0
_PAIRS = slice(FIRST_PAIR_ROW, FIRST_FAMILY_ROW)
_PAIR_FAMILIES = slice(FIRST_FAMILY_ROW, FIRST_SHARED_ROW)


def rows_of(term: Term) -> NDArray[np.int64]:
    """Return the row numbers of a term's weights, in an array of the term's shape plus one axis.

    The last axis lists a feature's rows for each game stage, and then the row that all stages
    share.
    """
    slots = term.first + np.arange(term.size).reshape(*term.shape, 1)
    own = ROWS_PER_SLOT * slots + np.arange(ROWS_PER_SLOT)
    return np.concatenate([own, FIRST_SHARED_ROW + slots], -1)


def fixed_rows() -> NDArray[np.int64]:
    return np.concatenate([rows_of(term).ravel() for term in TERMS if term.fixed])


def has_pairs(weights: Floats) -> bool:
    return bool(weights[FIRST_PAIR_ROW:].any())


def rates(slow_pairs: bool = False) -> Floats:
    """Return the learning rate's multiplier for each row of weights, in a fit of all terms."""
    rate = np.full(ROWS, _FEATURE_RATE, np.float32)
    rate[_PAIRS], rate[_PAIR_FAMILIES] = _PAIR_RATE, _FAMILY_RATE
    rate[:FIRST_PAIR_ROW:PARTS] = _STAGE_RATE
    if slow_pairs:
        rate[FIRST_PAIR_ROW:FIRST_SHARED_ROW] *= _REFIT_RATE
    rate[fixed_rows()] = 0
    return rate


def plain_rates(names: Collection[str]) -> Floats:
    """Return the learning rate's multiplier for each row of weights, for `tune --terms`.

    Only the named terms can change, and only in the weights that all game stages share.
    """
    rate = np.zeros(ROWS, np.float32)
    for term in TERMS:
        rate[rows_of(term)[..., -1]] = _PLAIN_RATE * (term.name in names)
    return rate


def families() -> NDArray[np.int64]:
    """For each row of weights, return the index of its family's shared row, or 0 if it has none.

    A family is a group of related rows, such as piece pairs with the same types and offset.
    """
    places = terms.ENEMY_PAIR.shape[0]
    high, low = np.tril_indices(places, -1)
    own, enemy = np.divmod(np.arange(places**2), places)
    kinds = np.concatenate([2 * _relation(low, high), 2 * _relation(own, enemy) + 1])
    family = np.zeros(ROWS, np.int64)
    family[FIRST_PAIR_ROW:MEMBER_ROWS] = FIRST_FAMILY_ROW + np.unique(kinds, return_inverse=True)[1]
    assert family.max() < FIRST_SHARED_ROW
    # A feature has `PARTS` rows in each game stage. Only the first can be in a family, because only
    # its weights have the same meaning in all stages.
    firsts = np.arange(0, FIRST_PAIR_ROW, PARTS)
    family[firsts] = FIRST_SHARED_ROW + firsts // ROWS_PER_SLOT
    return family


def _relation(first: NDArray[np.int64], second: NDArray[np.int64]) -> NDArray[np.int64]:
    """Encode two pieces' types and their offset as one number.

    Offsets that are left-right mirror images get the same number.
    """
    ranks, files = (second >> 3 & 7) - (first >> 3 & 7), abs((second & 7) - (first & 7))
    number: NDArray[np.int64] = ((6 * (first >> 6) + (second >> 6)) * 15 + ranks + 7) * 8 + files
    return number


def penalty_matrix() -> Any:
    """Return the sparse matrix P for which the penalty on a column of weights w is wᵀPw."""
    pull, identity = np.ones(ROWS), sparse.eye_array(ROWS, format="csr")
    pull[_PAIRS], pull[_PAIR_FAMILIES] = _PAIR_PULL, _FAMILY_PULL
    later, earlier = [], []
    for term in TERMS:
        for number, axis in enumerate(term.axes):
            if axis.is_count:
                rows = np.moveaxis(rows_of(term), number, 0)
                later.append(rows[1:].ravel())
                earlier.append(rows[:-1].ravel())
                pull[rows] = _COUNT_TABLE_PULL
    # Material has no penalty. So a value that a piece has on every square ends up in its material
    # weight, and not in the other tables.
    pull[rows_of(terms.MATERIAL)] = 0
    differences = identity[np.concatenate(later)] - identity[np.concatenate(earlier)]
    matrix = sparse.diags_array(pull) + _NEIGHBOUR_PULL * differences.T @ differences
    return sparse.csr_array(matrix, dtype=np.float32)
