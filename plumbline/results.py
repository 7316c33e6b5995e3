"""What an `Engine` answers with. A score is python-chess's, and knows whose it is."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import chess
from chess.engine import Cp, PovScore

if TYPE_CHECKING:
    from plumbline import explain


@dataclass(frozen=True)
class Line:
    moves: list[chess.Move]
    score: PovScore
    depth: int


@dataclass(frozen=True)
class SearchResult:
    """`lines` has the best first. If the game is over, it is one line with no moves."""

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
    cp: int  # for White
    squares: chess.SquareSet
    kind: str
    theme: str


@dataclass(frozen=True)
class Explanation:
    """`score`, `reasons` and `pieces` are those of `board` as it stands. The rest needs a
    search."""

    score: PovScore
    reasons: list[Reason]  # the last may be "everything else"
    pieces: dict[chess.Square, int]  # centipawns for the piece's owner
    board: chess.Board
    tactics: list[Reason]
    remark: str
    line: list[chess.Move]  # to where the position settles; empty if it is quiet
    _told: "explain.Explanation" = field(repr=False, compare=False)

    @property
    def settled(self) -> "Explanation":
        """What the command gives: the position after `line`, or the mate or draw that ends it."""
        return explanation_of(self._told, self._told._replace(line=(), tactics=()))

    def _repr_svg_(self) -> str:
        from plumbline.explain.pictures import board_svg

        return board_svg(self._told)


@dataclass(frozen=True)
class Change:
    text: str
    first: int  # centipawns for White after each move, or 0 where it does not hold
    second: int


@dataclass(frozen=True)
class Comparison:
    text: str
    lines: list[Line]  # one for each move, in the order given
    changes: list[Change]
    board: chess.Board

    def _repr_svg_(self) -> str:
        from plumbline.explain.pictures import comparison_svg

        best = max(self.lines, key=lambda line: line.score.relative)
        return comparison_svg(
            self.board, [x.moves[0] for x in self.lines], best.moves[0], self.text
        )


def explanation_of(static: "explain.Explanation", told: "explain.Explanation") -> Explanation:
    def public(x: "explain.Reason") -> Reason:
        return Reason(x.text, x.cp, chess.SquareSet(x.squares), x.kind, x.theme)

    return Explanation(
        PovScore(Cp(static.score), chess.WHITE),
        list(map(public, static.reasons)),
        static.pieces,
        static.board,
        list(map(public, told.tactics)),
        told.remark,
        list(told.line),
        told,
    )
