"""King and rook against king, solved by retrograde analysis and written as true Syzygy files."""

import functools
import itertools

import chess
import numpy as np

from tests.tablebases import write_exact_tables

NEVER = 1000


def _targets(attacks):
    """For each square, the squares attacked, padded with the square itself."""
    rows = [list(chess.SquareSet(mask)) for mask in attacks]
    width = max(map(len, rows))
    return np.array([row + [square] * (width - len(row)) for square, row in enumerate(rows)]).T


@functools.cache
def plies_to_mate():
    """With White to move and with Black, each by White's king, the rook and Black's king."""
    king, rook, bare = np.indices((64, 64, 64))
    pairs = list(itertools.product(range(64), repeat=2))
    between = np.array([chess.between(a, b) for a, b in pairs], np.uint64).reshape(64, 64)
    near = np.array([chess.square_distance(a, b) <= 1 for a, b in pairs]).reshape(64, 64)
    lines = [chess.BB_RANK_ATTACKS[x][0] | chess.BB_FILE_ATTACKS[x][0] for x in range(64)]
    in_line = np.array([bool(lines[a] >> b & 1) for a, b in pairs]).reshape(64, 64)

    def is_clear(origin, target, blocker):
        return between[origin, target] >> blocker.astype(np.uint64) & np.uint64(1) == 0

    is_check = in_line[rook, bare] & is_clear(rook, bare, king)
    is_possible = ~near[king, bare] & (rook != king) & (rook != bare)
    steps, slides = _targets(chess.BB_KING_ATTACKS), _targets(lines)
    place = np.arange(64**3).reshape(64, 64, 64)
    # Each move leads to a place in the other side's array, or to -1 if it is not legal.
    white_moves = [
        np.where((to != king) & is_possible[to, rook, bare], place[to, rook, bare], -1)
        for to in steps[:, king]
    ] + [
        np.where(is_clear(rook, to, king) & is_possible[king, to, bare], place[king, to, bare], -1)
        for to in slides[:, rook]
    ]
    black_moves = [
        np.where(
            (to != bare) & ~near[king, to] & ~is_check[king, rook, to], place[king, rook, to], -1
        )
        for to in steps[:, bare]
    ]
    white_moves, black_moves = np.array(white_moves), np.array(black_moves)
    is_stalemate = (black_moves < 0).all(0) & ~is_check
    white = np.full(place.shape, NEVER, np.int16)
    for _ in range(17):  # The longest win takes sixteen moves.
        black = np.append(white, np.int16(-1))[black_moves].max(0) + 1
        black[is_stalemate] = NEVER
        white = np.append(black, np.int16(NEVER))[white_moves].min(0) + 1
        white[~is_possible | is_check] = NEVER  # among them, those where the rook has been taken
    return white, black


def plies_of(board):
    """White must have the rook. `None` for a draw."""
    squares = board.king(chess.WHITE), chess.lsb(board.rooks), board.king(chess.BLACK)
    plies = int(plies_to_mate()[board.turn == chess.BLACK][squares])
    return plies if plies < NEVER else None


def write_rook_ending(folder):
    white, black = plies_to_mate()
    # The DTZ file has White's turn, in moves after the first.
    wdl = [np.where(white < NEVER, 4, 2), np.where(black < NEVER, 0, 2)]
    write_exact_tables(folder, "KRvK", wdl, np.where(white < NEVER, white // 2, 0))
