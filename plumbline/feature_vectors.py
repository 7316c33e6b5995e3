"""The evaluation as a dot product of a position's sparse feature vector and a weight vector.

A term (such as mobility) has several cases (such as a rook with 5 squares). A context is a property
of the position, such as the game phase, that multiplies a weight. There is one column for each
combination of term, case and context. A position's entry in a column is White's count times White's
context value, minus the same product for Black. The entry is scaled down if the ending is drawish.
"""

import array
import bisect
import functools
import itertools
import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.board.pieces import BLACK, WHITE
from engine.errors import PlumblineError
from engine.evaluation.contexts import IN_STAGE, PAIR_LANES, WHOLE
from engine.evaluation.declaration import PAIR_TERMS, TERMS, Term
from engine.evaluation.trace import FULL_SCALE, Trace, TraceEntry
from engine.evaluation.weight_layout import STEPS_PER_CENTIPAWN
from engine.weights.sets import REGIONS, WeightSet

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


class _Block(NamedTuple):
    """The feature vector's columns for one evaluation term, such as mobility.

    They are ordered by case (such as "rook, 5 squares"), and then by context, which is the property
    of the position that multiplies the weight (such as "middlegame").
    """

    term: Term
    contexts: list[str]

    @property
    def size(self) -> int:
        return self.term.size * len(self.contexts)


_BLOCKS = [_Block(x, [*filter(None, REGIONS[x.name].contexts)]) for x in (*TERMS, *PAIR_TERMS)]
*_BLOCK_STARTS, COLUMN_COUNT = itertools.accumulate((x.size for x in _BLOCKS), initial=0)
_BLOCK_INDEX = {block.term.name: index for index, block in enumerate(_BLOCKS)}
*_STAGE_STARTS, _SLOT_WIDTH = itertools.accumulate(map(len, IN_STAGE), initial=0)
_FIRST_PAIR_COLUMN = _BLOCK_STARTS[len(TERMS)]
_ENTRY = np.dtype(TraceEntry)


def column_name(column: int) -> str:
    """Return a name such as `mobility[rook, 5 squares] early/middlegame`."""
    index = bisect.bisect_right(_BLOCK_STARTS, column) - 1
    case, lane = divmod(column - _BLOCK_STARTS[index], len(_BLOCKS[index].contexts))
    return f"{_case_name(index, case)} {_BLOCKS[index].contexts[lane]}"


@functools.cache
def _case_name(index: int, case: int) -> str:
    term = _BLOCKS[index].term
    return f"{term.name}[{term.describe(term.first + case)}]"


@functools.cache
def _cases_by_name(index: int) -> dict[str, int]:
    return {_case_name(index, case): case for case in range(_BLOCKS[index].term.size)}


class FeatureWeights(Mapping[str, float]):
    """Maps a feature's name to its weight in centipawns. `vector` holds the weights by column."""

    def __init__(self, weights: WeightSet) -> None:
        steps, parts = np.asarray(weights.steps), []
        for block in _BLOCKS:
            region = REGIONS[block.term.name]
            rows = steps[region.rows].reshape(-1, region.width)
            parts.append(rows[:, list(map(bool, region.contexts))].ravel())
        self.vector: Floats = np.concatenate(parts) / STEPS_PER_CENTIPAWN
        self.vector.flags.writeable = False

    def name(self, column: int) -> str:
        if not 0 <= column < COLUMN_COUNT:
            raise ValueError(f"a column must be from 0 to {COLUMN_COUNT - 1}, not {column}")
        return column_name(operator.index(column))

    def column(self, name: str) -> int:
        try:
            case_name, _, context = name.rpartition(" ")
            index = _BLOCK_INDEX[name.partition("[")[0]]
            contexts, case = _BLOCKS[index].contexts, _cases_by_name(index)[case_name]
            return _BLOCK_STARTS[index] + case * len(contexts) + contexts.index(context)
        except (AttributeError, KeyError, ValueError):
            raise KeyError(name) from None

    def __getitem__(self, name: str) -> float:
        return float(self.vector[self.column(name)])

    def __iter__(self) -> Iterator[str]:
        return map(column_name, range(COLUMN_COUNT))

    def __len__(self) -> int:
        return COLUMN_COUNT


