"""The scores in a game's comments, as match runners, TCEC and analysis programs write them."""

import re
from pathlib import Path
from typing import NamedTuple

import chess
import chess.pgn

from engine.errors import PlumblineError
from engine.notation.pgn_game import comments_of

# This matches `+0.20/12 0.31s` or `8.75/21 28`: the score and depth of the search that chose the
# move.
_SCORE_AND_DEPTH = re.compile(r"(?:^|\s)([+-]?[0-9]{1,4}\.[0-9]+)/[0-9]+")
# In TCEC's oldest files, a score may have line breaks and spaces inside it. This pattern allows
# them.
_BROKEN_SCORE = re.compile(r"\s*([+-]?\s*(?:[0-9]\n?){1,4}\s*\.\s*[0-9]\s*[0-9])\s*/\s*[0-9]")
# Cute Chess and fastchess give scores from the mover's point of view. Their comments can be
# recognised by a plus sign, or by a time such as `0.31s`.
_RUNNER_STYLE = re.compile(r"\+[0-9]+\.[0-9]+/[0-9]|/[0-9]+,? [0-9.]+s\b")
# TCEC writes `wv=0.45`, or `ev=0.45` before its sixth season. Both are from White's point of view.
_TCEC_SCORE = re.compile(r"(?:^|[\s,])[we]v=([+-]?[0-9]{1,4}\.[0-9]+)\s*(?:,|$)")
_COMMAND = re.compile(r"\[%[^\]]*\]")
_EVAL_COMMAND = re.compile(
    r"\[%eval\s+(?P<number>[+-]?(?:[0-9]{1,5}(?:\.[0-9]*)?|\.[0-9]+))"
    r"\s*(?:,\s*(?P<after_comma>[0-9]+))?\s*[,/\]]"
)
# If any integer score in a game exceeds this, the game's integer scores are in centipawns.
_MOST_PAWNS = 20
_CHESSBASE_MATES = 20_000  # ChessBase writes a mate as a score near 30,000.

# These limits, all in centipawns, are used to decide whether scores are from White's or the mover's
# point of view. Two engines may each think that they are slightly ahead, so a score within
# `_LEVEL_SCORE` of zero is ignored. A larger score counts as evidence, up to `_MOST_EVIDENCE` for
# one move. A file's evidence must add up to at least `_ENOUGH_EVIDENCE`.
_LEVEL_SCORE, _MOST_EVIDENCE, _ENOUGH_EVIDENCE = 30, 200, 100
# A point of view is chosen only if it has this many times the evidence of the other.
_CLEAR_MAJORITY = 4
_SURE_OF_ONE_GAME = 1000

WHITES, MOVERS = "white", "mover"


class Score(NamedTuple):
    centipawns: int
    # This is true if the score is known to be from White's point of view. It is false for the score
    # of a move by Black, which could be from either side's point of view.
    is_whites: bool


class SideEvidence(NamedTuple):
    """The evidence on whether the scores of Black's moves are from White's or Black's side.

    `whites` is the amount of evidence for White's point of view. `movers` is the amount for the
    point of view of the side that moved.
    """

    whites: int = 0
    movers: int = 0
    has_runner_style: bool = False
    matters: bool = False  # This is true if any score depends on the point of view.

    def plus(self, other: "SideEvidence") -> "SideEvidence":
        return SideEvidence(
            self.whites + other.whites,
            self.movers + other.movers,
            self.has_runner_style or other.has_runner_style,
            self.matters or other.matters,
        )

    def _clear_side(self, enough: int) -> str | None:
        if self.whites >= max(_CLEAR_MAJORITY * self.movers, enough):
            return WHITES
        return MOVERS if self.movers >= max(_CLEAR_MAJORITY * self.whites, enough) else None

    def side(self, path: Path) -> str:
        """Decide the point of view of a whole file, or refuse the file."""
        if side := self._clear_side(_ENOUGH_EVIDENCE):
            return side
        is_conflicting = min(self.whites, self.movers) >= _SURE_OF_ONE_GAME
        if not self.matters or (self.has_runner_style and not is_conflicting):
            return MOVERS
        raise PlumblineError(
            f"{path}: its scores could be White's or the mover's; "
            f"say --labels {WHITES} or --labels {MOVERS}"
        )

    def contradicts(self, side: str) -> bool:
        """Return whether this game's evidence clearly contradicts `side`, the file's viewpoint."""
        return self._clear_side(_SURE_OF_ONE_GAME) not in (None, side)


