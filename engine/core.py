"""`EngineCore`, through which all other code reaches the compiled search and evaluation."""

import contextlib
import ctypes
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import chess

from engine.board.position import Position
from engine.driver.clock import Budget
from engine.driver.conversion import RawBoards, decode, encode, load_game, position_of
from engine.driver.limits import Control, Limits
from engine.driver.proof import MateProof
from engine.driver.report import Listener, Report, game_over_report
from engine.driver.root_ranking import RootProber, RootRanking
from engine.driver.run import SearchRun
from engine.driver.tablebases import Tablebases
from engine.errors import PlumblineError, quoted
from engine.evaluation.batch import evaluate_boards
from engine.evaluation.passes import trace_features
from engine.evaluation.trace import MAX_TRACE, Trace
from engine.evaluation.weight_layout import lay_out
from engine.native import Array
from engine.native.allocation import MEGABYTE, allocate, clear_in_parallel
from engine.native.build import build_of
from engine.native.pool import Pool
from engine.people.lookahead import look_ahead
from engine.people.move_scores import MoveScores
from engine.program import PROGRAM
from engine.search import game
from engine.search.adjudication import Adjudicator
from engine.search.parameters import PARAMETERS, default_parameters
from engine.search.sampling import Sampler
from engine.search.selfplay import PlayedGame, play_out
from engine.search.state import Probing, Shared, Worker
from engine.search.tt import Bucket, attach_buckets
from engine.syzygy.layout import MAX_PIECES
from engine.weights import WeightSet, load_weights

DEFAULT_HASH_MEGABYTES = 16
MAX_HASH_MEGABYTES = 1 << 20
MAX_THREADS = 256
# A move that is already chosen, such as the only best move in the tablebases, is still searched to
# this depth, to get a score and a ponder move.
TOKEN_DEPTH = 4
_RESERVE_BUCKETS = 4096


class TablebaseUse(NamedTuple):
    tables: Tablebases | None = None
    piece_limit: int = MAX_PIECES
    least_depth: int = 1  # The search probes the largest tables only at this depth or more.
    fifty_move_rule: bool = True


class SelfPlayGame(NamedTuple):
    moves: list[chess.Move]
    white_scores: list[int]
    result: int  # This is one of the results in `engine.search.adjudication`.
    nodes: int
    sampler: Sampler


def _check_parameter(name: str, value: int) -> None:
    if (parameter := PARAMETERS.get(name)) is None:
        raise PlumblineError(f"there is no search parameter {quoted(name)}")
    if not parameter.low <= value <= parameter.high:
        raise PlumblineError(f"{name} must be from {parameter.low} to {parameter.high}")


