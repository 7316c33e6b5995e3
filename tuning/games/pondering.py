"""Pondering: a player thinks about the expected reply in its opponent's time.

https://www.chessprogramming.org/Pondering
"""

import contextlib

import chess
from chess.engine import Limit

from tuning.games.slots import Player
from uci.client.engine import Reply
from uci.client.process import Fault


class Ponderer:
    """Asks a player for its moves during one game, and lets it ponder between them."""

    def __init__(self, player: Player, is_wanted: bool) -> None:
        self._player, self._is_on = player, is_wanted
        self._expected: chess.Move | None = None
        self.searches = self.hits = 0

    def new_game(self) -> None:
        self._is_on = self._player.allow_pondering(self._is_on)
        self._player.new_game()

    def play(self, board: chess.Board, limit: Limit) -> Reply:
        """Continue the ponder search if the expected move was played, or else start a new one."""
        expected, self._expected = self._expected, None
        if expected:
            self.searches += 1
            # An engine that sent `bestmove` before `ponderhit` is no longer pondering.
            if expected == board.peek() and self._player.is_pondering:
                self.hits += 1
                return self._player.ponderhit(board, limit)
            self._player.stop_pondering()
        return self._player.play(board, limit)

    def ponder(self, board: chess.Board, reply: Reply, limit: Limit) -> bool:
        """Start pondering on the position after `reply.move` and the expected answer to it.

        `board` is the position before `reply.move`. Return false if the ponder move is illegal.
        """
        if not (self._is_on and reply.ponder):
            return True
        (guess := board.copy()).push(reply.move)
        try:
            expected = guess.push_uci(reply.ponder)
        except ValueError:
            return False
        if expected and any(guess.legal_moves):  # A mate or stalemate leaves nothing to search.
            self._player.ponder(guess, limit)
            self._expected = expected
        return bool(expected)  # python-chess reads "a1a1" as a null move.

    def stop(self) -> None:
        """End the ponder search when the game is over. An engine failure here is ignored."""
        if self._expected:
            self._expected = None
            with contextlib.suppress(Fault):
                self._player.stop_pondering()
