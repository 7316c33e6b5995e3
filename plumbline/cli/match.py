"""The `match` command, for matches and tournaments."""

import enum
import json
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Argument, Option

from engine.errors import PlumblineError
from engine.files import check_outputs
from engine.files.places import is_standard_output
from plumbline.cli.display import TERMINAL, await_build, note, printer_beside
from plumbline.cli.groups import with_option_groups
from plumbline.cli.options import Chess960, Json, ResumeOptions, Seed, TextOptions
from plumbline.cli.run_options import Affinity, BookOptions, Checkpoint, ClockOptions, WorkerOptions
from tuning.games.referee import Adjudication
from tuning.match.entrants import (
    PlayerArguments,
    check_folders,
    cores_per_game,
    make_entrants,
    parse_anchors,
    split_players,
)
from tuning.match.job import played
from tuning.match.outputs import MatchOutputs
from tuning.match.run import Tournament
from tuning.match.statistics import Sprt
from tuning.match.summary import summary
from tuning.match.summary_data import summary_data

_DEFAULT_GAMES, _DEFAULT_SPRT_GAMES = 100, 100_000
_MAX_ELO, _MAX_NORMALISED_ELO = 1000, 200

Settings = Annotated[
    list[str] | None,
    Option(metavar="NAME=VALUE", help="A UCI option, or a parameter file. May be repeated."),
]
Name = Annotated[str | None, Option(help="This player's name in the results.")]
Folder = Annotated[str | None, Option(metavar="FOLDER", help="This player's working directory.")]
OwnClock = Annotated[str | None, Option(help="A time control for this player alone.")]
OwnLimit = Annotated[int | None, Option(min=1, help="A search limit for this player alone.")]


class PlayerOptions(NamedTuple):
    players: Annotated[
        list[str],
        Argument(
            help="Two or more of: 'self', 'material', a weights or parameter file, or a UCI "
            "engine's command. Each may be followed by properties of its own: name=, elo=, tc=, "
            "movetime=, nodes=, depth=, ponder=, dir=, parameters=FILE and option.NAME=VALUE."
        ),
    ]
    set_a: Settings = None
    set_b: Settings = None
    name_a: Name = None
    name_b: Name = None
    dir_a: Folder = None
    dir_b: Folder = None
    tc_a: OwnClock = None
    tc_b: OwnClock = None
    movetime_a: OwnLimit = None
    movetime_b: OwnLimit = None
    nodes_a: OwnLimit = None
    nodes_b: OwnLimit = None
    depth_a: OwnLimit = None
    depth_b: OwnLimit = None

    def parse(self) -> list[PlayerArguments]:
        """Return the players. An option such as `--tc-a` becomes that player's property `tc`."""
        players = split_players(self.players)
        for player, suffix in zip(players, ("_a", "_b"), strict=False):
            own = {name[:-2]: x for name, x in self._asdict().items() if name.endswith(suffix)}
            player.settings += own.pop("set") or []
            player.add(**own)
        return players


class EventOptions(NamedTuple):
    games: Annotated[
        int | None,
        Option(min=1, help="Games for each pairing. [default: 100, or 100000 with --sprt]"),
    ] = None
    gauntlet: Annotated[
        bool, Option("--gauntlet", help="Play only the first player against the others.")
    ] = False
    anchor: Annotated[
        list[str] | None,
        Option(metavar="NAME=RATING", help="Fix a player's rating. May be repeated."),
    ] = None
    ponder: Annotated[
        bool, Option("--ponder", help="Let players think in their opponent's time.")
    ] = False
    margin: Annotated[
        int, Option(min=0, metavar="MS", help="How far a player may exceed its time.")
    ] = 100
    syzygy: Annotated[str | None, Option(metavar="FOLDER", help="Tablebases for every player.")] = (
        None
    )
    in_order: Annotated[
        bool, Option("--in-order", help="Play the openings in the file's order, unshuffled.")
    ] = False
    chess960: Chess960 = False
    seed: Seed = 1


class SprtModel(enum.StrEnum):
    LOGISTIC = "logistic"
    NORMALISED = "normalised"
    NORMALIZED = "normalized"


