"""Deciding what the labels in a text file of positions mean.

For example, scores may be in pawns or in centipawns. One line cannot show which, so the labels of
the whole file are surveyed first.
"""

import math
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from engine.errors import PlumblineError, quoted
from engine.notation.epd import EpdLine
from engine.notation.pgn_tokens import result_of
from engine.search.adjudication import BLACK_WON, DRAWN, WHITE_WON
from tuning.data.game_scores import MOVERS, WHITES
from tuning.data.samples import MAX_SCORE, NO_RESULT, UNSCORED

RESULTS = {"1-0": WHITE_WON, "1/2-1/2": DRAWN, "0-1": BLACK_WON, "*": NO_RESULT}
_WINNERS = {"white": "1-0", "draw": "1/2-1/2", "black": "0-1"}
_CENTIPAWNS_IN = {"centipawns": 1, "pawns": 100}
_SCALES: dict[str, dict[float, int]] = {
    "points": {0: BLACK_WON, 0.5: DRAWN, 1: WHITE_WON},
    "half-points": {0: BLACK_WON, 1: DRAWN, 2: WHITE_WON},
    "signs": {-1: BLACK_WON, 0: DRAWN, 1: WHITE_WON},
}
_PROBABILITIES = "probabilities"
_SCORE_COLUMNS = ("score", "eval", "evaluation", "cp", "centipawns")
_RESULT_COLUMNS = ("result", "outcome", "wdl", "winner")
_COLUMNS = _SCORE_COLUMNS, _RESULT_COLUMNS
_RESULT_VALUES = (-1, 0.5, 1, 2)
_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,9}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})(?:[eE][+-]?[0-9]{1,2})?")
_BRACKETED = re.compile(r"""[;,|"\s]*\[([^\]]*)\][;,|"\s]*([^;|"\s]*?)[;,"\s]*""")
# Few scores in pawns are larger than this, but most scores in centipawns are.
_MANY_PAWNS = 20
_ENOUGH_LINES = 20
_TENFOLD_ODDS = 400  # In the Elo curve, this many centipawns multiply the odds by ten.
_SUREST = 0.9999


class Labels(NamedTuple):
    """A line's labels as text.

    If the line has only one number, it is stored in `lone`, since it may be a score or a result.
    """

    score: str = ""
    result: str = ""
    lone: str = ""


def labels_of(line: EpdLine) -> Labels:
    named = [[line.cells[x] for x in names if x in line.cells] for names in _COLUMNS]
    if any(named):
        score, result = (cells[0] if cells else "" for cells in named)
        # A cell such as 1-0 can only be a result, whatever the name of its column.
        result = result or next((x for x in line.cells.values() if result_of(x)), "")
        return Labels(score and _score_text(score), result and _result_text(result))
    if "c9" in line.rest.lower() and "c9" in (operations := line.operations()):
        return Labels(result=_result_text(operations["c9"]))
    if len(line.cells) > 1:  # Any of these columns could be a row number or a rating.
        raise PlumblineError("the heading must name a column `score` or `result`")
    if bracketed := _BRACKETED.fullmatch(line.rest):
        return Labels(bracketed[2] and _score_text(bracketed[2]), _result_text(bracketed[1]))
    fields = _fields(line.rest)
    if len(fields) == 2:
        score, result = reversed(fields) if result_of(fields[0]) else fields
        return Labels(_score_text(score), _result_text(result))
    if len(fields) != 1:
        raise PlumblineError(f"expected a score, a result or both, not {quoted(line.rest)}")
    text = _result_text(fields[0])
    return Labels(result=text) if text in RESULTS else Labels(lone=text)


def _fields(rest: str) -> list[str]:
    """Split a line's labels into fields.

    If the fields are separated by `|`, `;` or spaces, a comma inside a field is a decimal comma, so
    the text is not split there.
    """
    if "|" in rest:
        fields = rest.split("|")
    elif not rest.startswith(",") and re.search(r";|[^\s,]\s+[^\s,]|^[01],[05]0?$", rest):
        fields = re.split(r"[;\s]", rest)
    else:
        fields = re.findall(r'"[^"]*"|[^,;\s]+', rest)
    return [x for field in fields if (x := field.strip(" \t\"';,"))]


