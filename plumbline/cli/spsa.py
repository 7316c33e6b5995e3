"""The `spsa` command: tune an engine's parameters by playing games."""

from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Option

from engine.errors import PlumblineError
from engine.files import check_outputs
from plumbline.cli.display import TERMINAL, await_build, printer_beside, stored_command
from plumbline.cli.groups import with_option_groups
from plumbline.cli.options import Chess960, ResumeOptions, Seed, TextOptions
from plumbline.cli.run_options import Affinity, BookOptions, Checkpoint, ClockOptions, WorkerOptions
from tuning.games.parameter_file import is_parameter_file
from tuning.games.players import PlayerSpec, input_paths_of, is_own, parse_player, parse_settings
from tuning.spsa.job import SpsaJob
from tuning.spsa.parameters import choose_parameters, declared_parameters, openbench_line
from tuning.spsa.run import Spsa


class PlayerOptions(NamedTuple):
    start: Annotated[
        str, Option(help="What to start from: 'self', or a weights or parameter file.")
    ] = "self"
    engine: Annotated[
        str | None, Option(metavar="COMMAND", help="Tune this UCI engine's spin options.")
    ] = None
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Set an option, or a parameter's first value."),
    ] = None

    def input_paths(self) -> list[str]:
        of_engine = input_paths_of(self.engine or "self", [])
        return input_paths_of(self.start, self.settings or []) + of_engine

    def parse(self) -> PlayerSpec:
        start, settings = self.start, self.settings or []
        if not is_own(start):
            raise PlumblineError(
                "--start must be 'self', 'material', or a weights or parameter file"
            )
        if self.engine is None:
            return parse_player(start, settings)
        if is_own(self.engine):
            raise PlumblineError("--engine must be a command; give Plumbline's files to --start")
        if start != "self" and not is_parameter_file(Path(start)):
            raise PlumblineError("with --engine, --start must be a parameter file")
        return parse_player(self.engine, settings if start == "self" else [start, *settings])


class MethodOptions(NamedTuple):
    names: Annotated[
        list[str] | None,
        Argument(help="Parameters to tune. [default: all of Plumbline's margins and factors]"),
    ] = None
    games: Annotated[int, Option(min=2, help="The number of games, played in pairs.")] = 10_000
    steps: Annotated[
        list[str] | None, Option("--step", metavar="NAME=SIZE", help="Set a parameter's step.")
    ] = None
    rate: Annotated[
        float,
        Option(
            min=0,
            max=1,
            help="The final learning rate: the share of its step that a parameter moves for a win.",
        ),
    ] = 0.01
    stride: Annotated[
        float, Option(min=0.1, max=10, help="Multiply each step by this. Raise it in a short run.")
    ] = 1.0
    hasty: Annotated[
        bool, Option("--hasty", help="Adjudicate games early, and judge them by their last scores.")
    ] = False
    seed: Seed = 1


@with_option_groups
def spsa(
    *,
    out: Annotated[Path | None, Option(help="The parameter file (.json) to write.")] = None,
    openbench: Annotated[
        bool, Option("--openbench", help="Print the input for OpenBench's SPSA, and play nothing.")
    ] = False,
    player: PlayerOptions,
    method: MethodOptions,
    clock: ClockOptions,
    book: BookOptions,
    text: TextOptions,
    chess960: Chess960 = False,
    workers: WorkerOptions,
    affinity: Affinity = False,
    checkpoint: Checkpoint = None,
    resuming: ResumeOptions,
    begun_by: Annotated[
        str | None,
        Option(metavar="RELEASE", help="The release that wrote an old checkpoint: 1.2 or 1.3."),
    ] = None,
) -> None:
    """Tune the parameters of Plumbline or another engine by playing games.

    In each pair of games, one player has the parameters shifted by a step, and the other has them
    shifted the opposite way. The parameters then move towards the winner's values. `plumbline
    --dev` lists Plumbline's parameters in reply to `uci`. To continue an interrupted run, add
    --resume.
    """
    start = resuming.choice()
    check_outputs([out, checkpoint], [book.openings, *player.input_paths()])
    if out is None and not openbench:
        raise PlumblineError("spsa needs --out, or --openbench")
    base, names, steps = player.parse(), method.names or [], parse_settings(method.steps or [])
    declared = declared_parameters(base)
    if out is None or openbench:
        for name, parameter in choose_parameters(base, declared, names, steps).items():
            print(openbench_line(name, parameter, method.stride))
        return
    control = clock.time_control()
    await_build()
    openings = book.read(text, method.seed, chess960)
    schedule = method.games // 2, method.rate, method.seed, method.stride, method.hasty
    run = Spsa(base, names, steps, openings, control, *schedule)
    job = SpsaJob(run, declared, out, stored_command(), checkpoint, begun_by)
    with workers.open(base.threads, affinity) as pool:
        changes = job.run(pool, start, TERMINAL)
    for name, (first, last) in changes.items():
        printer_beside([out])(f"{name}: {first} -> {last}")
