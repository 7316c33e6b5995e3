"""What a line of play wins and loses, in a player's words."""

from collections import Counter
from typing import NamedTuple

import chess

_VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
_MINORS = (chess.KNIGHT, chess.BISHOP)
_NUMBERS = "no a two three four five six seven eight".split()


def settle(board: chess.Board, line: list[chess.Move], plies: int) -> chess.Board:
    """The position after `plies` of the line, and after any exchange that is then under way."""
    board = board.copy(stack=False)
    for ply, move in enumerate(line):
        if ply >= plies and not (board.is_check() or board.is_capture(move) or move.promotion):
            return board
        board.push(move)
    # A search's line may stop short of a recapture that it has counted.
    while board.move_stack and (recapture := _recapture(board, board.peek().to_square)):
        board.push(recapture)
    return board


def _recapture(board: chess.Board, square: chess.Square) -> chess.Move | None:
    def value(at: chess.Square) -> int:
        return _VALUES.get(board.piece_type_at(at) or chess.PAWN, 100)

    captures = board.generate_legal_captures(to_mask=chess.BB_SQUARES[square])
    move = min(captures, key=lambda move: value(move.from_square), default=None)
    is_guarded = board.is_attacked_by(not board.turn, square)
    return move if move and (not is_guarded or value(move.from_square) <= value(square)) else None


class Trade(NamedTuple):
    """The pieces that a side is without and up by, once like has cancelled like."""

    lost: Counter[chess.PieceType]
    won: Counter[chess.PieceType]
    is_promotion: bool  # what is lost is a piece that the opponent has made

    @classmethod
    def between(cls, start: chess.Board, end: chess.Board, color: chess.Color) -> "Trade":
        def gone(side: chess.Color) -> Counter[chess.PieceType]:
            return Counter(
                {x: len(start.pieces(x, side)) - len(end.pieces(x, side)) for x in _VALUES}
            )

        ours, theirs = gone(color), gone(not color)
        lost, won = ours - theirs, theirs - ours
        for one, other in (_MINORS, _MINORS[::-1]):
            pairs = min(lost[one], won[other])
            lost[one], won[other] = lost[one] - pairs, won[other] - pairs
        return cls(+lost, +won, any(theirs[x] < 0 and lost[x] for x in _VALUES))

    @property
    def balance(self) -> int:
        """In pawns."""
        return sum(value * (self.won[x] - self.lost[x]) for x, value in _VALUES.items())

    def loss(self) -> str:
        return _for(self.lost, self.won)

    def gain(self) -> str:
        return _for(self.won, self.lost)


def _for(greater: Counter[chess.PieceType], lesser: Counter[chess.PieceType]) -> str:
    if greater == {chess.ROOK: 1} and lesser.total() == 1 and lesser.keys() <= set(_MINORS):
        return "the exchange"
    named = _listed(greater)
    if greater.total() == 1 and chess.PAWN not in greater:
        named = named.replace("a ", "the ", 1)
    return f"{named} for {_listed(lesser)}" if lesser else named


def _listed(pieces: Counter[chess.PieceType]) -> str:
    *others, last = (
        f"{_NUMBERS[count] if count < len(_NUMBERS) else count} "
        f"{chess.piece_name(kind)}{'s' * (count > 1)}"
        for kind, count in sorted(pieces.items(), reverse=True)
    )
    return f"{', '.join(others)} and {last}" if others else last
