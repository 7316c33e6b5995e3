"""A game against a person: the board, the engine's rating, takebacks and the PGN record."""

import datetime
import random
from collections.abc import Mapping
from typing import NamedTuple

import chess
import chess.pgn

from engine.core import EngineCore
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener, Variation
from engine.errors import PlumblineError
from engine.notation.pgn_writer import game_text
from engine.player.chooser import Chooser, Style
from engine.player.levels import MAX_ELO, MIN_ELO
from engine.player.outcome import RESULT_TAGS, ending_of, loss_for
from engine.version import NAME, VERSION

_PERSON = "Player"


def _side(color: chess.Color) -> str:
    return chess.COLOR_NAMES[color].capitalize()


class GameSetup(NamedTuple):
    """The state of a game: its moves so far, the person's colour and the engine's rating."""

    board: chess.Board
    person: chess.Color
    elo: int | None  # None means full strength.
    tags: Mapping[str, str] = {}  # A game that was saved before keeps its PGN tags.
    has_resigned: bool = False

    @classmethod
    def saved_in(cls, game: chess.pgn.Game) -> "GameSetup | None":
        """Return the saved game, or None unless Plumbline was exactly one of its players."""
        tags, board = game.headers, game.end().board()
        ours = [x for x in chess.COLORS if tags[_side(x)].split()[:1] == [NAME]]
        if len(ours) != 1:
            return None
        rating, person = tags.get(f"{_side(ours[0])}Elo", ""), not ours[0]
        elo = min(max(int(rating[:9]), MIN_ELO), MAX_ELO) if rating.isdecimal() else None
        has_resigned = tags["Result"] == RESULT_TAGS[loss_for(person)] and not ending_of(board)
        return cls(board, person, elo, tags, has_resigned)


class CasualGame:
    def __init__(self, setup: GameSetup, limits: Limits, seed: int | None) -> None:
        self.board, self.person, self.elo, self._tags, self._has_resigned = setup
        self.limits = limits
        self._chooser = Chooser(EngineCore(), random.Random(seed))
        # Hints use a separate engine. Otherwise their searches would fill the hash table of the
        # engine that plays against the person.
        self.adviser = EngineCore()
        self._advice: dict[tuple[chess.Move, ...], Variation] = {}  # The key is the moves so far.

    def ending(self) -> tuple[str, str] | None:
        """Return the result and its cause, such as "White resigns", or None if the game goes on."""
        if self._has_resigned:
            return RESULT_TAGS[loss_for(self.person)], f"{_side(self.person)} resigns"
        if not (ending := ending_of(self.board)):
            return None
        result, cause = ending
        is_mate = self.board.is_checkmate()
        words = f"{_side(self.board.turn)} is checkmated" if is_mate else f"Drawn by {cause}"
        return RESULT_TAGS[result], words

    def reply(self) -> chess.Move:
        style = Style(elo=self.elo)
        report = self._chooser.choose(self.board, self.limits, style, Control(), Listener())
        return report.best.moves[0]

    def advice(self) -> Variation:
        """Return the best line at full strength.

        The line is cached, so asking again in the same position gives the same score.
        """
        if (moves := tuple(self.board.move_stack)) not in self._advice:
            self._advice[moves] = self.adviser.search(self.board, self.limits).best
        return self._advice[moves]

    def line_after(self, move: chess.Move) -> Variation:
        return self.adviser.search(self.board, self.limits._replace(root_moves=(move,))).best

    def take_back(self) -> None:
        """Take back the person's last move and any reply to it, or their resignation."""
        plies = 0 if self._has_resigned else 1 + (self.board.turn == self.person)
        if plies > len(self.board.move_stack):
            raise PlumblineError("you have no move to take back")
        self._has_resigned = False
        for _ in range(plies):
            self.board.pop()

    def resign(self) -> None:
        self._has_resigned = True

    def record(self) -> chess.pgn.Game:
        game, ours = chess.pgn.Game.from_board(self.board), _side(not self.person)
        game.headers.update({ours: f"{NAME} {VERSION}", _side(self.person): _PERSON})
        game.headers.update(Event="Casual game", Date=f"{datetime.date.today():%Y.%m.%d}")
        game.headers.update(self._tags)
        game.headers["Result"] = (self.ending() or ("*",))[0]
        if self.elo is None:
            game.headers.pop(f"{ours}Elo", None)
        else:
            game.headers[f"{ours}Elo"] = str(self.elo)
        return game

    def pgn(self) -> str:
        return game_text(self.record()) + "\n\n"
