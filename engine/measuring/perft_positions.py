"""Perft positions that together test every rule of movement within two or three plies."""

from collections.abc import Iterator
from typing import NamedTuple

import chess

from engine.measuring.perft_counter import PerftCounter

# The positions are tested in rounds of growing depth, with one node limit for each round. In a
# round, each position is counted to the greatest depth at which its estimated count is within the
# limit.
_ROUND_NODES = (2500, 20_000, 150_000, 1_000_000, 8_000_000)
_MIN_DEPTH = 2

# The positions that have a list of moves come last, because playing those moves relies on the rules
# that the earlier positions test.
_STANDARD = (
    # These test each piece's moves, and pawns on the edge files, where a shifted bitboard can wrap
    # around.
    chess.STARTING_FEN,
    "b2k3n/8/2r5/6q1/1Q6/5R2/8/N3K2B w - -",
    "4k3/8/8/p6p/P6p/p6P/8/4K3 w - -",
    "4k3/8/8/8/1n4b1/2n2P2/1PP1P1P1/4K3 w - -",
    # These test kings that face each other, a defended piece, mate and stalemate. They also test
    # that a draw by rule does not end a perft.
    "8/8/3k4/2p5/3K4/8/8/8 w - - 99 80",
    "7k/5K2/8/6Q1/8/8/8/8 w - -",
    # These test pins along ranks, files and diagonals, a check along a rank, and a double check.
    "k2r4/b5b1/1q6/2B1R3/r1PK1Q1r/3N4/8/3r4 w - -",
    "k3r3/8/8/1b5q/2P5/5r2/4K3/8 w - -",
    "k3r3/8/8/b7/7b/3n1pP1/3PP3/4K3 w - -",
    "4k3/8/8/8/r5K1/8/1P1P4/2B1N3 w - -",
    "4r2k/8/8/8/8/3n4/R5B1/3QK3 w - -",
    # These test castling with all rights, with only some rights, with a blocked path, and with an
    # attack on each square in turn.
    "r3k2r/p6p/8/8/8/8/P6P/R3K2R w KQkq -",
    "r3k2r/p6p/8/8/8/8/P6P/R3K2R w Kq -",
    "4k3/8/8/8/8/8/8/RN2K1nR w KQ -",
    "4k3/8/8/8/8/8/8/R1n1KB1R w KQ -",
    "4k3/4r3/8/8/8/8/8/R3K2R w KQ -",
    "4k3/8/8/8/8/4n3/8/R3K2R w KQ -",
    "4k3/8/8/8/8/8/4p3/R3K2R w KQ -",
    "4k3/8/8/8/8/4b3/8/R3K2R w KQ -",
    "8/8/8/8/8/8/1k6/R3K2R w KQ -",
    "rr2k2r/8/8/8/8/8/8/R3K2R w KQ -",
    # These test en passant with a square given in the FEN, with captures from the left and the
    # right, and on the edge files, where a capture must not wrap around the board.
    "4k3/8/8/2pPp1N1/8/8/8/4K3 w - e6",
    "4k3/p1p4p/8/1P1P2P1/8/8/8/4K3 b - -",
    "4k3/p7/7P/7P/7P/8/8/4K3 b - -",
    "4k3/7p/P7/P7/P7/8/8/4K3 b - -",
    # These test en passant when both pawns leave the king's rank, when a third pawn stays on that
    # rank, and when the capturing pawn is pinned.
    "7k/5p2/8/1q2P1K1/8/8/8/8 b - -",
    "7k/4p3/8/r2P1PK1/8/8/8/8 b - -",
    "1b5k/3p1p2/8/4P3/8/6K1/8/8 b - -",
    "4r2k/3p4/8/4P3/8/8/8/4K3 b - -",
    # These test an en passant capture that takes a checking pawn, one that fails to stop a
    # discovered check, and one that gives a discovered check.
    "7k/3p4/8/4P3/2K5/8/8/8 b - -",
    "2b4k/3p4/8/4P3/6K1/8/8/8 b - -",
    "8/3p4/8/R3P2k/8/8/8/4K3 b - -",
    # These test promotion by a push and by a capture, with a blocked square, out of check, by a
    # pinned pawn, and with the capture of a rook that could castle.
    "1n2k1r1/P1P4P/8/8/8/8/p4p1p/1R1K2N1 w - -",
    "K5r1/3P1P2/8/8/8/8/8/7k w - -",
    "2b4k/3P4/4K3/8/8/8/8/8 w - -",
    "r3k2r/1P4P1/8/8/8/8/8/4K3 w kq -",
    # These crowded boards test the sliders' attack tables, and a position with more moves than a
    # small move list can hold.
    "r3k2r/1Pq1bppp/p1npbn2/2p1P3/1p1N1B2/2N3Q1/PPP1BPpP/R3K2R w KQkq -",
    "2kr3r/pb1nqp2/1p2pn1p/2ppP1pP/1b1P1B2/2NB1N2/PPPQ1PP1/R3K2R w KQ g6",
    "6nk/1Q4pp/3Q4/5Q2/Q7/2Q3Q1/4Q3/KR1R1Q2 w - -",
    # These test that castling rights stay lost when the king and a rook are back on their starting
    # squares.
    "r3k2r/p6p/8/8/8/8/P6P/R3K2R w KQkq - moves e1e2 e8e7 e2e1 e7e8",
    "r3k2r/p6p/8/8/8/8/P6P/R3K2R w KQkq - moves a1b1 h8g8 b1a1 g8h8",
    "4k3/8/8/8/8/R7/1b6/R3K2R b KQ - moves b2a1 a3a1",
    "4k3/8/8/8/8/7R/6b1/R3K2R b KQ - moves g2h1 h3h1",
    "4k3/8/8/8/8/R6R/1p4p1/R3K2R b KQ - moves b2a1n a3a1 g2h1n h3h1",
)