def _number(text: str) -> str | None:
    plain = text.strip().replace(",", ".").replace("\u2212", "-")
    return plain if _NUMBER.fullmatch(plain) else None


def _score_text(text: str) -> str:
    if number := _number(text):
        return number
    raise PlumblineError(f"{quoted(text)} is not a score")


def _result_text(text: str) -> str:
    if number := _number(text):
        return number
    if (spelt := _WINNERS.get(text.lower()) or result_of(text)) in RESULTS:
        return spelt
    raise PlumblineError(f"{quoted(text)} is not a result such as 1-0, 1/2-1/2 or 0.5")


class LabelMeaning(NamedTuple):
    """What a file's labels mean. A field is empty while it is still undecided."""

    unit: str = ""
    scale: str = ""
    lone_is_result: bool = False
    skips_fractions: bool = False
    side: str = ""  # This is the labels' point of view: `WHITES` or `MOVERS`.

    @classmethod
    def named(cls, words: str | None) -> "LabelMeaning":
        given = re.findall(r"[^,\s]+", (words or "").lower())
        units = [word for word in given if word in _CENTIPAWNS_IN]
        scales = [word for word in given if word in (*_SCALES, _PROBABILITIES)]
        sides = [word for word in given if word in (WHITES, MOVERS)]
        if max(map(len, (units, scales, sides))) > 1 or len(units + scales + sides) < len(given):
            raise PlumblineError(
                f"--labels takes {' or '.join(_CENTIPAWNS_IN)} for scores; "
                f"{', '.join(_SCALES)} or {_PROBABILITIES} for results; "
                f"and {WHITES} or {MOVERS} for the point of view, with commas between"
            )
        return cls("".join(units), "".join(scales), side="".join(sides))

    def read(self, labels: Labels) -> tuple[int, int]:
        """Return a line's score in centipawns and its result in half points."""
        score, result, lone = labels
        score, result = (score, result or lone) if self.lone_is_result else (score or lone, result)
        if result and result not in RESULTS and self.scale == _PROBABILITIES:
            return self._score(score) if score else _score_for_chance(result), NO_RESULT
        return self._score(score) if score else UNSCORED, self._result(result or "*")

    def _score(self, text: str) -> int:
        if self.skips_fractions and not float(text).is_integer():
            raise PlumblineError(f"{quoted(text)} is not a score in whole centipawns")
        return max(-MAX_SCORE, min(round(float(text) * _CENTIPAWNS_IN[self.unit]), MAX_SCORE))

    def _result(self, text: str) -> int:
        if text in RESULTS:
            return RESULTS[text]
        if (result := _SCALES[self.scale].get(float(text))) is None:
            values = ", ".join(map(str, _SCALES[self.scale]))
            raise PlumblineError(f"{quoted(text)} is not one of this file's results: {values}")
        return result


def _score_for_chance(text: str) -> int:
    if not 0 <= (chance := float(text)) <= 1:
        raise PlumblineError(f"{quoted(text)} is not a probability")
    chance = max(1 - _SUREST, min(chance, _SUREST))
    return round(_TENFOLD_ODDS * math.log10(chance / (1 - chance)))


class _Column:
    """Counts the numbers in a column that have each trait, such as being fractional or large.

    It also remembers the first number with each trait, for error messages.
    """

    def __init__(self) -> None:
        self.counts: Counter[object] = Counter()
        self.firsts: dict[object, tuple[int, str]] = {}

    def add(self, text: str, line: int) -> None:
        value = float(text)
        traits = {
            "any": True,
            "nonzero": value != 0,
            "point": "." in text,
            "fraction": not value.is_integer(),
            "large": abs(value) >= _MANY_PAWNS,
            "chance": 0 < value < 1 and value != 0.5,
            "no chance": not 0 <= value <= 1 or text[0] == "+",
            value: value in _RESULT_VALUES,
        }
        for trait in filter(traits.__getitem__, traits):
            self.counts[trait] += 1
            self.firsts.setdefault(trait, (line, text))

    def absorb(self, other: "_Column") -> None:
        self.counts += other.counts
        self.firsts = other.firsts | self.firsts

    def count_like_results(self) -> int:
        """Count the numbers that look like results. Zero is left out, as it is a common score."""
        return sum(self.counts[value] for value in _RESULT_VALUES)


