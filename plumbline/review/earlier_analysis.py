"""Removes earlier annotations by Plumbline or Lichess from a game, and keeps human annotations.

Comment text is removed only if it exactly matches the wording that one of these two programs
generates, such as "Blunder. Nf3 was best." A NAG or a variation is removed only if a generated
comment refers to it. In that example, they are the "??" and the variation that starts with Nf3.
"""

import re

import chess.pgn

from engine.notation.pgn_game import comments_of, set_comments
from plumbline.review.credit import CREDIT_NAMES
from plumbline.review.notes import EVAL, introduction_of
from plumbline.review.scale import NAGS, Mark


def _pattern(text: str) -> re.Pattern[str]:
    """Let each space match any white space, since an exporter may break its lines anywhere."""
    return re.compile(text.replace(" ", r"\s+"))


_NAME = "Blunder|Mistake|Inaccuracy"
_SAN = r"[a-hKQRBNO][a-h1-8xO=QRBN+#-]{1,6}"
_SCORE = r"(?:[-+]?\d+\.\d\d|#-?\d+)"
# This matches only up to the end of the current sentence, so that it never includes a sentence that
# a person added afterwards.
_CLAUSE = r"[a-z](?:[^.]|\.(?=\S)){1,600}"
_EVAL = _pattern(EVAL.pattern)
# Plumbline's comment always follows an `[%eval]`. Two parts of the pattern are optional, so that it
# also matches older comments: release 1.2 did not say why the move is an error, and release 1.4 did
# not say what the better move achieves.
_OUR_REMARK = _pattern(
    rf"{EVAL.pattern} (?P<name>{_NAME})(?P<agrees> indeed)?: (?P<why>{_CLAUSE}\. )?"
    rf"(?P<san>{_SAN}) was better(?:: it {_CLAUSE})?\."
)
_OUR_CREDIT = _pattern(
    rf"{EVAL.pattern} (?:{'|'.join(CREDIT_NAMES.values())})(?P<agrees> indeed)?: "
    rf"(?:gives up [a-z\d,\s]+|the next best, {_SAN}, scores {_SCORE})\."
)
_OUR_LINE_END = _pattern(rf"Score {_SCORE}\.")
_OUR_SUMMARY = _pattern(r"(?:White|Black): accuracy \d+%, average loss \d+(?:, \d+ \w+){3}\.")
_LICHESS_REMARK = _pattern(
    rf"(?P<change>\([^()]{{1,20}} → [^()]{{1,20}}\) )?(?:(?P<name>{_NAME})|Checkmate is now "
    r"unavoidable|Lost forced checkmate sequence|Not the best checkmate sequence)\."
    rf"(?: (?P<san>{_SAN}) was best\."
    rf"| (?:The best|Best) move was (?P<old_san>{_SAN})\.|(?(change)|(?!)))"
)


def forget_analysis(game: chess.pgn.Game) -> None:
    _remove(game, _OUR_SUMMARY)
    _remove(game, _EVAL)
    for node in list(game.mainline()):
        if any(comments_of(node)):
            _forget_ours(node)
            _forget_lichess(node)
            _remove(node, _EVAL)


def _remove(node: chess.pgn.GameNode, pattern: re.Pattern[str]) -> re.Match[str] | None:
    """Remove every match from the node's comments, and return the first."""
    comments = comments_of(node)
    if found := next(filter(None, map(pattern.search, comments)), None):
        set_comments(node, [pattern.sub("", comment).strip() for comment in comments])
    return found


def _forget_ours(node: chess.pgn.ChildNode) -> None:
    """Remove Plumbline's comment, NAG and variation from a move.

    The word "indeed" in the comment means that the game already had the NAG, so the NAG is kept.
    """
    if remark := _remove(node, _OUR_REMARK):
        if not remark["agrees"]:
            node.nags.discard(NAGS[Mark(remark["name"].lower())])
        _forget_line(node, remark["san"], must_be_scored=bool(remark["why"]))
    elif (remark := _remove(node, _OUR_CREDIT)) and not remark["agrees"]:
        node.nags.discard(chess.pgn.NAG_GOOD_MOVE)


def _forget_lichess(node: chess.pgn.ChildNode) -> None:
    if remark := _remove(node, _LICHESS_REMARK):
        name = remark["name"]
        node.nags.difference_update([NAGS[Mark(name.lower())]] if name else NAGS.values())
        _forget_line(node, remark["san"] or remark["old_san"], must_be_scored=False)


def _forget_line(node: chess.pgn.ChildNode, san: str | None, must_be_scored: bool) -> None:
    """Remove the generated variation that starts with `san`, unless a person has annotated it.

    Plumbline's variations end with a "Score" comment. If `must_be_scored` is true, a variation
    without that comment is kept.
    """
    for first in node.parent.variations[1:]:
        line = [first, *first.mainline()]
        if first.san() != san or not _remove(line[-1], _OUR_LINE_END) and must_be_scored:
            continue
        is_written_in = any(x.nags or x.variations[1:] or any(comments_of(x)) for x in line)
        if not (is_written_in or any(introduction_of(first))):
            node.parent.remove_variation(first)
            return
