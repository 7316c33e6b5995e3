"""A capture in a line, and the tactical pattern that explains it."""

from typing import NamedTuple

import chess

from plumbline.explain.lines import Play
from plumbline.explain.words import spoken


class Pattern(NamedTuple):
    """A tactical pattern in a line.

    `squares` should be highlighted in the position at ply `shown`. The words name the moves up to
    ply `last`. `noun` names that last move, as in "the fork Nc7+". `clause` follows the moves, as
    in "as the knight on f3 is pinned to the queen".
    """

    kind: str
    shown: int
    squares: tuple[chess.Square, ...]
    last: int
    noun: str = ""
    clause: str = ""

    def words(self, play: Play, first: int) -> str:
        """Describe the tactic, starting at the ply `first`.

        The words complete a sentence that begins like "wins the rook with".
        """
        clause = f", {self.clause}" * bool(self.clause)
        if not self.noun:
            return spoken(play.boards[first], play.moves[first : self.last + 1]) + clause
        named = f"the {self.noun} {spoken(play.boards[self.last], [play.moves[self.last]])}"
        prelude = play.moves[first : self.last]
        return f"{spoken(play.boards[first], prelude)} and " * bool(prelude) + named + clause


class Capture:
    """The capture at `ply` of a line.

    `first` is the ply of the capturing side's first move. `setups` are the plies of its last two
    moves before the capture, one of which may have made the capture possible.
    """

    def __init__(self, play: Play, first: int, ply: int) -> None:
        self.play, self.first, self.ply = play, first, ply
        self.board, self.move = play.boards[ply], play.moves[ply]
        self.color, self.square = self.board.turn, self.move.to_square
        self.setups = [x for x in (ply - 2, ply - 4) if x >= first]

    @property
    def is_desperado(self) -> bool:
        """This is true if the captured piece has just made a capture or given check."""
        play, last = self.play, self.ply - 1
        has_moved = last > self.first and play.moves[last].to_square == self.square
        return has_moved and (play.takes(last) or play.checks(last))

    def victim_at(self, ply: int) -> chess.Square | None:
        return self.play.square_at(self.square, self.ply, ply)

    def taker_at(self, ply: int) -> chess.Square | None:
        return self.play.square_at(self.move.from_square, self.ply, ply)
