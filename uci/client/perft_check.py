"""Tests another program's move generator against ours: in one position, or in every rule."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

import chess

from engine.errors import PlumblineError
from engine.measuring.perft_counter import PerftCounter
from engine.measuring.perft_positions import Query, deepening_rounds, perft_positions
from uci.client.fault_tracer import Diagnosis, FaultTracer, MoveListFault
from uci.client.perft import MoveGenerator
from uci.client.process import Fault

# This opens a progress display with a title and a total, and yields a function that advances it.
Progress = Callable[[str, float], AbstractContextManager[Callable[[float, str], None]]]

# Each round of deeper perfts takes several times as long as the previous round, so the test stops
# after a round that takes longer than this.
_SLOW_ROUND_SECONDS = 2.5
# These test whether a program uses the position that it is sent. The start position, `_SIMPLE_FEN`
# and the position after `_SIMPLE_MOVE` all have different numbers of legal moves.
_SIMPLE_FEN, _SIMPLE_MOVE = "4k3/8/8/8/8/8/8/R3K3 w - - 0 1", chess.Move(chess.A1, chess.A2)


class MovesDiffer(PlumblineError):
    def __init__(self, fault: MoveListFault, diagnosis: Diagnosis) -> None:
        super().__init__("the other engine's moves differ")
        self.fault, self.diagnosis = fault, diagnosis


class Coverage(NamedTuple):
    """The number of positions and nodes that `check_every_rule` compared, and its top depth."""

    positions: int
    nodes: int
    depth: int


class GeneratorCheck:
    """Compares another move generator with ours.

    The methods raise `MovesDiffer` at the first fault. `tell` receives messages for the user.
    """

    def __init__(
        self, counter: PerftCounter, generator: MoveGenerator, tell: Callable[[str], None]
    ) -> None:
        self._counter, self.generator, self._tell = counter, generator, tell
        self._tracer = FaultTracer(counter, generator, tell)

    def total(self, board: chess.Board, depth: int) -> int:
        """Return the other program's count, without comparing it with ours."""
        with self._tracing_crashes(board, depth):
            return self.generator.count(board, depth).total

    def compare(self, board: chess.Board, depth: int) -> None:
        with self._tracing_crashes(board, depth):
            if self._tracer.agrees(board, depth):
                return None
        if self.verify_position_is_read(board):
            return self.compare(board, depth)
        fault = self._tracer.find_fault(board, depth)
        raise MovesDiffer(fault, self._tracer.diagnose(fault))

    @contextmanager
    def _tracing_crashes(self, board: chess.Board, depth: int) -> Iterator[None]:
        """If the program crashes or hangs in the block, look for a wrong count at a smaller depth.

        An illegal move often leads to a crash deeper down, when a king is captured.
        """
        try:
            yield
        except Fault:
            self.generator.restart()
            if not (fault := self._tracer.shallowest_fault(board, depth - 1)):
                raise
            raise MovesDiffer(fault, self._tracer.diagnose(fault)) from None

    def verify_position_is_read(self, wrong: chess.Board) -> bool:
        """Check that the program really uses the position that it is sent.

        Call this after a wrong count for the board `wrong`. Raise an error if the program ignores
        the position. Return true if it ignores only the moves after a FEN. From then on it is sent
        only FENs, so the caller can repeat the request.
        """
        (moved := chess.Board(_SIMPLE_FEN)).push(_SIMPLE_MOVE)
        try:
            boards = chess.Board(), moved.root(), moved
            start, simple, after = (self.generator.count(board, 1) for board in boards)
        except Fault:
            self.generator.restart()
            return False
        name = self.generator.name
        if start == simple and start.total:
            if wrong.epd() == boards[0].epd() and start.total == wrong.legal_moves.count():
                self._tell("The count from the start position is wrong, but cannot be traced.")
            raise PlumblineError(
                f"{name} ignores the position that it is given: it counts the same {start.total} "
                f"moves at the start and in {_SIMPLE_FEN}. Its perft must count from the position "
                "that was last set"
            )
        if simple == after and simple.total and self.generator.reads_moves:
            self._tell(f"{name} ignores the moves after a FEN, so it is sent only FENs.")
            self.generator.reads_moves = False
            return True
        return False

    def check_every_rule(self, chess960: bool, progress: Progress) -> Coverage:
        boards, asked = perft_positions(chess960), list[Query]()
        for number, queries in enumerate(deepening_rounds(self._counter, boards), 1):
            started = time.monotonic()
            with progress(f"Round {number}", len(queries)) as advance:
                for done, query in enumerate(queries, 1):
                    self.compare(query.board, query.depth)
                    advance(done, "")
            asked += queries
            if time.monotonic() - started > _SLOW_ROUND_SECONDS:
                break
        return Coverage(len(boards), sum(x.nodes for x in asked), max(x.depth for x in asked))
