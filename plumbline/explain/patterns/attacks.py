"""Detect hanging and trapped pieces, forks, skewers, discovered attacks and mate threats."""

import itertools
from collections.abc import Iterator

import chess

from plumbline.explain.geometry import behind, king_of, lined_up, rank_for, sliders, squares_in
from plumbline.explain.material import after, at_stake, has_no_escape, value_at, with_turn
from plumbline.explain.mates import mates_in_one
from plumbline.explain.patterns.capture import Capture, Pattern
from plumbline.explain.patterns.pins import guards_pinned
from plumbline.explain.words import piece_on


def _is_target(board: chess.Board, attacker: chess.Square, square: chess.Square) -> bool:
    """Return whether the attack on `square` must be answered.

    That is so if the target is the king, is worth more than the attacker, or can be won.
    """
    return value_at(board, square) > value_at(board, attacker) or at_stake(board, square) > 0


def hanging(capture: Capture) -> Iterator[Pattern]:
    """The first move takes something that has no defender."""
    board, square = capture.board, capture.square
    is_recapture = capture.ply > 0 and capture.play.moves[0].to_square == square
    is_loose = not after(board, capture.move).is_attacked_by(not capture.color, square)
    is_gain = not is_recapture or capture.play.gained(capture.ply + 1, capture.color) > 0
    if capture.ply == capture.first and board.piece_at(square) and is_loose and is_gain:
        clause = f"as the {piece_on(board, square)} is undefended"
        yield Pattern("hanging_piece", capture.ply, (square,), capture.ply, clause=clause)


def fork(capture: Capture) -> Iterator[Pattern]:
    """A move attacks two targets, and the line then wins one of them.

    The defender may instead give up a more valuable piece for the forking piece.
    """
    for ply in capture.setups:
        before, board = capture.play.boards[ply : ply + 2]
        move, victim = capture.play.moves[ply], capture.victim_at(ply + 1)
        if before.is_castling(move) or victim is None:
            continue
        forker = move.to_square
        attacked = squares_in(board.attacks_mask(forker) & board.occupied_co[board.turn])
        pieces = [x for x in attacked if not board.pawns >> x & 1 and _is_target(board, forker, x)]
        targets = [x for x in attacked if x == victim or x in pieces]
        is_taker = capture.taker_at(ply + 1) == forker or capture.is_desperado and victim in pieces
        is_won = is_taker and victim in targets
        is_bought_off = capture.square == forker and (victim in targets or ply == capture.ply - 2)
        is_late_pawn = board.pawns >> victim & 1 and ply > capture.first
        # If the attacker pins the victim to its king, the pin is what wins the victim. No fork is
        # reported then, even if a second piece is attacked.
        is_pinned = (forker, king_of(board, board.turn)) in lined_up(board, victim)
        was_attacked = all(before.attacks_mask(move.from_square) >> x & 1 for x in targets)
        if is_late_pawn or is_pinned or was_attacked and not board.is_check():
            continue
        if len(targets) > 1 and (is_won or is_bought_off):
            # The forking piece may be safe only because the enemy piece that could capture it is
            # pinned. If so, the text mentions that pin.
            clause = next((x.clause for x in guards_pinned(capture, ply)), "")
            yield Pattern("fork", ply + 1, (forker, *targets), ply, "fork", clause)


def skewer(capture: Capture) -> Iterator[Pattern]:
    """A slider attacks a piece, which moves away.

    The slider then captures a piece of lower or equal value that stood behind it.
    """
    for ply in capture.setups:
        board, slider = capture.play.boards[ply + 1], capture.play.moves[ply].to_square
        if slider != capture.move.from_square or capture.victim_at(ply + 1) != capture.square:
            continue
        for front in squares_in(chess.between(slider, capture.square) & board.occupied):
            is_greater = value_at(board, front) > value_at(board, capture.square)
            is_equal = value_at(board, front) == value_at(board, capture.square)
            if (
                board.color_at(front) != capture.color
                and behind(board, slider, front) == capture.square
                and (is_greater or is_equal and _is_target(board, slider, front))
            ):
                yield Pattern("skewer", ply + 1, (slider, front, capture.square), ply, "skewer")


def discovery(capture: Capture) -> Iterator[Pattern]:
    """A move uncovers a check or an attack, which the line goes on to use."""
    for ply in (capture.ply, *capture.setups):
        before, board = capture.play.boards[ply : ply + 2]
        move = capture.play.moves[ply]
        for slider in squares_in(sliders(before, capture.color)):
            target = behind(before, slider, move.from_square)
            if target is None or board.color_at(target) != (not capture.color):
                continue
            if not board.attacks_mask(slider) >> target & 1:
                continue
            is_check = bool(board.kings >> target & 1)
            if ply == capture.ply:
                is_used = is_check
            elif capture.is_desperado and capture.victim_at(ply + 1) == target:
                is_elsewhere = capture.square not in (slider, move.to_square)
                is_used = is_elsewhere and _is_target(board, slider, target)
            elif capture.taker_at(ply + 1) == slider:
                is_used = is_check or capture.victim_at(ply + 1) == target
            else:
                is_mover = capture.taker_at(ply + 1) == move.to_square
                # If the moved piece itself gives check and then captures, the tactic is a fork of
                # the king and the captured piece. So it is not reported as a discovered attack.
                is_double = (
                    is_check or is_mover and value_at(board, target) > 1 and not board.is_check()
                )
                is_used = is_double and _is_target(board, slider, target)
            if is_used:
                noun = "discovered check" if is_check else "discovered attack"
                yield Pattern(
                    "discovered_attack", ply + 1, (slider, target, move.to_square), ply, noun
                )


def trap(capture: Capture) -> Iterator[Pattern]:
    """A piece that is later captured is trapped: it has no safe move.

    It may be the first piece that is captured on the square, or one that recaptures there. A piece
    on the capturing side's first two ranks counts as trapped even before it is attacked.
    """
    play = capture.play
    exchange = range(capture.ply, play.exchange_ends(capture.ply), 2)
    for taken, ply in itertools.product(exchange, range(capture.first, capture.ply, 2)):
        board, victim = play.boards[ply + 1], play.square_at(capture.square, taken, ply + 1)
        if victim is None or not has_no_escape(board, victim):
            continue
        if at_stake(board, victim) >= 2 or rank_for(capture.color, victim) <= 2:
            clause = f"as the {piece_on(board, victim)} is trapped"
            yield Pattern("trapped_piece", ply + 1, (victim,), ply, clause=clause)


def mate_threat(capture: Capture) -> Iterator[Pattern]:
    """Material is given up, or left to be taken, to stop a mate."""
    for ply in range(capture.first, capture.ply, 2):
        board = capture.play.boards[ply + 1]
        # If the reply simply recaptures the piece that has just moved, the move was only a trade,
        # so its threat of mate is ignored.
        is_traded = capture.play.recaptures(ply + 1) and not capture.play.recaptures(ply + 2)
        if not (board.is_check() or is_traded) and mates_in_one(with_turn(board, capture.color)):
            squares = (capture.play.moves[ply].to_square, king_of(board, not capture.color))
            yield Pattern("mate_threat", ply + 1, squares, ply, clause="which threatens mate")
