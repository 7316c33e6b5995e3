"""The results of an `Engine`'s methods. Every score is python-chess's `PovScore`."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import chess
from chess.engine import Cp, PovScore

if TYPE_CHECKING:
    from plumbline.explain import Assessment, Statement


@dataclass(frozen=True)
class Line:
    moves: list[chess.Move]
    score: PovScore
    depth: int


@dataclass(frozen=True)
class SearchResult:
    """The best line comes first. If the game is over, there is one line, and it has no moves."""

    lines: list[Line]
    nodes: int
    seconds: float

    @property
    def move(self) -> chess.Move | None:
        return next(iter(self.lines[0].moves), None)

    @property
    def score(self) -> PovScore:
        return self.lines[0].score

    @property
    def depth(self) -> int:
        return self.lines[0].depth


@dataclass(frozen=True)
class Reason:
    text: str
    cp: int  # This is in centipawns, from White's point of view.
    squares: chess.SquareSet
    kind: str
    theme: str


class _Searched:
    """The part of an explanation that needs a search. The search runs on first use or pickling."""

    def __init__(self, search: Callable[[], "Assessment"]) -> None:
        self._search = search

    @functools.cached_property
    def found(self) -> "Assessment":
        return self._search()

    def __getstate__(self) -> dict[str, object]:
        return {"found": self.found}


@dataclass(frozen=True)
class Explanation:
    """The reasons for the static evaluation of `board`.

    The properties need a short search, which runs once, when one of them is first read.
    """

    score: PovScore
    reasons: list[Reason]  # The last reason may be the remainder, "everything else".
    # Each piece's value is in centipawns, from its owner's point of view.
    pieces: dict[chess.Square, int]
    board: chess.Board = field(compare=False)
    _searched: _Searched = field(repr=False, compare=False)

    @property
    def tactics(self) -> list[Reason]:
        return list(map(_public, self._searched.found.tactics))

    @property
    def remark(self) -> str:
        return self._searched.found.remark

    @property
    def line(self) -> list[chess.Move]:
        """The moves that lead to a quiet position. There are none if this one is quiet."""
        return list(self._searched.found.line)

    @property
    def settled(self) -> "Explanation":
        """The explanation of the quiet position after `line`, as `plumbline explain` prints it."""
        found = self._searched.found
        there = found._replace(line=(), tactics=()) if found.line else found
        return explanation_of(found, lambda: there)

    def _repr_svg_(self) -> str:
        from plumbline.explain.pictures import board_svg

        return board_svg(self._searched.found)


@dataclass(frozen=True)
class Change:
    text: str
    # A change is one part of the score, such as an outpost. `first` is its value after the first of
    # the two compared moves, and `second` after the other. Both are in centipawns for White. A
    # value is 0 if the part is absent after that move.
    first: int
    second: int


@dataclass(frozen=True)
class Comparison:
    text: str
    lines: list[Line]  # There is one line for each move, in the order in which they were given.
    changes: list[Change]
    board: chess.Board

    def _repr_svg_(self) -> str:
        from plumbline.explain.pictures import comparison_svg

        best = max(self.lines, key=lambda line: line.score.relative)
        return comparison_svg(
            self.board, [x.moves[0] for x in self.lines], best.moves[0], self.text
        )


def _public(reason: "Statement") -> Reason:
    squares = chess.SquareSet(reason.squares)
    return Reason(reason.text, reason.cp, squares, reason.kind, reason.theme)


def explanation_of(static: "Assessment", search: Callable[[], "Assessment"]) -> Explanation:
    score, reasons = PovScore(Cp(static.score), chess.WHITE), list(map(_public, static.reasons))
    return Explanation(score, reasons, static.pieces, static.board.copy(), _Searched(search))
