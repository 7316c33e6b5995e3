"""Detect pins that win material.

A pinned piece cannot escape or recapture, because moving would expose its king or a more valuable
piece behind it.
"""

from collections.abc import Iterator

import chess

from plumbline.explain.geometry import squares_in
from plumbline.explain.material import pins_on, value_at, with_turn
from plumbline.explain.mates import mates_in_one
from plumbline.explain.patterns.capture import Capture, Pattern
from plumbline.explain.words import piece_name, piece_on


def _pin_at(capture: Capture, shown: int, squares: tuple[chess.Square, ...], last: int) -> Pattern:
    board = capture.play.boards[shown]
    _, front, rear = squares
    clause = f"as the {piece_on(board, front)} is pinned to the {piece_name(board, rear)}"
    return Pattern("pin", shown, squares, last, clause=clause)


def pinned_victim(capture: Capture) -> Iterator[Pattern]:
    """Either the pinned piece stays and is won, or it moves and the piece behind it is won."""
    play = capture.play
    for ply in capture.setups:
        board, victim = play.boards[ply + 1], capture.victim_at(ply + 1)
        if victim is None or board.is_check():
            continue
        for slider, rear in pins_on(board, victim):
            stays = chess.ray(slider, rear) >> capture.square & 1
            is_new = play.moves[ply].to_square in board.attackers(capture.color, victim)
            if stays and is_new and not (board.pawns >> victim & 1 and value_at(board, rear) < 9):
                yield _pin_at(capture, ply + 1, (slider, victim, rear), ply)
    if capture.ply > 0:
        board, front = play.boards[capture.ply - 1], play.moves[capture.ply - 1].from_square
        is_pinned = (capture.move.from_square, capture.square) in pins_on(board, front)
        # The pinned piece may have moved only to stop a mate. The tactic is then the threat of
        # mate, so the pin is not reported.
        if is_pinned and (board.is_check() or not mates_in_one(with_turn(board, capture.color))):
            squares = (capture.move.from_square, front, capture.square)
            pattern = _pin_at(capture, capture.ply - 1, squares, capture.ply)
            yield pattern._replace(clause=pattern.clause.replace(" is ", " was "))


def pinned_guard(capture: Capture) -> Iterator[Pattern]:
    return (x for ply in (capture.ply, *capture.setups) for x in guards_pinned(capture, ply))


def guards_pinned(capture: Capture, ply: int) -> Iterator[Pattern]:
    """Yield a pin if a defender cannot capture the piece moved at `ply` because it is pinned."""
    play = capture.play
    board, square = play.boards[ply + 1], play.moves[ply].to_square
    if any(answer.to_square == square for answer in play.moves[ply + 1 : ply + 2]):
        return
    if value_at(play.boards[ply], square) > value_at(board, square):
        # The move captures a more valuable piece. That wins material even after a recapture, so the
        # pin is not the reason for the gain.
        return
    for guard in squares_in(board.attackers_mask(not capture.color, square)):
        is_cheap = value_at(board, guard) < value_at(board, square)
        if is_cheap or not board.is_attacked_by(capture.color, square):
            for slider, rear in pins_on(board, guard):
                if not chess.ray(slider, rear) >> square & 1:
                    yield _pin_at(capture, ply + 1, (slider, guard, rear), ply)