class LabelSurvey:
    """Collects the labels of every line, and then decides what they mean or refuses the file."""

    def __init__(self, path: Path) -> None:
        self._path, self._has_spelt_results = path, False
        self._scores, self._results, self._lone = _Column(), _Column(), _Column()

    def add(self, labels: Labels, line: int) -> None:
        for column, text in zip((self._scores, self._results, self._lone), labels, strict=True):
            if text in RESULTS:
                self._has_spelt_results |= not labels.score
            elif text:
                column.add(text, line)

    def meaning(self, given: LabelMeaning) -> LabelMeaning:
        lone_is_result = self._lone_is_result(given)
        (self._results if lone_is_result else self._scores).absorb(self._lone)
        scale, unit = given.scale or self._scale(), given.unit or self._unit()
        return LabelMeaning(unit, scale, lone_is_result, unit == "centipawns" and not given.unit)

    def _ambiguity(
        self, column: _Column, trait: object, cause: str, choices: str
    ) -> PlumblineError:
        line, text = column.firsts[trait]
        return PlumblineError(f"{self._path}:{line}: {text} {cause}; say --labels {choices}")

    def _lone_is_result(self, given: LabelMeaning) -> bool:
        counts = self._lone.counts
        if not counts or bool(given.unit) != bool(given.scale):
            return bool(given.scale)
        if 2 * self._lone.count_like_results() < counts["nonzero"]:
            return False
        if counts["point"] or self._has_spelt_results:
            return True
        if self._scores.counts and counts["nonzero"] < _ENOUGH_LINES:
            return False  # Other lines have scores, so these few numbers are taken as scores too.
        if counts["nonzero"] >= _ENOUGH_LINES:
            return True
        raise self._ambiguity(
            self._lone, "any", "could be a score or a result", "centipawns or points"
        )

    def _scale(self) -> str:
        column, counts = self._results, self._results.counts
        if counts["chance"]:
            raise self._ambiguity(
                column, "chance", "is a probability, not a result", _PROBABILITIES
            )
        if 2 * column.count_like_results() < counts["nonzero"]:
            line, text = column.firsts["large" if counts["large"] else "nonzero"]
            raise PlumblineError(
                f"{self._path}:{line}: most of the results, such as {text}, cannot be results; "
                "a line gives its score first"
            )
        shown = {"points": 0.5, "half-points": 2, "signs": -1}
        scales = sorted((x for x in shown if counts[shown[x]]), key=lambda x: -counts[shown[x]])
        if len(scales) > 1:
            line, text = column.firsts[shown[scales[0]]]
            cause = f"and the {text} of line {line} are results on different scales"
            raise self._ambiguity(column, shown[scales[1]], cause, " or ".join(scales))
        return scales[0] if scales else "points"

    def _unit(self) -> str:
        column, counts = self._scores, self._scores.counts
        fractions, nonzero, large = counts["fraction"], counts["nonzero"], counts["large"]
        if not nonzero or 100 * fractions < nonzero and (large or not counts["point"]):
            return "centipawns"
        if fractions and not counts["no chance"]:
            cause = "could be a score in pawns or a probability"
            choices = (
                "pawns or probabilities"
                if self._lone.counts
                else "pawns, or put the probabilities in a column named `result`"
            )
            raise self._ambiguity(column, "fraction", cause, choices)
        if 2 * fractions >= nonzero and 4 * large < nonzero:
            return "pawns"
        cause = "could be in pawns or in centipawns"
        raise self._ambiguity(
            column, "fraction" if fractions else "point", cause, "pawns or centipawns"
        )
