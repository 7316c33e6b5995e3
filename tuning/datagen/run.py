"""Generating training games on the workers, and adding them to a data file."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tuning.data.samples import SAMPLE_BYTES
from tuning.data.store import Appender
from tuning.datagen.games import Batch, BatchResult, Recipe, run_batch
from tuning.datagen.repeats import RepeatFilter
from tuning.datagen.stored import StoredGames
from tuning.games.openings import OpeningBook
from tuning.runs.identity import Identity, digest
from tuning.runs.jobs import Workers
from tuning.runs.resuming import CannotResume, Start, require_choice

# The batch sizes are in positions, and are chosen so that a batch takes at most about a second. An
# interruption then loses little work, and the overhead of sending a job to a worker is still
# negligible.
_SEARCHED_PER_BATCH, _STATIC_PER_BATCH, _POSITIONS_PER_GAME = 400, 8000, 100


class DataCount(NamedTuple):
    games: int
    positions: int
    other_games: int  # This counts the games of other runs in the file.
    nodes: int = 0  # This counts the nodes searched since this command began.
    repeats: int = 0  # This counts the positions that were dropped as duplicates.


class Datagen(NamedTuple):
    """A source of numbered training games. If `stored` is set, it rescores those games instead."""

    recipe: Recipe
    book: OpeningBook | None = None
    stored: StoredGames | None = None
    # If this is set, each game's opening is drawn at random. Otherwise the book is used in turn.
    draws_openings: bool = False

    def identity(self) -> Identity:
        """Return the settings and files that identify this run.

        Only inputs that can change a game are included, so a run can resume after any other change.
        """
        recipe, limit = self.recipe, self.recipe.limit
        identity = recipe.scorer.identity("scorer", is_timed=False)
        identity |= Identity({"limit": (limit.nodes, limit.depth) if limit else "static"}, {})
        if self.stored:
            return identity | Identity({}, {"the positions": self.stored.digest})
        identity |= Identity({"seed": recipe.seed, "shares of the starts": recipe.shares}, {})
        if sampling := recipe.sampling:
            sizes = sampling.nodes, sampling.spacing, sampling.max_plies
            identity |= Identity({"sampling": sizes}, {}) | sampling.player.identity("player")
        return identity | self.book.identity() if self.book else identity

    def play(self, numbers: Iterable[int], workers: Workers) -> Iterator[BatchResult]:
        """Yield these games in order, so that the result does not depend on the workers' timing."""
        return workers.run_in_order(run_batch, self._batches(iter(numbers)))

    def add_to(
        self, out: Path, games: int, command: str, workers: Workers, start: Start
    ) -> Iterator[DataCount]:
        """Add the games that `out` still lacks. The caller must hold the lock on that file.

        Yield the count at the start and after each batch.
        """
        identity, repeats = self.identity(), RepeatFilter()
        number = int(digest(identity.settings, identity.contents), 16)
        file = Appender(out, number, command, repeats.remember)
        done = file.positions_by_game
        missing = [number for number in range(games) if number not in done]
        if done and missing and identity.has_outside_engine:
            require_choice(start, out)
        if start is Start.RESUME and file.other_games and not done:
            raise CannotResume(
                f"the games in {out} were made with other settings, programs or files; "
                "leave out --resume to add a new run to them, or pass --fresh"
            )
        positions, nodes = sum(done.values()), 0
        yield DataCount(len(done), positions, file.other_games)
        for result in self.play(missing, workers):
            file.add(new := {n: repeats.new_part(x) for n, x in result.games.items()})
            positions += sum(map(len, new.values())) // SAMPLE_BYTES
            nodes += result.nodes
            yield DataCount(len(done), positions, file.other_games, nodes, repeats.dropped)

    def _batches(self, numbers: Iterator[int]) -> Iterator[Batch]:
        stored = self.stored
        game_size = stored.positions // len(stored) if stored else _POSITIONS_PER_GAME
        positions = _SEARCHED_PER_BATCH if self.recipe.limit else _STATIC_PER_BATCH
        while chosen := list(itertools.islice(numbers, max(positions // game_size, 1))):
            fens = {n: self._book_fen(self.book, n) for n in chosen} if self.book else {}
            yield Batch(self.recipe, {n: stored[n] if stored else b"" for n in chosen}, fens)

    def _book_fen(self, book: OpeningBook, game: int) -> str:
        opening = book.drawn_opening(game) if self.draws_openings else book.opening(game)
        return opening.board().fen(shredder=True)
