"""The `analyse` command, for one position, a file of positions or a file of games."""

import os
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Option

from engine.errors import PlumblineError
from engine.files import STANDARD_STREAM, check_outputs, inner_suffix
from engine.notation.fen import looks_like_fen, parse_fen
from engine.notation.pgn import detect_pgn
from engine.weights import load_weights
from plumbline.batch.games import GameFile, review_games
from plumbline.batch.input_text import InputText
from plumbline.batch.outputs import Outputs
from plumbline.batch.plan import SearchPlan
from plumbline.batch.positions import score_file, score_position
from plumbline.cli.display import TERMINAL, await_build, note, printer_beside
from plumbline.cli.groups import with_option_groups
from plumbline.cli.live_lines import show_position
from plumbline.cli.options import Chess960, Json, ResumeOptions, TextOptions
from plumbline.cli.review_tables import review_lines
from plumbline.cli.search_options import Hash, SearchOptions
from plumbline.review.export import IMPORT_ADVICE
from tuning.games.players import input_paths_of
from tuning.runs.extras import require

_POSITION_MILLISECONDS, _FILE_MILLISECONDS = 5000, 300
_POSITION_LINES = 3


class OutputOptions(NamedTuple):
    out: Annotated[
        Path | None, Option(help="Write the result to this file, which cannot be the input.")
    ] = None
    as_json: Json = False
    as_csv: Annotated[bool, Option("--csv", help="Give the scores of positions as CSV.")] = False

    @property
    def path(self) -> Path:
        return self.out or STANDARD_STREAM

    @property
    def is_csv(self) -> bool:
        return self.as_csv or not self.as_json and inner_suffix(self.path) == ".csv"


class ReviewOptions(NamedTuple):
    graph: Annotated[
        Path | None, Option(help="Draw the first 20 games' scores (.png, .svg or .pdf).")
    ] = None
    html: Annotated[Path | None, Option(help="Write the review as a web page.")] = None
    puzzles: Annotated[
        Path | None, Option(help="Write the errors as PGN puzzles, for a Lichess study.")
    ] = None
    player: Annotated[
        str | None,
        Option(
            metavar="NAME", help="Report on this player. [default: whoever is in nearly all games]"
        ),
    ] = None

    def refuse(self) -> None:
        if any(self):
            raise PlumblineError("--graph, --html, --puzzles and --player are for a file of games")


@with_option_groups
def analyse(
    subject: Annotated[
        str, Argument(metavar="FEN|FILE", help="A position, or a file of games or of positions.")
    ],
    *,
    output: OutputOptions,
    review: ReviewOptions,
    lines: Annotated[
        int | None,
        Option(min=1, help="Give this many lines for a position. [default: 3; 1 in a file]"),
    ] = None,
    movetime: Annotated[
        int | None,
        Option(
            min=1,
            metavar="MS",
            help="Search each position for this many milliseconds. [default: 5000; 300 in a file]",
        ),
    ] = None,
    search: SearchOptions,
    hash: Hash = 64,
    chess960: Chess960 = False,
    text: TextOptions,
    resuming: ResumeOptions,
) -> None:
    """Show the best lines of a position, score a file of positions, or review games.

    Each move of a game gets a score. Each error gets a symbol (?!, ? or ??), a reason and a better
    line. A file of one player's games also gets a report on that player's habits. An interrupted
    run can be resumed.
    """
    if output.as_json and output.as_csv:
        raise PlumblineError("give only one of --json and --csv")
    path = None if looks_like_fen(subject) and not os.path.exists(subject) else Path(subject)
    inputs = [path, search.weights, *input_paths_of(search.engine or "self", search.settings or [])]
    check_outputs([output.out, review.graph, review.html, review.puzzles], inputs)
    plan = search.plan(movetime, _FILE_MILLISECONDS if path else _POSITION_MILLISECONDS, hash)
    plan = plan._replace(start=resuming.choice())
    if path is None:
        review.refuse()
        _analyse_position(subject, chess960, plan.with_lines(lines or _POSITION_LINES), output)
        return
    with InputText(path, text.encoding) as file:
        if detect_pgn(file.lines())[0]:
            if lines:
                raise PlumblineError("--lines is for positions, and not for a file of games")
            outputs = _review_outputs(output, review)
            _review(GameFile(file, text.pieces, review.player), plan, search.weights, outputs)
        else:
            review.refuse()
            _analyse_positions(file, chess960, plan.with_lines(lines or 1), output)


def _analyse_position(fen: str, chess960: bool, plan: SearchPlan, output: OutputOptions) -> None:
    board = parse_fen(fen, chess960)
    if not plan.engine.spec.command:
        await_build()
    if any(output):
        score_position(board, plan, output.path, output.is_csv)
    else:
        show_position(board, plan)


def _analyse_positions(
    file: InputText, chess960: bool, plan: SearchPlan, output: OutputOptions
) -> None:
    check_outputs([output.path], [file.path])
    if not plan.engine.spec.command:
        await_build()
    score_file(file, chess960, plan, output.path, output.is_csv, TERMINAL)


def _review(file: GameFile, plan: SearchPlan, weights: Path | None, outputs: Outputs) -> None:
    check_outputs(outputs, [file.text.path])
    await_build()
    own_weights = plan.engine.spec.weights or load_weights(weights or "")
    writer = review_games(file, plan, own_weights, outputs, TERMINAL)
    if outputs.puzzles:
        note(IMPORT_ADVICE)
    for line in review_lines(writer.summary, writer.report):
        printer_beside(outputs)(line)


def _review_outputs(output: OutputOptions, review: ReviewOptions) -> Outputs:
    """Return the destination of each output of a review.

    `--out` receives JSON if its name ends in .json, or if `--json` is given and the name does not
    end in .pgn. Otherwise it receives the PGN.
    """
    if output.as_csv:
        raise PlumblineError("--csv is for positions; for games there is --json")
    if review.graph:
        require("tuning")
        if review.graph.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise PlumblineError(f"{review.graph} must end in .png, .svg or .pdf")
    outputs = Outputs(graph=review.graph, html=review.html, puzzles=review.puzzles)
    suffix = inner_suffix(output.path)
    if suffix == ".json" or output.as_json and suffix != ".pgn":
        return outputs._replace(json=output.path)
    return outputs._replace(pgn=output.path, json=STANDARD_STREAM if output.as_json else None)
