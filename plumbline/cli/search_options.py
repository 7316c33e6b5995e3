"""The options that `analyse` and `suite` share."""

from typing import Annotated, NamedTuple

from typer import Option

from engine.core import MAX_HASH_MEGABYTES, MAX_THREADS
from engine.driver.limits import Limits
from plumbline.batch.engine_choice import EngineChoice
from plumbline.batch.plan import SearchPlan
from plumbline.cli.options import EngineSettings, Weights

Hash = Annotated[
    int, Option(min=1, max=MAX_HASH_MEGABYTES, help="The size of the hash table in megabytes.")
]


class SearchOptions(NamedTuple):
    depth: Annotated[
        int | None, Option(min=1, help="Search each position to this depth, instead of for a time.")
    ] = None
    nodes: Annotated[
        int | None,
        Option(min=1, help="Search this many nodes in each position, instead of for a time."),
    ] = None
    engine: Annotated[
        str | None, Option(metavar="COMMAND", help="Search with this UCI engine, not Plumbline.")
    ] = None
    settings: EngineSettings = None
    syzygy: Annotated[
        str | None, Option(metavar="FOLDER", help="Let the search use these Syzygy tablebases.")
    ] = None
    weights: Weights = None
    concurrency: Annotated[
        int | None,
        Option(
            min=1,
            max=1024,
            help="Search this many games or positions at once, each with its own --threads and "
            "--hash. [default: enough to use every core]",
        ),
    ] = None
    threads: Annotated[
        int, Option(min=1, max=MAX_THREADS, help="The number of search threads.")
    ] = 1

    def plan(self, movetime: int | None, default_movetime: int, megabytes: int) -> SearchPlan:
        """Times are in milliseconds. The default time applies only if no other limit is given."""
        if not (movetime or self.depth or self.nodes):
            movetime = default_movetime
        limits = Limits(move_time=movetime and movetime / 1000, depth=self.depth, nodes=self.nodes)
        choice = EngineChoice.of(
            self.engine, self.settings or [], self.syzygy, self.weights, self.threads, megabytes
        )
        return SearchPlan(choice, limits, self.concurrency)
