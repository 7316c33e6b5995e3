"""The options' values, and the engine that they are applied to once its code is compiled.

Plumbline plays through `Setup` both over UCI and when it is called from Python, so it is the same
player in both.
"""

from typing import Any

import chess

from engine.core import EngineCore
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener, Report
from engine.errors import PlumblineError
from engine.player.chooser import Chooser, Style
from engine.player.levels import FULL_SKILL, elo_of_skill
from engine.player.model import shipped_model
from engine.weights import WeightSet, load_weights
from uci.declaration import Option
from uci.options import Host, default_values, find_option
from uci.parsing import whole_number


class StrictHost:
    """The `Host` for an engine that is called from Python. It raises each warning as an error."""

    def remark(self, text: str) -> None:
        raise PlumblineError(text)

    def log_to(self, name: str) -> None:
        if name:
            raise PlumblineError("Debug Log File has nothing to log for an engine in process")


class Setup:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.values = default_values()
        self._loaded: dict[str, Any] = {}  # This holds the loaded weights, book and tablebases.
        self._engine: EngineCore | None = None
        self._chooser: Chooser | None = None

    def set_option(self, name: str, text: str) -> None:
        option = find_option(name)
        self.set_value(option, option.parse(text))

    def set_value(self, option: Option, value: Any) -> None:
        """Set an option. If the value is refused, the old one stays in place.

        Match runners set every option before each game, so an unchanged value is not applied again.
        An option that names a file may still reload that file.
        """
        old = self.values[option.name]
        reloads = option.load is not None and not option.is_current(self._loaded.get(option.name))
        if value == old and not reloads and option.kind != "button":
            return
        if option.load:
            self._loaded[option.name] = option.load(value, self._host)
        self.values[option.name] = value
        self._apply(option, old)
        if self._engine:
            self._load_people_model()

    def set_weights(self, weights: WeightSet) -> None:
        self._loaded["WeightsFile"] = weights
        self._apply(find_option("WeightsFile"), "")

    def _apply(self, option: Option, old: Any) -> None:
        if self._engine is None or option.apply is None:
            return
        try:
            option.apply(self._engine, self._loaded.get(option.name, self.values[option.name]))
        except PlumblineError as error:
            self.values[option.name] = old
            self._host.remark(f"{option.name} stays {old}: {error}")

    def weights(self) -> WeightSet:
        if "WeightsFile" not in self._loaded:
            self._loaded["WeightsFile"] = load_weights()
        weights: WeightSet = self._loaded["WeightsFile"]
        return weights

    def engine(self) -> EngineCore:
        """Wait for the compiled code, and load whatever the next move will need."""
        if self._engine is None:
            self._engine = EngineCore(self.weights())
            for name, default in default_values().items():
                if self.values[name] != default:
                    self._apply(find_option(name), default)
        self._load_people_model()
        return self._engine

    def _load_people_model(self) -> None:
        """Load the model now if the options need it, so that it is not loaded on the clock."""
        if (style := self.style()).elo is not None or style.swindles:
            (style.model or shipped_model()).load_weights()

    def new_game(self) -> None:
        if self._engine:
            self._engine.new_game()

    def complete(self, limits: Limits) -> Limits:
        """Return the limits with the number of lines and the move overhead from the options."""
        overhead = self.values["Move Overhead"] / 1000
        return limits._replace(lines=self.values["MultiPV"], overhead=overhead)

    def choose(
        self, board: chess.Board, limits: Limits, control: Control, listener: Listener
    ) -> Report:
        self._chooser = self._chooser or Chooser(self.engine())
        return self._chooser.choose(board, limits, self.style(), control, listener)

    def style(self) -> Style:
        values, elo = self.values, None
        if values["UCI_LimitStrength"]:
            elo = values["UCI_Elo"]
        elif values["Skill Level"] < FULL_SKILL:
            elo = elo_of_skill(values["Skill Level"])
        # UCI_Opponent is a title, a rating, "human" or "computer", and a name.
        rating = whole_number("".join(values["UCI_Opponent"].split()[1:2]))
        book = self._loaded.get("BookFile") if values["OwnBook"] else None
        return Style(
            book=book,
            elo=elo,
            swindles=values["Swindle"],
            opponent_rating=rating,
            analysing=values["UCI_AnalyseMode"],
            model=self._loaded.get("PeopleFile"),
            human_pace=values["Human Pace"],
        )
