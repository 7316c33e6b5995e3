import datetime
import random
import sys
from pathlib import Path
from typing import Annotated

import chess
import typer

from engine.driver.limits import Limits
from engine.errors import PlumblineError, quoted
from engine.notation.fen import parse_fen
from engine.player.levels import MAX_ELO, MIN_ELO
from engine.player.sitting import Sitting
from plumbline.cli import common
from plumbline.cli.dialogue import Dialogue, elo_named
from plumbline.cli.progress import await_build

_COLOURS = {"white": chess.WHITE, "w": chess.WHITE, "black": chess.BLACK, "b": chess.BLACK}


def play(
    colour: Annotated[
        str, typer.Option("--colour", "--color", help="Yours: white, black or random.")
    ] = "white",
    level: Annotated[
        str, typer.Option(help=f"A rating from {MIN_ELO} to {MAX_ELO}, or 'full'.")
    ] = "1500",
    fen: Annotated[str, typer.Option(help="The position to start from.")] = "startpos",
    pgn: Annotated[
        Path | None, typer.Option(help="A new file for the game. [default: named by the time]")
    ] = None,
    movetime: Annotated[
        int, typer.Option(min=1, metavar="MS", help="The most that a move or a hint may take.")
    ] = 1000,
    plain: Annotated[bool, typer.Option("--plain", help="Draw the board in letters.")] = False,
    seed: Annotated[int | None, typer.Option(min=0, help="Sets every random choice.")] = None,
    chess960: common.Chess960 = False,
) -> None:
    """Play a game in the terminal. Type `help` at the prompt."""
    colours = _COLOURS | {"random": random.Random(seed).choice(chess.COLORS)}
    if colour.lower() not in colours:
        raise PlumblineError(f"--colour must be white, black or random, not {quoted(colour)}")
    board, elo = parse_fen(fen, chess960), elo_named(level)
    path = pgn or Path(f"plumbline-{datetime.datetime.now():%Y%m%d-%H%M%S}.pgn")
    if path.is_file() and path.stat().st_size:
        raise PlumblineError(f"{path} exists already; give --pgn a new name")
    await_build()
    sitting = Sitting(board, colours[colour.lower()], elo, Limits(move_time=movetime / 1000), seed)
    Dialogue(sitting, path, in_colour=sys.stdout.isatty() and not plain).run()
