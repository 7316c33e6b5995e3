"""Chess as a game for the reference search. The rules are python-chess's."""

from collections.abc import Callable, Hashable, Iterable, Iterator

import chess

from engine.board.draws import FIFTY_MOVES
from engine.reference.minimax import State
from engine.search.scores import mated_in

# This is each square's Manhattan distance from the centre of the board, doubled to be an integer.
_FROM_CENTRE = [
    abs(2 * chess.square_file(x) - 7) + abs(2 * chess.square_rank(x) - 7) for x in chess.SQUARES
]


def _repetition_key(board: chess.Board) -> Hashable:
    """Return a key that is equal for two positions if one is a repetition of the other."""
    pieces = (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings)
    en_passant = board.ep_square if board.has_legal_en_passant() else None
    white = board.occupied_co[chess.WHITE]
    return pieces, white, board.turn, board.clean_castling_rights(), en_passant


class ChessState(State):
    """A chess position for the reference search.

    `past` holds the keys of the earlier positions that could still be repeated, the latest first.
    If `is_ordered` is false, moves are tried in the order in which python-chess generates them.
    """

    def __init__(
        self,
        board: chess.Board,
        evaluation: Callable[[chess.Board], int],
        past: tuple[Hashable, ...],
        ply: int,
        is_ordered: bool,
    ) -> None:
        self.board, self.evaluation, self.past = board, evaluation, past
        self.ply, self.is_ordered = ply, is_ordered
        self.key = _repetition_key(board)

    @classmethod
    def at_root(
        cls, board: chess.Board, evaluation: Callable[[chess.Board], int], is_ordered: bool = True
    ) -> "ChessState":
        earlier, past = board.copy(stack=min(board.halfmove_clock, FIFTY_MOVES)), []
        while earlier.move_stack:
            earlier.pop()
            past.append(_repetition_key(earlier))
        return cls(board, evaluation, tuple(past), 0, is_ordered)

    def after(self, move: chess.Move) -> "ChessState":
        board = self.board.copy(stack=False)
        board.push(move)
        past = (self.key, *self.past) if board.halfmove_clock else ()
        return ChessState(board, self.evaluation, past, self.ply + 1, self.is_ordered)

    def successors(self) -> Iterator[State]:
        return self._after_each(self.board.legal_moves)

    def forcing_successors(self) -> Iterator[State]:
        board = self.board
        pushes = board.generate_legal_moves(board.pawns, chess.BB_BACKRANKS & ~board.occupied)
        return self._after_each([*board.generate_legal_captures(), *pushes])

    def _after_each(self, moves: Iterable[chess.Move]) -> Iterator[State]:
        return map(self.after, sorted(moves, key=self._order) if self.is_ordered else moves)

    def _order(self, move: chess.Move) -> tuple[int, int]:
        """Return a sort key for move ordering.

        Captures and promotions come first, by most valuable victim and least valuable attacker
        (MVV-LVA). Quiet moves follow, by how much nearer to the centre they bring the piece.
        """
        board = self.board
        victim = board.is_capture(move) and (board.piece_type_at(move.to_square) or chess.PAWN)
        if gain := victim + (move.promotion or 0):
            return -gain, board.piece_type_at(move.from_square) or 0
        return 0, _FROM_CENTRE[move.to_square] - _FROM_CENTRE[move.from_square]

    def is_forced_to_move(self) -> bool:
        return self.board.is_check()

    def evaluate(self) -> float:
        return self.evaluation(self.board)

    def value_without_moves(self) -> float:
        return 0  # This is a stalemate, because `result_by_rule` has already scored a checkmate.

    def result_by_rule(self) -> float | None:
        """Return the score if the position is checkmate or drawn by rule, or else `None`.

        The root is never treated as drawn, because the caller needs a move.
        """
        board = self.board
        if board.is_checkmate():
            return mated_in(self.ply)
        fifty = board.halfmove_clock >= FIFTY_MOVES
        drawn = fifty or board.is_insufficient_material() or self._is_repetition()
        return 0 if drawn and self.ply > 0 else None

    def _is_repetition(self) -> bool:
        """A position is drawn when it occurs for the third time, or twice within the search."""
        searched = self.past[: max(self.ply - 1, 0)]
        return self.key in searched or self.past.count(self.key) >= 2
