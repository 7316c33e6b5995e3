"""What several facts need to know of each side, worked out once for a position."""

import functools

import chess

from plumbline.explain.geometry import ahead_of, beside, file_of, forward, king_of, squares_in
from plumbline.explain.material import VALUES, exchange_on, with_turn

# In pawns: two rooks and a minor piece.
_ENDING_FORCE = 13


class Side:
    enemy: "Side"

    def __init__(self, board: chess.Board, color: chess.Color) -> None:
        self.board, self.color = board, color
        self.all = own = board.occupied_co[color]
        self.pawns, self.knights = board.pawns & own, board.knights & own
        self.bishops, self.rooks = board.bishops & own, board.rooks & own
        self.queens, self.king = board.queens & own, king_of(board, color)
        self.minors = self.knights | self.bishops
        self.pieces = self.minors | self.rooks | self.queens
        self.attacks_from = {at: board.attacks_mask(at) for at in squares_in(self.pieces)}
        self.pawn_attacks = beside(forward(color, self.pawns))
        self.attacks = self.attacks_of(self.pieces) | self.pawn_attacks
        self.attacks |= chess.BB_KING_ATTACKS[self.king]
        self.force = sum(VALUES[board.piece_type_at(at) or 0] for at in self.attacks_from)
        self.pawn_squares = squares_in(self.pawns)
        self.passers = [at for at in self.pawn_squares if self._is_passed(at)]
        self.isolated = [at for at in self.pawn_squares if not self.pawns & beside(file_of(at))]

    def _is_passed(self, pawn: chess.Square) -> bool:
        front = ahead_of(self.color, pawn) & file_of(pawn)
        return not self.board.pawns & (front | beside(front) & ~self.all)

    def attacks_of(self, pieces: chess.Bitboard) -> chess.Bitboard:
        attacks = 0
        for square, mask in self.attacks_from.items():
            attacks |= mask if pieces >> square & 1 else 0
        return attacks

    def safe_squares(self, piece: chess.Square) -> chess.Bitboard:
        """Those in its reach that hold none of its own side, and that no lesser piece attacks."""
        enemy, barred = self.enemy, self.all | self.enemy.pawn_attacks
        if not self.minors >> piece & 1:
            barred |= enemy.attacks_of(enemy.minors | enemy.rooks * (self.queens >> piece & 1))
        if self.board.is_pinned(self.color, piece):
            barred |= ~chess.ray(self.king, piece)
        return self.attacks_from[piece] & ~barred

    @functools.cached_property
    def stakes(self) -> dict[chess.Square, int]:
        """The pawns' worth that it stands to lose on each square, if no king is in check."""
        if self.board.is_check():
            return {}
        # A pawn that another defends is not to be won by pieces, unless that other is pinned.
        chained = self.pawns & self.pawn_attacks & ~self.enemy.pawn_attacks
        is_any_pinned = any(
            self.board.is_pinned(self.color, x) for x in squares_in(self.pawns & self.enemy.attacks)
        )
        attacked = (
            (self.pieces | self.pawns) & self.enemy.attacks & ~(0 if is_any_pinned else chained)
        )
        board = with_turn(self.board, not self.color) if attacked else self.board
        return {x: stake for x in squares_in(attacked) if (stake := exchange_on(board, x))}

    @property
    def is_in_ending(self) -> bool:
        """Neither side has a queen, or more than two rooks and a minor piece are worth."""
        return not self.board.queens and max(self.force, self.enemy.force) <= _ENDING_FORCE

    @property
    def can_attack(self) -> bool:
        """It has a queen and at least one more piece."""
        return bool(self.queens) and self.pieces.bit_count() > 1


def sides_of(board: chess.Board) -> tuple[Side, Side]:
    white, black = Side(board, chess.WHITE), Side(board, chess.BLACK)
    white.enemy, black.enemy = black, white
    return white, black
