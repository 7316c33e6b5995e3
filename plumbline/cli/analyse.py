import os
import re
from pathlib import Path
from typing import Annotated

import typer

from engine.errors import PlumblineError
from engine.files import STANDARD_STREAM, check_outputs, inner_suffix, read_lines
from engine.notation.epd import EpdLine
from engine.notation.fen import parse_fen
from engine.notation.pgn import tell_pgn
from plumbline.cli import common, searcher
from plumbline.cli.analysis.games import Games, Outputs, review_games
from plumbline.cli.analysis.positions import read_positions, score_positions, show_position
from plumbline.cli.progress import note
from tuning.runs.extras import require

_POSITION_MILLISECONDS, _MOVE_MILLISECONDS = 5000, 300
_POSITION_LINES = 3
# No Western word has so many accented letters running, but Cyrillic or Greek misread does.
_MISREAD = re.compile("[\xc0-\xff]{4}")


def analyse(
    subject: Annotated[
        str,
        typer.Argument(metavar="FEN|FILE", help="A position, or a file of games or of positions."),
    ],
    movetime: Annotated[
        int | None,
        typer.Option(min=1, metavar="MS", help="Time a position. [default: 5000; 300 in a file]"),
    ] = None,
    depth: common.Depth = None,
    lines: Annotated[
        int | None, typer.Option(min=1, help="Best lines of a position. [default: 3; 1 in a file]")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the result here, not to the screen.")
    ] = None,
    graph: Annotated[
        Path | None, typer.Option(help="Draw the first 20 games' scores (.png, .svg or .pdf).")
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Make a web page of the games' review.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Give JSON.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Give positions' scores as CSV.")] = False,
    engine: searcher.Command = None,
    settings: searcher.Settings = None,
    syzygy: searcher.Syzygy = None,
    threads: common.Threads = 1,
    hash: common.Hash = 64,
    weights: common.Weights = None,
    chess960: common.Chess960 = False,
    encoding: common.Encoding = None,
    pieces: common.Pieces = None,
) -> None:
    """Show the best lines of a position, score a file of positions, or review games.

    Each move of a game gets a score, and each error a mark, its reason and a better line. If
    interrupted, the same command resumes.
    """
    choice, path = (
        searcher.Choice(engine, settings or [], syzygy, weights, threads, hash),
        Path(subject),
    )
    is_position = subject == "startpos" or subject.count("/") >= 7 and not os.path.exists(subject)
    usual = _POSITION_MILLISECONDS if is_position else _MOVE_MILLISECONDS
    limits = common.search_limits(movetime, depth, usual)
    if as_json and as_csv:
        raise PlumblineError("give only one of --json and --csv")
    check_outputs([out, graph, html], choice.inputs())
    is_pgn, text = (False, [subject]) if is_position else _read(path, encoding)
    if is_pgn:
        outputs = _outputs_for_games(path, out, graph, html, as_json, as_csv)
        if encoding is None:
            _doubt_encoding(text, path, is_in_place=_is_same(out, path))
        review_games(Games(text, path, pieces), choice, limits, outputs)
        return
    if graph or html:
        raise PlumblineError("--graph and --html are for a file of games")
    limits = limits._replace(lines=lines or (_POSITION_LINES if is_position else 1))
    if is_position and not (out or as_json or as_csv):
        show_position(parse_fen(subject, chess960), choice, limits)
        return
    if is_position:
        positions = iter([(1, EpdLine(parse_fen(subject, chess960), ""))])
    else:
        check_outputs([out], [path])
        positions = read_positions(text, path, chess960)
    as_csv = as_csv or not as_json and _kind_of(out) == ".csv"
    score_positions(positions, text, choice, limits, out, as_csv)


def _read(path: Path, encoding: str | None) -> tuple[bool, list[str]]:
    is_pgn, lines = tell_pgn(read_lines(path, encoding))
    return is_pgn, list(lines)


def _kind_of(path: Path | None) -> str:
    return inner_suffix(path) if path else ""


def _is_same(out: Path | None, path: Path) -> bool:
    return out is not None and out.is_file() and path.is_file() and out.samefile(path)


def _outputs_for_games(
    path: Path, out: Path | None, graph: Path | None, html: Path | None, as_json: bool, as_csv: bool
) -> Outputs:
    """`--out` takes the PGN, unless JSON is asked for and its name does not say PGN."""
    if as_csv:
        raise PlumblineError("--csv is for positions; for games there is --json")
    if graph:
        require("tuning")
        if graph.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise PlumblineError(f"{graph} must end in .png, .svg or .pdf")
    if _kind_of(out) == ".json" or as_json and _kind_of(out) != ".pgn":
        outputs = Outputs(None, out or STANDARD_STREAM, graph, html)
    else:
        outputs = Outputs(out or STANDARD_STREAM, STANDARD_STREAM if as_json else None, graph, html)
    # Games may be annotated in place, but an archive would lose its other files.
    is_in_place = _is_same(outputs.pgn, path) and path.suffix.lower() != ".zip"
    check_outputs(outputs, [] if is_in_place else [path])
    return outputs


def _doubt_encoding(lines: list[str], path: Path, is_in_place: bool) -> None:
    for number, line in enumerate(lines, 1):
        if not line.isascii() and (found := _MISREAD.search(line)):
            doubt = f"{path}:{number}: {found[0]!r} looks misread; say --encoding, such as cp1251"
            if is_in_place:
                raise PlumblineError(doubt)
            note(doubt)
            return
