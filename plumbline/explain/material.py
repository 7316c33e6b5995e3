"""Count material with the values 1, 3, 3, 5 and 9: what a capture wins and what a line trades."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import chess

from plumbline.explain.geometry import king_of, lined_up
from plumbline.explain.words import counted, listed

VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
_KING_VALUE = 100
_PROMOTION_GAIN = VALUES[chess.QUEEN] - VALUES[chess.PAWN]
# A position with fewer pieces than this is probably a composed study, so `is_recapture` does not
# guess that the previous move was a capture.
_FEWEST_TO_GUESS = 8
_MINORS = (chess.KNIGHT, chess.BISHOP)


def value_at(board: chess.Board, square: chess.Square) -> int:
    """Return a piece's value in pawns. A king outweighs everything, and an empty square is 0."""
    kind = board.piece_type_at(square)
    return VALUES.get(kind, _KING_VALUE) if kind else 0


def piece_counts(board: chess.Board, color: chess.Color) -> list[int]:
    """Count a side's pawns, knights, bishops, rooks and queens."""
    own = board.occupied_co[color]
    masks = (board.pawns, board.knights, board.bishops, board.rooks, board.queens)
    return [(mask & own).bit_count() for mask in masks]


def lead(board: chess.Board, color: chess.Color) -> int:
    """Return how far a side is ahead in material, in pawns."""
    own, enemy = (
        (board.pawns & x).bit_count()
        + 3 * ((board.knights | board.bishops) & x).bit_count()
        + 5 * (board.rooks & x).bit_count()
        + 9 * (board.queens & x).bit_count()
        for x in (board.occupied_co[color], board.occupied_co[not color])
    )
    return own - enemy


def after(board: chess.Board, *moves: chess.Move) -> chess.Board:
    board = board.copy(stack=False)
    for move in moves:
        board.push(move)
    return board


def with_turn(board: chess.Board, color: chess.Color) -> chess.Board:
    return board if board.turn == color else after(board, chess.Move.null())


def can_trade(board: chess.Board, square: chess.Square, target: chess.Square) -> bool:
    """Return whether a piece, given the move, may legally take an enemy piece of its own type."""
    is_alike = board.piece_type_at(square) == board.piece_type_at(target) != chess.PAWN
    color = bool(board.color_at(square))
    return is_alike and with_turn(board, color).is_legal(chess.Move(square, target))


def _cheapest_attacker(
    board: chess.Board, square: chess.Square, color: chess.Color, occupied: chess.Bitboard
) -> chess.Square | None:
    """Return the least valuable piece among `occupied` that may legally capture on the square."""
    if not (attackers := board.attackers_mask(color, square, occupied) & occupied):
        return None
    king = king_of(board, color)
    for kind in (
        board.pawns,
        board.knights | board.bishops,
        board.rooks,
        board.queens,
        board.kings,
    ):
        for origin in chess.scan_reversed(attackers & kind):
            rest = occupied ^ 1 << origin
            checkers = board.attackers_mask(not color, square if origin == king else king, rest)
            if not checkers & rest & ~(1 << square):
                return origin
    return None


def _exchange(
    board: chess.Board,
    square: chess.Square,
    color: chess.Color,
    occupied: chess.Bitboard,
    victim: int,
) -> int:
    """Static exchange evaluation (SEE) with legal captures only, in which either side may stop.

    `color` is to capture a piece that is worth `victim`. Pieces outside `occupied` are gone.
    """
    if (origin := _cheapest_attacker(board, square, color, occupied)) is None:
        return 0
    promotes = board.pawns >> origin & 1 and chess.BB_BACKRANKS >> square & 1
    bonus = _PROMOTION_GAIN if promotes else 0
    at_risk = value_at(board, origin) + bonus
    return max(
        victim + bonus - _exchange(board, square, not color, occupied ^ 1 << origin, at_risk), 0
    )


def at_stake(board: chess.Board, square: chess.Square) -> int:
    """Return the material, in pawns, that the opponent would win by capturing on `square`.

    This is the static exchange evaluation (SEE), as if the opponent of the piece were to move.
    """
    if not (victim := value_at(board, square)):
        return 0
    return _exchange(board, square, not board.color_at(square), board.occupied, victim)


def exchange_on(board: chess.Board, square: chess.Square) -> int:
    """Return the material, in pawns, that the side to move wins by capturing on `square`."""
    return at_stake(board, square) if board.occupied_co[not board.turn] >> square & 1 else 0


def cheapest_capture(board: chess.Board, square: chess.Square) -> chess.Move | None:
    if not board.occupied_co[not board.turn] >> square & 1:
        return None
    if (origin := _cheapest_attacker(board, square, board.turn, board.occupied)) is None:
        return None
    promotes = board.pawns >> origin & 1 and chess.BB_BACKRANKS >> square & 1
    return chess.Move(origin, square, chess.QUEEN if promotes else None)


