import time
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.errors import PlumblineError
from engine.files import check_outputs, replacing
from engine.notation.epd import Skipped
from plumbline.cli import common
from plumbline.cli.progress import await_build, progress
from tuning.data import kernels, samples, text
from tuning.data.sources import Source
from tuning.datagen.games import Method, Recipe, Sampling
from tuning.datagen.rules import MAX_PLIES
from tuning.datagen.run import Run
from tuning.datagen.starts import Variety
from tuning.games.openings import Book, read_openings
from tuning.games.players import PlayerSpec, parse_player, words_of
from tuning.runs.identity import fingerprint
from tuning.runs.jobs import workers

_DEFAULT_NODES = 5000
_MOST_GAMES = 50_000_000


def datagen(
    out: Annotated[Path, typer.Option(help="The data file to make or add to.")],
    games: Annotated[int, typer.Option(min=1, max=_MOST_GAMES, help="Games in all.")] = 1000,
    nodes: Annotated[
        int | None,
        typer.Option(
            min=1, max=10**12, help="Nodes a move; self-play ends its depth. [default: 5000]"
        ),
    ] = None,
    depth: Annotated[int | None, typer.Option(min=1, help="Plies a move, instead.")] = None,
    weights: Annotated[str, typer.Option(help="'self', 'material' or a weights file.")] = "self",
    engine: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="Have this UCI engine play or score.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="An option for the engine. Repeatable."),
    ] = None,
    chess960_share: Annotated[
        float, typer.Option(min=0, max=1, help="The share of games that are Chess960.")
    ] = 0.1,
    ending_share: Annotated[
        float, typer.Option(min=0, max=1, help="The share of games that begin as random endings.")
    ] = 0.0,
    openings: common.Openings = None,
    sample: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=10**9,
            metavar="NODES",
            help="Keep positions from inside Plumbline's search, one in so many nodes.",
        ),
    ] = None,
    sample_nodes: Annotated[
        int, typer.Option(min=1, max=10**12, help="Nodes a move in the games behind --sample.")
    ] = 200,
    sample_plies: Annotated[
        int, typer.Option(min=1, max=MAX_PLIES, help="Plies at most in the games behind --sample.")
    ] = MAX_PLIES,
    static: Annotated[
        bool, typer.Option("--static", help="Score by the engine's `eval`, not by a search.")
    ] = False,
    score: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Play nothing; score these positions anew.")
    ] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Play nothing; write this data as text.")
    ] = None,
    side_to_move: common.SideToMove = False,
    labels: common.Labels = None,
    encoding: common.Encoding = None,
    pieces: common.Pieces = None,
    seed: common.Seed = 1,
    concurrency: common.Concurrency = None,
    scheduler: common.Scheduler = None,
) -> None:
    """Make labelled positions for `tune`. The same command resumes; another seed adds new games."""
    check_outputs([out], [score, export, openings, *words_of(engine or weights, settings or [])])
    reading = side_to_move, labels, encoding, pieces
    if export:
        _export(_read_groups(export, *reading), out)
        return
    player = parse_player(engine, settings or []) if engine else _own(weights, settings or [])
    recipe = Recipe(
        player, seed, chess960_share, nodes or (None if depth else _DEFAULT_NODES), depth
    )
    if static and not (player.command and (sample or score)):
        raise PlumblineError("--static needs --engine, and either --sample or --score")
    if score and (sample or openings or ending_share):
        raise PlumblineError("--score plays no games, so it takes no --sample and no starts")
    if chess960_share + ending_share > 1:
        raise PlumblineError("--chess960-share and --ending-share add up to more than 1")
    book = _read_book(openings, seed, encoding, pieces) if openings else None
    sampling = (
        Sampling(_own(weights, ["Hash=1"]), sample_nodes, sample, sample_plies) if sample else None
    )
    method = Method(
        Variety(ending_share, fingerprint(book.identity) if book else ""), sampling, static
    )
    originals = _read_groups(score, *reading) if score else [b""] * games
    if sample or not player.command:
        await_build()
    if sample or (score and player.command):
        await_build(kernels.PROGRAM)
    run = Run(recipe, method, originals, book)
    start = time.perf_counter()
    with workers(concurrency, scheduler) as pool, progress("Playing", len(originals)) as advance:
        for standing in run.generate(out, common.command_line(), pool):
            advance(standing.games, f"{standing.positions:,} positions")
    speed = f", {standing.nodes / (time.perf_counter() - start):.0f} nps" if standing.nodes else ""
    print(f"{standing.games} games, {standing.positions} positions{speed}")


def _own(weights: str, settings: list[str]) -> PlayerSpec:
    if (player := parse_player(weights, settings)).command:
        raise PlumblineError("--weights must be 'self', 'material' or a .weights or .json file")
    return player


def _read_book(path: Path, seed: int, encoding: str | None, pieces: str | None) -> Book:
    skipped = Skipped()
    openings = read_openings(path, False, skipped, encoding, pieces)
    common.report_skipped(skipped)
    return Book(openings, False, seed)


def _read_groups(path: Path, *reading: Any) -> list[bytes]:
    skipped = Skipped()
    groups = list(Source(path, skipped, *reading))
    common.report_skipped(skipped)
    if not groups:
        raise PlumblineError(f"{path} holds no positions")
    return groups


def _export(groups: list[bytes], out: Path) -> None:
    with replacing(out) as file, progress("Exporting", len(groups)) as advance:
        for done, group in enumerate(groups, 1):
            file.writelines(f"{text.format_sample(x)}\n".encode() for x in samples.split(group))
            advance(done, "")
