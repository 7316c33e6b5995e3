"""The page's data for one game: its moves, the reasons for each score, and its puzzles."""

import hashlib
from collections.abc import Sequence
from typing import Any

import chess

from engine.driver.report import Variation
from engine.notation.players import colors_of
from plumbline.explain import REST, with_remainder
from plumbline.explain.explainer import Explainer
from plumbline.review.annotation import remark_on
from plumbline.review.notes import Notes, NumberedMove
from plumbline.review.page.encoding import (
    Sentences,
    line_text,
    moves_text,
    score_text,
    squares_text,
    without_empty,
)
from plumbline.review.page.ending import ending_sentence
from plumbline.review.page.puzzle_content import puzzle_content
from plumbline.review.record import GameRecord, MoveError, MoveRecord
from plumbline.review.retry import Puzzle
from plumbline.review.scale import Score
from plumbline.review.summary import performances

PageGame = dict[str, Any]

_MOST_REASONS = 5
_SHOWN_TAGS = ("Event", "Site", "Date")


def page_game(
    game: GameRecord, puzzles: Sequence[Puzzle], explainer: Explainer, player: str | None
) -> PageGame:
    """Return the page's data for one game, as plain values that a worker process can send back."""
    sentences, positions = Sentences(), []
    for board, line, score in zip(game.positions(), game.lines, game.scores, strict=True):
        positions.append(_position(board, line, score, explainer, sentences))
    start = positions[0] | {"comments": game.comments, "drawings": game.drawings}
    moves = [x | _move(move) for x, move in zip(positions[1:], game.moves, strict=True)]
    facts = [game.tags[tag].removesuffix(".??").removesuffix(".??") for tag in _SHOWN_TAGS]
    colors = colors_of(player, game.tags)
    *_, end = game.positions()
    return {
        "number": game.number,
        "fingerprint": _fingerprint(game),
        "title": game.title,
        "white": game.name_of(chess.WHITE),
        "black": game.name_of(chess.BLACK),
        "result": game.tags["Result"],
        "ending": ending_sentence(end, game.tags),
        "facts": [fact for fact in facts if fact.strip("?.- ")],
        "flipped": colors == [chess.BLACK],
        "fen": game.start.fen(),
        "players": [[x.name, *x.cells()[1:]] for x in performances(game).values()],
        "start": without_empty(start),
        "moves": list(map(without_empty, moves)),
        "puzzles": [puzzle_content(puzzle, explainer, sentences) for puzzle in puzzles],
        "sentences": sentences.as_list(),
    }


def _fingerprint(game: GameRecord) -> str:
    """Return a hash of the game's start position and moves.

    The browser stores the user's progress under this key, so the progress is kept when the same
    game is reviewed again.
    """
    moves = " ".join(move.played.move.uci() for move in game.moves)
    return hashlib.sha256(f"{game.start.fen()} {moves}".encode()).hexdigest()[:12]


def _position(
    board: chess.Board, line: Variation, score: Score, explainer: Explainer, sentences: Sentences
) -> dict[str, Any]:
    said = explainer.explain(board, line)
    named = [reason for reason in said.reasons if reason.kind != REST]
    shown = [] if said.is_final else named[:_MOST_REASONS]
    reasons = with_remainder(shown, said.score) if shown else []
    return {
        "score": score_text(score),
        "chances": round(score.chances, 3),
        "remark": said.remark,
        "tactics": [[sentences.index(x.text), squares_text(x.squares)] for x in said.tactics],
        "reasons": [[sentences.index(x.text), squares_text(x.squares), x.cp] for x in reasons],
        # These moves lead to the quiet position whose score is explained.
        "settling": line_text(board, said.line) if reasons else "",
    }


def _annotated(numbered: NumberedMove, notes: Notes) -> dict[str, Any]:
    variations = [[_annotated(*each) for each in line] for line in notes.variations]
    move = {"uci": numbered.move.uci(), "san": numbered.san}
    return without_empty(move | notes._asdict() | {"variations": variations})


def _move(move: MoveRecord) -> dict[str, Any]:
    return _annotated(move.played, move.notes) | {
        "best": move.best,
        "loss": move.centipawns_lost or None,
        **move.timing._asdict(),
        "error": _error(move, move.error) if move.error else None,
        "credit": ": ".join(remark_on(move) or ()) if move.credit else None,
    }


def _error(move: MoveRecord, error: MoveError) -> dict[str, Any]:
    """Return the page's data for an error.

    `squares` are the squares to highlight. They refer to the position after `plies` plies of a
    line. That line is the better line if `missed` is true, and otherwise the played move followed
    by its refutation. If `plies` is 0, they refer to the position before the error.
    """
    cause = error.cause
    return {
        "mark": error.mark,
        "why": cause.text,
        "points": error.points,
        "repeats": error.repeats,
        "better": moves_text(error.better),
        "betterScore": score_text(move.before),
        "purpose": error.purpose,
        "rating": error.rating,
        "foundBy": error.found_by,
        "refutation": moves_text(error.refutation),
        "squares": squares_text(cause.squares),
        "missed": cause.moves[:1] != (move.played.move,),
        "plies": len(cause.line),
    }
