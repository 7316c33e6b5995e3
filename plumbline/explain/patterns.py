"""The patterns of tactics: fork, pin, skewer and the rest.

The search says what is won. Each pattern here asks, of a capture in the line, why the victim could
not be saved, and is named only if the line goes on to use it.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import chess

from plumbline.explain.geometry import behind, king_of, lined_up, rank_for, sliders, squares_in
from plumbline.explain.lines import Play
from plumbline.explain.material import (
    after,
    at_stake,
    cheapest_capture,
    exchange_on,
    has_no_escape,
    move_gain,
    value_at,
    with_turn,
)
from plumbline.explain.mates import is_back_rank_mate, mates_in_one
from plumbline.explain.words import piece_name, piece_on, spoken


class Pattern(NamedTuple):
    kind: str
    shown: int  # the ply of the position that the squares belong to
    squares: tuple[chess.Square, ...]
    last: int  # the ply of the last move to be spoken
    noun: str = ""  # for that move, as in "the fork Nc7+"
    clause: str = ""  # after the moves, as in "as the knight on f3 is pinned to the queen"

    def words(self, play: Play, first: int) -> str:
        """From the ply `first`. They can follow "loses the rook to" or "wins the rook with"."""
        clause = f", {self.clause}" * bool(self.clause)
        if not self.noun:
            return spoken(play.boards[first], play.moves[first : self.last + 1]) + clause
        named = f"the {self.noun} {spoken(play.boards[self.last], [play.moves[self.last]])}"
        prelude = play.moves[first : self.last]
        return (
            f"{spoken(play.boards[first], prelude)} and {named}{clause}"
            if prelude
            else named + clause
        )


class _Capture:
    """A capture in a line, and the earlier moves of its side that may have set it up."""

    def __init__(self, play: Play, first: int, ply: int) -> None:
        self.play, self.first, self.ply = play, first, ply
        self.board, self.move = play.boards[ply], play.moves[ply]
        self.color, self.square = self.board.turn, self.move.to_square
        self.setups = [x for x in (ply - 2, ply - 4) if x >= first]

    def victim_at(self, ply: int) -> chess.Square | None:
        return self.play.square_at(self.square, self.ply, ply)

    def taker_at(self, ply: int) -> chess.Square | None:
        return self.play.square_at(self.move.from_square, self.ply, ply)


def _is_target(board: chess.Board, attacker: chess.Square, square: chess.Square) -> bool:
    """The attack cannot be ignored: it is on the king, a greater piece or one short of guards."""
    return value_at(board, square) > value_at(board, attacker) or at_stake(board, square) > 0


def _hanging(capture: _Capture) -> Iterator[Pattern]:
    board, square = capture.board, capture.square
    is_recapture = capture.ply > 0 and capture.play.moves[0].to_square == square
    is_loose = not after(board, capture.move).is_attacked_by(not capture.color, square)
    if (
        capture.ply == capture.first
        and is_loose
        and board.piece_at(square)
        and (not is_recapture or capture.play.gained(capture.ply + 1, capture.color) > 0)
    ):
        clause = f"as the {piece_on(board, square)} is undefended"
        yield Pattern("hanging_piece", capture.ply, (square,), capture.ply, clause=clause)


def _fork(capture: _Capture) -> Iterator[Pattern]:
    for ply in capture.setups:
        before, board = capture.play.boards[ply : ply + 2]
        move, victim = capture.play.moves[ply], capture.victim_at(ply + 1)
        forker, enemies = move.to_square, board.occupied_co[not capture.color]
        if before.is_castling(move):
            continue
        attacked = squares_in(board.attacks_mask(forker) & enemies)
        targets = [
            x
            for x in attacked
            if x == victim or not board.pawns >> x & 1 and _is_target(board, forker, x)
        ]
        # One of the targets may give itself up for the forking piece.
        is_used = capture.taker_at(ply + 1) == forker or capture.square == forker
        is_trifle = victim is not None and board.pawns >> victim & 1 and ply > capture.first
        if len(targets) > 1 and victim in targets and is_used and not is_trifle:
            is_check = board.is_check()
            if is_check or not all(before.attacks_mask(move.from_square) >> x & 1 for x in targets):
                # The forking piece may stand where only a pin keeps it from being taken.
                clause = next((x.clause for x in _guards_pinned(capture, ply)), "")
                yield Pattern("fork", ply + 1, (forker, *targets), ply, "fork", clause)


def _skewer(capture: _Capture) -> Iterator[Pattern]:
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


def _discovery(capture: _Capture) -> Iterator[Pattern]:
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
            elif capture.taker_at(ply + 1) == slider:
                is_used = is_check or capture.victim_at(ply + 1) == target
            else:
                is_mover = capture.taker_at(ply + 1) == move.to_square
                is_used = (is_check or is_mover and value_at(board, target) > 1) and _is_target(
                    board, slider, target
                )
            if is_used:
                noun = "discovered check" if is_check else "discovered attack"
                yield Pattern(
                    "discovered_attack", ply + 1, (slider, target, move.to_square), ply, noun
                )


def _pins_on(
    board: chess.Board, square: chess.Square
) -> Iterator[tuple[chess.Square, chess.Square]]:
    """Each pinning piece, and the greater one that it would win if this one stepped aside."""
    for slider, rear in lined_up(board, square):
        guards = board.attackers_mask(bool(board.color_at(rear)), rear)
        is_won = value_at(board, rear) > value_at(board, slider) or not guards
        if value_at(board, rear) > value_at(board, square) and is_won:
            yield slider, rear


def _pin_at(capture: _Capture, shown: int, squares: tuple[chess.Square, ...], last: int) -> Pattern:
    board = capture.play.boards[shown]
    _, front, rear = squares
    clause = f"as the {piece_on(board, front)} is pinned to the {piece_name(board, rear)}"
    return Pattern("pin", shown, squares, last, clause=clause)


def _pinned_victim(capture: _Capture) -> Iterator[Pattern]:
    """The pinned piece cannot run; or it does, and the one behind it falls."""
    play = capture.play
    for ply in capture.setups:
        board, victim = play.boards[ply + 1], capture.victim_at(ply + 1)
        if victim is None or board.is_check():
            continue
        for slider, rear in _pins_on(board, victim):
            stays = chess.ray(slider, rear) >> capture.square & 1
            is_new = play.moves[ply].to_square in squares_in(
                board.attackers_mask(capture.color, victim)
            )
            if stays and is_new and not (board.pawns >> victim & 1 and value_at(board, rear) < 9):
                yield _pin_at(capture, ply + 1, (slider, victim, rear), ply)
    if capture.ply > 0:
        board, front = play.boards[capture.ply - 1], play.moves[capture.ply - 1].from_square
        if (capture.move.from_square, capture.square) in _pins_on(board, front):
            squares = (capture.move.from_square, front, capture.square)
            pattern = _pin_at(capture, capture.ply - 1, squares, capture.ply)
            yield pattern._replace(clause=pattern.clause.replace(" is ", " was "))


def _pinned_guard(capture: _Capture) -> Iterator[Pattern]:
    return (x for ply in (capture.ply, *capture.setups) for x in _guards_pinned(capture, ply))


def _guards_pinned(capture: _Capture, ply: int) -> Iterator[Pattern]:
    """A piece seems to guard the square of this move, but may not take on it."""
    play = capture.play
    board, square = play.boards[ply + 1], play.moves[ply].to_square
    if any(answer.to_square == square for answer in play.moves[ply + 1 : ply + 2]):
        return
    if value_at(play.boards[ply], square) > value_at(board, square):
        return  # Taking a greater piece pays whether or not it is guarded.
    for guard in squares_in(board.attackers_mask(not capture.color, square)):
        is_cheap = value_at(board, guard) < value_at(board, square)
        if is_cheap or not board.is_attacked_by(capture.color, square):
            for slider, rear in _pins_on(board, guard):
                if not chess.ray(slider, rear) >> square & 1:
                    yield _pin_at(capture, ply + 1, (slider, guard, rear), ply)


def _trap(capture: _Capture) -> Iterator[Pattern]:
    """Deep in the enemy's camp a piece may be shut in first, and rounded up at leisure."""
    for ply in range(capture.first, capture.ply, 2):
        board, victim = capture.play.boards[ply + 1], capture.victim_at(ply + 1)
        if victim is None or not has_no_escape(board, victim):
            continue
        if at_stake(board, victim) >= 2 or rank_for(capture.color, victim) <= 2:
            clause = f"as the {piece_on(board, victim)} is trapped"
            yield Pattern("trapped_piece", ply + 1, (victim,), ply, clause=clause)


