"""Explain scores and moves as a coach would. `explainer.Explainer` is the entry point.

A position:
    facts/          the catalogue: a list of named positional facts, such as an outpost
    ledger.py       the evaluation's features, summed for each piece and each king's safety
    prices.py       each fact's usual value in centipawns (its price); fitting.py computes it
    reasons.py      the facts with their numbers, which add up to the score
    settling.py     the quiet position that the reasons should describe
Tactics:
    tactics.py      what one line wins; patterns/ says how, and mates.py names a mate
    probes.py       the small searches that test a claim before it is made
    forced.py       the check that a win of material is forced
    threats.py      what a side would do with another move
A move:
    ideas/          what a quiet move achieves or concedes
    candidate.py    a move with its line, and all that is known about it
    causes.py       why a move is an error; positional.py covers the quiet errors
    prevention.py   how the better move stops the line that refutes the error
    purposes.py     what a good move is for; main_ideas.py chooses among its ideas
    comparison.py   two moves side by side
"""

from typing import Any, NamedTuple

import chess

from engine.driver.report import Variation
from plumbline.explain.facts.declaration import OTHER, THEMES
from plumbline.explain.words import score_as_json

REST = "rest"


class Statement(NamedTuple):
    """One named part of a score, or one threat. `cp` is its value in centipawns for White."""

    text: str
    cp: int
    squares: tuple[chess.Square, ...]
    kind: str
    theme: str

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"squares": list(map(chess.square_name, self.squares))}


class Assessment(NamedTuple):
    """The explanation of a position. All scores are for White.

    If the position that was asked about is not quiet, `line` leads from it to `board`. `score`,
    `reasons`, `pieces` and `placement` belong to `board`, while `tactics` and `search` belong to
    the position that was asked about.

    `reasons` are the named parts of the score. Those that always matter, such as a known ending,
    come first, then the others by size, and "everything else" last. `placement` says how much
    better than usual each piece is placed, and `pieces` adds the piece's usual value to that.
    `is_final` is true if the game is over or a mate is forced.
    """

    board: chess.Board
    score: int
    reasons: list[Statement]
    pieces: dict[chess.Square, int]
    placement: dict[chess.Square, int]
    line: tuple[chess.Move, ...] = ()
    remark: str = ""
    tactics: tuple[Statement, ...] = ()
    search: Variation | None = None
    is_final: bool = False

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


def with_remainder(reasons: list[Statement], score: int) -> list[Statement]:
    """Return the reasons with a last one, "everything else", that makes them add up to `score`."""
    named = [reason for reason in reasons if reason.kind != REST]
    rest = score - sum(reason.cp for reason in named)
    return named + [Statement("everything else", rest, (), REST, OTHER)] * bool(rest)
