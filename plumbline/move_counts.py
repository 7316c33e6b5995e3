"""`perft` and `divide` of the Python API, which need no `Engine`."""

import chess

from engine.board.perft import MAX_PERFT_DEPTH
from engine.core import MAX_HASH_MEGABYTES, MAX_THREADS
from engine.measuring.perft_counter import PerftCounter
from plumbline import arguments


def perft(board: chess.Board, depth: int, *, threads: int = 1, hash_megabytes: int = 0) -> int:
    """Count the sequences of `depth` legal moves."""
    board = arguments.playable(board)
    depth = arguments.whole("depth", depth, 0, MAX_PERFT_DEPTH)
    return _counter(threads, hash_megabytes).total(board, depth)


def divide(
    board: chess.Board, depth: int, *, threads: int = 1, hash_megabytes: int = 0
) -> dict[chess.Move, int]:
    """For each legal move, count the sequences of `depth` moves that begin with it."""
    board = arguments.playable(board)
    depth = arguments.whole("depth", depth, 1, MAX_PERFT_DEPTH)
    counts = _counter(threads, hash_megabytes).divide(board, depth)
    return dict(sorted(counts, key=lambda item: item[0].uci()))


def _counter(threads: int, hash_megabytes: int) -> PerftCounter:
    return PerftCounter(
        arguments.whole("threads", threads, 1, MAX_THREADS),
        arguments.whole("hash_megabytes", hash_megabytes, 0, MAX_HASH_MEGABYTES),
    )
