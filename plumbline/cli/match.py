import enum
from pathlib import Path
from typing import Annotated

import typer

from engine.errors import PlumblineError
from engine.files import check_outputs
from plumbline.cli import common
from plumbline.cli.games import choose_book
from plumbline.cli.progress import await_build, note, progress
from tuning.games.loop import open_tablebases
from tuning.games.players import PlayerSpec, parse_player, words_of
from tuning.match.pace import DEFAULT_PACE, choose_pace
from tuning.match.referee import Adjudication
from tuning.match.run import Match
from tuning.match.statistics import Sprt
from tuning.match.summary import brief_summary, summary
from tuning.runs.extras import require
from tuning.runs.jobs import workers
from tuning.runs.journal import as_begun, journal_for

_PLAYER = "'self', 'material', a weights or parameter file, or a UCI engine's command."
_DEFAULT_GAMES, _DEFAULT_SPRT_GAMES = 100, 100_000
_MOST_ELO, _MOST_NORMALISED_ELO = 1000, 200

Settings = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=VALUE", help="A UCI option, or a parameter file. May be repeated."),
]
Name = Annotated[str | None, typer.Option(help="This side's name in the results.")]
SideClock = Annotated[str | None, typer.Option(help="--tc for this side alone.")]
SideLimit = Annotated[int | None, typer.Option(min=1, help="For this side alone.")]


class Model(enum.StrEnum):
    LOGISTIC = "logistic"
    NORMALISED = "normalised"
    NORMALIZED = "normalized"


def match(
    a: Annotated[str, typer.Argument(help=_PLAYER)],
    b: Annotated[str, typer.Argument(help="The opponent, in the same forms.")],
    games: Annotated[
        int | None, typer.Option(min=1, help="Games, in pairs. [default: 100, or until SPRT ends]")
    ] = None,
    tc: common.TimeControl = None,
    movetime: common.MoveTime = None,
    nodes: common.Nodes = None,
    depth: Annotated[int | None, typer.Option(min=1, help="Plies a move, instead.")] = None,
    set_a: Settings = None,
    set_b: Settings = None,
    name_a: Name = None,
    name_b: Name = None,
    tc_a: SideClock = None,
    tc_b: SideClock = None,
    movetime_a: SideLimit = None,
    movetime_b: SideLimit = None,
    nodes_a: SideLimit = None,
    nodes_b: SideLimit = None,
    depth_a: SideLimit = None,
    depth_b: SideLimit = None,
    openings: common.Openings = None,
    encoding: common.Encoding = None,
    pieces: common.Pieces = None,
    chess960: common.Chess960 = False,
    sprt: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="ELO0 ELO1", help="Stop once it is clear which of these A's lead is."),
    ] = None,
    sprt_model: Annotated[
        Model, typer.Option(case_sensitive=False, help="The kind of Elo that --sprt is given in.")
    ] = Model.LOGISTIC,
    risk: Annotated[
        float, typer.Option(min=0.001, max=0.4, help="SPRT's chance of each wrong answer.")
    ] = 0.05,
    win_score: Annotated[
        int, typer.Option(min=0, help="Call a win after 8 plies at this score; 0 never does.")
    ] = Adjudication().win_score,
    draw_score: Annotated[
        int, typer.Option(min=0, help="Call a late draw after 16 plies within this; 0 never does.")
    ] = Adjudication().draw_score,
    syzygy: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Tablebases for both players.")
    ] = None,
    adjudicate_syzygy: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Call a game that reaches these tables.")
    ] = None,
    margin: Annotated[int, typer.Option(min=0, metavar="MS", help="Time overstep allowed.")] = 100,
    pgn: Annotated[Path | None, typer.Option(help="Add the games to this file.")] = None,
    seed: common.Seed = 1,
    concurrency: common.Concurrency = None,
    scheduler: common.Scheduler = None,
    checkpoint: common.Checkpoint = None,
) -> None:
    """Play a match between two engines or two settings.

    Prints A's lead in Elo, with its 95% margin. If interrupted, the same command resumes.
    """
    inputs = [openings, *words_of(a, set_a or []), *words_of(b, set_b or [])]
    check_outputs([pgn, checkpoint], inputs)
    test = _choose_test(sprt, risk, normalised=sprt_model != Model.LOGISTIC)
    players = _told_apart(_player(a, set_a, name_a, syzygy), _player(b, set_b, name_b, syzygy))
    shared = choose_pace(tc, movetime, nodes, depth) or DEFAULT_PACE
    pace_a = choose_pace(tc_a, movetime_a, nodes_a, depth_a, "-a") or shared
    pace_b = choose_pace(tc_b, movetime_b, nodes_b, depth_b, "-b") or shared
    paces = pace_a._replace(margin=margin / 1000), pace_b._replace(margin=margin / 1000)
    await_build()
    if not scheduler:  # Otherwise the folders are those of the workers' machines.
        for folders in filter(None, (syzygy, adjudicate_syzygy)):
            open_tablebases(folders)
    total = games or (_DEFAULT_SPRT_GAMES if test else _DEFAULT_GAMES)
    book = choose_book(openings, chess960, seed, encoding, pieces)
    adjudication = Adjudication(win_score, draw_score)
    contest = Match(players, book, paces, adjudication, total, test, adjudicate_syzygy or "")
    contest, job = as_begun(contest, checkpoint)
    threads = max(player.threads for player in players)
    with journal_for(job, checkpoint) as journal:
        if journal.entries:
            note(f"Resuming after {len(journal.entries)} games.")
        with (
            workers(concurrency, scheduler, threads) as pool,
            progress("Playing", total) as advance,
        ):
            for standing in contest.play(pool, journal, pgn):
                advance(len(standing.half_points), brief_summary(contest, standing))
        print(summary(contest, standing), flush=True)


def _player(
    text: str, settings: list[str] | None, name: str | None, syzygy: str | None
) -> PlayerSpec:
    player = parse_player(text, settings or []).with_default("SyzygyPath", syzygy)
    return player._replace(name=name or player.name)


def _told_apart(first: PlayerSpec, second: PlayerSpec) -> tuple[PlayerSpec, PlayerSpec]:
    if first.name != second.name:
        return first, second
    return first._replace(name=f"{first.name} A"), second._replace(name=f"{second.name} B")


def _choose_test(bounds: tuple[float, float] | None, risk: float, normalised: bool) -> Sprt | None:
    if bounds is None:
        if normalised:
            raise PlumblineError("--sprt-model needs --sprt")
        return None
    require("tuning")
    most = _MOST_NORMALISED_ELO if normalised else _MOST_ELO
    if not -most <= bounds[0] < bounds[1] <= most:
        raise PlumblineError(f"--sprt needs two Elo values within {most}, the lower first")
    return Sprt(*bounds, risk, risk, normalised)
