"""Choosing a move as a player: from the book, at a level, or as a swindle."""

import random
from typing import NamedTuple

import chess

from engine.core import TOKEN_DEPTH, EngineCore
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener, Report
from engine.errors import PlumblineError
from engine.player import repertoire, swindle
from engine.player.book import Book
from engine.player.levels import known_plies, level_for, misjudge


class Style(NamedTuple):
    book: Book | None = None
    elo: int | None = None  # None for full strength
    swindles: bool = False
    opponent_rating: int | None = None
    analysing: bool = False  # the client has said that this is no game


def _may_be_a_game(limits: Limits, style: Style) -> bool:
    """Several lines, a mate and a search without end are asked for only in analysis."""
    has_limit = limits.is_timed or bool(limits.depth or limits.nodes)
    return has_limit and limits.lines == 1 and not (limits.mate or style.analysing)


def _is_paced_as_a_game(limits: Limits) -> bool:
    """By a clock, or by a time for the move and nothing else.

    Whoever asks for a depth, for nodes or about certain moves wants that search to be done, and a
    book move would skip it.
    """
    asks_for_search = limits.depth or limits.nodes or limits.root_moves
    return limits.clock is not None or not asks_for_search


class Chooser:
    def __init__(self, engine: EngineCore, rng: random.Random | None = None) -> None:
        self._engine, self._rng = engine, rng or random.Random()
        self._opponent_model: EngineCore | None = None

    def choose(
        self, board: chess.Board, limits: Limits, style: Style, control: Control, listener: Listener
    ) -> Report:
        """Analysis gets neither book moves nor swindles."""
        is_playing = _may_be_a_game(limits, style)
        uses_book = is_playing and _is_paced_as_a_game(limits)
        if uses_book and (move := self._book_move(board, limits, style, listener)):
            listener.remark("book move")
            limits = limits._replace(root_moves=(move,), depth=TOKEN_DEPTH)
            return self._engine.search(board, limits, control, listener)
        if is_playing and (move := self._repertoire_move(board, limits, style)):
            limits = limits._replace(root_moves=(move,))
        swindles = style.swindles and is_playing and not control.pondering
        return self._search(board, limits, style._replace(swindles=swindles), control, listener)

    def _book_move(
        self, board: chess.Board, limits: Limits, style: Style, listener: Listener
    ) -> chess.Move | None:
        try:
            return style.book.choose(board, limits.root_moves, self._rng) if style.book else None
        except PlumblineError as error:
            listener.remark(f"{error}; searching without it")
            return None

    def _repertoire_move(
        self, board: chess.Board, limits: Limits, style: Style
    ) -> chess.Move | None:
        if style.elo is None or board.ply() >= known_plies(style.elo):
            return None
        return repertoire.usual_move(board, limits.root_moves, self._rng)

    def _search(
        self, board: chess.Board, limits: Limits, style: Style, control: Control, listener: Listener
    ) -> Report:
        if style.elo is not None:
            listener.report(report := self._play_at(style.elo, board, limits, control))
            return report
        if style.swindles:
            return self._swindler(style, control).choose(board, limits, listener)
        return self._engine.search(board, limits, control, listener)

    def _play_at(self, elo: int, board: chess.Board, limits: Limits, control: Control) -> Report:
        level = level_for(elo, board.ply())
        weak = limits._replace(
            soft_nodes=level.soft_nodes, lines=max(level.candidates, limits.lines)
        )
        report = self._engine.search(board, weak, control, unaided=True)
        chosen = misjudge(report.lines, level, self._rng)
        others = [line for line in report.lines if line is not chosen]
        return report._replace(lines=[chosen, *others][: limits.lines])

    def _swindler(self, style: Style, control: Control) -> swindle.Swindler:
        if self._opponent_model is None or self._opponent_model.weights is not self._engine.weights:
            self._opponent_model = EngineCore(self._engine.weights, hash_megabytes=1)
        rating = style.opponent_rating or swindle.DEFAULT_RATING
        return swindle.Swindler(self._engine, self._opponent_model, rating, control)
