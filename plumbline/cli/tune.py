"""The `tune` command: fit the weights, the WDL model or the model of people to stored data."""

from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Context, Option

from engine.errors import PlumblineError
from engine.files.skipped import Skipped
from engine.native.machine import usable_cores
from plumbline.cli.display import TERMINAL, note, printer_beside
from plumbline.cli.groups import with_option_groups
from plumbline.cli.options import ResumeOptions, Seed, TextOptions
from plumbline.cli.tuning_options import LabelOptions, Rate, Regularisation
from tuning.fit.plain import parse_terms
from tuning.fit.settings import Settings
from tuning.runs.extras import require
from tuning.runs.resuming import Start

_DEFAULTS = Settings()


class FitOptions(NamedTuple):
    """The options that apply to every kind of fit."""

    data: Annotated[list[Path], Argument(help="Data, text or PGN files.")]
    out: Annotated[
        Path,
        Option(
            help="The weights file to write: packed if it ends in .weights, else JSON. "
            "With --terms, a name that ends in .h, .rs or .py gives source code."
        ),
    ]
    start: Annotated[
        str | None,
        Option(help="The weights to start from: 'material' or a weights file. [default: material]"),
    ] = None
    seed: Seed = _DEFAULTS.seed
    held_out: Annotated[
        float, Option(min=0, max=0.5, help="The share of games kept for validation.")
    ] = 0.05
    threads: Annotated[
        int | None, Option(min=1, help="Threads to use. [default: one for each core]")
    ] = None


class EvaluationOptions(NamedTuple):
    terms: Annotated[
        str | None,
        Option(
            metavar="NAME[,NAME]",
            help="Fit only these terms, as plain middlegame and endgame tables for your own "
            "engine. An example is material,piece_square.",
        ),
    ] = None
    result_share: Annotated[
        float,
        Option(min=0, max=1, help="The share of each target that is the result, not the score."),
    ] = _DEFAULTS.result_share
    regularisation: Regularisation = _DEFAULTS.regularisation
    epochs: Annotated[int, Option(min=1, help="The most passes over the data.")] = _DEFAULTS.epochs
    patience: Annotated[
        int, Option(min=1, help="Stop after this many passes without a lower validation loss.")
    ] = _DEFAULTS.patience
    rate: Rate = _DEFAULTS.rate
    pawn: Annotated[
        int, Option(min=0, help="Scale the weights so that a pawn is worth this. 0 turns it off.")
    ] = _DEFAULTS.pawn
    wdl: Annotated[
        bool, Option("--wdl", help="Fit the model behind UCI_ShowWDL, instead of weights.")
    ] = False
    report: Annotated[
        Path | None, Option(metavar="FOLDER", help="Draw pictures of the fit in this folder.")
    ] = None

    def settings(self, seed: int) -> Settings:
        terms = () if self.terms is None else parse_terms(self.terms)
        if terms and self.wdl:
            raise PlumblineError("--wdl fits no weights, so it takes no --terms")
        given = {name: x for name, x in self._asdict().items() if name in Settings._fields}
        return Settings(**given)._replace(seed=seed, terms=terms)


class PeopleOptions(NamedTuple):
    people: Annotated[
        bool,
        Option(
            "--people",
            help="Fit the model of how people choose moves to PGN games. It starts from the "
            "shipped model, unless --start is 'zero' or a model's file.",
        ),
    ] = False
    player: Annotated[
        str | None, Option(metavar="NAME", help="With --people, learn only this player's moves.")
    ] = None
    positions: Annotated[
        int, Option(min=1000, help="With --people, learn from at most this many positions.")
    ] = 3_000_000


@with_option_groups
def tune(
    context: Context,
    *,
    fit: FitOptions,
    evaluation: EvaluationOptions,
    labelling: LabelOptions,
    text: TextOptions,
    model: PeopleOptions,
    resuming: ResumeOptions,
) -> None:
    """Fit evaluation weights to labelled positions. If interrupted, the same command resumes."""
    if model.people:
        unused = *evaluation._fields, *labelling._fields, *resuming._fields
        _refuse_if_given(context, unused, "does not go with --people")
        _tune_people(fit, model, text)
    else:
        _refuse_if_given(context, model._fields, "needs --people")
        _tune_evaluation(fit, evaluation, labelling, text, resuming.choice())


def _refuse_if_given(context: Context, names: tuple[str, ...], reason: str) -> None:
    for name in sorted(names):
        if (source := context.get_parameter_source(name)) and source.name != "DEFAULT":
            raise PlumblineError(f"--{name.replace('_', '-')} {reason}")


def _tune_evaluation(
    fit: FitOptions, options: EvaluationOptions, labels: LabelOptions, text: TextOptions, run: Start
) -> None:
    require("tuning")
    from tuning.fit.job import FitJob

    skipped, say = Skipped(), printer_beside([fit.out])
    job = FitJob(
        sources=[labels.source(path, skipped, text) for path in fit.data],
        label_flags=["--side-to-move"] * labels.side_to_move
        + [f"--labels {labels.labels}"] * bool(labels.labels),
        held_out=fit.held_out,
        start=fit.start or "material",
        settings=options.settings(fit.seed),
        out=fit.out,
    )
    if options.wdl:
        say("\n".join(f"{name} {x}" for name, x in job.fit_wdl(TERMINAL)._asdict().items()))
        return
    done = job.fit_weights(options.report, fit.threads or usable_cores(), run, TERMINAL)
    say(f"{done.positions} positions, {skipped.count} skipped, scale {done.scale}")
    say(f"validation loss {done.first_loss:.6f} -> {done.loss:.6f} at epoch {done.epoch}")
    if done.epoch == 0:
        note("No epoch beat the starting weights. Use more games, or a higher --regularisation.")


def _tune_people(fit: FitOptions, options: PeopleOptions, text: TextOptions) -> None:
    from tuning.people.fit import Settings
    from tuning.people.job import PeopleJob

    settings = Settings(options.player, options.positions, fit.held_out, fit.seed)
    job = PeopleJob(fit.data, text.encoding, text.pieces, fit.start, settings, fit.out)
    done, say = job.run(fit.threads or usable_cores(), TERMINAL), printer_beside([fit.out])
    say(f"{done.games} games, {done.positions} positions, mean rating {done.mean_rating}")
    if (before := done.before) and (after := done.after):
        say(
            f"held-out games: likeliest move played {before.hits:.1%} -> {after.hits:.1%}, "
            f"log-loss {before.log_loss:.3f} -> {after.log_loss:.3f}"
        )
