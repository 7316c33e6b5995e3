"""The work of `plumbline train`: setting up or resuming a run, and saving each round's weights."""

import shlex
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from engine.errors import PlumblineError
from engine.program import PROGRAM
from engine.weights import WeightSet, save_weights
from engine.weights.origin import without_folders
from tuning.data import kernels as data_kernels
from tuning.data.sources import Source
from tuning.datagen.games import Recipe
from tuning.datagen.run import Datagen
from tuning.datagen.scorer import RecipeRequest
from tuning.fit import kernels as fit_kernels
from tuning.fit.checkpoint import path_beside
from tuning.fit.dataset import load_scored
from tuning.fit.settings import StreamSettings, as_flags
from tuning.fit.source_arrays import check_output
from tuning.games.openings import OpeningBook
from tuning.runs.appending import exclusive, set_aside
from tuning.runs.display import Display
from tuning.runs.jobs import Workers
from tuning.runs.resuming import CannotResume, Start, require_choice
from tuning.train.trainer import Trainer, play_held_out

# This receives the number of positions that have been trained on, and the held-out loss.
OnRound = Callable[[int, float], None]


class TrainingJob(NamedTuple):
    request: RecipeRequest  # `request.sampling.player` holds the starting weights.
    start_name: str
    book: OpeningBook | None
    book_flags: dict[str, object]  # These options chose the book. The weights file records them.
    settings: StreamSettings
    held_out: Source | None  # If this is `None`, new games are played to measure the loss on.
    out: Path
    threads: int

    def run(
        self,
        workers: AbstractContextManager[Workers],
        start: Start,
        display: Display,
        on_round: OnRound,
    ) -> None:
        check_output(self.out, is_plain=False)
        if self._checkpoint.exists() and start is not Start.FRESH:
            require_choice(start, self._checkpoint)
        elif start is Start.RESUME and self.out.exists():
            raise CannotResume(
                f"there is no checkpoint to resume, and a new run would replace {self.out}; "
                "to continue from those weights, rename them and pass --start and --skip"
            )
        if self._first_weights.is_plain:
            raise PlumblineError("--start has plain weights, which only `tune --terms` can refit")
        for program in (data_kernels.PROGRAM, fit_kernels.PROGRAM, PROGRAM):
            display.await_build(program)
        with exclusive(self._checkpoint), workers as pool:
            recipe = self.request.recipe(pool, display.note)
            trainer = self._trainer(
                Datagen(recipe, self.book, draws_openings=True), pool, start, display
            )
            with display.advising_on_interrupt(self._checkpoint.exists):
                self._train(trainer, self._command(recipe), pool, display, on_round)
            self._checkpoint.unlink()

    @property
    def _checkpoint(self) -> Path:
        return path_beside(self.out)

    @property
    def _first_weights(self) -> WeightSet:
        assert self.request.sampling and self.request.sampling.player.weights
        return self.request.sampling.player.weights

    def _trainer(self, games: Datagen, workers: Workers, start: Start, display: Display) -> Trainer:
        if self.held_out:
            held_out = load_scored(self.held_out)
            self.held_out.skipped.report(display.note)
        else:
            display.note("Playing the held-out games.")
            held_out = play_held_out(games, self._first_weights, self.settings, workers)
        trainer = Trainer(games, self._first_weights, self.settings, held_out, self.threads)
        if (checkpoint := self._checkpoint).exists() and start is Start.FRESH:
            display.note(f"Starting afresh. The old checkpoint is now {set_aside(checkpoint)}.")
        elif checkpoint.exists():
            trainer.resume(checkpoint, start)
        return trainer

    def _train(
        self, trainer: Trainer, command: str, workers: Workers, display: Display, on_round: OnRound
    ) -> None:
        origin, status = {"command": command}, ""
        with display.progress("Training", self.settings.positions) as advance:
            rounds = trainer.run(workers, self._checkpoint, origin, lambda n: advance(n, status))
            for positions, loss, weights in rounds:
                if positions:
                    save_weights(weights, self.out)
                on_round(positions, loss)
                status = f"held-out loss {loss:.6f}"

    def _command(self, recipe: Recipe) -> str:
        """Return a command line with every setting that affects the weights, without folders."""
        assert recipe.sampling
        values: dict[str, object] = {"start": self.start_name}
        values["held_out"] = self.held_out.path.name if self.held_out else ""
        if recipe.limit:
            values |= {"nodes": recipe.limit.nodes or "", "depth": recipe.limit.depth or ""}
        values |= self.settings._asdict() | self.book_flags
        values |= {f"{name}_share": share for name, share in recipe.shares._asdict().items()}
        _, nodes, spacing, plies = recipe.sampling
        values |= {"sample": spacing, "sample_nodes": nodes, "sample_plies": plies}
        values["seed"] = recipe.seed
        words = ["plumbline", "train", "--engine", without_folders(list(recipe.scorer.command))]
        for name, value in recipe.scorer.options.items():
            words += ["--set", f"{name}={value}"]
        return " ".join([shlex.join(words), *as_flags(values)])
