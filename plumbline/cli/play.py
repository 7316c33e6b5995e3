"""The `play` command: a game in the terminal against Plumbline at a chosen strength."""

import random
import sys
from pathlib import Path
from typing import Annotated

import chess
from typer import Option

from engine.driver.limits import Limits
from engine.errors import PlumblineError, quoted
from engine.notation.fen import parse_fen
from engine.player.casual import CasualGame, GameSetup
from engine.player.levels import MAX_ELO, MIN_ELO
from plumbline.cli.dialogue import Dialogue, elo_named
from plumbline.cli.display import await_build
from plumbline.cli.options import Chess960, Encoding
from plumbline.play.saved_game import SavedGame, choose_path, read_setup

_COLOURS = {"white": chess.WHITE, "w": chess.WHITE, "black": chess.BLACK, "b": chess.BLACK}
_DEFAULT_ELO = 1500


def play(
    colour: Annotated[
        str | None,
        Option("--colour", "--color", help="Your colour: white, black or random. [default: white]"),
    ] = None,
    level: Annotated[
        str | None,
        Option(
            help=f"A Lichess rating from {MIN_ELO} to {MAX_ELO}, or 'full'. "
            f"[default: {_DEFAULT_ELO}]"
        ),
    ] = None,
    fen: Annotated[str | None, Option(help="The position to start from.")] = None,
    resume: Annotated[Path | None, Option(help="Continue the game in this PGN file.")] = None,
    pgn: Annotated[
        Path | None, Option(help="A new file for the game. [default: named by the time]")
    ] = None,
    movetime: Annotated[
        int, Option(min=1, metavar="MS", help="The longest time for a move or a hint.")
    ] = 1000,
    plain: Annotated[bool, Option("--plain", help="Draw the board in letters.")] = False,
    seed: Annotated[int | None, Option(min=0, help="The seed for every random choice.")] = None,
    chess960: Chess960 = False,
    encoding: Encoding = None,
) -> None:
    """Play a game in the terminal. Type `help` at the prompt."""
    if resume and fen:
        raise PlumblineError("give only one of --fen and --resume")
    if resume:
        setup = read_setup(resume, encoding, _DEFAULT_ELO)
    else:
        setup = GameSetup(parse_fen(fen or "startpos", chess960), chess.WHITE, _DEFAULT_ELO)
    if colour and (person := _colour_named(colour, seed)) != setup.person:
        setup = GameSetup(setup.board, person, setup.elo)
    elo = elo_named(level) if level else setup.elo
    await_build()
    game = CasualGame(setup, Limits(move_time=movetime / 1000), seed)
    saved = SavedGame(game, choose_path(game, pgn, resume, encoding), print)
    game.elo = elo
    Dialogue(game, saved, in_colour=sys.stdout.isatty() and not plain).run()


def _colour_named(text: str, seed: int | None) -> chess.Color:
    colours = _COLOURS | {"random": random.Random(seed).choice(chess.COLORS)}
    if text.lower() not in colours:
        raise PlumblineError(f"--colour must be white, black or random, not {quoted(text)}")
    return colours[text.lower()]
