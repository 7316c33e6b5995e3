"""Chooses the positions to learn from, and scores their moves with a shallow search."""

import ctypes
import queue
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.board.moves import MAX_MOVES
from engine.core import EngineCore
from engine.people.move_scores import MoveScores
from tuning.people.games import RatedGame, address_of
from tuning.people.kernels import Example

_BATCH_GAMES, _RATING_BIN = 100, 100
# The first plies are similar in all games. So if the games have more positions than are wanted,
# only this share of the positions from those plies is kept.
_FIRST_PLIES, _FIRST_PLIES_SHARE = 8, 0.3
# In this share of the examples, the game's earlier moves are hidden. The model then also learns to
# predict moves in a position that is given only as a FEN.
_SHARE_WITHOUT_HISTORY = 0.02


class Examples(NamedTuple):
    """Each row is an `Example`. `memory` keeps alive the objects that the rows point to."""

    rows: NDArray[Any]
    memory: list[Any]


def choose_plies(
    games: Sequence[RatedGame], most: int, rng: np.random.Generator
) -> list[list[int]]:
    """Return the plies to learn from in each game, up to about `most` in total.

    If there are too many, every rating range gets the same maximum number of positions. So
    positions are dropped from the common ratings first.
    """
    lengths = [len(game.moves) for game in games]
    plies = np.concatenate([np.arange(length) for length in lengths])
    by_side = np.array([[rating or 0 for rating in game.ratings] for game in games])
    ratings = by_side[np.repeat(np.arange(len(games)), lengths), plies % 2]
    chances = (ratings > 0).astype(float)
    if chances.sum() > most:
        chances[plies < _FIRST_PLIES] *= _FIRST_PLIES_SHARE
        sizes = np.bincount(bins := ratings // _RATING_BIN, chances)
        chances *= _quota(sizes, most) / np.maximum(sizes, 1)[bins]
    is_chosen = rng.random(len(plies)) < chances
    return [np.flatnonzero(x).tolist() for x in np.split(is_chosen, np.cumsum(lengths)[:-1])]


def _quota(sizes: NDArray[Any], total: float) -> float:
    """Return the cap for which the sum of `min(size, cap)` over all `sizes` is `total`."""
    for index, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - index) >= total:
            return total / (len(sizes) - index)
        total -= size
    return float(sizes.max())


def score_examples(
    games: Sequence[RatedGame],
    plies: Sequence[list[int]],
    threads: int,
    advance: Callable[[float], None],
) -> Examples:
    """Score every legal move with a shallow search, at the given plies of each game.

    `advance` is called with the share of the work that is done.
    """
    engines: queue.SimpleQueue[EngineCore] = queue.SimpleQueue()
    for _ in range(threads):
        engines.put(EngineCore(hash_megabytes=1))

    def score_batch(first: int) -> Examples:
        engine, batch = engines.get(), slice(first, first + _BATCH_GAMES)
        try:
            return _score_games(engine, games[batch], plies[batch])
        finally:
            engines.put(engine)

    batches, firsts = [], range(0, len(games), _BATCH_GAMES)
    pool = ThreadPoolExecutor(threads)
    try:
        for batch in pool.map(score_batch, firsts):
            batches.append(batch)
            advance(len(batches) / len(firsts))
    finally:
        pool.shutdown(cancel_futures=True)
    return Examples(np.concatenate([x.rows for x in batches]), [x.memory for x in batches])


def _score_games(
    engine: EngineCore, games: Sequence[RatedGame], plies: Sequence[list[int]]
) -> Examples:
    scores: Any = (MoveScores * (MAX_MOVES + 1))()
    stored, rows = bytearray(), []
    for game, wanted in zip(games, plies, strict=True):
        start, moves = ctypes.addressof(game.start), address_of(game.moves)
        for ply, count in engine.look_along(game.start, game.moves, wanted, scores):
            if count > 1:
                rows.append((start, moves, len(stored), ply, game.ratings[ply % 2], False))
                stored += ctypes.string_at(scores, (count + 1) * ctypes.sizeof(MoveScores))
    table, kept = np.array(rows, np.dtype(Example)), np.frombuffer(stored, np.uint8)
    table["scores"] += kept.ctypes.data
    return Examples(table, [games, kept])


def hide_some_histories(rows: NDArray[Any], rng: np.random.Generator) -> None:
    rows["hides_history"] = rng.random(len(rows)) < _SHARE_WITHOUT_HISTORY