def scores_of(game: chess.pgn.Game, winner: int) -> tuple[list[Score | None], SideEvidence]:
    """Return the score before each move, and the evidence for the scores' point of view.

    `winner` is 1 if White won on the board, -1 if Black did, and otherwise 0.
    """
    comments = [" ".join(comments_of(node)) for node in (game, *game.mainline())]
    mover, scores = game.board().turn, list[Score | None]()
    for comment, evaluation in zip(comments[1:], _evaluations(comments), strict=False):
        fallback = None if evaluation is None else Score(evaluation, True)
        scores.append(_search_score(comment, mover) or fallback)
        mover = not mover
    has_runner_style = any(map(_RUNNER_STYLE.search, comments))
    return scores, _evidence(scores, winner)._replace(has_runner_style=has_runner_style)


def _search_score(comment: str, mover: chess.Color) -> Score | None:
    """Return the score of the search that chose a move, from the comment after that move."""
    comment = _COMMAND.sub(" ", comment)
    if found := _TCEC_SCORE.search(comment):
        return Score(round(100 * float(found[1])), True)
    found = _BROKEN_SCORE.match(comment) or _SCORE_AND_DEPTH.search(comment)
    if not found:
        return None
    return Score(round(100 * float("".join(found[1].split()))), mover == chess.WHITE)


def _evidence(scores: list[Score | None], winner: int) -> SideEvidence:
    """Collect evidence of the point of view from the signs of the scores of Black's moves.

    The score of each Black move is compared with the score of the White move before it. Black's
    last score is also compared with the game's result. Equal signs suggest White's point of view,
    and opposite signs suggest the mover's.
    """
    doubtful = [(ply, x.centipawns) for ply, x in enumerate(scores) if x and not x.is_whites]
    pairs = [(x.centipawns, black) for ply, black in doubtful if ply and (x := scores[ply - 1])]
    pairs += [(winner * _MOST_EVIDENCE, black) for _, black in doubtful[-1:]]
    weights = {True: 0, False: 0}
    for white, black in pairs:
        weight = min(abs(white), abs(black), _MOST_EVIDENCE) - _LEVEL_SCORE
        weights[white * black > 0] += max(weight, 0)
    return SideEvidence(weights[True], weights[False], matters=any(x for _, x in doubtful))


def _evaluations(comments: list[str]) -> list[int | None]:
    """Return the `[%eval]` in each of a game's comments, in centipawns for White.

    Most programs write pawns, as in `0.23`, `0.23,14` or `0.23/14`, where 14 is the depth.
    ChessBase writes centipawns, as in `23,14`. If the game has a value such as `-0,23` or `1,05`,
    which cannot be a score and a depth, its commas are read as decimal commas.
    """
    found = list(map(_EVAL_COMMAND.search, comments))
    written = [(x["number"], x["after_comma"] or "") for x in found if x]
    has_points = any("." in number for number, _ in written)
    is_large = any(abs(float(number)) > _MOST_PAWNS for number, _ in written)
    has_decimal_commas = any(
        number == "-0" and after or re.fullmatch("0[0-9]", after) for number, after in written
    )

    def centipawns(number: str, after_comma: str | None) -> int | None:
        if "." not in number and after_comma and has_decimal_commas:
            number = f"{number}.{after_comma}"
        if "." not in number and (after_comma or is_large and not has_points):
            return int(number) if abs(int(number)) < _CHESSBASE_MATES else None
        return round(100 * float(number))

    return [x and centipawns(x["number"], x["after_comma"]) for x in found]
