"""A whole run of data generation, which adds to a file the games that it still lacks."""

import itertools
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tuning.appending import exclusive
from tuning.data.samples import SAMPLE_BYTES
from tuning.data.store import Appender
from tuning.datagen.games import Batch, Recipe, run_batch
from tuning.jobs import Workers, fingerprint

# About a second's work: little to lose to a kill, and enough to hide the cost of a job.
_SAMPLES_PER_BATCH, _SAMPLES_PER_GAME = 400, 100


class Standing(NamedTuple):
    games: int
    positions: int
    nodes: int  # searched since this command began


def generate(
    recipe: Recipe, originals: Sequence[bytes], out: Path, command: str, workers: Workers
) -> Iterator[Standing]:
    """`originals` has an entry for each game: its records to score anew, or none to play it."""
    rescored = zlib.crc32(b"".join(originals))
    with exclusive(out):
        file = Appender(out, int(fingerprint(recipe, rescored), 16), command)
        done = file.positions_by_game
        missing = [number for number in range(len(originals)) if number not in done]
        positions, nodes = sum(done.values()), 0
        yield Standing(len(done), positions, nodes)
        for _, harvest in workers.run(run_batch, _batches(recipe, originals, missing)):
            file.add(harvest.games)
            positions += sum(map(len, harvest.games.values())) // SAMPLE_BYTES
            nodes += harvest.nodes
            yield Standing(len(done), positions, nodes)


def _batches(recipe: Recipe, originals: Sequence[bytes], numbers: list[int]) -> Iterator[Batch]:
    typical = sum(map(len, originals)) // (SAMPLE_BYTES * len(originals)) or _SAMPLES_PER_GAME
    size, waiting = max(_SAMPLES_PER_BATCH // typical, 1), iter(numbers)
    while chosen := list(itertools.islice(waiting, size)):
        yield Batch(recipe, {number: originals[number] for number in chosen})
