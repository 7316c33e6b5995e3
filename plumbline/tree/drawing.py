"""Search trees as an SVG picture, or as a web page on which they can be unfolded."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import chess.svg
import jinja2

from plumbline.tree.games import Game
from plumbline.tree.outline import DrawnNode, Outliner
from plumbline.tree.searches import HEADINGS, Result, Search, conclusions, root_for

# The SVG picture shows at most PICTURE_NODES nodes, and the web page at most PAGE_NODES for each
# search. The remaining subtrees are folded: only their node counts are shown.
PICTURE_NODES, PAGE_NODES = 150, 10_000
_NAMED_SKIPPED_MOVES = 3


class _Box(NamedTuple):
    """A cell of the picture's grid. It holds a node, or a text label such as "stand pat"."""

    column: int
    row: int
    parent_row: int
    node: DrawnNode | None
    remark: str = ""
    kind: str = ""


def picture(game: Game[Any], result: Result, depth: int) -> str:
    boxes = list(_lay_out(_outline(game, result, PICTURE_NODES), 0, 0))
    columns, rows = max(x.column for x in boxes) + 1, max(x.row for x in boxes) + 1
    return _render(
        "tree.svg", game=game, result=result, depth=depth, boxes=boxes, columns=columns, rows=rows
    )


def page(game: Game[Any], results: Sequence[Result], depth: int, first_shown: Search) -> str:
    trees = {x.search: _as_json(_outline(game, x, PAGE_NODES)) for x in results if x.tree}
    data = {"sides": game.sides, "firstMover": game.first_mover, "depth": depth}
    return _render(
        "tree.html",
        game=game,
        depth=depth,
        results=results,
        headings=HEADINGS,
        conclusions=conclusions(results),
        limit=PAGE_NODES,
        data=data | {"trees": trees, "firstShown": first_shown},
        pieces=chess.svg.PIECES.values(),
    )


def _outline(game: Game[Any], result: Result, limit: int) -> DrawnNode:
    assert result.tree
    outliner = Outliner(game, has_quiescence=result.search is Search.QUIESCENCE)
    return outliner.outline(root_for(game, result.search), result.tree, limit)


def _render(name: str, **values: object) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return templates.get_template(name).render(values)


def _as_json(node: DrawnNode) -> dict[str, Any]:
    """Convert a subtree to JSON. Empty fields are omitted, to keep the page small."""
    fields = vars(node) | {"children": list(map(_as_json, node.children))}
    return {name: value for name, value in fields.items() if value}


def _lay_out(node: DrawnNode, row: int, parent_row: int) -> Iterator[_Box]:
    """Yield the boxes of a subtree, with one column for each ply and one row for each leaf.

    A node is in the same row as its first child.
    """
    yield _Box(node.ply, row, parent_row, node)
    column, free_row = node.ply + 1, row
    if node.is_folded:
        folded = f"{_counted(node.size, 'node')} folded" + ", then a cut-off" * bool(node.skipped)
        yield _Box(column, row, row, None, folded, "cut" if node.skipped else "remark")
        return
    if node.stand_pat:
        yield _Box(column, free_row, row, None, f"stand pat {node.stand_pat}", "remark")
        free_row += 1
    for child in node.children:
        yield from (boxes := list(_lay_out(child, free_row, row)))
        free_row = boxes[-1].row + 1
    if node.skipped:
        yield _Box(column, free_row, row, None, _cut_off_text(node.skipped), "cut")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _cut_off_text(skipped: Sequence[str]) -> str:
    if len(skipped) > _NAMED_SKIPPED_MOVES:
        return f"cut-off: {len(skipped)} moves skipped"
    return f"cut-off: {' '.join(skipped)} skipped"
