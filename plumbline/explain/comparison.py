"""Compare two moves: a sentence that says why one is better, and the positional differences."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import chess

from engine.driver.report import Variation
from plumbline.explain import REST, Statement
from plumbline.explain.candidate import Candidate
from plumbline.explain.causes import Cause, ErrorCase
from plumbline.explain.facts.declaration import FLEETING, MATERIAL
from plumbline.explain.purposes import forcing_purpose, purpose_of
from plumbline.explain.words import score_as_json

# Two moves are called about as good if their scores are within this many centipawns.
_ABOUT_EQUAL = 15
# The worse move is described as a sacrifice, and not as a loss of material, if it scores less than
# this many centipawns below the better move for each pawn that it gives up.
_COMPENSATED = 45
_LEAST_CHANGE, _MOST_CHANGES = 5, 6


class Difference(NamedTuple):
    """A part of the score, such as an outpost, that is present after only one of two moves.

    `first` and `second` are its value after each move, in centipawns for White.
    """

    text: str
    first: int
    second: int


class MoveComparison(NamedTuple):
    """The result of comparing two moves.

    `settled` holds two sequences: each move, followed by any exchange that it starts. `changes`
    lists the positional differences between the ends of the two sequences. It is empty if one move
    is better because of a mate or a gain of material.
    """

    board: chess.Board
    lines: tuple[Variation, Variation]
    sentence: str
    changes: list[Difference]
    settled: tuple[list[chess.Move], list[chess.Move]]

    def as_json(self) -> dict[str, Any]:
        moves = [
            {
                "move": line.moves[0].uci(),
                "san": self.board.san(line.moves[0]),
                **score_as_json(line, self.board.turn),
                "pv": [move.uci() for move in line.moves],
            }
            for line in self.lines
        ]
        changes = [change._asdict() for change in self.changes]
        return {"fen": self.board.fen(), "text": self.sentence, "moves": moves, "changes": changes}


def sentence_for(first: Candidate, second: Candidate) -> tuple[str, bool]:
    """Return a sentence that says which of the two moves is better, and why.

    The second result is true if the difference is tactical, such as a mate or a gain of material.
    """
    better, worse = sorted((first, second), key=lambda x: -x.line.score)
    error, good, bad = ErrorCase(better, worse), better.step.san, worse.step.san
    if worse.sacrifice and error.drop < _COMPENSATED * worse.sacrifice.pawns:
        margin = "is about as good" if error.drop <= _ABOUT_EQUAL else "scores better all the same"
        words = forcing_purpose(worse).text or f"sacrifices {worse.sacrifice.given}"
        return f"{bad} {words}; {good} {margin}.", False
    if better.sacrifice and (words := forcing_purpose(better).text):
        return f"{good} {words}.", bool(better.line.mate)
    if error.drop <= _ABOUT_EQUAL and not better.line.mate:
        purposes = {
            x.step.san: purpose_of(x, y).text for x, y in ((first, second), (second, first))
        }
        told = "; ".join(f"{name} {words}" for name, words in purposes.items() if words)
        return f"{' and '.join(purposes)} are about as good{': ' * bool(told)}{told}.", False
    cause = error.tactical()
    if cause and not cause.kind.startswith("missed_"):
        return f"{bad} {cause.text}.", True
    if (cause or (better.line.mate or 0) > 0) and (words := forcing_purpose(better).text):
        return f"{good} {words}.", True
    return _positional(better, worse, error.positional()), False


def _positional(better: Candidate, worse: Candidate, cause: Cause) -> str:
    purpose, fault = purpose_of(better, worse, cause.danger).text, f"{worse.step.san} {cause.text}"
    # Omit the worse move's fault if it is only a missed chance, which `purpose` already describes.
    is_telling = cause.kind != "position" and cause.moves[0] == worse.step.move
    reasons = [f"it {purpose}"] * bool(purpose) + [fault] * is_telling
    if not reasons:
        return f"{better.step.san} is better, though no single fact accounts for the difference."
    return f"{better.step.san} is better: {', whereas '.join(reasons)}."


def changes_between(first: list[Statement], second: list[Statement]) -> list[Difference]:
    """Return the parts of the score that only one of two positions has, the largest first."""
    changes = [Difference(x.text, x.cp, 0) for x in _unmatched(first, second)]
    changes += [Difference(x.text, 0, x.cp) for x in _unmatched(second, first)]
    return sorted(changes, key=lambda x: -abs(x.first - x.second))[:_MOST_CHANGES]


def _unmatched(reasons: list[Statement], others: list[Statement]) -> Iterator[Statement]:
    """Yield the statements in `reasons` that have no counterpart among `others`.

    A counterpart has the same kind (such as an outpost) and favours the same side, on any square.
    """
    texts, own_texts = ({x.text for x in both} for both in (others, reasons))
    spare = Counter(
        (x.kind, x.cp > 0) for x in others if x.text not in own_texts and x.theme != MATERIAL
    )
    for reason in (x for x in reasons if x.text not in texts):
        spare[key := (reason.kind, reason.cp > 0)] -= 1
        if (
            spare[key] < 0
            and reason.kind not in (REST, *FLEETING)
            and abs(reason.cp) >= _LEAST_CHANGE
        ):
            yield reason
