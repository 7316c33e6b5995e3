"""Writing a game's review into its PGN."""

from collections.abc import Iterator

import chess
import chess.pgn

from engine.notation.pgn_game import comments_of, set_comments
from plumbline.explain.words import side
from plumbline.review.credit import CREDIT_NAMES
from plumbline.review.record import GameRecord, MoveRecord
from plumbline.review.scale import NAGS
from plumbline.review.summary import PLURALS, performances

_MOVE_ASSESSMENTS = frozenset(range(1, 7))


def annotate(game: chess.pgn.Game, record: GameRecord) -> None:
    """Add the review to the game, in place.

    `earlier_analysis.py` must be able to recognise and remove everything that is written here.
    """
    set_comments(game, [" ".join(summary_of(record)), *comments_of(game)])
    for node, move in zip(list(game.mainline()), record.moves, strict=True):
        remarks = [] if move.score.mate == 0 else [f"[%eval {move.score}]"]
        remarks += _mark(node, move)
        set_comments(node, [" ".join(remarks), *comments_of(node)])


def summary_of(record: GameRecord) -> Iterator[str]:
    """Yield a sentence for each side, with its accuracy, average loss and error counts."""
    for color, own in performances(record).items():
        counts = (f"{(n := own.marks[x])} {x if n == 1 else PLURALS[x]}" for x in PLURALS)
        yield (
            f"{side(color)}: accuracy {own.accuracy:.0f}%, "
            f"average loss {own.average_loss:.0f}, {', '.join(counts)}."
        )


def remark_on(move: MoveRecord) -> tuple[str, str] | None:
    """Return a label such as "Blunder" or "Only move", and the sentences that explain it.

    Return None if the move is neither an error nor a move that earns "!".
    """
    if error := move.error:
        purpose = f": it {error.purpose}" if error.purpose else ""
        return error.mark.capitalize(), f"{error.cause.text}. {move.best} was better{purpose}."
    return (CREDIT_NAMES[move.credit.kind], f"{move.credit.text}.") if move.credit else None


def _mark(node: chess.pgn.ChildNode, move: MoveRecord) -> list[str]:
    """Add the NAG and the better variation to the game, and return the text for the comment.

    Our NAG is not added if the move already has one such as "!" or "?". Our variation is not added
    if the PGN already has one for the better move. If the existing NAG equals ours, the comment
    says "indeed", so that a later review knows that the NAG is not ours and keeps it.
    """
    if not (remark := remark_on(move)):
        return []
    (name, words), nag = remark, NAGS[move.mark] if move.mark else chess.pgn.NAG_GOOD_MOVE
    name += " indeed" * (nag in node.nags)
    if not node.nags & _MOVE_ASSESSMENTS:
        node.nags.add(nag)
    if move.error and not node.parent.has_variation(move.error.better[0].move):
        end = node.parent.add_line(step.move for step in move.error.better)
        set_comments(end, [f"Score {move.before}."])
    return [f"{name}: {words}"]