class SprtOptions(NamedTuple):
    sprt: Annotated[
        tuple[float, float] | None,
        Option(
            metavar="ELO0 ELO1",
            help="Stop once an SPRT decides whether the first player's lead is ELO0 or ELO1.",
        ),
    ] = None
    sprt_model: Annotated[
        SprtModel, Option(case_sensitive=False, help="The kind of Elo that --sprt is given in.")
    ] = SprtModel.LOGISTIC
    risk: Annotated[
        float,
        Option(min=0.001, max=0.4, help="The SPRT's chance of each kind of wrong result."),
    ] = 0.05

    def parse(self, players: int) -> Sprt | None:
        is_normalised = self.sprt_model != SprtModel.LOGISTIC
        if self.sprt is None:
            if is_normalised:
                raise PlumblineError("--sprt-model needs --sprt")
            return None
        if players > 2:
            raise PlumblineError(f"--sprt compares two players, and there are {players}")
        most = _MAX_NORMALISED_ELO if is_normalised else _MAX_ELO
        if not -most <= self.sprt[0] < self.sprt[1] <= most:
            raise PlumblineError(f"--sprt needs two Elo values within {most}, the lower first")
        return Sprt(*self.sprt, self.risk, self.risk, is_normalised)


class AdjudicationOptions(NamedTuple):
    win_score: Annotated[
        int, Option(min=0, help="Adjudicate a win after 8 plies at this score. 0 turns it off.")
    ] = Adjudication().win_score
    draw_score: Annotated[
        int,
        Option(
            min=0, help="Adjudicate a late draw after 16 plies within this score. 0 turns it off."
        ),
    ] = Adjudication().draw_score
    max_moves: Annotated[
        int,
        Option(min=0, help="Adjudicate a draw this many moves after the opening. 0 turns it off."),
    ] = 0
    adjudicate_syzygy: Annotated[
        str | None, Option(metavar="FOLDER", help="Adjudicate games by these tablebases.")
    ] = None


class OutputOptions(NamedTuple):
    pgn: Annotated[Path | None, Option(help="Add the games to this file.")] = None
    log: Annotated[
        Path | None, Option(help="Add the lines exchanged with outside engines to this file.")
    ] = None
    faults: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Save the commands that led to a fault here. [default: in the cache]",
        ),
    ] = None
    as_json: Json = False
    checkpoint: Checkpoint = None

    def check(self, inputs: list[Path | str | None]) -> None:
        check_outputs([self.pgn, self.log, self.checkpoint], inputs)
        if self.as_json and any(map(is_standard_output, filter(None, (self.pgn, self.log)))):
            raise PlumblineError("--json needs standard output to itself")


@with_option_groups
def match(
    *,
    event: EventOptions,
    clock: ClockOptions,
    field: PlayerOptions,
    book: BookOptions,
    text: TextOptions,
    stopping: SprtOptions,
    adjudication: AdjudicationOptions,
    output: OutputOptions,
    workers: WorkerOptions,
    affinity: Affinity = False,
    resuming: ResumeOptions,
) -> None:
    """Play a match between two engines, or a tournament between more.

    It prints the first player's lead in Elo, or a crosstable and ratings, with 95% margins. If it
    is interrupted, add --resume to continue. An option that ends in -a is for the first player,
    and one that ends in -b is for the second.
    """
    start, players = resuming.choice(), field.parse()
    output.check([book.openings, *(path for player in players for path in player.input_paths())])
    if event.in_order and not book.openings:
        raise PlumblineError("--in-order needs --openings")
    sprt = stopping.parse(len(players))
    time_control = clock.time_control()._replace(margin=event.margin / 1000)
    entrants = make_entrants(players, time_control, event.ponder, event.syzygy)
    anchors = parse_anchors(event.anchor or [], entrants)
    await_build()
    if not workers.scheduler:  # A cluster's folders are remote, so they cannot be checked here.
        check_folders(entrants, [event.syzygy, adjudication.adjudicate_syzygy])
    tournament = Tournament(
        entrants,
        book.read(text, event.seed, event.chess960, event.in_order),
        Adjudication(adjudication.win_score, adjudication.draw_score, adjudication.max_moves),
        event.games or (_DEFAULT_SPRT_GAMES if sprt else _DEFAULT_GAMES),
        event.gauntlet,
        sprt,
        adjudication.adjudicate_syzygy or "",
    )
    outputs = MatchOutputs(output.pgn, output.log, output.faults, note)
    with (
        workers.open(cores_per_game(entrants), affinity) as pool,
        played(tournament, pool, output.checkpoint, start, outputs, TERMINAL) as results,
    ):
        results = results._replace(anchors=anchors)
        say = printer_beside([output.pgn, output.log])
        say(json.dumps(summary_data(results)) if output.as_json else summary(results))
