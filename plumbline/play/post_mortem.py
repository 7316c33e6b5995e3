"""The review of a game of `plumbline play`, as text and as a web page."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path

import chess

from engine.errors import PlumblineError
from engine.files import replace_file
from engine.player.casual import CasualGame
from plumbline.explain.explainer import Explainer
from plumbline.play.saved_game import unused_name
from plumbline.review.annotation import remark_on, summary_of
from plumbline.review.page import Page
from plumbline.review.page.content import page_game
from plumbline.review.record import GameRecord
from plumbline.review.retry import PuzzleSetter
from plumbline.review.reviewer import Reviewer
from plumbline.review.summary import Summary
from tuning.runs.display import Display

_MAX_SECONDS_PER_POSITION = 0.3


class PostMortem:
    def __init__(self, game: CasualGame, explainer: Explainer) -> None:
        self._game, self._explainer = game, explainer
        self._page_path: Path | None = None
        seconds = min(game.limits.move_time or math.inf, _MAX_SECONDS_PER_POSITION)
        self._limits = game.limits._replace(move_time=seconds)

    def review(self, display: Display) -> GameRecord:
        if not (plies := len(self._game.board.move_stack)):
            raise PlumblineError("there are no moves to review yet")
        reviewer = Reviewer(self._game.adviser, self._limits, self._explainer)
        done = itertools.count(1)
        with display.progress("Reviewing", plies + 1) as advance:
            return reviewer.review(self._game.record(), 1, lambda: advance(next(done), ""))

    def write_page(self, record: GameRecord, pgn: Path) -> Path:
        """Write the review as a web page beside the PGN file, and return the page's path.

        A later review of this game replaces the page. No other file is ever replaced.
        """
        person, summary = self._game.person, Summary()
        setter = PuzzleSetter(self._game.adviser, self._limits, self._explainer)
        page, puzzles = Page(), list(setter.puzzles(record, [person]))
        page.add(page_game(record, puzzles, self._explainer, record.name_of(person)))
        summary.add(record)
        self._page_path = self._page_path or unused_name(pgn.with_suffix(".html"))
        replace_file(self._page_path, page.html(summary, None, []).encode())
        return self._page_path


def paragraphs(record: GameRecord, person: chess.Color) -> Iterator[str]:
    """Yield a summary of the game, and then a comment on each notable move that `person` made."""
    yield from summary_of(record)
    for move in record.moves:
        if move.played.color == person and (remark := remark_on(move)):
            yield f"{move.played}  {': '.join(remark)}"
