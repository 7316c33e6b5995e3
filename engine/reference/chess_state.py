"""Chess as a game for the reference search, on python-chess's rules."""

from collections.abc import Callable, Hashable, Iterable, Iterator

import chess

from engine.board.draws import FIFTY_MOVES
from engine.reference.minimax import State
from engine.search.scores import mated_in


def _identity(board: chess.Board) -> Hashable:
    """What must be equal for a position to count as repeated."""
    pieces = (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings)
    en_passant = board.ep_square if board.has_legal_en_passant() else None
    white = board.occupied_co[chess.WHITE]
    return pieces, white, board.turn, board.clean_castling_rights(), en_passant


class ChessState(State):
    """`past` holds the positions that could still be repeated, the latest first."""

    def __init__(
        self,
        board: chess.Board,
        evaluation: Callable[[chess.Board], int],
        past: tuple[Hashable, ...],
        parent: "ChessState | None" = None,
    ) -> None:
        self.board, self.evaluation, self.past = board, evaluation, past
        self.ply: int = parent.ply + 1 if parent else 0
        self.identity = _identity(board)

    @classmethod
    def at_root(cls, board: chess.Board, evaluation: Callable[[chess.Board], int]) -> "ChessState":
        earlier, past = board.copy(stack=min(board.halfmove_clock, FIFTY_MOVES)), []
        while earlier.move_stack:
            earlier.pop()
            past.append(_identity(earlier))
        return cls(board, evaluation, tuple(past))

    def after(self, move: chess.Move) -> "ChessState":
        board = self.board.copy(stack=False)
        board.push(move)
        past = (self.identity, *self.past) if board.halfmove_clock else ()
        return ChessState(board, self.evaluation, past, self)

    def in_order(self, moves: Iterable[chess.Move]) -> list[chess.Move]:
        """The biggest victim first, and then the smallest attacker."""
        type_at = self.board.piece_type_at
        return sorted(moves, key=lambda m: (-(type_at(m.to_square) or 0), type_at(m.from_square)))

    def successors(self) -> Iterator[State]:
        return map(self.after, self.in_order(self.board.legal_moves))

    def forcing_successors(self) -> Iterator[State]:
        board = self.board
        pushes = board.generate_legal_moves(board.pawns, chess.BB_BACKRANKS & ~board.occupied)
        return map(self.after, self.in_order([*board.generate_legal_captures(), *pushes]))

    def is_forced_to_move(self) -> bool:
        return self.board.is_check()

    def evaluate(self) -> float:
        return self.evaluation(self.board)

    def value_without_moves(self) -> float:
        return mated_in(self.ply) if self.board.is_check() else 0

    def verdict(self) -> float | None:
        """The root is searched even if it is drawn, since a move is wanted."""
        board = self.board
        fifty = board.halfmove_clock >= FIFTY_MOVES and not board.is_checkmate()
        drawn = fifty or board.is_insufficient_material() or self._is_repetition()
        return 0 if drawn and self.ply > 0 else None

    def _is_repetition(self) -> bool:
        """For the third time, or for the second within the search."""
        searched = self.past[: max(self.ply - 1, 0)]
        return self.identity in searched or self.past.count(self.identity) >= 2
