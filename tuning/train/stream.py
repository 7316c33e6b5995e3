"""The positions of a training run, generated one round of games at a time and never stored."""

import itertools
from collections.abc import Callable

import numpy as np

from engine.errors import PlumblineError
from engine.weights import WeightSet
from tuning.data import bulk
from tuning.data.samples import SAMPLE_BYTES
from tuning.datagen.run import Datagen
from tuning.runs.jobs import Workers

# The game numbers of round r start at r * _GAMES_PER_ROUND, so no game is played in two rounds.
_GAMES_PER_ROUND = 1 << 32
_MOST_EMPTY_GAMES = 500


def play_round(
    games: Datagen,
    number: int,
    player: WeightSet,
    size: int,
    workers: Workers,
    on_progress: Callable[[int], None] = lambda positions: None,
) -> bulk.Samples:
    """Let `player` play until there are `size` labelled positions, and return them shuffled."""
    recipe, records, played = games.recipe, bytearray(), 0
    assert recipe.sampling
    sampling = recipe.sampling._replace(player=recipe.sampling.player._replace(weights=player))
    games = games._replace(recipe=recipe._replace(sampling=sampling))
    for batch in games.play(itertools.count(number * _GAMES_PER_ROUND), workers):
        records += b"".join(batch.games.values())
        on_progress(min(len(records) // SAMPLE_BYTES, size))
        if len(records) >= size * SAMPLE_BYTES:
            break
        if not records and (played := played + len(batch.games)) >= _MOST_EMPTY_GAMES:
            raise PlumblineError(f"{recipe.scorer.name} scored no position of {played} games")
    order = np.random.default_rng([recipe.seed, number]).permutation(size)
    shuffled: bulk.Samples = np.frombuffer(records, f"V{SAMPLE_BYTES}").take(order).view(bulk.DTYPE)
    return shuffled
