"""The `datagen` command: make labelled positions, score stored ones again, or export them."""

from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Option

from engine.errors import PlumblineError
from engine.files import check_outputs
from engine.files.skipped import Skipped
from plumbline.cli import tuning_options
from plumbline.cli.display import TERMINAL, stored_command
from plumbline.cli.groups import with_option_groups
from plumbline.cli.options import EngineSettings, ResumeOptions, Seed, TextOptions
from plumbline.cli.run_options import BookOptions, WorkerOptions
from plumbline.cli.tuning_options import LabelOptions
from tuning.datagen.games import Sampling
from tuning.datagen.job import DatagenJob, export_as_text
from tuning.datagen.rules import MAX_PLIES
from tuning.datagen.scorer import RecipeRequest, parse_own_player, sampled_player
from tuning.games.players import input_paths_of, parse_player

_MOST_GAMES = 50_000_000


class RecipeOptions(NamedTuple):
    nodes: Annotated[
        int | None,
        Option(min=1, max=10**12, help="Nodes per move, as a soft limit. [default: 5000]"),
    ] = None
    depth: Annotated[int | None, Option(min=1, help="Search to this depth instead.")] = None
    weights: Annotated[str, Option(help="'self', 'material' or a weights file.")] = "self"
    engine: Annotated[
        str | None, Option(metavar="COMMAND", help="Have this UCI engine play or score.")
    ] = None
    settings: EngineSettings = None
    static: Annotated[
        bool, Option("--static", help="Score by the engine's `eval`, not by a search.")
    ] = False
    sample: Annotated[int | None, tuning_options.SAMPLE] = None
    sample_nodes: tuning_options.SampleNodes = 200
    sample_plies: tuning_options.SamplePlies = MAX_PLIES
    chess960_share: tuning_options.Chess960Share = None
    ending_share: tuning_options.EndingShare = 0.0
    random_share: tuning_options.RandomShare = 0.0
    seed: Seed = 1

    def input_paths(self) -> list[str]:
        return input_paths_of(self.engine or self.weights, self.settings or [])

    def request(self) -> RecipeRequest:
        parse = parse_player if self.engine else parse_own_player
        scorer, sampling = parse(self.engine or self.weights, self.settings or []), None
        if self.sample:
            player = sampled_player(self.weights)
            sampling = Sampling(player, self.sample_nodes, self.sample, self.sample_plies)
        shares = self.chess960_share, self.ending_share, self.random_share
        return RecipeRequest(
            scorer, self.static, self.nodes, self.depth, *shares, self.seed, sampling
        )


@with_option_groups
def datagen(
    *,
    out: Annotated[Path, Option(help="The data file to make or add to.")],
    games: Annotated[int, Option(min=1, max=_MOST_GAMES, help="The number of games.")] = 1000,
    recipe: RecipeOptions,
    book: BookOptions,
    score: Annotated[
        Path | None, Option(metavar="DATA", help="Score these positions instead of playing.")
    ] = None,
    export: Annotated[
        Path | None, Option(metavar="DATA", help="Write this data as text instead of playing.")
    ] = None,
    labelling: LabelOptions,
    text: TextOptions,
    workers: WorkerOptions,
    resuming: ResumeOptions,
) -> None:
    """Make labelled positions for `tune`.

    --resume continues a run, and another --seed adds new games to the file. --fresh renames the
    file, and begins a new one.
    """
    start = resuming.choice()
    check_outputs([out], [score, export, book.openings, *recipe.input_paths()])
    if export:
        if score or recipe.engine:
            raise PlumblineError("--export scores nothing, so it takes no --score or --engine")
        export_as_text(labelling.source(export, Skipped(), text), out, TERMINAL)
        return
    request = recipe.request()
    if recipe.static and not (request.scorer.command and (recipe.sample or score)):
        raise PlumblineError("--static needs --engine, and either --sample or --score")
    if score and (recipe.sample or book.openings or recipe.ending_share or recipe.random_share):
        raise PlumblineError(
            "--score plays no games, so it does not go with --sample, --openings, "
            "--ending-share or --random-share"
        )
    job = DatagenJob(
        request,
        book.read(text, recipe.seed) if book.openings else None,
        labelling.source(score, Skipped(), text) if score else None,
        games,
        out,
        stored_command(),
    )
    count, seconds = job.run(workers.open(), start, TERMINAL)
    speed = f", {count.nodes / seconds:.0f} nps" if count.nodes else ""
    print(f"{count.games} games, {count.positions} positions{speed}")
