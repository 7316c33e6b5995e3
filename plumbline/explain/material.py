"""Material by the textbook's count: what a capture wins, and what a line of play trades."""

from collections import Counter
from typing import NamedTuple

import chess

from plumbline.explain.words import counted, listed

VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
_KING_VALUE = 100
_MINORS = (chess.KNIGHT, chess.BISHOP)


def value_at(board: chess.Board, square: chess.Square) -> int:
    """In pawns. A king outweighs everything, and an empty square is nothing."""
    kind = board.piece_type_at(square)
    return VALUES.get(kind, _KING_VALUE) if kind else 0


def lead(board: chess.Board, color: chess.Color) -> int:
    """In pawns."""
    own, enemy = board.occupied_co[color], board.occupied_co[not color]
    masks = (board.pawns, board.knights, board.bishops, board.rooks, board.queens)
    return sum(
        value * ((mask & own).bit_count() - (mask & enemy).bit_count())
        for mask, value in zip(masks, VALUES.values(), strict=True)
    )


def after(board: chess.Board, *moves: chess.Move) -> chess.Board:
    board = board.copy(stack=False)
    for move in moves:
        board.push(move)
    return board


def cheapest_capture(board: chess.Board, square: chess.Square) -> chess.Move | None:
    if not board.attackers_mask(board.turn, square):
        return None
    captures = board.generate_legal_moves(
        to_mask=chess.BB_SQUARES[square] & board.occupied_co[not board.turn]
    )
    return min(captures, key=lambda move: value_at(board, move.from_square), default=None)


def exchange_on(board: chess.Board, square: chess.Square) -> int:
    """The pawns that the side to move wins by legal captures there, if either side may stop."""
    capture = cheapest_capture(board, square)
    return max(move_gain(board, capture), 0) if capture else 0


def move_gain(board: chess.Board, move: chess.Move) -> int:
    """Static exchange evaluation: what a move takes, less what is then lost on its square."""
    if board.is_castling(move):
        return 0
    taken = 1 if board.is_en_passant(move) else value_at(board, move.to_square)
    promoted = VALUES[move.promotion] - 1 if move.promotion else 0
    return taken + promoted - exchange_on(after(board, move), move.to_square)


def is_recapture(board: chess.Board, move: chess.Move) -> bool:
    """With no earlier moves to tell by, it is one if its side is short of about what it takes."""
    if not (taken := value_at(board, move.to_square)) or board.is_castling(move):
        return False
    if board.move_stack:
        earlier = board.copy(stack=1)
        last = earlier.pop()
        return last.to_square == move.to_square and earlier.is_capture(last)
    return -lead(board, board.turn) >= max(taken - 2, (taken + 1) // 2)


def with_turn(board: chess.Board, color: chess.Color) -> chess.Board:
    return board if board.turn == color else after(board, chess.Move.null())


def at_stake(board: chess.Board, square: chess.Square) -> int:
    """The pawns that its owner would lose there if the other side had the move."""
    return exchange_on(with_turn(board, not board.color_at(square)), square)


def has_no_escape(board: chess.Board, square: chess.Square) -> bool:
    """A piece, not pinned to its king, that loses material wherever it goes."""
    color = bool(board.color_at(square))
    if (
        (board.pawns | board.kings) >> square & 1
        or board.is_check()
        or board.is_pinned(color, square)
    ):
        return False
    board = with_turn(board, color)
    moves = board.generate_legal_moves(from_mask=chess.BB_SQUARES[square])
    return all(move_gain(board, move) < 0 for move in moves)


class Trade(NamedTuple):
    """The pieces that a side is without and up by, once like has cancelled like."""

    lost: Counter[chess.PieceType]
    won: Counter[chess.PieceType]

    @classmethod
    def between(cls, start: chess.Board, end: chess.Board, color: chess.Color) -> "Trade":
        def gone(side: chess.Color) -> Counter[chess.PieceType]:
            return Counter(
                {x: len(start.pieces(x, side)) - len(end.pieces(x, side)) for x in VALUES}
            )

        ours, theirs = gone(color), gone(not color)
        lost, won = ours - theirs, theirs - ours
        for one, other in (_MINORS, _MINORS[::-1]):
            pairs = min(lost[one], won[other])
            lost[one], won[other] = lost[one] - pairs, won[other] - pairs
        return cls(+lost, +won)

    @property
    def balance(self) -> int:
        """In pawns."""
        return sum(value * (self.won[x] - self.lost[x]) for x, value in VALUES.items())

    def loss(self) -> str:
        return _for(self.lost, self.won)

    def gain(self) -> str:
        return _for(self.won, self.lost)


def _for(greater: Counter[chess.PieceType], lesser: Counter[chess.PieceType]) -> str:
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
