"""Each side's pieces, attacks and pawns. They are computed once for each position."""

import functools

import chess

from plumbline.explain.geometry import (
    beside,
    file_of,
    files,
    forward,
    front_span,
    king_of,
    ranks_for,
    squares_in,
)
from plumbline.explain.material import VALUES, at_stake

# This is the value of two rooks and a minor piece, in pawns.
_ENDING_FORCE = 13


class Side:
    """One side's pieces and attacks. `pieces` are its knights, bishops, rooks and queens."""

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

    @functools.cached_property
    def passers(self) -> list[chess.Square]:
        enemy_pawns = self.board.pawns & ~self.all
        blockers = self.board.pawns | beside(enemy_pawns)
        return [x for x in self.pawn_squares if not blockers & front_span(self.color, x)]

    @functools.cached_property
    def isolated(self) -> list[chess.Square]:
        neighbours = beside(self.pawns)
        return [x for x in self.pawn_squares if not neighbours & file_of(x)]

    @functools.cached_property
    def outposts(self) -> list[chess.Square]:
        """The squares of the knights and bishops that stand on outposts."""
        held = self.minors & self.pawn_attacks & ranks_for(self.color, 4, 6) & files("bcdefg")
        squares = squares_in(held if self.enemy.pawns.bit_count() >= 3 else 0)
        return [x for x in squares if not beside(self.enemy.pawns) & front_span(self.color, x)]

    def attacks_of(self, pieces: chess.Bitboard) -> chess.Bitboard:
        attacks = 0
        for square, mask in self.attacks_from.items():
            attacks |= mask if pieces >> square & 1 else 0
        return attacks

    def safe_squares(self, piece: chess.Square) -> chess.Bitboard:
        """Return the squares that a piece can go to without being attacked by a lesser piece."""
        return self._safe_squares[piece]

    @functools.cached_property
    def _safe_squares(self) -> dict[chess.Square, chess.Bitboard]:
        enemy, found = self.enemy, {}
        for_minor = self.all | enemy.pawn_attacks
        for_rook = for_minor | enemy.attacks_of(enemy.minors)
        for_queen = for_rook | enemy.attacks_of(enemy.rooks)
        for pieces, barred in (
            (self.minors, for_minor),
            (self.rooks, for_rook),
            (self.queens, for_queen),
        ):
            for square in chess.scan_forward(pieces):
                found[square] = self.attacks_from[square] & ~barred
                if self.is_pinned(square):
                    found[square] &= chess.ray(self.king, square)
        return found

    def is_pinned(self, square: chess.Square) -> bool:
        """Return whether a piece or pawn is pinned to its king."""
        is_possible = self.enemy.attacks >> square & 1 and chess.ray(self.king, square)
        return bool(is_possible) and self.board.is_pinned(self.color, square)

    @functools.cached_property
    def stakes(self) -> dict[chess.Square, int]:
        """The material, in pawns, that the enemy could win on each of this side's squares.

        Squares with nothing to win are left out. The result is empty if either king is in check.
        """
        if self.is_any_check:
            return {}
        attacked = squares_in((self.pieces | self.pawns) & self.enemy.attacks)
        return {x: stake for x in attacked if (stake := at_stake(self.board, x))}

    @property
    def king_attackers(self) -> list[chess.Square]:
        """The squares of this side's pieces that attack a square next to the enemy king."""
        ring = chess.BB_KING_ATTACKS[self.enemy.king]
        return [x for x, mask in self.attacks_from.items() if mask & ring]

    @property
    def is_any_check(self) -> bool:
        return bool(self.enemy.attacks >> self.king & 1 or self.attacks >> self.enemy.king & 1)

    @property
    def is_in_ending(self) -> bool:
        """This is true without queens, if neither side has more than two rooks and a minor."""
        return not self.board.queens and max(self.force, self.enemy.force) <= _ENDING_FORCE

    @property
    def can_attack(self) -> bool:
        """This is true if the side has a queen and at least one more piece."""
        return bool(self.queens) and self.pieces.bit_count() > 1


def sides_of(board: chess.Board) -> tuple[Side, Side]:
    white, black = Side(board, chess.WHITE), Side(board, chess.BLACK)
    white.enemy, black.enemy = black, white
    return white, black
