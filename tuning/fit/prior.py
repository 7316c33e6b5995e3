"""What to believe about a weight that the data says little of.

It is probably small, and in a table indexed by a count it is probably like its neighbours. The
second belief carries a curve on into counts that are too rare to fit, instead of back to zero.
A pair is probably like the others of the same two kinds at the same offset: its family. And a
feature is probably worth in one stage what it is in the others, so those are a family too.
"""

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

# The strengths of these pulls are relative to the pull towards zero in other tables, which is 1.
_COUNT_TABLE_PULL, _NEIGHBOUR_PULL, _PAIR_PULL, _FAMILY_PULL = 0.25, 2.0, 10.0, 4.0
# Hundreds of pairs move a score together, so each should move less than a feature does.
_FEATURE_PACE, _PAIR_PACE, _FAMILY_PACE = 2.0, 1.0, 1.0
# Most pairs are rare, and at full pace new data would wipe out what earlier data taught them.
_REFIT_PACE = 0.3
# Of a stage's departure from the family that it shares with the others.
_STAGE_PACE = 1.0
_PAIRS = slice(FIRST_PAIR_ROW, FIRST_FAMILY_ROW)
_PAIR_FAMILIES = slice(FIRST_FAMILY_ROW, FIRST_SHARED_ROW)


def rows_of(term: Term) -> NDArray[np.int64]:
    """In the term's shape, with a last axis for each slot's rows and then its family's."""
    slots = term.first + np.arange(term.size).reshape(*term.shape, 1)
    own = ROWS_PER_SLOT * slots + np.arange(ROWS_PER_SLOT)
    return np.concatenate([own, FIRST_SHARED_ROW + slots], -1)


def fixed_rows() -> NDArray[np.int64]:
    return np.concatenate([rows_of(term).ravel() for term in TERMS if term.fixed])


def paces(start: Floats) -> Floats:
    pace = np.full(ROWS, _FEATURE_PACE, np.float32)
    pace[_PAIRS], pace[_PAIR_FAMILIES] = _PAIR_PACE, _FAMILY_PACE
    pace[:FIRST_PAIR_ROW:PARTS] = _STAGE_PACE
    if start[FIRST_PAIR_ROW:].any():
        pace[FIRST_PAIR_ROW:FIRST_SHARED_ROW] *= _REFIT_PACE
    pace[fixed_rows()] = 0
    return pace


def families() -> NDArray[np.int64]:
    """For each row, that of its family or 0."""
    places = terms.ENEMY_PAIR.shape[0]
    high, low = np.tril_indices(places, -1)
    own, enemy = np.divmod(np.arange(places**2), places)
    kinds = np.concatenate([2 * _relation(low, high), 2 * _relation(own, enemy) + 1])
    family = np.zeros(ROWS, np.int64)
    family[FIRST_PAIR_ROW:MEMBER_ROWS] = FIRST_FAMILY_ROW + np.unique(kinds, return_inverse=True)[1]
    assert family.max() < FIRST_SHARED_ROW
    # Only a stage's first row has the same contexts as the others'.
    firsts = np.arange(0, FIRST_PAIR_ROW, PARTS)
    family[firsts] = FIRST_SHARED_ROW + firsts // ROWS_PER_SLOT
    return family


def _relation(first: NDArray[np.int64], second: NDArray[np.int64]) -> NDArray[np.int64]:
    """One number for two pieces' types and their offset, to either side."""
    ranks, files = (second >> 3 & 7) - (first >> 3 & 7), abs((second & 7) - (first & 7))
    number: NDArray[np.int64] = ((6 * (first >> 6) + (second >> 6)) * 15 + ranks + 7) * 8 + files
    return number


def penalty_matrix() -> Any:
    """The sparse matrix P for which the penalty on a column of weights w is w P w."""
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
    # Left free, material takes up whatever the other tables have in common.
    pull[rows_of(terms.MATERIAL)] = 0
    differences = identity[np.concatenate(later)] - identity[np.concatenate(earlier)]
    matrix = sparse.diags_array(pull) + _NEIGHBOUR_PULL * differences.T @ differences
    return sparse.csr_array(matrix, dtype=np.float32)