def move_gain(board: chess.Board, move: chess.Move) -> int:
    """Return the move's static exchange evaluation (SEE), in pawns. It may be negative."""
    if board.is_castling(move):
        return 0
    origin, target = move.from_square, move.to_square
    taken, occupied = value_at(board, target), board.occupied & ~(1 << origin) | 1 << target
    if board.is_en_passant(move):
        taken, occupied = 1, occupied & ~(1 << (target ^ 8))
    bonus = VALUES[move.promotion] - 1 if move.promotion else 0
    at_risk = value_at(board, origin) + bonus
    return taken + bonus - _exchange(board, target, not board.turn, occupied, at_risk)


def is_recapture(board: chess.Board, move: chess.Move) -> bool:
    """Return whether the move is a recapture.

    If the earlier moves are unknown, a capture counts as a recapture when the mover is behind in
    material by about the value of the captured piece.
    """
    if not (taken := value_at(board, move.to_square)) or board.is_castling(move):
        return False
    if board.move_stack:
        earlier = board.copy(stack=1)
        last = earlier.pop()
        return last.to_square == move.to_square and earlier.is_capture(last)
    is_short = -lead(board, board.turn) >= max(taken - 2, (taken + 1) // 2)
    return is_short and board.occupied.bit_count() >= _FEWEST_TO_GUESS


def pins_on(
    board: chess.Board, square: chess.Square
) -> Iterator[tuple[chess.Square, chess.Square]]:
    """Yield (slider, rear) for each pin on `square`.

    `slider` is the pinning piece, and `rear` is the more valuable piece behind the pinned one.
    """
    for slider, rear in lined_up(board, square):
        guards = board.attackers_mask(bool(board.color_at(rear)), rear)
        is_won = value_at(board, rear) > value_at(board, slider) or not guards
        if value_at(board, rear) > value_at(board, square) and is_won:
            yield slider, rear


def has_no_escape(board: chess.Board, square: chess.Square) -> bool:
    """Return whether every move of the piece on `square` loses material.

    The result is false for a pawn, a king, a piece that is pinned to its king, and a position with
    a check.
    """
    color = bool(board.color_at(square))
    if (board.pawns | board.kings) >> square & 1 or board.is_check():
        return False
    board = with_turn(board, color)
    moves = board.generate_legal_moves(from_mask=chess.BB_SQUARES[square])
    return not board.is_pinned(color, square) and all(move_gain(board, x) < 0 for x in moves)


class Trade(NamedTuple):
    """The pieces that a side has lost and won, after even trades have been cancelled."""

    lost: Counter[chess.PieceType]
    won: Counter[chess.PieceType]

    @classmethod
    def between(cls, start: chess.Board, end: chess.Board, color: chess.Color) -> "Trade":
        counts = (
            piece_counts(board, side) for side in (color, not color) for board in (start, end)
        )
        net = {
            kind: (own - own_before) - (enemy - enemy_before)
            for kind, own_before, own, enemy_before, enemy in zip(VALUES, *counts, strict=True)
        }
        for one, other in (_MINORS, _MINORS[::-1]):
            pairs = max(min(net[one], -net[other]), 0)
            net[one], net[other] = net[one] - pairs, net[other] + pairs
        lost = Counter({kind: -count for kind, count in net.items() if count < 0})
        return cls(lost, Counter({kind: count for kind, count in net.items() if count > 0}))

    @property
    def balance(self) -> int:
        """The value of the pieces won minus the value of the pieces lost, in pawns."""
        return sum(value * (self.won[x] - self.lost[x]) for x, value in VALUES.items())

    def loss(self) -> str:
        return _for(self.lost, self.won)

    def gain(self) -> str:
        return _for(self.won, self.lost)


def _for(greater: Counter[chess.PieceType], lesser: Counter[chess.PieceType]) -> str:
    """Return words such as "the queen for a rook" or "the exchange and a pawn"."""
    pieces = [sorted(x for x in side.elements() if x != chess.PAWN) for side in (greater, lesser)]
    if pieces[0] == [chess.ROOK] and pieces[1] in ([chess.KNIGHT], [chess.BISHOP]):
        more, fewer = greater[chess.PAWN], lesser[chess.PAWN]
        joined = f" {'and' if more else 'for'} {counted(more or fewer, 'pawn')}"
        return "the exchange" + joined * bool(more or fewer)
    named = _listed(greater)
    if len(pieces[0]) == 1:
        named = named.replace("a ", "the ", 1)
    return f"{named} for {_listed(lesser)}" if lesser else named


def _listed(pieces: Counter[chess.PieceType]) -> str:
    return listed(counted(n, chess.piece_name(x)) for x, n in sorted(pieces.items(), reverse=True))
