"""The game review of `plumbline play`. It is printed, and saved as a web page beside the PGN."""

import itertools
import math
import textwrap
from collections.abc import Iterator
from pathlib import Path

import chess

from engine.errors import PlumblineError
from engine.files import STANDARD_STREAM, replace_file
from engine.player.casual import CasualGame
from plumbline.cli.display import progress
from plumbline.explain.explainer import Explainer
from plumbline.review.annotation import remark_on, summary_of
from plumbline.review.page import Page
from plumbline.review.page.content import page_game
from plumbline.review.record import GameRecord
from plumbline.review.retry import PuzzleSetter
from plumbline.review.reviewer import Reviewer
from plumbline.review.summary import Summary
from plumbline.saved_game import unused_name

_MAX_SECONDS_PER_POSITION = 0.3
_COLUMNS = 80


class PostMortem:
    def __init__(self, game: CasualGame, explainer: Explainer) -> None:
        self._game, self._explainer = game, explainer
        self._page_path: Path | None = None
        seconds = min(game.limits.move_time or math.inf, _MAX_SECONDS_PER_POSITION)
        self._limits = game.limits._replace(move_time=seconds)

    def run(self, saved_in: Path) -> None:
        if not (plies := len(self._game.board.move_stack)):
            raise PlumblineError("there are no moves to review yet")
        reviewer = Reviewer(self._game.adviser, self._limits, self._explainer)
        done = itertools.count(1)
        with progress("Reviewing", plies + 1) as advance:
            record = reviewer.review(self._game.record(), 1, lambda: advance(next(done), ""))
        for paragraph in _paragraphs(record, self._game.person):
            print(textwrap.fill(paragraph, _COLUMNS, subsequent_indent="  "))
        if saved_in != STANDARD_STREAM and saved_in.is_file():
            self._write_page(record, saved_in)

    def _write_page(self, record: GameRecord, saved_in: Path) -> None:
        person, summary = self._game.person, Summary()
        setter = PuzzleSetter(self._game.adviser, self._limits, self._explainer)
        page, puzzles = Page(), list(setter.puzzles(record, [person]))
        page.add(page_game(record, puzzles, self._explainer, record.name_of(person)))
        summary.add(record)
        self._page_path = self._page_path or unused_name(saved_in.with_suffix(".html"))
        replace_file(self._page_path, page.html(summary, None, []).encode())
        print(f"Open {self._page_path} to step through the game and retry your errors.")


def _paragraphs(record: GameRecord, person: chess.Color) -> Iterator[str]:
    yield from summary_of(record)
    for move in record.moves:
        if move.played.color == person and (remark := remark_on(move)):
            yield f"{move.played}  {': '.join(remark)}"
