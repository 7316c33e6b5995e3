"""Decide whether a move gives up material on purpose."""

from typing import NamedTuple

import chess

from engine.driver.report import Variation
from plumbline.explain.geometry import squares_in
from plumbline.explain.lines import Play
from plumbline.explain.material import Trade, after, at_stake, cheapest_capture, move_gain

# Material that is regained within this many plies counts as traded, not as sacrificed.
_PLIES_TO_REGAIN = 6


class Sacrifice(NamedTuple):
    """Material that is given up on purpose.

    `given` names it, as in "the exchange", and `square` is where it is offered. `taken` runs from
    the move through the acceptance of the sacrifice and any checks that follow.
    """

    given: str
    pawns: int
    square: chess.Square
    taken: list[chess.Move]


def sacrifice_in(board: chess.Board, line: Variation) -> Sacrifice | None:
    """Return what the line's first move sacrifices. The sacrifice need not be sound."""
    if not line.moves or (line.mate or 0) < 0 or board.is_check():
        return None
    move, play = line.moves[0], Play(board, line.moves)
    if not (play.takes(1) and play.gained(2, board.turn) < 0):
        return _declined(board, move, line)
    square, end = play.moves[1].to_square, play.settles(2)
    if line.mate:
        end = play.exchange_ends(1)
    elif _comes_back(play):
        return None
    return None if _was_lost(board, move, square) else _priced(play, end, square)


def _comes_back(play: Play) -> bool:
    """Return whether the sacrificed material is regained within `_PLIES_TO_REGAIN` plies.

    If two enemy pieces can be won after the mover's next move, as in a fork, the material may take
    longer to come back. The whole line is then examined.
    """
    color = play.boards[0].turn
    board = play.boards[min(3, len(play.moves))]
    pieces = squares_in(board.occupied_co[not color] & ~(board.pawns | board.kings))
    is_fork = not board.is_check() and sum(at_stake(board, x) > 1 for x in pieces) > 1
    last = len(play.moves) if is_fork else play.settles(_PLIES_TO_REGAIN)
    return any(play.gained(ply, color) >= 0 for ply in play.quiet_plies if 2 <= ply <= last)


def _declined(board: chess.Board, move: chess.Move, line: Variation) -> Sacrifice | None:
    """Return the sacrifice of a piece that the opponent could win outright, but does not take."""
    capture = cheapest_capture(after(board, move), move.to_square)
    if move_gain(board, move) > -2 or not capture or _was_lost(board, move, move.to_square):
        return None
    offered, play = after(board, move, capture), Play(board, [move, capture])
    regained = max((move_gain(offered, x) for x in offered.generate_legal_captures()), default=0)
    if not line.mate and play.gained(2, board.turn) + regained >= 0:
        return None
    return _priced(play, len(play.moves), move.to_square)


def _was_lost(board: chess.Board, move: chess.Move, square: chess.Square) -> bool:
    """Return whether material was already lost before the move, so that it is no sacrifice.

    That is so if the piece given up on `square` was trapped, or was attacked at the same time as
    another piece.
    """
    origin = move.from_square if square == move.to_square else square
    if not board.piece_at(origin) or not at_stake(board, origin):
        return False
    others = board.occupied_co[board.turn] & ~(board.pawns | board.kings | 1 << origin)
    escapes = board.generate_legal_moves(chess.BB_SQUARES[origin])
    is_forked = any(at_stake(board, x) > 1 for x in squares_in(others))
    return is_forked or all(move_gain(board, x) < 0 for x in escapes)


def _priced(play: Play, end: int, square: chess.Square) -> Sacrifice | None:
    """Return the material that is given up by the ply `end`, or None if nothing is."""
    trade = Trade.between(play.boards[0], play.boards[end], play.boards[0].turn)
    if trade.balance >= 0:
        return None
    # The point of the sacrifice may lie in the checks that follow, so they are included.
    while end + 2 <= min(len(play.moves), _PLIES_TO_REGAIN) and play.boards[end + 1].is_check():
        end += 2
    return Sacrifice(trade.loss(), -trade.balance, square, play.moves[:end])
