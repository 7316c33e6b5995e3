"""The classes that declare evaluation terms, which are named tables of weights.

A slot is the number of one cell. The cells of all tables are numbered in the order of declaration.
"""

from collections.abc import Callable, Sequence

from engine.evaluation.axes import Axis
from engine.native import Grid


class Term(Grid):
    """A named table of weights.

    The cells of all tables are numbered consecutively. `TERM[i, j]` returns one cell's number,
    which is called its slot.
    """

    def __init__(
        self, first: int, family: str, name: str, meaning: str, axes: Sequence[Axis]
    ) -> None:
        shape, clamps = tuple(axis.size for axis in axes), tuple(axis.lowest for axis in axes)
        super().__init__(first, shape or (1,), clamps or (None,))
        self.family, self.name, self.meaning, self.axes = family, name, meaning, axes
        self.fixed: Callable[[int], int] | None = None

    def describe(self, slot: int) -> str:
        """Return a description of the cell that has this number, such as `knight, 5 squares`."""
        offset, labels = slot - self.first, []
        for axis in reversed(self.axes):
            offset, step = divmod(offset, axis.size)
            labels.append(axis.label(step))
        return ", ".join(label for label in reversed(labels) if label)


# The piece-pair terms (any two pieces on their squares) number their cells separately, because each
# of those cells holds fewer weights.
TERMS: list[Term] = []
PAIR_TERMS: list[Term] = []


def slot_count(terms: list[Term]) -> int:
    return terms[-1].first + terms[-1].size if terms else 0


class Family:
    """A group of related terms, such as king safety. Its methods declare the terms."""

    def __init__(self, name: str, terms: list[Term] = TERMS) -> None:
        self.name, self._terms = name, terms

    def table(self, name: str, meaning: str, *axes: Axis) -> Term:
        self._terms.append(Term(slot_count(self._terms), self.name, name, meaning, axes))
        return self._terms[-1]

    def single(self, name: str, meaning: str) -> int:
        """Declare a term whose table has only one cell, and return that cell's number."""
        return self.table(name, meaning).first

    def fixed(self, name: str, meaning: str, axis: Axis, weight: Callable[[int], int]) -> Term:
        """Declare a term whose weights are not fitted. `weight` gives them for each index.

        Such terms guide the engine towards mate in won endings. They cannot be fitted to game
        results, because the result is a win whether or not the engine is making progress.
        """
        term = self.table(name, meaning, axis)
        term.fixed = weight
        return term
