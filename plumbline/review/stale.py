"""Taking an earlier machine's analysis out of a game, and nothing that a person put in."""

import re

import chess.pgn

from engine.notation.pgn import comments_of, set_comments
from plumbline.review.credit import CREDIT_NAMES
from plumbline.review.scale import NAGS, Mark

_EVAL = re.compile(r"\[%eval [^\]]*\]")
_NAME = "Blunder|Mistake|Inaccuracy"
_SAN = r"[a-hKQRBNO][a-h1-8xO=QRBN+#-]{1,6}"
_SCORE = r"(?:[-+]?\d+\.\d\d|#-?\d+)"
# Ours always follows a score. Release 1.2 gave no reason.
_OUR_REMARK = re.compile(
    rf"{_EVAL.pattern}\s+(?P<name>{_NAME})(?P<agrees> indeed)?: "
    rf"(?P<why>[a-z].{{1,600}}?\. )?"
    rf"(?P<san>{_SAN}) was better\."
)
_OUR_CREDIT = re.compile(
    rf"{_EVAL.pattern}\s+(?:{'|'.join(CREDIT_NAMES.values())})(?P<agrees> indeed)?: "
    rf"(?:gives up [a-z\d, ]+|the next best, {_SAN}, scores {_SCORE})\."
)
_OUR_LINE_END = re.compile(rf"Score {_SCORE}\.")
_OUR_SUMMARY = re.compile(r"(?:White|Black): accuracy \d+%, average loss \d+(?:, \d+ \w+){3}\.")
_LICHESS_REMARK = re.compile(
    rf"(?P<change>\([^()]{{1,20}} → [^()]{{1,20}}\) )?(?:(?P<name>{_NAME})|Checkmate is now "
    r"unavoidable|Lost forced checkmate sequence|Not the best checkmate sequence)\."
    rf"(?: (?P<san>{_SAN}) was best\."
    rf"| (?:The best|Best) move was (?P<old_san>{_SAN})\.|(?(change)|(?!)))"
)
# A game's own page, and not a study's: nobody can have marked its moves there.
_LICHESS_GAME = re.compile(r"https?://(?:\w+\.)?lichess\.org/\w{8}(?:/white|/black)?")


def forget_analysis(game: chess.pgn.Game) -> None:
    # Lichess's database has its scores and marks, but none of the remarks that would name them.
    marks_are_lichess = bool(_LICHESS_GAME.fullmatch(game.headers["Site"]))
    marks_are_lichess &= not _take(game, _OUR_SUMMARY)
    _take(game, _EVAL)
    for node in list(game.mainline()):
        _forget_ours(node)
        _forget_lichess(node)
        if _take(node, _EVAL) and marks_are_lichess:
            node.nags.difference_update(NAGS.values())


def _take(node: chess.pgn.GameNode, pattern: re.Pattern[str]) -> re.Match[str] | None:
    """Removes every match from the node's comments, and gives the first."""
    comments = comments_of(node)
    found = next(filter(None, (pattern.search(" ".join(x.split())) for x in comments)), None)
    if found:  # An exporter may have broken its lines anywhere.
        tidy = (" ".join(x.split()) for x in comments)
        pairs = zip(comments, tidy, strict=True)
        set_comments(
            node, [pattern.sub("", t).strip() if pattern.search(t) else x for x, t in pairs]
        )
    return found


def _forget_ours(node: chess.pgn.ChildNode) -> None:
    if remark := _take(node, _OUR_REMARK):
        if not remark["agrees"]:
            node.nags.discard(NAGS[Mark(remark["name"].lower())])
        _forget_line(node, remark["san"], must_be_scored=bool(remark["why"]))
    elif (remark := _take(node, _OUR_CREDIT)) and not remark["agrees"]:
        node.nags.discard(chess.pgn.NAG_GOOD_MOVE)


def _forget_lichess(node: chess.pgn.ChildNode) -> None:
    if remark := _take(node, _LICHESS_REMARK):
        name = remark["name"]
        node.nags.difference_update([NAGS[Mark(name.lower())]] if name else NAGS.values())
        _forget_line(node, remark["san"] or remark["old_san"], must_be_scored=False)


def _forget_line(node: chess.pgn.ChildNode, san: str | None, must_be_scored: bool) -> None:
    """The better line goes, unless someone has written in it. Ours ends with its score."""
    for first in node.parent.variations[1:]:
        line = [first, *first.mainline()]
        if first.san() != san or not _take(line[-1], _OUR_LINE_END) and must_be_scored:
            continue
        is_written_in = any(x.nags or x.variations[1:] or any(comments_of(x)) for x in line)
        if not (is_written_in or _is_introduced(first)):
            node.parent.remove_variation(first)
            return


def _is_introduced(node: chess.pgn.ChildNode) -> bool:
    return bool(getattr(node, "starting_comments", None) or getattr(node, "starting_comment", ""))
