"""Detect defenders that are removed, overloaded, or tied to the back rank."""

from collections.abc import Iterator

import chess

from plumbline.explain.geometry import king_of, rank_for, squares_in
from plumbline.explain.material import after, at_stake, cheapest_capture, exchange_on, move_gain
from plumbline.explain.mates import is_back_rank_mate, mates_in_one
from plumbline.explain.patterns.capture import Capture, Pattern
from plumbline.explain.words import piece_on


def lost_guard(capture: Capture) -> Iterator[Pattern]:
    """The captured piece had a defender, which was captured, deflected or overloaded."""
    if not capture.setups or capture.victim_at(ply := capture.setups[0]) != capture.square:
        return
    play, square = capture.play, capture.square
    board, (move, answer) = play.boards[ply], play.moves[ply : ply + 2]
    lost = board.attackers_mask(not capture.color, square)
    gain = move_gain(capture.board, capture.move)
    if not lost or max(at_stake(board, square), move_gain(board, move)) >= gain:
        return
    if lost >> move.to_square & 1:
        yield _removal(board, ply, move.to_square, square, "removes")
    elif lost >> (guard := answer.from_square) & 1:
        if capture.board.attacks_mask(answer.to_square) >> square & 1:
            return
        if answer.to_square == move.to_square and play.takes(ply) and not board.kings >> guard & 1:
            yield _overload(board, ply, (guard, move.to_square, square), capture.ply)
        elif play.boards[ply + 1].attacks_mask(move.to_square) >> guard & 1 or play.takes(ply + 1):
            yield _removal(board, ply, guard, square, "deflects")


def _removal(
    board: chess.Board, ply: int, guard: chess.Square, ward: chess.Square, verb: str
) -> Pattern:
    clause = f"which {verb} the defender of the {piece_on(board, ward)}"
    return Pattern("removed_defender", ply, (guard, ward), ply, clause=clause)


def _overload(
    board: chess.Board, ply: int, squares: tuple[chess.Square, ...], last: int
) -> Pattern:
    clause = f"as the {piece_on(board, squares[0])} is overloaded"
    return Pattern("overloaded_defender", ply, squares, last, clause=clause)


def weak_back_rank(capture: Capture) -> Iterator[Pattern]:
    """The capture is not answered, because the recapture would allow mate on the back rank."""
    board = capture.play.boards[capture.ply + 1]
    king = king_of(board, not capture.color)
    recapture = cheapest_capture(board, capture.square)
    is_declined = capture.play.moves[capture.ply + 1 : capture.ply + 2] != [recapture]
    if (
        recapture
        and is_declined
        and rank_for(not capture.color, king) == 1
        and any(map(is_back_rank_mate, mates_in_one(after(board, recapture))))
    ):
        clause = "as taking back allows mate on the back rank"
        yield Pattern("back_rank", capture.ply + 1, (king,), capture.ply, clause=clause)


def unanswered(capture: Capture) -> Iterator[Pattern]:
    """The capture is not answered, because the recapture would leave another piece undefended."""
    play, ply, square = capture.play, capture.ply, capture.square
    recapture = cheapest_capture(play.boards[ply + 1], square)
    if not recapture or any(x.to_square == square for x in play.moves[ply + 1 : ply + 2]):
        return
    if move_gain(capture.board, capture.move) > 0:
        return
    board, then = capture.board, after(play.boards[ply + 1], recapture)
    for guard in (square, recapture.from_square):
        wards = board.attacks_mask(guard) & then.occupied_co[not capture.color] & ~then.kings
        for ward in squares_in(wards & ~(1 << square)):
            if exchange_on(then, ward) < 2 or at_stake(board, ward) >= 2:
                continue
            if guard == square:
                yield _removal(board, ply, guard, ward, "removes")
            else:
                yield _overload(board, ply, (guard, square, ward), ply)
