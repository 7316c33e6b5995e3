"""Facts about pieces that are attacked, pinned or loose."""

from collections.abc import Iterator

import chess

from plumbline.explain.facts.declaration import THREATS, WEAKNESS, Instance, Role, fact
from plumbline.explain.facts.survey import Side
from plumbline.explain.geometry import ahead_of, beside, file_of, lined_up, squares_in
from plumbline.explain.material import (
    after,
    at_stake,
    has_no_escape,
    move_gain,
    value_at,
    with_turn,
)
from plumbline.explain.words import listed, number, piece_name, piece_on


def _can_be_rescued(us: Side, square: chess.Square) -> bool:
    """Test whether another piece can safely shield or defend this one, or capture its attacker."""
    board = with_turn(us.board, us.color)
    for move in board.generate_legal_moves(from_mask=~chess.BB_SQUARES[square]):
        later = after(board, move)
        # A check only puts the capture off, unless it also ends the attack.
        is_put_off = later.is_check() and later.is_attacked_by(not us.color, square)
        if not is_put_off and at_stake(later, square) < 2 and move_gain(board, move) >= 0:
            return True
    return False


def _is_trapped(us: Side, square: chess.Square) -> bool:
    is_stuck = us.stakes[square] >= 2 and has_no_escape(us.board, square)
    return is_stuck and not _can_be_rescued(us, square)


@fact(THREATS, WEAKNESS, "{it} is trapped", role=Role.HEADLINE)
def trapped_piece(us: Side) -> Iterator[Instance]:
    """A piece is trapped: the enemy wins at least two pawns' worth of material by capturing it, and
    each of its moves also loses material. No other piece can save it without loss. It is not pinned
    to its king, and no king is in check.
    """
    return (Instance([x]) for x in us.stakes if _is_trapped(us, x))


@fact(THREATS, WEAKNESS, "{it} is {detail}")
def attacked_piece(us: Side) -> Iterator[Instance]:
    """If the enemy had the move, it would win material by the captures on the piece's square. The
    piece is not trapped, and no king is in check."""
    board = us.board
    for square, stake in us.stakes.items():
        attackers = squares_in(board.attackers_mask(not us.color, square))
        least = min(attackers, key=lambda x: value_at(board, x))
        if not us.attacks >> square & 1:
            detail = "attacked and undefended"
        elif value_at(board, least) < value_at(board, square):
            detail = f"attacked by the {piece_on(board, least)}"
        elif len(attackers) > board.attackers_mask(us.color, square).bit_count():
            detail = "attacked more often than it is defended"
        else:
            detail = "attacked, and not defended well enough"
        if not _is_trapped(us, square):
            # If the piece's own side is to move, it can usually save the piece, so the attack gets
            # the lowest degree (strength).
            degree = 1 if board.turn == us.color else 1 + min(stake, 3)
            yield Instance([square], degree, detail, [least])


@fact(THREATS, WEAKNESS, "{it} is pinned to the {detail}")
def pinned_piece(us: Side) -> Iterator[Instance]:
    """A piece is pinned to its king, or is pinned to its queen by a bishop or rook. It cannot
    capture the pinning piece.
    """
    board = us.board
    for square in squares_in(us.pieces & us.enemy.attacks):
        for slider, rear in lined_up(board, square):
            is_greater = rear == us.king or us.queens >> rear & 1 and not board.queens >> slider & 1
            if is_greater and not us.attacks_from[square] >> slider & 1:
                yield Instance([square], 1, piece_name(board, rear), [slider, rear])


@fact(THREATS, WEAKNESS, "{it} {is} under pressure, tying down {detail}")
def pawn_under_pressure(us: Side) -> Iterator[Instance]:
    """A pawn ties its defenders down: it has exactly as many defenders as attackers, so it cannot
    yet be won. None of the attackers or defenders is a pawn. Either there are two or more of each,
    or no friendly pawn on an adjacent file is level with it or behind it.
    """
    board = us.board
    bare = us.pawns & us.enemy.attacks & ~(us.pawn_attacks | us.enemy.pawn_attacks)
    for pawn in squares_in(0 if us.is_any_check else bare):
        guards, attackers = (board.attackers_mask(x, pawn) for x in (us.color, not us.color))
        can_be_helped = us.pawns & beside(file_of(pawn)) & ~ahead_of(us.color, pawn)
        is_real = guards.bit_count() > 1 or not can_be_helped
        if is_real and guards.bit_count() == attackers.bit_count() and pawn not in us.stakes:
            detail = "the " + listed(sorted({piece_name(board, x) for x in squares_in(guards)}))
            detail = (
                detail if guards.bit_count() == 1 else f"{number(guards.bit_count())} defenders"
            )
            yield Instance([pawn], guards.bit_count(), detail, squares_in(guards))
