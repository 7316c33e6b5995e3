"""Choosing a move as a player: from a book, at a given rating, as a swindle, or by full search."""

import random
from typing import NamedTuple

import chess

from engine.core import TOKEN_DEPTH, EngineCore
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener, Report
from engine.errors import PlumblineError
from engine.player import human_pace, swindle
from engine.player.book import Book
from engine.player.levels import LevelPlayer
from engine.player.model import PeopleModel
from engine.player.prediction import predict


class Style(NamedTuple):
    book: Book | None = None
    elo: int | None = None  # None means full strength.
    swindles: bool = False
    opponent_rating: int | None = None
    analysing: bool = False  # The client has said that this is not a game.
    model: PeopleModel | None = None  # None means the shipped model.
    human_pace: bool = False

    @property
    def always_plays_best(self) -> bool:
        """Whether every move in a game is the result of a normal search of all moves."""
        return self.book is None and self.elo is None and not self.swindles


def _is_analysis(limits: Limits, style: Style) -> bool:
    """Test for analysis: the client says so, or asks for a mate or for an unlimited search."""
    has_limit = limits.is_timed or bool(limits.depth or limits.nodes)
    return style.analysing or bool(limits.mate) or not has_limit


def _allows_book(limits: Limits) -> bool:
    """Allow a book move if MultiPV is 1, and the limits include a clock or are only a move time.

    A client that gives a depth, a node count or root moves without a clock wants that search to be
    done, and a book move would skip it.
    """
    asks_for_search = limits.depth or limits.nodes or limits.root_moves
    return limits.lines == 1 and (limits.clock is not None or not asks_for_search)


class Chooser:
    def __init__(self, engine: EngineCore, rng: random.Random | None = None) -> None:
        self._engine, self._rng = engine, rng or random.Random()
        self._holds_deep_results = False  # The hash table has entries from a full-strength search.

    def choose(
        self, board: chess.Board, limits: Limits, style: Style, control: Control, listener: Listener
    ) -> Report:
        """Choose a move in the given style. Analysis is always a normal search at full strength."""
        is_analysis = _is_analysis(limits, style)
        self._holds_deep_results |= is_analysis or style.elo is None
        if is_analysis or not any(board.generate_legal_moves()):
            return self._engine.search(board, limits, control, listener)
        if _allows_book(limits) and (move := self._book_move(board, limits, style, listener)):
            listener.remark("book move")
            limits = limits._replace(root_moves=(move,), depth=TOKEN_DEPTH)
            return self._engine.search(board, limits, control, listener)
        if style.elo is not None:
            listener.report(report := self._play_at(style.elo, board, limits, style, control))
            return report
        if style.swindles and limits.lines == 1 and not control.pondering:
            rating = style.opponent_rating or swindle.DEFAULT_RATING
            swindler = swindle.Swindler(self._engine, style.model, rating, control)
            return swindler.choose(board, limits, listener)
        return self._engine.search(board, limits, control, listener)

    def _book_move(
        self, board: chess.Board, limits: Limits, style: Style, listener: Listener
    ) -> chess.Move | None:
        try:
            return style.book.choose(board, limits.root_moves, self._rng) if style.book else None
        except PlumblineError as error:
            listener.remark(f"{error}; searching without it")
            return None

    def _play_at(
        self, elo: int, board: chess.Board, limits: Limits, style: Style, control: Control
    ) -> Report:
        if self._holds_deep_results:
            # A level would otherwise play the moves that the user's analysis has just found.
            self._engine.new_game()
            self._holds_deep_results = False
        limits = limits._replace(root_moves=tuple(filter(board.is_legal, limits.root_moves)))
        prediction = predict(self._engine, board, elo, style.model)
        report = LevelPlayer(self._engine, board, control, self._rng).choose(
            elo, prediction, limits
        )
        if style.human_pace:
            move = report.best.moves[0]
            seconds = human_pace.thinking_seconds(board, move, prediction, limits, self._rng)
            human_pace.wait(seconds, control)
        return report._replace(seconds=control.elapsed())
