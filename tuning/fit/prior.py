"""Regularisation: what to believe about a weight that the data says little of.

It is probably small, and in a table indexed by a count it is probably like its neighbours. The
second belief carries a curve on into counts that are too rare to fit, instead of back to zero.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from engine.evaluation import terms
from engine.evaluation.declaration import TERMS, Term

# Against a pull of 1 towards zero in other tables.
_COUNT_TABLE_PULL, _NEIGHBOUR_PULL = 0.25, 2.0


def _slots(term: Term) -> NDArray[np.int64]:
    return np.arange(term.first, term.first + term.size).reshape(term.shape)


def fixed_slots() -> NDArray[np.int64]:
    return np.concatenate([_slots(term).ravel() for term in TERMS if term.fixed])


def penalty_matrix() -> Any:
    """The sparse matrix P for which the penalty on a column of weights w is w P w."""
    size = terms.SLOT_COUNT
    pull, identity = np.ones(size), sparse.eye_array(size, format="csr")
    steps = []
    for term in TERMS:
        for number, axis in enumerate(term.axes):
            if axis.is_count:
                slots = np.moveaxis(_slots(term), number, 0)
                steps.append(identity[slots[1:].ravel()] - identity[slots[:-1].ravel()])
                pull[slots] = _COUNT_TABLE_PULL
    # Left free, material takes up whatever the other tables have in common.
    pull[_slots(terms.MATERIAL)] = 0
    differences = sparse.vstack(steps)
    matrix = sparse.diags_array(pull) + _NEIGHBOUR_PULL * differences.T @ differences
    return sparse.csr_array(matrix, dtype=np.float32)
