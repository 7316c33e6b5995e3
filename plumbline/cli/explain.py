import json
from pathlib import Path
from typing import Annotated, Any

import chess
import typer

from engine.core import Engine
from engine.driver.limits import Limits
from engine.driver.report import Variation
from engine.errors import PlumblineError
from engine.features import itemise
from engine.files import check_outputs, replace_file
from engine.notation.fen import parse_fen
from engine.notation.moves import read_move
from engine.weights import load_weights
from plumbline.cli import common
from plumbline.cli.progress import await_build
from plumbline.cli.reasons import print_comparison, print_reasons
from plumbline.cli.term_table import print_table
from plumbline.explain import Explanation
from plumbline.explain.pictures import board_svg
from plumbline.explain.settling import Settled, explain_settled


def explain(
    fen: Annotated[str, typer.Argument(help="The position, in quotes.")] = "startpos",
    svg: Annotated[
        Path | None, typer.Option(help="Draw the board, with each piece's worth, in this file.")
    ] = None,
    moves: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="MOVE MOVE", help="Search two moves, and say how they differ."),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="List every feature and weight.")] = False,
    brief: Annotated[bool, typer.Option("--brief", help="List every term, a line each.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="For programs.")] = False,
    depth: Annotated[int, typer.Option(min=1, help="Plies to search with --moves.")] = 16,
    weights: common.Weights = None,
    chess960: common.Chess960 = False,
) -> None:
    """Give the reasons for a position's static score."""
    if as_json and (moves or every or brief):
        raise PlumblineError("--json gives one position's reasons: drop --moves, --all and --brief")
    check_outputs([svg], [weights])
    board, chosen = parse_fen(fen, chess960), load_weights(weights or "")
    rivals = [read_move(board, move) for move in moves or ()]
    await_build()
    engine = Engine(chosen)
    end, explanation = explain_settled(engine, board)
    if svg:
        replace_file(svg, board_svg(end.board, explanation, end.remark).encode())
    if rivals:
        print_comparison(engine, board, *(_line_of(engine, board, x, depth) for x in rivals))
    elif as_json:
        print(json.dumps(_as_json(end, explanation)))
    elif every or brief:
        if end.remark:
            print("This position is not quiet, so its static score means little.")
        print_table(itemise(engine, board), brief)
    else:
        print_reasons(end, explanation)


def _as_json(end: Settled, explanation: Explanation) -> dict[str, Any]:
    reasons = [
        {"text": x.text, "cp": x.cp, "squares": list(map(chess.square_name, x.squares))}
        for x in explanation.reasons
    ]
    return {
        "fen": end.board.fen(),
        "remark": end.remark,
        "score": explanation.score,
        "reasons": reasons,
        "themes": explanation.themes,
        "pieces": {chess.square_name(at): cp for at, cp in sorted(explanation.pieces.items())},
    }


def _line_of(engine: Engine, board: chess.Board, move: chess.Move, depth: int) -> Variation:
    engine.new_game()
    return engine.search(board, Limits(depth=depth, root_moves=(move,))).best
