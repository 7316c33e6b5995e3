"""Runs perft from Python: divides a count among threads, and manages its hash table."""

import ctypes
import queue
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import chess

from engine.board.breakdown import Breakdown, break_down_after
from engine.board.moves import Move, MoveList
from engine.board.perft import (
    COUNT_LIMIT,
    MAX_PERFT_DEPTH,
    PerftJob,
    attach_perft_table,
    list_root_moves,
    perft_after,
)
from engine.board.perft_table import PerftEntry
from engine.board.position import Position
from engine.driver.conversion import decode, position_of
from engine.driver.limits import Control
from engine.errors import PlumblineError
from engine.native.allocation import MEGABYTE, allocate
from engine.native.build import build_of
from engine.native.machine import available_bytes, usable_cores
from engine.native.pool import start_thread
from engine.program import PROGRAM

Count = TypeVar("Count")
# This maps each field name of `Breakdown` to the number of moves of that kind.
MoveKinds = dict[str, int]

_POLL_SECONDS = 0.02
# A perft with fewer positions than this takes at most about 10 ms with bulk counting, which is too
# short to gain from threads.
_LARGE_COUNT = 50_000_000
_COST_WITHOUT_BULK = 50  # Making every move takes about this many times as long as bulk counting.
_SAMPLE_DEPTH = 4  # The size of a deeper count is extrapolated from a count to this depth.
# At this depth or more, the estimate of a perft's size is unreliable. The perft is then always
# treated as large, so the automatic settings use threads and a hash table.
_ALWAYS_LARGE_DEPTH = 8
_POSITIONS_PER_MEGABYTE = 200_000_000
_MIN_MEGABYTES, _MAX_MEGABYTES = 16, 1024
_MIN_TASKS_PER_THREAD = 4


class _Task(NamedTuple):
    """One unit of work for a thread: count the positions `depth` plies after `move` in `pos`."""

    pos: Position
    move: Move
    depth: int


class PerftCounter:
    """Runs perft counts, with optional threads and a hash table.

    If `threads` or `hash_megabytes` is `None`, that setting is chosen to suit the size of each
    count. If `bulk` is false, every move of the last plies is made, which tests more of the board's
    code.
    """

    def __init__(
        self, threads: int | None = 1, hash_megabytes: int | None = 0, bulk: bool = True
    ) -> None:
        build_of(PROGRAM).wait()
        self._threads, self._has_automatic_table = threads, hash_megabytes is None
        self._job, self.hash_megabytes = PerftJob(bulk=bulk), 0
        self._grow_table(hash_megabytes or 0)

    def total(self, board: chess.Board, depth: int) -> int:
        return sum(count for _, count in self.divide(board, depth)) if depth else 1

    def divide(
        self, board: chess.Board, depth: int, control: Control | None = None
    ) -> Iterator[tuple[chess.Move, int]]:
        """Yield each legal move with its count. The output ends early if `control` is stopped."""
        check_depth(depth)
        work = self._estimate_work(board, depth, self._job.bulk)
        if self._has_automatic_table and work >= _LARGE_COUNT:
            wanted = min(max(work / _POSITIONS_PER_MEGABYTE, _MIN_MEGABYTES), _MAX_MEGABYTES)
            self._grow_table(int(min(wanted, available_bytes() / MEGABYTE / 4)))
        for move, counts in self._run(board, depth, perft_after, work, control or Control()):
            if COUNT_LIMIT in counts:
                raise PlumblineError(f"the count below {move} is too large: the limit is 2^62")
            yield move, sum(counts)

    def break_down(self, board: chess.Board, depth: int) -> Iterator[MoveKinds]:
        """For each legal move, yield the numbers of captures, checks and so on at the last ply.

        This count makes every move, without bulk counting.
        """
        check_depth(depth)
        work = self._estimate_work(board, depth, bulk=False)
        for _, parts in self._run(board, depth, _break_down, work, Control()):
            yield {kind: sum(getattr(x, kind) for x in parts) for kind in Breakdown.__annotations__}

    def _grow_table(self, megabytes: int) -> None:
        if megabytes > self.hash_megabytes:
            size = megabytes * MEGABYTE // ctypes.sizeof(PerftEntry)
            self._entries, self.hash_megabytes = allocate(PerftEntry * size), megabytes
            attach_perft_table(self._job, self._entries, size)

    def _estimate_work(self, board: chess.Board, depth: int, bulk: bool) -> float:
        """Estimate the size of a perft, to choose the number of threads and the table size.

        The unit is the time that bulk counting takes for one position.
        """
        if depth <= _SAMPLE_DEPTH or (self._threads and not self._has_automatic_table):
            return 0
        before, last = (PerftCounter().total(board, _SAMPLE_DEPTH - x) for x in (2, 0))
        positions: float = last * (last / max(before, 1)) ** ((depth - _SAMPLE_DEPTH) / 2)
        work = positions * (1 if bulk else _COST_WITHOUT_BULK)
        return max(work, _LARGE_COUNT) if depth >= _ALWAYS_LARGE_DEPTH else work

    def _run(
        self,
        board: chess.Board,
        depth: int,
        count_after: Callable[[PerftJob, Position, Move, int], Count],
        work: float,
        control: Control,
    ) -> Iterator[tuple[chess.Move, list[Count]]]:
        """Yield each legal move, in the generator's order, with the results of its tasks."""
        thread_count = self._threads or (usable_cores() if work >= _LARGE_COUNT else 1)
        tasks = {
            move: [(task, queue.SimpleQueue[Count]()) for task in below]
            for move, below in _split(board, depth, thread_count).items()
        }
        unclaimed = iter(every_task := [task for below in tasks.values() for task in below])

        def run_tasks() -> None:
            for task, result in unclaimed:
                result.put(count_after(self._job, *task))

        self._job.stop = False
        threads = [start_thread(run_tasks) for _ in every_task[:thread_count]]
        try:
            for move, below in tasks.items():
                counts = [x for _, result in below if (x := _await(result, control)) is not None]
                if control.stopped:
                    return
                yield move, counts
        finally:
            self._job.stop = True
            for thread in threads:
                thread.join()


def check_depth(depth: int) -> None:
    if not 1 <= depth <= MAX_PERFT_DEPTH:
        raise PlumblineError(f"the perft depth must be from 1 to {MAX_PERFT_DEPTH}")


def _tasks_of(board: chess.Board, depth: int) -> list[_Task]:
    list_root_moves(legal := MoveList(), pos := position_of(board))
    return [_Task(pos, legal.moves[index], depth - 1) for index in range(legal.count)]


def _split(board: chess.Board, depth: int, threads: int) -> dict[chess.Move, list[_Task]]:
    """Split a perft into tasks, grouped by root move.

    There is one task for each root move. If that gives too few tasks for the threads, there is one
    task for each reply instead.
    """
    tasks = {decode(task.move, board.chess960): [task] for task in _tasks_of(board, depth)}
    if depth > _SAMPLE_DEPTH + 1 and threads > 1 and len(tasks) < _MIN_TASKS_PER_THREAD * threads:
        for move in tasks:
            (child := board.copy(stack=False)).push(move)
            tasks[move] = _tasks_of(child, depth - 1)
    return tasks


def _break_down(job: PerftJob, pos: Position, move: Move, depth: int) -> Breakdown:
    break_down_after(job, counts := Breakdown(), pos, move, depth)
    return counts


def _await(result: queue.SimpleQueue[Count], control: Control) -> Count | None:
    while not control.stopped:
        try:
            return result.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            pass
    return None
