"""The `train` command: generate positions, label them and fit the weights, in one stream."""

import time
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Option

from engine.errors import PlumblineError
from engine.files import check_outputs
from engine.files.places import is_standard_output
from engine.files.skipped import Skipped
from engine.native.machine import usable_cores
from plumbline.cli import tuning_options
from plumbline.cli.display import TERMINAL
from plumbline.cli.groups import with_option_groups
from plumbline.cli.options import EngineSettings, ResumeOptions, Seed, TextOptions
from plumbline.cli.run_options import BookOptions, WorkerOptions
from tuning.datagen.games import Sampling
from tuning.datagen.rules import MAX_PLIES
from tuning.datagen.scorer import RecipeRequest, sampled_player
from tuning.fit.settings import StreamSettings
from tuning.games.players import input_paths_of, is_own, parse_player
from tuning.runs.extras import require

_DEFAULTS = StreamSettings()


class RecipeOptions(NamedTuple):
    engine: Annotated[
        str, Option(metavar="COMMAND", help="The UCI engine that labels the positions.")
    ]
    settings: EngineSettings = None
    nodes: Annotated[
        int | None, Option(min=1, help="Label by a search of this many nodes, not by `eval`.")
    ] = None
    depth: Annotated[
        int | None, Option(min=1, help="Label by a search to this depth, not by `eval`.")
    ] = None
    start: Annotated[
        str, Option(help="The weights to start from: 'self', 'material' or a weights file.")
    ] = "self"
    sample: Annotated[int, tuning_options.SAMPLE] = 15
    sample_nodes: tuning_options.SampleNodes = 300
    sample_plies: tuning_options.SamplePlies = MAX_PLIES
    chess960_share: tuning_options.Chess960Share = None
    ending_share: tuning_options.EndingShare = 0.1
    random_share: tuning_options.RandomShare = 0.0
    seed: Seed = 1

    def input_paths(self) -> list[str]:
        return input_paths_of(self.start, []) + input_paths_of(self.engine, self.settings or [])

    def request(self) -> RecipeRequest:
        teacher, player = parse_player(self.engine, self.settings or []), sampled_player(self.start)
        sampling = Sampling(player, self.sample_nodes, self.sample, self.sample_plies)
        shares = self.chess960_share, self.ending_share, self.random_share
        is_static = not (self.nodes or self.depth)
        return RecipeRequest(
            teacher, is_static, self.nodes, self.depth, *shares, self.seed, sampling
        )


@with_option_groups
def train(
    *,
    out: Annotated[
        Path, Option(help="The weights file to write: packed if it ends in .weights, else JSON.")
    ],
    positions: Annotated[
        int, Option(min=1000, max=10**13, help="The number of positions to train on.")
    ] = _DEFAULTS.positions,
    skip: Annotated[
        int,
        Option(min=0, help="Continue a run from the weights that it wrote at this many positions."),
    ] = _DEFAULTS.skip,
    recipe: RecipeOptions,
    rate: tuning_options.Rate = _DEFAULTS.rate,
    regularisation: tuning_options.Regularisation = _DEFAULTS.regularisation,
    held_out: Annotated[
        Path | None,
        Option(metavar="DATA", help="Measure the loss on this file. [default: on new games]"),
    ] = None,
    labelling: tuning_options.LabelOptions,
    book: BookOptions,
    text: TextOptions,
    workers: WorkerOptions,
    resuming: ResumeOptions,
) -> None:
    """Fit weights to another engine's scores, on a stream of positions that is never stored.

    After each round of games, it prints the held-out loss and writes the current weights.
    """
    choice = resuming.choice()
    require("tuning")
    from tuning.fit.checkpoint import path_beside
    from tuning.train.job import TrainingJob

    if is_own(recipe.engine) or is_standard_output(out):
        raise PlumblineError("train needs a command for --engine, and a file for --out")
    if skip >= positions:
        raise PlumblineError("--skip must be less than --positions, which counts the whole run")
    check_outputs([out, path_beside(out)], [held_out, book.openings, *recipe.input_paths()])
    job = TrainingJob(
        request=recipe.request(),
        start_name=Path(recipe.start).name,
        book=book.read(text, recipe.seed) if book.openings else None,
        book_flags={"openings": book.openings.name, "plies": book.plies} if book.openings else {},
        settings=StreamSettings(positions, rate, regularisation, skip),
        held_out=labelling.source(held_out, Skipped(), text) if held_out else None,
        out=out,
        threads=workers.concurrency or usable_cores(),
    )
    job.run(workers.open(), choice, TERMINAL, _LossTable().add_row)


class _LossTable:
    def __init__(self) -> None:
        # This holds the previous row's number of positions, and the time at which it was printed.
        self._last: tuple[int, float] | None = None

    def add_row(self, positions: int, loss: float) -> None:
        now, speed = time.monotonic(), ""
        if self._last:
            speed = f"{(positions - self._last[0]) / (now - self._last[1]):,.0f}"
        else:
            print(f"{'positions':>17}  {'held-out loss':>13}  {'a second':>9}")
        print(f"{positions:17,}  {loss:13.6f}  {speed:>9}".rstrip(), flush=True)
        self._last = positions, now
