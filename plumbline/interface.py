"""The engine and perft as Python callers meet them."""

import functools
import itertools
import os
import threading
from collections.abc import Iterable, Mapping

import chess
from chess.engine import Cp, Mate, PovScore

from engine.board.perft import MAX_PERFT_DEPTH
from engine.core import DEFAULT_HASH_MEGABYTES, MAX_HASH_MEGABYTES, MAX_THREADS
from engine.driver.conversion import RawBoards
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener, Variation
from engine.errors import PlumblineError
from engine.measuring.counting import Counter
from engine.search.scores import MAX_DEPTH
from plumbline import arguments
from plumbline.explain import explain
from plumbline.results import Explanation, Line, Reason, SearchResult
from uci.options import find_option
from uci.setup import Setup, StrictHost

_MOST_NODES = 10**15
_BATCH = 4096


class Engine:
    """Plumbline in this process. The first one on a machine waits for the engine to compile.

    `weights` is a weights file or "material", and `syzygy` a folder of tablebases. `options` are
    any other UCI options or search parameters. Engines share nothing, and a search releases the
    GIL, so several can think at once; calls on one engine take turns.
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
        settings = {
            "Hash": arguments.whole("hash_megabytes", hash_megabytes, 1, MAX_HASH_MEGABYTES),
            "Threads": arguments.whole("threads", threads, 1, MAX_THREADS),
            "WeightsFile": "" if weights is None else os.fspath(weights),
            "SyzygyPath": "" if syzygy is None else os.fspath(syzygy),
            "Move Overhead": 0,
        }
        self._setup, self._turn = Setup(StrictHost()), threading.Lock()
        try:
            options_given = [(find_option(str(x)), str(y)) for x, y in dict(options or {}).items()]
            values = [(option, option.parse_exactly(text)) for option, text in options_given]
        except PlumblineError as error:
            raise ValueError(str(error)) from None
        for option, value in [*((find_option(x), y) for x, y in settings.items()), *values]:
            self._setup.set_value(option, value)
        self._engine = self._setup.engine()

    def new_game(self) -> None:
        """Forget what earlier searches learnt, so that a search gives its first result again."""
        with self._turn:
            self._engine.new_game()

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
        """Search until the first limit is reached: seconds, plies, nodes, or a mate in so many.

        `lines` asks for more than the best line, and `moves` considers only those moves.
        """
        if time is None and depth is None and nodes is None and mate is None:
            raise ValueError("a search needs a limit: time, depth, nodes or mate")
        board = arguments.with_sound_history(board)
        limits = self._setup.complete(
            Limits(
                move_time=None if time is None else arguments.seconds("time", time),
                depth=None if depth is None else arguments.whole("depth", depth, 1, MAX_DEPTH),
                nodes=None if nodes is None else arguments.whole("nodes", nodes, 1, _MOST_NODES),
                mate=None if mate is None else arguments.whole("mate", mate, 1, MAX_DEPTH // 2),
                root_moves=() if moves is None else arguments.legal_moves(board, moves),
            )
        )
        if lines is not None:
            most = find_option("MultiPV").high
            limits = limits._replace(lines=arguments.whole("lines", lines, 1, most))
        with self._turn:
            report = self._setup.choose(board, limits, Control(), Listener())
        found = [Line(x.moves, _score_of(x, board.turn), x.depth) for x in report.lines]
        return SearchResult(found, report.nodes, report.seconds)

    def evaluate(self, board: chess.Board) -> PovScore:
        """The static evaluation, which searches nothing and so sees no threat and no mate."""
        with self._turn:
            return _static_score(self._engine.evaluate(arguments.playable(board)), board.turn)

    def evaluate_many(self, boards: Iterable[chess.Board]) -> list[PovScore]:
        """As `evaluate` for each board, but in compiled code, and many times as fast.

        Each board is read as it comes, so a generator may yield one board over and over.
        """
        waiting, scores = arguments.boards_in(boards), list[PovScore]()
        while (batch := RawBoards(itertools.islice(waiting, _BATCH))).turns:
            with self._turn:
                found = self._engine.evaluate_many(batch)
            scores += map(_static_score, found, batch.turns)
            if len(found) < len(batch.turns):
                rule = "it needs a king a side, no pawn on a back rank and no king to be taken"
                raise ValueError(f"the board at index {len(scores)} cannot be played: {rule}")
        return scores

    def explain(self, board: chess.Board) -> Explanation:
        """The static evaluation of the board as it stands, as reasons that add up to it."""
        with self._turn:
            found = explain(self._engine, arguments.playable(board))
        reasons = [Reason(x.text, x.cp, chess.SquareSet(x.squares)) for x in found.reasons]
        return Explanation(PovScore(Cp(found.score), chess.WHITE), reasons, found.pieces)


@functools.cache
def _static_score(centipawns: int, turn: int) -> PovScore:
    """Making a score takes as long as evaluating a board, and there are only so many."""
    return PovScore(Cp(centipawns), bool(turn))


def _score_of(line: Variation, turn: chess.Color) -> PovScore:
    return PovScore(Cp(line.score) if line.mate is None else Mate(line.mate), turn)


def perft(board: chess.Board, depth: int, *, threads: int = 1, hash_megabytes: int = 0) -> int:
    """The number of sequences of `depth` legal moves."""
    board = arguments.playable(board)
    depth = arguments.whole("depth", depth, 0, MAX_PERFT_DEPTH)
    threads = arguments.whole("threads", threads, 1, MAX_THREADS)
    hash_megabytes = arguments.whole("hash_megabytes", hash_megabytes, 0, MAX_HASH_MEGABYTES)
    return Counter(threads, hash_megabytes).total(board, depth)
