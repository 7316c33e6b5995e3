"""The `tree` command."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from typer import Argument, Option

from engine.core import EngineCore
from engine.errors import PlumblineError
from engine.files import check_outputs, replace_file
from engine.weights import load_weights
from plumbline.cli.display import await_build, printer_beside
from plumbline.cli.groups import with_option_groups
from plumbline.cli.options import Chess960
from plumbline.explain.position_input import typed_game
from plumbline.tree import searches
from plumbline.tree.games import Chess, Game, TicTacToeGame
from plumbline.tree.searches import Result, Search

_MAX_DEPTH, _MAX_NODES = 30, 5_000_000


class GameName(StrEnum):
    CHESS = "chess"
    TIC_TAC_TOE = "tic-tac-toe"


class GameOptions(NamedTuple):
    position: Annotated[
        list[str] | None,
        Argument(
            help="A FEN or the moves of a game. For tic-tac-toe, give the rows, as in X.O/.X./... "
            "[default: the start position]"
        ),
    ] = None
    game: Annotated[GameName, Option(case_sensitive=False, help="The game to search.")] = (
        GameName.CHESS
    )
    weights: Annotated[
        Path | None,
        Option(help="A weights file, or the word material. [default: the shipped weights]"),
    ] = None
    chess960: Chess960 = False

    def parse(self, needs_full_search: bool) -> Game[Any]:
        text = " ".join(self.position or [])
        if self.game is GameName.CHESS:
            board = typed_game(text if self.position else "startpos", self.chess960, None)
            await_build()
            return Chess(board, EngineCore(load_weights(str(self.weights or ""))))
        if needs_full_search or self.weights or self.chess960:
            raise PlumblineError("--without, --weights, --chess960 and --only full are for chess")
        return TicTacToeGame(text)


class DrawingOptions(NamedTuple):
    html: Annotated[
        Path | None, Option(help="Write a web page on which each tree can be unfolded.")
    ] = None
    svg: Annotated[Path | None, Option(help="Write a picture of one tree.")] = None
    draw: Annotated[
        Search | None,
        Option(
            case_sensitive=False,
            metavar="SEARCH",
            help="The search that the picture shows and the page opens on. [default: alpha-beta]",
        ),
    ] = None

    def write(self, game: Game[Any], results: Sequence[Result], depth: int) -> None:
        from plumbline.tree import drawing  # This imports jinja2, which the table does not need.

        drawn = searches.result_to_draw(results, self.draw)
        if self.svg:
            replace_file(self.svg, drawing.picture(game, drawn, depth).encode())
        if self.html:
            replace_file(self.html, drawing.page(game, results, depth, drawn.search).encode())


@with_option_groups
def tree(
    *,
    subject: GameOptions,
    depth: Annotated[
        int | None,
        Option(min=1, max=_MAX_DEPTH, help="Plies to search. [default: 3; tic-tac-toe: 9]"),
    ] = None,
    only: Annotated[
        list[Search] | None,
        Option(
            case_sensitive=False,
            metavar="SEARCH",
            help="Run only minimax, alpha-beta, ordering, quiescence or full. May be repeated.",
        ),
    ] = None,
    without: Annotated[
        list[str] | None,
        Option(
            metavar="SWITCH",
            help="Add a full search with this technique off, such as null_move. May be repeated.",
        ),
    ] = None,
    nodes: Annotated[
        int | None,
        Option(
            min=1,
            max=_MAX_NODES,
            help="Abandon any search but the full one after this many nodes. "
            "[default: 250000; tic-tac-toe: 600000]",
        ),
    ] = None,
    drawing: DrawingOptions,
) -> None:
    """Compare minimax, alpha-beta, quiescence and the full search, and draw their trees."""
    files, only, without = [drawing.html, drawing.svg], only or [], without or []
    check_outputs(files, [subject.weights])
    searches.check_switches(without)
    if drawing.draw is Search.FULL or any(files) and not drawing.draw and {*only} == {Search.FULL}:
        raise PlumblineError("the full search is compiled code, so its tree cannot be drawn")
    game = subject.parse(needs_full_search=bool(without) or Search.FULL in only)
    depth, limit = depth or game.default_depth, nodes or game.default_node_limit
    wanted = [search for search in Search if not only or search in only or search is drawing.draw]
    results = searches.compare(game, wanted, depth, limit, without)
    printer_beside(files)("\n".join(_table(game, results, depth)))
    if any(files):
        drawing.write(game, results, depth)


def _table(game: Game[Any], results: Sequence[Result], depth: int) -> list[str]:
    rows = [searches.HEADINGS, *(result.cells() for result in results)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [f"Depth {depth}. Values are in {game.unit} for {game.sides[0]}.", ""]
    for row in rows:
        cells = zip(row, "<><><", widths, strict=True)
        lines.append("  ".join(f"{text:{side}{width}}" for text, side, width in cells).rstrip())
    remarks = searches.conclusions(results)
    if any(result.value is None for result in results):
        remarks.append("To let every search finish, lower --depth or raise --nodes.")
    return [*lines, *[""] * bool(remarks), *remarks]
