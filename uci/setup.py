"""The options' values, and the engine that they are applied to once it can exist."""

from pathlib import Path
from typing import Any

from engine.core import Engine
from engine.errors import PlumblineError
from engine.playing.book import Book
from engine.playing.levels import FULL_SKILL, elo_of_skill
from engine.playing.player import Player, Style
from engine.playing.tablebases import Tablebases
from engine.search.parameters import PARAMETERS
from engine.weights import WeightSet, load_weights
from uci.channel import Channel
from uci.options import default_values, find_option
from uci.parsing import whole_number


class Setup:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self.values = default_values()
        self._weights: WeightSet | None = None
        self._engine: Engine | None = None
        self._player: Player | None = None
        self._book: Book | None = None
        self._tablebases: Tablebases | None = None
        self._applied = default_values()

    def set_option(self, name: str, text: str) -> None:
        """A value that is refused leaves the old one in place."""
        option = find_option(name)
        value = option.parse(text)
        if option.name == "Clear Hash":
            self.new_game()
        elif option.name == "WeightsFile":
            self._weights = load_weights(value)
        elif option.name == "Debug Log File":
            self._channel.log_to(value)
        elif option.name == "BookFile":
            self._book = Book(Path(value).expanduser()) if value else None
        elif option.name == "SyzygyPath" and value != self.values["SyzygyPath"]:
            self._open_tablebases(value)
        self.values[option.name] = value
        if self._engine:
            self._apply(self._engine, option.name)

    def _open_tablebases(self, paths: str) -> None:
        self._tablebases = Tablebases(paths) if paths else None
        for complaint in self._tablebases.complaints if self._tablebases else ():
            self._channel.remark(complaint)

    def style(self) -> Style:
        values, elo = self.values, None
        if values["UCI_LimitStrength"]:
            elo = values["UCI_Elo"]
        elif values["Skill Level"] < FULL_SKILL:
            elo = elo_of_skill(values["Skill Level"])
        # UCI_Opponent is a title, a rating, "human" or "computer", and a name.
        rating = whole_number("".join(values["UCI_Opponent"].split()[1:2]))
        book, rule = self._book if values["OwnBook"] else None, values["Syzygy50MoveRule"]
        return Style(book, self._tablebases, rule, elo, values["Swindle"], rating)

    def player(self) -> Player:
        self._player = self._player or Player(self.engine())
        return self._player

    def weights(self) -> WeightSet:
        self._weights = self._weights or load_weights()
        return self._weights

    def engine(self) -> Engine:
        """Waits for the compiled code."""
        if self._engine is None:
            self._engine = Engine(self.weights())
            for name in self.values:
                self._apply(self._engine, name)
        return self._engine

    def new_game(self) -> None:
        if self._engine:
            self._engine.new_game()

    def _apply(self, engine: Engine, name: str) -> None:
        """Match runners set every option before each game, so an unchanged one costs nothing."""
        if name == "WeightsFile" and self.weights() != engine.weights:
            engine.set_weights(self.weights())
        value, old = self.values[name], self._applied[name]
        try:
            if value != old:
                _configure(engine, name, value)
            self._applied[name] = value
        except PlumblineError as error:
            self.values[name] = old
            self._channel.remark(f"{name} stays {old}: {error}")


def _configure(engine: Engine, name: str, value: Any) -> None:
    if name == "Hash":
        engine.set_hash(value)
    elif name == "Threads":
        engine.set_threads(value)
    elif name == "Contempt":
        engine.set_contempt(value)
    elif name in PARAMETERS:
        engine.set_parameter(name, value)
