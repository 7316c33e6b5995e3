"""Follow a search's line: its positions, where it is quiet, and the material that it wins."""

import functools
from collections.abc import Sequence

import chess

from engine.driver.report import Variation
from plumbline.explain.facts import Fact, all_facts
from plumbline.explain.facts.survey import Side, sides_of
from plumbline.explain.material import Trade, after, cheapest_capture, exchange_on, lead

# The end of a line is searched only shallowly, so events after this ply are not attributed to the
# first move.
_HORIZON = 8
# A single pawn counts as won only if it is captured within this many plies.
_PLIES_TO_WIN_A_PAWN = 6


def is_proven(score: int) -> bool:
    """Return whether the score is a proven win or loss.

    Engines score tablebase wins in different ways, but always above this threshold.
    """
    return abs(score) >= 5000


def reply_in(line: Variation) -> Variation:
    """Return the line without its first move, as a search of the next position would give it."""
    nearer_mate = 0 if line.mate is None else 1 if line.score > 0 else -1
    return Variation(line.moves[1:], -(line.score + nearer_mate), max(line.depth - 1, 0))


def line_through(move: chess.Move, reply: Variation) -> Variation:
    """Return the line that consists of `move` and then `reply`. This undoes `reply_in`."""
    further_mate = 0 if reply.mate is None else 1 if reply.score > 0 else -1
    return Variation([move, *reply.moves], further_mate - reply.score, reply.depth + 1)


class Position:
    """A board with cached analysis. Lines that branch after this position share the object."""

    def __init__(self, board: chess.Board) -> None:
        self.board, self.white_lead = board, lead(board, chess.WHITE)

    @functools.cached_property
    def sides(self) -> tuple[Side, Side]:
        return sides_of(self.board)

    @functools.cached_property
    def facts(self) -> list[Fact]:
        return all_facts(self.sides)


