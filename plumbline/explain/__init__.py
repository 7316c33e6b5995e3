"""A score as reasons that a player would give. `explainer.Explainer` is the way in.

facts/        what is true of a position, each fact declared once
ledger.py     the evaluation's features, booked to the pieces and kings
prices.py     what each kind of fact is usually worth, fitted to the weights in use
reasons.py    the facts with their numbers, which add up to the score
tactics.py    what a line wins; patterns/, how; mates.py, how it mates
settling.py   where a position that is not quiet comes to rest
purposes.py   what a move achieves; causes.py, why one fails; comparison.py, both
"""

from typing import Any, NamedTuple

import chess

from engine.driver.report import Variation
from plumbline.explain.facts.declaration import OTHER, THEMES
from plumbline.explain.words import score_as_json

REST = "rest"


class Statement(NamedTuple):
    text: str
    cp: int  # for White
    squares: tuple[chess.Square, ...]
    kind: str
    theme: str

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"squares": list(map(chess.square_name, self.squares))}


class Assessment(NamedTuple):
    board: chess.Board  # the position that the score, reasons and pieces belong to
    score: int  # for White
    reasons: list[Statement]  # headlines, then the greatest first, then the rest
    pieces: dict[chess.Square, int]  # for its owner: the usual value, and how well it stands
    standing: dict[chess.Square, int]  # the second of those alone
    line: tuple[chess.Move, ...] = ()  # to `board`, from the position that was asked about
    remark: str = ""
    tactics: tuple[Statement, ...] = ()  # their squares are those of the position asked about
    search: Variation | None = None  # of the position asked about, with its score for White
    is_final: bool = False  # the game is over, or a mate is forced

    @property
    def themes(self) -> dict[str, int]:
        totals = dict.fromkeys(() if self.is_final else THEMES, 0)
        for reason in self.reasons if totals else ():
            totals[reason.theme] += reason.cp
        return totals

    def as_json(self) -> dict[str, Any]:
        return {
            "fen": self.board.fen(),
            "line": [move.uci() for move in self.line],
            "remark": self.remark,
            "tactics": [reason.as_json() for reason in self.tactics],
            "search": self.search and score_as_json(self.search),
            "score": self.score,
            "reasons": [reason.as_json() for reason in self.reasons],
            "themes": self.themes,
            "pieces": {chess.square_name(at): cp for at, cp in sorted(self.pieces.items())},
        }


def closed(reasons: list[Statement], score: int) -> list[Statement]:
    """With a last reason for whatever the others leave of the score."""
    named = [reason for reason in reasons if reason.kind != REST]
    rest = score - sum(reason.cp for reason in named)
    return named + [Statement("everything else", rest, (), REST, OTHER)] * bool(rest)
