"""Perft: the number of positions below each legal move."""

import ctypes
import queue
from collections.abc import Iterator

import chess

from engine.board.moves import MoveList
from engine.board.perft import (
    MAX_PERFT_DEPTH,
    PerftEntry,
    PerftJob,
    attach_perft_table,
    list_root_moves,
    perft_after,
)
from engine.conversion import decode, position_of
from engine.errors import PlumblineError
from engine.limits import Control
from engine.native.allocation import MEGABYTE, allocate
from engine.native.build import build_of
from engine.program import PROGRAM
from engine.thinking import start_thread

_POLL_SECONDS = 0.02


class Counter:
    """With `bulk` off, the last ply's moves are made too, which tests more of the board."""

    def __init__(self, threads: int = 1, hash_megabytes: int = 0, bulk: bool = True) -> None:
        build_of(PROGRAM).wait()
        self._threads, self._job = threads, PerftJob(bulk=bulk)
        if entry_count := hash_megabytes * MEGABYTE // ctypes.sizeof(PerftEntry):
            self._entries = allocate(PerftEntry * entry_count)
            attach_perft_table(self._job, self._entries, entry_count)

    def divide(
        self, board: chess.Board, depth: int, control: Control | None = None
    ) -> Iterator[tuple[chess.Move, int]]:
        """Each legal move with its count, in the generator's order. Ends early if stopped."""
        if not 1 <= depth <= MAX_PERFT_DEPTH:
            raise PlumblineError(f"the perft depth must be from 1 to {MAX_PERFT_DEPTH}")
        pos, legal, job = position_of(board), MoveList(), self._job
        list_root_moves(legal, pos)
        tasks = [(legal.moves[index], queue.SimpleQueue[int]()) for index in range(legal.count)]
        unclaimed = iter(tasks)

        def work() -> None:
            for move, result in unclaimed:
                result.put(perft_after(job, pos, move, depth - 1))

        job.stop = False
        threads = [start_thread(work) for _ in range(min(self._threads, len(tasks)))]
        try:
            for move, result in tasks:
                if (count := _await(result, control or Control())) is None:
                    return
                yield decode(move, board.chess960), count
        finally:
            job.stop = True
            for thread in threads:
                thread.join()

    def total(self, board: chess.Board, depth: int) -> int:
        return sum(count for _, count in self.divide(board, depth)) if depth else 1


def _await(result: queue.SimpleQueue[int], control: Control) -> int | None:
    while not control.stopped:
        try:
            return result.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            pass
    return None
