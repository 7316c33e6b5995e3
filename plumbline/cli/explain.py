"""The `explain` command."""

import json
from pathlib import Path
from typing import Annotated, NamedTuple

import chess
from typer import Argument, Option

from engine.errors import PlumblineError
from engine.files import check_outputs, replace_file
from engine.files.places import is_standard_output
from engine.notation.moves import read_move
from engine.weights import load_weights
from plumbline.cli.display import await_build
from plumbline.cli.groups import with_option_groups
from plumbline.cli.options import Chess960, Json, TextOptions, Weights
from plumbline.cli.reasons import print_comparison, print_explanation
from plumbline.cli.term_table import print_table
from plumbline.explain import position_input
from plumbline.explain.explainer import Explainer
from plumbline.explain.pictures import board_svg


class PositionOptions(NamedTuple):
    position: Annotated[
        list[str] | None,
        Argument(help="A FEN, the moves of a game, or a PGN file. [default: the start position]"),
    ] = None
    game: Annotated[int | None, Option(min=1, help="Explain this game of the file.")] = None
    move: Annotated[
        str | None,
        Option(
            metavar="NUMBER",
            help="Stop before this move: 12, or 12... for Black. [default: the end of the game]",
        ),
    ] = None
    chess960: Chess960 = False

    @property
    def words(self) -> str:
        return " ".join(self.position or ["startpos"])

    @property
    def path(self) -> Path | None:
        return Path(self.words) if position_input.is_file(self.words) else None

    def board(self, text: TextOptions) -> chess.Board:
        if self.path:
            board = position_input.file_game(self.path, self.game, text.encoding, text.pieces)
        elif self.game:
            raise PlumblineError("--game can only be used with a PGN file")
        else:
            board = position_input.typed_game(self.words, self.chess960, text.pieces)
        return board if self.move is None else position_input.before_move(board, self.move)


@with_option_groups
def explain(
    *,
    source: PositionOptions,
    moves: Annotated[
        tuple[str, str] | None,
        Option(metavar="MOVE MOVE", help="Search two moves, and say why one is better."),
    ] = None,
    depth: Annotated[int, Option(min=1, help="Search each of --moves to this depth.")] = 16,
    svg: Annotated[
        Path | None, Option(help="Draw the board, with each piece's worth, in this file.")
    ] = None,
    every: Annotated[bool, Option("--all", help="List every feature and weight.")] = False,
    brief: Annotated[bool, Option("--brief", help="List every term, one to a line.")] = False,
    as_json: Json = False,
    weights: Weights = None,
    text: TextOptions,
) -> None:
    """Say what is threatened, who stands better, and why."""
    if as_json and (every or brief):
        raise PlumblineError("--json cannot be combined with --all or --brief")
    only_draws = svg is not None and is_standard_output(svg)
    if only_draws and (as_json or every or brief or moves):
        raise PlumblineError("--svg - takes standard output, so nothing else can be asked for")
    check_outputs([svg], [weights, source.path])
    board = source.board(text)
    candidates = [read_move(board, x) for x in moves or ()]
    if candidates and candidates[0] == candidates[1]:
        raise PlumblineError("--moves needs two different moves")
    weight_set = load_weights(weights or "")
    await_build()
    explainer = Explainer(weight_set)
    found = explainer.explain(board)
    if svg:
        replace_file(svg, board_svg(found).encode())
    if only_draws:
        return
    if (source.path or board.move_stack) and not as_json:
        print(board.fen())
    if candidates:
        compared = explainer.compare_moves(board, candidates, depth)
        print(json.dumps(compared.as_json())) if as_json else print_comparison(compared)
    elif as_json:
        print(json.dumps(found.as_json()))
    elif every or brief:
        if found.remark:
            print("This position is not quiet, so its static score means little.")
        print_table(explainer.itemise(board), brief)
    else:
        print_explanation(found)
