"""A game against a person: the board, the level, taking back, and the record."""

import datetime
import random

import chess
import chess.pgn

from engine.core import Engine
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener, Variation
from engine.errors import PlumblineError
from engine.player.chooser import Chooser, Style
from engine.version import NAME, VERSION


class Sitting:
    def __init__(
        self,
        board: chess.Board,
        person: chess.Color,
        elo: int | None,
        limits: Limits,
        seed: int | None,
    ) -> None:
        self.board, self.person, self.elo = board, person, elo
        self._limits, self._has_resigned = limits, False
        self._chooser = Chooser(Engine(), random.Random(seed))
        # Advice has an engine of its own, or a hint would teach the opponent.
        self.adviser = Engine()

    def ending(self) -> tuple[str, str] | None:
        """The result, and how it came about."""
        board = self.board
        if self._has_resigned or board.is_checkmate():
            loser = self.person if self._has_resigned else board.turn
            how = "resigns" if self._has_resigned else "is checkmated"
            return "0-1" if loser else "1-0", f"{chess.COLOR_NAMES[loser].capitalize()} {how}"
        draws = {
            "stalemate": board.is_stalemate(),
            "insufficient material": board.is_insufficient_material(),
            "the fifty-move rule": board.is_fifty_moves(),
            "repetition": board.is_repetition(3),
        }
        return next((("1/2-1/2", f"Drawn by {x}") for x, holds in draws.items() if holds), None)

    def reply(self) -> chess.Move:
        style = Style(elo=self.elo)
        report = self._chooser.choose(self.board, self._limits, style, Control(), Listener())
        return report.best.moves[0]

    def advice(self, *moves: chess.Move) -> Variation:
        """At full strength: the best line, or the best that begins with one of `moves`."""
        return self.adviser.search(self.board, self._limits._replace(root_moves=moves)).best

    def take_back(self) -> None:
        """To before the person's last move, or their resignation."""
        plies = 0 if self._has_resigned else 1 + (self.board.turn == self.person)
        if plies > len(self.board.move_stack):
            raise PlumblineError("you have no move to take back")
        self._has_resigned = False
        for _ in range(plies):
            self.board.pop()

    def resign(self) -> None:
        self._has_resigned = True

    def pgn(self) -> str:
        game = chess.pgn.Game.from_board(self.board)
        ours, theirs = ("Black", "White") if self.person == chess.WHITE else ("White", "Black")
        game.headers.update({ours: f"{NAME} {VERSION}", theirs: "Player", "Event": "Casual game"})
        game.headers["Date"] = f"{datetime.date.today():%Y.%m.%d}"
        game.headers["Result"] = (self.ending() or ("*",))[0]
        if self.elo is not None:
            game.headers[f"{ours}Elo"] = str(self.elo)
        return f"{game}\n\n"
