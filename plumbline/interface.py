"""`Engine`, the main class of the Python API."""

import functools
import itertools
import os
import threading
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import chess
import chess.pgn
from chess.engine import Cp, PovScore

from engine.core import DEFAULT_HASH_MEGABYTES
from engine.driver.conversion import RawBoards
from engine.driver.limits import Control
from engine.driver.report import Listener
from engine.evaluation.trace import Trace
from engine.player.prediction import predict
from plumbline import arguments
from plumbline.analysis import Analysis, line_of, result_of
from plumbline.guarded_core import GuardedCore
from plumbline.results import Change, Comparison, Explanation, SearchResult, explanation_of
from uci.setup import Setup, StrictHost

if TYPE_CHECKING:  # These import numpy, so they are loaded only when they are needed.
    from plumbline.explain import Assessment
    from plumbline.explain.explainer import Explainer
    from plumbline.feature_vectors import FeatureWeights
    from plumbline.reviewing import Review

_BATCH = 4096
_HIGHEST_RATING = 4000
_COMPARING_DEPTH, _REVIEWING_SECONDS = 16, 0.3


class Engine:
    """A Plumbline engine that runs in this process.

    The first `Engine` that is created on a machine may have to wait for compilation.

    `weights` is a weights file or "material", and `syzygy` is a folder of tablebases. `options`
    sets any other UCI options or search parameters. Engines share no state and a search releases
    the GIL, so several engines can search at once. One engine runs only one search at a time.
    """

    def __init__(
        self,
        *,
        hash_megabytes: int = DEFAULT_HASH_MEGABYTES,
        threads: int = 1,
        weights: str | os.PathLike[str] | None = None,
        syzygy: str | os.PathLike[str] | None = None,
        options: Mapping[str, str | int | bool] | None = None,
    ) -> None:
        settings = arguments.settings(hash_megabytes, threads, weights, syzygy, options or {})
        self._setup = Setup(StrictHost())
        for option, value in settings:
            self._setup.set_value(option, value)
        self._engine = self._setup.engine()
        self._guard = GuardedCore(self._engine)
        self._explainer_lock = threading.Lock()

    def new_game(self) -> None:
        """Clear what earlier searches learnt, so that a repeated search gives the same result."""
        with self._guard.for_search() as engine:
            engine.new_game()

    def search(
        self,
        board: chess.Board,
        *,
        time: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        mate: int | None = None,
        lines: int | None = None,
        moves: Iterable[chess.Move] | None = None,
    ) -> SearchResult:
        """Search until any one of the limits is reached.

        `time` is in seconds, `depth` is in plies, and `mate` stops at a mate in that many moves.
        `lines` is the number of lines to return (MultiPV), and `moves` restricts the root moves.
        """
        if time is None and depth is None and nodes is None and mate is None:
            raise ValueError("a search needs a limit: time, depth, nodes or mate")
        board = arguments.with_sound_history(board)
        limits = arguments.limits(self._setup, board, time, depth, nodes, mate, lines, moves)
        with self._guard.for_search():
            return result_of(self._setup.choose(board, limits, Control(), Listener()), board.turn)

    def analysis(
        self,
        board: chess.Board,
        *,
        time: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
        mate: int | None = None,
        lines: int | None = None,
        moves: Iterable[chess.Move] | None = None,
    ) -> Analysis:
        """Start a search in the background, which yields a result for each depth.

        The search needs no limit, because the caller can stop it. It ignores the opening book, the
        strength limit and swindle mode.
        """
        board = arguments.with_sound_history(board)
        limits = arguments.limits(self._setup, board, time, depth, nodes, mate, lines, moves)
        control = Control()
        return Analysis(self._guard.for_analysis(board, limits, control), control, board.turn)

    def predict(self, board: chess.Board, *, elo: int = 1500) -> dict[chess.Move, float]:
        """Return the probability that a person of this Lichess rating plays each legal move.

        The most likely move comes first. The prediction is better if the board's move stack holds
        the last few moves.
        """
        board = arguments.with_sound_history(board)
        elo = arguments.whole("elo", elo, 0, _HIGHEST_RATING)
        with self._guard.for_evaluation() as engine:
            found = predict(engine, board, elo, self._setup.style().model).probabilities
        return dict(sorted(found.items(), key=lambda item: -item[1]))

    def evaluate(self, board: chess.Board) -> PovScore:
        """Return the static evaluation, which involves no search and so sees no threat or mate."""
        with self._guard.for_evaluation() as engine:
            return _static_score(engine.evaluate(arguments.playable(board)), board.turn)

    def evaluate_many(self, boards: Iterable[chess.Board]) -> list[PovScore]:
        """Evaluate each board in a compiled loop, which is many times as fast as `evaluate`.

        Each board is copied as soon as `boards` yields it, so a generator may modify one board
        object and yield it repeatedly.
        """
        waiting, scores = arguments.boards_in(boards), list[PovScore]()
        while (batch := RawBoards(itertools.islice(waiting, _BATCH))).turns:
            with self._guard.for_evaluation() as engine:
                found = engine.evaluate_many(batch)
            scores += map(_static_score, found, batch.turns)
            if len(found) < len(batch.turns):
                rule = "it needs a king a side, no pawn on a back rank and no king to be taken"
                raise ValueError(f"the board at index {len(scores)} cannot be played: {rule}")
        return scores

    @functools.cached_property
    def _explainer(self) -> "Explainer":
        from plumbline.explain.explainer import Explainer

        return Explainer(self._engine.weights)

    def explain(self, board: chess.Board) -> Explanation:
        """Return the static evaluation of the board, split into reasons that add up to the score.

        The result's threats and its line to a quiet position need a search. That search runs only
        when one of them is first read.
        """
        board = arguments.with_sound_history(board)

        def search() -> "Assessment":
            with self._explainer_lock:
                return self._explainer.explain(board)

        with self._explainer_lock:
            return explanation_of(self._explainer.static(board), search)

    def compare(
        self,
        board: chess.Board,
        first: chess.Move,
        second: chess.Move,
        *,
        time: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
    ) -> Comparison:
        """Say why one move is better than the other.

        The limits apply to the search of each move. The default is depth 16.
        """
        board = arguments.with_sound_history(board)
        if len(set(moves := arguments.legal_moves(board, (first, second)))) == 1:
            raise ValueError("the two moves must differ")
        depth = _COMPARING_DEPTH if (time, depth, nodes) == (None, None, None) else depth
        limits = [
            arguments.limits(self._setup, board, time, depth, nodes, moves=[x]) for x in moves
        ]
        with self._guard.for_search() as engine:
            lines = [engine.search(board, x).best for x in limits]
        with self._explainer_lock:
            found = self._explainer.compare(board, *lines)
        changes = [Change(*change) for change in found.changes]
        return Comparison(found.sentence, [line_of(x, board.turn) for x in lines], changes, board)

    def review(
        self,
        game: chess.pgn.Game | chess.Board,
        *,
        time: float | None = None,
        depth: int | None = None,
        nodes: int | None = None,
    ) -> "Review":
        """Score each move of a game, or of a board's move stack, and explain each error.

        The limits are for each position; the default is 0.3 seconds. The game is not changed.
        """
        from plumbline.reviewing import review_game

        game = arguments.sound_game(game)
        time = _REVIEWING_SECONDS if (time, depth, nodes) == (None, None, None) else time
        limits = arguments.limits(self._setup, game.board(), time, depth, nodes)
        with self._guard.for_search() as engine, self._explainer_lock:
            return review_game(engine, limits, self._explainer, game)

    def features(
        self, board: chess.Board, *, terms: Iterable[str] | None = None
    ) -> dict[str, float]:
        """Return the nonzero features by name.

        Their dot product with `weights` is the static evaluation from White's point of view.
        """
        from plumbline.feature_vectors import column_name, columns_of_terms, sparse_vector

        columns, values = sparse_vector(self._trace(board), columns_of_terms(terms))
        return dict(zip(map(column_name, columns.tolist()), values.tolist(), strict=True))

    def features_many(
        self, boards: Iterable[chess.Board], *, terms: Iterable[str] | None = None
    ) -> Any:
        """Return a `scipy.sparse.csr_array` with one row per board and one column per weight.

        The columns are in the same order as `weights.vector`.
        """
        from plumbline.feature_vectors import columns_of_terms, sparse_matrix, sparse_vector

        mask = columns_of_terms(terms)
        return sparse_matrix(sparse_vector(self._trace(board), mask) for board in boards)

    def _trace(self, board: chess.Board) -> Trace:
        # Listing the features changes nothing in the engine, so it needs no lock.
        return self._engine.trace(arguments.playable(board))

    @functools.cached_property
    def weights(self) -> "FeatureWeights":
        """The weight of each feature, in centipawns."""
        from plumbline.feature_vectors import FeatureWeights

        return FeatureWeights(self._engine.weights)


@functools.cache
def _static_score(centipawns: int, turn: int) -> PovScore:
    """Return a cached `PovScore`, because creating one takes as long as evaluating a board."""
    return PovScore(Cp(centipawns), bool(turn))