class Play:
    """A line of moves with its positions. `moves[n]` is played in `boards[n]`."""

    def __init__(self, board: chess.Board, moves: Sequence[chess.Move]) -> None:
        self.boards, self.moves = [board], list[chess.Move]()
        self._positions = [Position(board)]
        self._extend(moves)

    def branch(self, ply: int, moves: Sequence[chess.Move]) -> "Play":
        """Return the line that follows this one for `ply` plies, and then goes on with `moves`."""
        other = Play(self.boards[0], ())
        other.boards, other.moves = self.boards[: ply + 1], self.moves[:ply]
        other._positions = self._positions[: ply + 1]
        other._extend(moves)
        return other

    def _extend(self, moves: Sequence[chess.Move]) -> None:
        for move in moves:
            self._push(move)
        # A principal variation omits the captures of the quiescence search, so add any recapture.
        while self.moves and exchange_on(self.boards[-1], square := self.moves[-1].to_square):
            self._push(cheapest_capture(self.boards[-1], square) or chess.Move.null())

    def _push(self, move: chess.Move) -> None:
        self.moves.append(move)
        self.boards.append(board := after(self.boards[-1], move))
        self._positions.append(Position(board))

    def facts(self, ply: int) -> list[Fact]:
        return self._positions[ply].facts

    def side(self, ply: int, color: chess.Color) -> Side:
        return self._positions[ply].sides[color == chess.BLACK]

    def takes(self, ply: int) -> bool:
        return ply < len(self.moves) and self.boards[ply].is_capture(self.moves[ply])

    def checks(self, ply: int) -> bool:
        return ply < len(self.moves) and self.boards[ply + 1].is_check()

    def recaptures(self, ply: int) -> bool:
        are_captures = ply > 0 and self.takes(ply) and self.takes(ply - 1)
        return are_captures and self.moves[ply].to_square == self.moves[ply - 1].to_square

    def is_forced(self, ply: int) -> bool:
        """Return whether the move answers a check or an attack, or takes the piece that moved."""
        is_taken = self.takes(ply) and self.moves[ply].to_square == self.moves[ply - 1].to_square
        if is_taken or self.boards[ply].is_check():
            return True
        return self.moves[ply].from_square in self.side(ply, self.boards[ply].turn).stakes

    def is_forcing(self, ply: int) -> bool:
        """Return whether the move captures, checks, answers a check or attacks something.

        A move that leaves an earlier attack on a piece in place counts too.
        """
        if self.takes(ply) or self.checks(ply) or self.boards[ply].is_check():
            return True
        before, now = (self.side(x, not self.boards[ply].turn).stakes for x in (ply, ply + 1))
        return any(x > 1 or square not in before for square, x in now.items())

    @functools.cached_property
    def quiet_plies(self) -> list[int]:
        """The plies at which the side to move is not in check, and does not capture or promote.

        The end of the line is always included.
        """
        return [
            ply
            for ply, move in enumerate(self.moves)
            if not (self.takes(ply) or move.promotion or self.boards[ply].is_check())
        ] + [len(self.moves)]

    def settles(self, plies: int) -> int:
        """Return the first of `quiet_plies` that is at least `plies`, or the end of the line."""
        return next((x for x in self.quiet_plies if x >= plies), len(self.moves))

    def gained(self, ply: int, color: chess.Color) -> int:
        """Return the material that `color` has gained by that ply, in pawns."""
        gain = self._positions[ply].white_lead - self._positions[0].white_lead
        return gain if color == chess.WHITE else -gain

    def net_gain(self, color: chess.Color) -> int:
        """Return the material that `color` has gained once the first few moves have been played."""
        return self.gained(self.settles(_HORIZON - 1), color)

    def wins_by(self, color: chess.Color, last: int = _HORIZON) -> int | None:
        """Return the first quiet ply by which a side has won material that it then keeps.

        The material must be won by the ply `last`, or by the captures that follow it at once.
        """
        horizon = self.settles(_HORIZON)
        plies = [x for x in self.quiet_plies if x <= horizon]
        gains = [self.gained(ply, color) for ply in plies]
        kept = [(ply, gains[n], min(gains[n:])) for n, ply in enumerate(plies)]
        kept = [x for x in kept if x[0] <= self.settles(last)]
        # A gain worth two or more pawns counts even if up to two pawns are given back later. It is
        # preferred to a gain of one pawn, which may be only the first step of the larger gain.
        great = [ply for ply, gain, least in kept if gain >= 2 and least >= max(gain - 2, 1)]
        small = [
            ply
            for ply, gain, least in kept
            if gain == 1 <= least and ply <= self.settles(_PLIES_TO_WIN_A_PAWN)
        ]
        if small and great and self.trades_only_pawns(great[0]):
            return min(small[0], great[0])
        return next(iter(great + small), None)

    def trades_only_pawns(self, ply: int) -> bool:
        """Return whether only pawns have changed hands by that ply, apart from even trades."""
        trade = Trade.between(self.boards[0], self.boards[ply], chess.WHITE)
        return {*trade.won, *trade.lost} == {chess.PAWN}

    def exchange_ends(self, ply: int) -> int:
        """Return the ply after the move at `ply` and any captures that follow on its square."""
        end = ply + 1
        while self.takes(end) and self.moves[end].to_square == self.moves[ply].to_square:
            end += 1
        return end

    def draw(self) -> tuple[str, int] | None:
        """Return how the line ends in a draw, if it does, and after how many plies."""
        board, last_quiet = self.boards[0].copy(), [0, 0]
        for ply, move in enumerate(self.moves, 1):
            board.push(move)
            last_quiet[ply % 2] = last_quiet[ply % 2] if board.is_check() else ply
            if board.is_stalemate():
                return "stalemate", ply
            if board.is_insufficient_material():
                return "insufficient material", ply
            if board.is_fifty_moves():
                return "the fifty-move rule", ply
            if board.is_repetition(2):
                return "perpetual check" if ply - min(last_quiet) >= 5 else "repetition", ply
        return None

    def square_at(self, square: chess.Square, ply: int, then: int) -> chess.Square | None:
        """Follow the piece that is on `square` at `ply`, and return its square at the ply `then`.

        `then` may be earlier or later than `ply`. Return None if the piece is captured.
        """
        for move in filter(None, reversed(self.moves[then:ply])):
            square = move.from_square if move.to_square == square else square
        for move in filter(None, self.moves[ply:then]):
            if move.to_square == square:
                return None
            square = move.to_square if move.from_square == square else square
        # The square is empty if the piece was a rook that castled, or a pawn taken en passant.
        return square if self.boards[then].occupied >> square & 1 else None
