"""A game's review, written into its PGN."""

import chess
import chess.pgn

from engine.notation.pgn import comments_of, set_comments
from plumbline.review.record import GameRecord, MoveRecord
from plumbline.review.scale import NAGS
from plumbline.review.summary import PLURALS, Showing, showings

_MOVE_ASSESSMENTS = frozenset(range(1, 7))


def annotate(game: chess.pgn.Game, record: GameRecord) -> None:
    """Changes the game in place. `review/stale.py` must know all that is written here."""
    summary = " ".join(_summary(color, showing) for color, showing in showings(record).items())
    set_comments(game, [summary, *comments_of(game)])
    for node, move in zip(list(game.mainline()), record.moves, strict=True):
        remarks = [] if move.score.mate == 0 else [f"[%eval {move.score}]"]
        remarks += _mark(node, move)
        set_comments(node, [" ".join(remarks), *comments_of(node)])


def _summary(color: chess.Color, showing: Showing) -> str:
    counts = (f"{(n := showing.marks[x])} {x if n == 1 else PLURALS[x]}" for x in PLURALS)
    return (
        f"{chess.COLOR_NAMES[color].capitalize()}: accuracy {showing.accuracy:.0f}%, "
        f"average loss {showing.average_loss:.0f}, {', '.join(counts)}."
    )


def _mark(node: chess.pgn.ChildNode, move: MoveRecord) -> list[str]:
    """The author's own mark and variations stay as they are."""
    if not move.mark:
        return []
    name = move.mark.capitalize() + " indeed" * (NAGS[move.mark] in node.nags)
    if not node.nags & _MOVE_ASSESSMENTS:
        node.nags.add(NAGS[move.mark])
    if not node.parent.has_variation(move.better[0].move):
        end = node.parent.add_line(step.move for step in move.better)
        set_comments(end, [f"Score {move.before}."])
    return [f"{name}: {move.why}. {move.better[0].san} was better."]