def columns_of_terms(names: Iterable[str] | None) -> NDArray[np.bool_] | None:
    """Return a mask of these terms' columns, or None if all columns are wanted."""
    if names is None:
        return None
    if isinstance(names, str):
        raise TypeError("terms must be a list of names, not one string")
    mask = np.zeros(COLUMN_COUNT, np.bool_)
    for name in names:
        if (index := _BLOCK_INDEX.get(name)) is None:
            raise ValueError(f"there is no term {name!r}; there are {', '.join(_BLOCK_INDEX)}")
        mask[_BLOCK_STARTS[index] :][: _BLOCKS[index].size] = True
    return mask


def sparse_vector(trace: Trace, mask: NDArray[np.bool_] | None) -> tuple[Integers, Floats]:
    """Return the sorted column numbers of a position's nonzero features, and their values.

    If `mask` is given, only the columns that it marks are kept.
    """
    contexts = np.array([_numbers(trace.contexts[x].lanes) for x in (WHITE, BLACK)], np.int64)
    contexts[BLACK] *= -1
    entries = np.frombuffer(_bytes(trace.entries), _ENTRY, trace.length)
    own = contexts[entries["color"], : len(IN_STAGE[trace.stage])] * entries["count"][:, None]
    singles = _summed(_STAGE_STARTS[trace.stage] + _SLOT_WIDTH * entries["slot"], own)
    slots = [_numbers(trace.pairs[x])[: trace.pair_counts[x]] for x in (WHITE, BLACK)]
    shared = np.repeat(contexts[:, :PAIR_LANES], list(map(len, slots)), axis=0)
    pairs = _summed(_FIRST_PAIR_COLUMN + PAIR_LANES * np.concatenate(slots), shared)
    columns, sums = (np.concatenate(x) for x in zip(singles, pairs, strict=True))
    values = sums * trace.scale / (WHOLE * FULL_SCALE)
    kept = values != 0 if mask is None else (values != 0) & mask[columns]
    return columns[kept], values[kept]


def _bytes(compiled_array: Any) -> memoryview:
    return memoryview(compiled_array).cast("B")


def _numbers(compiled_array: Any) -> Integers:
    return np.frombuffer(_bytes(compiled_array), compiled_array._type_)


def _summed(first_columns: Integers, rows: Integers) -> tuple[Integers, Integers]:
    """Add up the rows that have the same first column, and return the columns and their sums.

    Row `i` holds the values of consecutive columns, starting at `first_columns[i]`.
    """
    order = np.argsort(first_columns)
    firsts, starts = np.unique(first_columns[order], return_index=True)
    columns = firsts[:, None] + np.arange(rows.shape[1])
    return columns.ravel(), np.add.reduceat(rows[order], starts).ravel()


def sparse_matrix(rows: Iterable[tuple[Integers, Floats]]) -> Any:
    """Return a `scipy.sparse.csr_array`, with 32-bit indices if they fit, for scikit-learn."""
    try:
        from scipy.sparse import csr_array
    except ImportError:
        raise PlumblineError("features_many needs scipy: pip install scipy") from None
    # These arrays grow in place. Joining a list of rows would need twice the memory.
    all_columns, all_values, ends = array.array("i"), array.array("f"), [0]
    for columns, values in rows:
        all_columns.frombytes(columns.astype(np.intc).tobytes())
        all_values.frombytes(values.astype(np.float32).tobytes())
        ends.append(len(all_columns))
    bounds = np.array(ends, np.int32 if ends[-1] < 1 << 31 else np.int64)
    parts = np.asarray(all_values), np.asarray(all_columns), bounds
    return csr_array(parts, shape=(len(ends) - 1, COLUMN_COUNT))
