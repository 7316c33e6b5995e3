"""King and pawn against king, solved exactly when the engine is compiled."""

import functools
from typing import Any

import chess

from engine.board.bitboards import Square, contains
from engine.native import Array, UInt64, inline, table


@functools.cache
def solution() -> Any:
    """`wins[defender to move, pawn, king, defending king]` for White, found backwards."""
    import numpy as np  # Only the compiler runs this; the engine starts without numpy.

    def squares_of(masks: list[int]) -> Any:
        return np.array([[mask >> square & 1 for square in range(64)] for mask in masks], bool)

    adjacent = squares_of(chess.BB_KING_ATTACKS)
    steps = adjacent.astype(np.float32)
    apart = ~adjacent & ~np.eye(64, dtype=bool)
    pawn_attacks = squares_of(chess.BB_PAWN_ATTACKS[chess.WHITE])
    wins = np.zeros((2, 64, 64, 64), bool)
    for pawn in range(55, 7, -1):
        elsewhere = np.arange(64) != pawn
        placed = apart & elsewhere[:, None] & elsewhere
        refuges = apart & ~pawn_attacks[pawn]  # They include the pawn's square, if undefended.
        can_move = (refuges @ steps > 0) | pawn_attacks[pawn]
        pushes = _winning_pushes(wins[1], adjacent, pawn)
        attacker, defender = wins[0, pawn], wins[1, pawn]
        for _ in range(32):
            attacker[:] = placed & ~pawn_attacks[pawn] & (pushes | (steps @ defender > 0))
            defender[:] = placed & can_move & ((refuges & ~attacker) @ steps == 0)
    return wins


def _winning_pushes(defender_to_move: Any, adjacent: Any, pawn: Square) -> Any:
    stop = pawn + 8
    if stop >= 56:
        # A new queen or, to avoid stalemate, a rook wins unless it is taken at once.
        wins = adjacent[stop][:, None] | ~adjacent[stop]
    else:
        wins = defender_to_move[stop].copy()
        if pawn < 16:
            wins |= defender_to_move[stop + 8]
    wins[stop, :] = wins[:, stop] = False
    return wins


def _lost_squares(defender_to_move: int, pawn: Square, king: Square) -> int:
    return sum(1 << int(at) for at in solution()[defender_to_move, pawn, king].nonzero()[0])


_LOST_SQUARES: Array[Array[Array[UInt64]]] = table(UInt64, (2, 64, 64), _lost_squares)


@inline
def pawn_wins(defender_to_move: bool, pawn: Square, king: Square, defender: Square) -> bool:
    """Squares are seen from the pawn's side."""
    return contains(_LOST_SQUARES[defender_to_move][pawn][king], defender)
