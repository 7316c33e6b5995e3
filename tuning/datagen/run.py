"""A whole run of data generation, which adds to a file the games that it still lacks."""

import functools
import itertools
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tuning.data.samples import SAMPLE_BYTES
from tuning.data.store import Appender
from tuning.datagen.games import Batch, Method, Recipe, run_batch
from tuning.games.openings import Book
from tuning.runs import identity
from tuning.runs.appending import exclusive
from tuning.runs.jobs import Workers

# About a second's work: little to lose to a kill, and enough to hide the cost of a job.
_SAMPLES_PER_BATCH, _SAMPLES_PER_GAME = 400, 100
_STATIC_SAMPLES_PER_BATCH, _SAMPLES_PER_SAMPLED_GAME = 8000, 100


class Standing(NamedTuple):
    games: int
    positions: int
    nodes: int  # searched since this command began


class Run(NamedTuple):
    recipe: Recipe
    method: Method
    originals: Sequence[bytes]  # for each game: its records to score anew, or none to play it
    book: Book | None = None

    def generate(self, out: Path, command: str, workers: Workers) -> Iterator[Standing]:
        with exclusive(out):
            file = Appender(out, self._job(identity.fingerprint), command, self._first_jobs())
            done = file.positions_by_game
            missing = [number for number in range(len(self.originals)) if number not in done]
            positions, nodes = sum(done.values()), 0
            yield Standing(len(done), positions, nodes)
            for _, harvest in workers.run(run_batch, self._batches(missing)):
                file.add(harvest.games)
                positions += sum(map(len, harvest.games.values())) // SAMPLE_BYTES
                nodes += harvest.nodes
                yield Standing(len(done), positions, nodes)

    def _job(self, fingerprint: Callable[..., str]) -> int:
        checksum = functools.reduce(lambda crc, game: zlib.crc32(game, crc), self.originals, 0)
        # The runs of release 1.2 have no method.
        return int(
            fingerprint(self.recipe, checksum, *[self.method] * (self.method != Method())), 16
        )

    def _first_jobs(self) -> list[int]:
        """As release 1.2 numbered this run, whose games count towards it."""
        player = self.recipe.player
        then = self.recipe._replace(
            player=player._replace(weights=identity.past_weights(player.weights))
        )
        return [run._job(identity.first_fingerprint) for run in (self, self._replace(recipe=then))]

    def _games_per_batch(self) -> int:
        typical = sum(map(len, self.originals)) // (SAMPLE_BYTES * len(self.originals))
        typical = typical or (
            _SAMPLES_PER_SAMPLED_GAME if self.method.sampling else _SAMPLES_PER_GAME
        )
        wanted = _STATIC_SAMPLES_PER_BATCH if self.method.is_static else _SAMPLES_PER_BATCH
        return max(wanted // typical, 1)

    def _batches(self, numbers: list[int]) -> Iterator[Batch]:
        size, waiting = self._games_per_batch(), iter(numbers)
        while chosen := list(itertools.islice(waiting, size)):
            fens = (
                {n: self.book.opening(n).board().fen(shredder=True) for n in chosen}
                if self.book
                else {}
            )
            yield Batch(self.recipe, self.method, {n: self.originals[n] for n in chosen}, fens)