class EngineCore:
    """One engine, with its own weights, hash table and threads. Use it from one thread at a time.

    The constructor waits for the compiled code. Engines share nothing but that code, so several can
    play each other in one process.
    """

    def __init__(
        self, weights: WeightSet | None = None, hash_megabytes: int = DEFAULT_HASH_MEGABYTES
    ) -> None:
        build_of(PROGRAM).wait()
        self._shared: Shared = allocate(Shared)
        self._workers: list[Worker] = []
        self._pool = Pool()
        self._buckets: Any = ()
        self._has_searched = False
        # This maps each game ply that was searched to the latest score for it.
        self._last_scores: dict[int, int] = {}
        self._tablebase_use = TablebaseUse()
        self.set_threads(1)
        self._leader = self._workers[0]
        self._leader.params = default_parameters()
        self.set_hash(hash_megabytes)
        self.set_weights(weights or load_weights())

    def set_hash(self, megabytes: int) -> None:
        """Resize the hash table. If there is not enough memory, it is emptied but keeps its size.

        The old table is freed first, since two large tables may not fit in memory together.
        """
        old_count, count = len(self._buckets), megabytes * MEGABYTE // ctypes.sizeof(Bucket)
        if count == old_count:
            return
        # Attach a tiny table, so that the engine can play on even if both allocations fail.
        self._attach_table((Bucket * _RESERVE_BUCKETS)())
        try:
            self._attach_table(allocate(Bucket * count))
        except PlumblineError:
            with contextlib.suppress(PlumblineError):
                self._attach_table(allocate(Bucket * max(old_count, _RESERVE_BUCKETS)))
            raise
        finally:
            self._clear_table()  # Writing to every page now avoids page faults during a search.

    def _attach_table(self, buckets: Any) -> None:
        attach_buckets(self._shared.tt, buckets, len(buckets))
        self._buckets = buckets

    def _clear_table(self) -> None:
        clear_in_parallel(self._buckets, self._pool)

    def set_threads(self, count: int) -> None:
        added = [allocate(Worker) for _ in range(count - len(self._workers))]
        for worker in added:
            game.attach(worker, self._shared)
        self._workers = (self._workers + added)[:count]
        self._pool.resize(count)

    def set_weights(self, weights: WeightSet) -> None:
        lay_out(self._shared.weights, weights.stored(), weights.mode)
        self.weights = weights
        self.new_game()  # The table and the pawn caches hold scores made with the old weights.

    def set_parameter(self, name: str, value: int) -> None:
        _check_parameter(name, value)
        setattr(self._leader.params, name, value)

    def set_contempt(self, centipawns: int) -> None:
        """Set how much worse than an equal position a draw is for the engine's side."""
        self._leader.contempt = centipawns

    @contextlib.contextmanager
    def searching_for_opponent(self) -> Iterator[None]:
        """Keep the contempt on the engine's side while the opponent is to move at the root."""
        self._leader.contempt *= -1
        try:
            yield
        finally:
            self._leader.contempt *= -1

    def set_tablebases(self, tables: Tablebases | None) -> None:
        self.set_tablebase_use(tables=tables)

    def set_tablebase_use(self, **changes: Any) -> None:
        """Change the fields of `TablebaseUse` that the keywords name."""
        old, self._tablebase_use = self._tablebase_use, self._tablebase_use._replace(**changes)
        if old != self._tablebase_use and (old.tables or self._tablebase_use.tables):
            self.new_game()  # The hash table holds scores from the old settings.

    def new_game(self) -> None:
        """Clear the hash table and histories, so that a repeated search gives the same result."""
        if self._has_searched:
            self._clear_table()
            self._shared.tt.age = 0
            game.forget_corrections(self._shared)
            for worker in self._workers:
                game.forget_game(worker)
        self._has_searched, self._last_scores = False, {}

    def search(
        self,
        board: chess.Board,
        limits: Limits,
        control: Control | None = None,
        listener: Listener | None = None,
        unaided: bool = False,
    ) -> Report:
        """Search until a limit is reached or `control` is stopped.

        An `unaided` search uses one thread and no tablebases.
        """
        control, listener, leader = control or Control(), listener or Listener(), self._leader
        load_game(leader, board)
        game.begin_search(leader, limits.lines)
        if leader.root_move_count == 0:
            listener.report(report := game_over_report(board))
            return report
        limits = limits._replace(root_moves=tuple(filter(board.is_legal, limits.root_moves)))
        ranking = None if unaided else self._consult_tablebases(board, limits, control, listener)
        self._rank_root(board, ranking.ranks if ranking else dict.fromkeys(limits.root_moves, 0))
        proof = None
        if limits.mate and not unaided:
            proof = MateProof(leader, limits.mate, ctypes.sizeof(self._buckets), board.chess960)
        elif ranking and ranking.has_one_best_move and limits.clock and limits.lines == 1:
            limits = limits._replace(depth=TOKEN_DEPTH)
        game.age_tt(self._shared)
        self._has_searched = True
        report = SearchRun(
            self._workers[:1] if unaided else self._workers,
            self._shared,
            limits,
            control,
            listener,
            board.chess960,
            self.budget(board, limits),
            ranking,
            proof,
        ).run(self._pool)
        tables = self._tablebase_use.tables
        for complaint in tables.late_complaints() if tables else ():
            listener.damaged_tablebase(complaint)
        self._last_scores[board.ply()] = report.best.score
        return report

    def budget(self, board: chess.Board, limits: Limits) -> Budget:
        """Return the time limits that a search of this position would start with."""
        last_score = self._last_scores.get(board.ply() - 2)
        return Budget(limits, self._leader.params, board.occupied.bit_count(), last_score)

    def _consult_tablebases(
        self, board: chess.Board, limits: Limits, control: Control, listener: Listener
    ) -> RootRanking | None:
        """Rank the root moves if the tables hold the position, and set up probing in the search."""
        tables, piece_limit, least_depth, fifty_move_rule = self._tablebase_use
        if tables is None:
            return None
        tables.refresh()
        ranking = None
        if tables.covers(board) and board.occupied.bit_count() <= piece_limit:
            hard = self.budget(board, limits).hard

            def is_late() -> bool:
                return control.stopped or control.on_the_clock() >= hard

            failures: list[str] = []
            prober = RootProber(tables, board, is_late, failures.append)
            moves = limits.root_moves or list(board.legal_moves)
            ranking = prober.rank(moves, limits.lines, fifty_move_rule)
            # A message about a damaged file comes before the probe failures that it caused.
            for complaint in tables.late_complaints():
                listener.damaged_tablebase(complaint)
            for failure in failures:
                listener.remark(failure)
        # If the ranking already guarantees a win, the search does not probe. Otherwise it would
        # give pieces away, because any capture that leads to a won ending scores as a win.
        if not (ranking and ranking.is_sure_to_win):
            self._leader.probing = Probing(
                piece_limit=min(piece_limit, tables.most_pieces),
                least_depth=least_depth,
                fifty_move_rule=fifty_move_rule,
                directory=ctypes.addressof(tables.directory),
            )
        return ranking

    def _rank_root(self, board: chess.Board, ranks: dict[chess.Move, int]) -> None:
        """Restrict the root to the moves in `ranks`, unless it is empty.

        The search always prefers a move with a lower rank, whatever its score.
        """
        if ranked := sorted({(rank, encode(board, move)) for move, rank in ranks.items()}):
            moves: Any = (ctypes.c_uint16 * len(ranked))(*(code for _, code in ranked))
            game.restrict_root(self._leader, moves, len(ranked))
            for index, (rank, _) in enumerate(ranked):
                self._leader.root_moves[index].rank = rank

    def play_itself(
        self,
        board: chess.Board,
        soft_nodes: int,
        fair_start: int,
        judge: Adjudicator,
        spacing: int = 0,
    ) -> SelfPlayGame:
        """Play a self-play game from `board`, entirely in compiled code.

        If the absolute value of the first score exceeds `fair_start`, the opening is too
        unbalanced, and the game is returned with no moves. If `spacing` is not zero, about one
        position in every `spacing` nodes is sampled from the search tree.
        """
        self.new_game()
        self._has_searched, self._shared.stop = True, False
        load_game(self._leader, board)
        played = PlayedGame()
        played.sampler.spacing = spacing
        result = play_out(self._leader, soft_nodes, fair_start, judge, played)
        plies = range(played.length)
        moves = [decode(played.moves[ply], board.chess960) for ply in plies]
        scores = [played.white_scores[ply] for ply in plies]
        return SelfPlayGame(moves, scores, result, played.nodes, played.sampler)

    def look_ahead(self, board: chess.Board, scores: Array[MoveScores]) -> tuple[int, int]:
        """Fill `scores` for a null move and each legal move, to predict a person's move.

        Return the number of legal moves and the number of nodes searched.
        """
        self._has_searched = True
        load_game(self._leader, board)
        return look_ahead(self._leader, scores), self._leader.nodes

    def look_along(
        self, start: Position, moves: Sequence[int], plies: Sequence[int], scores: Array[MoveScores]
    ) -> Iterator[tuple[int, int]]:
        """Run `look_ahead` on several positions of the game that `moves` plays from `start`.

        For each ply in `plies`, fill `scores`, and then yield the ply and its number of legal
        moves.
        """
        self._has_searched = True
        game.set_root(self._leader, start)
        for played, ply in itertools.pairwise([0, *plies]):
            for move in moves[played:ply]:
                game.advance_root(self._leader, move)
            yield ply, look_ahead(self._leader, scores)

    def evaluate(self, board: chess.Board) -> int:
        """Return the static evaluation, in centipawns for the side to move."""
        self._has_searched = True
        game.set_root(self._leader, position_of(board))
        return game.evaluate_root(self._leader)

    def evaluate_many(self, boards: RawBoards) -> list[int]:
        """Return the static evaluation of each board, stopping at the first unplayable one."""
        self._has_searched, count = True, len(boards.turns)
        scores: Any = (ctypes.c_int32 * count)()
        cache = self._leader.evaluation_cache
        done = evaluate_boards(boards.array, count, self._shared.weights, cache, scores)
        return list(scores[:done])

    def trace(self, board: chess.Board) -> Trace:
        """Return every feature that the static evaluation counts in this position."""
        trace_features(position_of(board), trace := Trace(), self.weights.mode)
        if trace.length > MAX_TRACE:
            raise PlumblineError(f"{board.fen()} has over {MAX_TRACE} features")
        return trace