def _lost_guard(capture: _Capture) -> Iterator[Pattern]:
    """The victim had a guard, which is taken, driven off, or needed to take back elsewhere."""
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
        if answer.to_square == move.to_square and play.takes(ply):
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


def _weak_back_rank(capture: _Capture) -> Iterator[Pattern]:
    """Taking back would allow mate there."""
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


def _unanswered(capture: _Capture) -> Iterator[Pattern]:
    """The line does not take back, because another piece would then be left without its guard."""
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


def _mate_threat(capture: _Capture) -> Iterator[Pattern]:
    """Material is given up, or left to be taken, to stop a mate."""
    for ply in range(capture.first, capture.ply, 2):
        board = capture.play.boards[ply + 1]
        if not board.is_check() and mates_in_one(with_turn(board, capture.color)):
            squares = (capture.play.moves[ply].to_square, king_of(board, not capture.color))
            yield Pattern("mate_threat", ply + 1, squares, ply, clause="which threatens mate")


# Where several fit, the first is named: one that explains the whole line before one that is a step.
_PATTERNS: tuple[Callable[[_Capture], Iterator[Pattern]], ...] = (
    _hanging,
    _discovery,
    _skewer,
    _fork,
    _pinned_victim,
    _trap,
    _weak_back_rank,
    _pinned_guard,
    _lost_guard,
    _unanswered,
    _mate_threat,
)


def patterns_of(play: Play, first: int, ply: int) -> Iterator[Pattern]:
    """Those behind the capture at `ply`, by the side whose first move is at `first`."""
    capture = _Capture(play, first, ply)
    return (pattern for find in _PATTERNS for pattern in find(capture))
