"""The work of `plumbline tune --people`: reading the games, fitting, and saving the model."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from engine.files import check_outputs, read_lines
from engine.files.skipped import Skipped
from engine.notation.pgn import games_in
from engine.notation.pgn_game import ParsedGame
from engine.notation.players import UNRATED_ELO
from engine.player.model import PeopleModel, load_model, save_model, shipped_model
from engine.program import PROGRAM
from tuning.people import kernels
from tuning.people.fit import Fitted, Settings, fit_people
from tuning.runs.display import Display


class PeopleJob(NamedTuple):
    files: list[Path]
    encoding: str | None
    pieces: str | None  # This names the language of the piece letters.
    start: str | None  # This is "zero", a model's file, or `None` for the shipped model.
    settings: Settings
    out: Path

    def run(self, threads: int, display: Display) -> Fitted:
        check_outputs([self.out], [*self.files, self.start])
        first, skipped = self._first_model(), Skipped()
        for program in (PROGRAM, kernels.PROGRAM):
            display.await_build(program)
        names = [path.name for path in self.files]
        origin = {"files": names, "start": Path(self.start or "shipped").name}
        display.note(f"Reading {', '.join(names)}.")
        try:
            done = fit_people(self._games(skipped), first, self.settings, origin, threads, display)
        finally:
            skipped.report(display.note)
        save_model(done.model, self.out)
        if count := done.unrated_sides:
            display.note(f"{count} ratings were missing, and were taken to be {UNRATED_ELO}.")
        return done

    def _first_model(self) -> PeopleModel | None:
        if self.start == "zero":
            return None
        return load_model(Path(self.start)) if self.start else shipped_model()

    def _games(self, skipped: Skipped) -> Iterator[ParsedGame]:
        for path in self.files:
            for _, game in games_in(read_lines(path, self.encoding), path, skipped, self.pieces):
                yield game
