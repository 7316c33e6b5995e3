"""Following a search's line: where it is quiet, and the material that it wins."""

import functools
from collections.abc import Sequence

import chess

from engine.driver.report import Variation
from plumbline.explain.facts import Fact, facts_of
from plumbline.explain.material import Trade, after, cheapest_capture, exchange_on, lead

# The far end of a line is little searched, and what happens there is no point of the first move.
_HORIZON = 8
_PLIES_TO_WIN_A_PAWN = 5


def is_proven(score: int) -> bool:
    """Engines give the wins of tablebases various scores, but all beyond this."""
    return abs(score) >= 5000


def reply_in(line: Variation) -> Variation:
    """The line without its first move, as a search of the next position would give it."""
    nearer_mate = 0 if line.mate is None else 1 if line.score > 0 else -1
    return Variation(line.moves[1:], -(line.score + nearer_mate), max(line.depth - 1, 0))


def line_through(move: chess.Move, reply: Variation) -> Variation:
    """The opposite of `reply_in`."""
    further_mate = 0 if reply.mate is None else 1 if reply.score > 0 else -1
    return Variation([move, *reply.moves], further_mate - reply.score, reply.depth + 1)


class Play:
    """A line with its positions: `boards[n]` is the one in which `moves[n]` is played."""

    def __init__(self, board: chess.Board, moves: Sequence[chess.Move]) -> None:
        self.boards, self.moves = [board], list[chess.Move]()
        self._facts: dict[int, list[Fact]] = {}
        for move in moves:
            self._push(move)
        # A search's line may stop short of a recapture that it has counted.
        while self.moves and exchange_on(self.boards[-1], square := self.moves[-1].to_square):
            self._push(cheapest_capture(self.boards[-1], square) or chess.Move.null())

    def _push(self, move: chess.Move) -> None:
        self.moves.append(move)
        self.boards.append(after(self.boards[-1], move))

    def facts(self, ply: int) -> list[Fact]:
        if ply not in self._facts:
            self._facts[ply] = facts_of(self.boards[ply])
        return self._facts[ply]

    def takes(self, ply: int) -> bool:
        return ply < len(self.moves) and self.boards[ply].is_capture(self.moves[ply])

    @functools.cached_property
    def quiet_plies(self) -> list[int]:
        """Where no king is in check and nothing is about to be taken or promoted; and the end."""
        return [
            ply
            for ply, move in enumerate(self.moves)
            if not (self.boards[ply].is_check() or self.takes(ply) or move.promotion)
        ] + [len(self.moves)]

    def settles(self, plies: int) -> int:
        """The first quiet ply from `plies` on, or else the end."""
        return next((x for x in self.quiet_plies if x >= plies), len(self.moves))

    def gained(self, ply: int, color: chess.Color) -> int:
        """In pawns."""
        return lead(self.boards[ply], color) - lead(self.boards[0], color)

    def wins_by(self, color: chess.Color) -> int | None:
        """The first quiet ply by which a side has won material that it then keeps."""
        plies = [x for x in self.quiet_plies if x <= self.settles(_HORIZON)]
        gains = [self.gained(ply, color) for ply in plies]
        kept = [(ply, gains[n], min(gains[n:])) for n, ply in enumerate(plies)]
        # Pawns come and go around a greater gain, and a pawn may be only the start of one.
        great = [ply for ply, gain, least in kept if gain >= 2 and least >= max(gain - 2, 1)]
        small = [
            ply
            for ply, gain, least in kept
            if gain == 1 <= least and ply <= self.settles(_PLIES_TO_WIN_A_PAWN)
        ]
        if small and great and self._are_only_pawns_won(great[0]):
            return min(small[0], great[0])
        return next(iter(great + small), None)

    def _are_only_pawns_won(self, ply: int) -> bool:
        trade = Trade.between(self.boards[0], self.boards[ply], chess.WHITE)
        return {*trade.won, *trade.lost} == {chess.PAWN}

    def exchange_ends(self, ply: int) -> int:
        """The ply after the move at `ply`, and after any captures that follow on its square."""
        end = ply + 1
        while self.takes(end) and self.moves[end].to_square == self.moves[ply].to_square:
            end += 1
        return end

    def draw(self) -> tuple[str, int] | None:
        """How the line ends in a draw, if it does, and after how many plies."""
        board, last_quiet = self.boards[0].copy(), [0, 0]
        for ply, move in enumerate(self.moves, 1):
            board.push(move)
            last_quiet[ply % 2] = last_quiet[ply % 2] if board.is_check() else ply
            if board.is_stalemate():
                return "stalemate", ply
            if board.is_insufficient_material():
                return "insufficient material", ply
            if board.is_repetition(2):
                return "perpetual check" if ply - min(last_quiet) >= 5 else "repetition", ply
        return None

    def square_at(self, square: chess.Square, ply: int, then: int) -> chess.Square | None:
        """Where the piece on `square` at `ply` is at `then`, unless it has been taken."""
        for move in reversed(self.moves[then:ply]):
            square = move.from_square if move.to_square == square else square
        for move in self.moves[ply:then]:
            if move.to_square == square:
                return None
            square = move.to_square if move.from_square == square else square
        is_same = (
            self.boards[then].color_at(square) is not None
        )  # A castling rook is lost track of.
        return square if is_same else None