_CHESS960 = (
    # These test castling in which the king does not move, the rook does not move, the two swap
    # squares, or the king moves a long way.
    "r5kr/8/8/8/8/8/8/R5KR w HAha -",
    "3rkr2/8/8/8/8/8/8/3RKR2 w FDfd -",
    "2rk3r/8/8/8/8/8/8/R4KR1 w GAhc -",
    "rk4r1/8/8/8/8/8/8/RKR5 w CAga -",
    "r1k4r/8/8/8/8/8/8/1RK1R3 w EBha -",
    # These test castling that is blocked by a piece which is not between the king and the rook, and
    # an attack on the king's path.
    "7k/8/8/8/8/8/8/RK1NR1B1 w EA -",
    "4k3/8/8/8/8/8/8/RKR2N2 w CA -",
    "4r1k1/8/8/8/8/8/8/RK5R w HA -",
    # These test a rook that shields its king from check until it castles, and a castling right that
    # belongs to the inner of two rooks.
    "4k3/8/8/8/8/8/8/qR1K3R w HB -",
    "4k3/8/8/8/8/8/8/rRK3Rr w GB -",
    "rr2k1rr/8/8/8/8/8/8/RR2K1RR w GBha -",
    "nrbkqbrn/pp3ppp/8/2ppp3/3PP3/1NB2QN1/PPP1BPPP/1R1K2R1 w GBgb -",
    "1r1k2r1/8/8/8/8/8/8/1R1K2R1 w GBgb - moves b1b2 d8d7 b2b1 d7d8",
)


def perft_positions(chess960: bool) -> list[chess.Board]:
    """Return each position followed by its mirror image, which has the colours swapped."""
    lines = [(x, False) for x in _STANDARD] + [(x, True) for x in _CHESS960 if chess960]
    boards = []
    for line, is_chess960 in lines:
        fen, _, moves = line.partition(" moves ")
        board = chess.Board(fen, chess960=is_chess960)
        mirrored = board.mirror()
        for move in map(chess.Move.from_uci, moves.split()):
            board.push(move)
            squares = map(chess.square_mirror, (move.from_square, move.to_square))
            mirrored.push(chess.Move(next(squares), next(squares), move.promotion))
        boards += [board, mirrored]
    return boards


class Query(NamedTuple):
    board: chess.Board
    depth: int
    nodes: int


def deepening_rounds(counter: PerftCounter, boards: list[chess.Board]) -> Iterator[list[Query]]:
    """Yield lists of perft queries with their correct counts, each list deeper than the last.

    The first list is already deep enough to test every rule.
    """
    # This holds each board's count at every depth so far.
    totals = [[1, board.legal_moves.count()] for board in boards]
    for max_nodes in _ROUND_NODES:
        queries = []
        for board, known in zip(boards, totals, strict=True):
            before = len(known)
            while len(known) <= _MIN_DEPTH or _next_total(known) <= max_nodes:
                known.append(counter.total(board, len(known)))
            if len(known) > before:
                queries.append(Query(board, len(known) - 1, known[-1]))
        yield queries


def _next_total(totals: list[int]) -> float:
    """Estimate the next count, assuming as many moves at this ply as two plies before."""
    return totals[-1] * totals[-2] / totals[-3]
