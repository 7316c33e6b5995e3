"""The `bench` command."""

from typing import Annotated

from typer import Option

from engine.core import EngineCore
from engine.measuring.bench import DEFAULT_DEPTH
from engine.search.scores import MAX_DEPTH
from plumbline.cli.display import await_build
from uci.openbench import bench_lines


def bench(
    depth: Annotated[
        int, Option(min=1, max=MAX_DEPTH, help="Plies to search in each position.")
    ] = DEFAULT_DEPTH,
) -> None:
    """Search a fixed set of positions, and print the node count and the speed."""
    await_build()
    for line in bench_lines(EngineCore(), depth):
        print(line)
