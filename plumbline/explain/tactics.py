"""What a line wins, and by which pattern."""

from typing import NamedTuple

import chess

from plumbline.explain.lines import Play
from plumbline.explain.material import (
    Trade,
)
from plumbline.explain.patterns import Pattern, patterns_of
from plumbline.explain.words import piece_name

_PLIES_TO_PROMOTE = 14


class Win(NamedTuple):
    pattern: Pattern
    how: str  # the pattern's words
    prize: str  # "the knight"; empty for a promotion
    pawns: int
    end: int  # the ply at which it is over

    def to_win(self, ending: str = "") -> str:
        """As in "win the rook with the fork Nc7+". The `ending` is the verb's."""
        if self.prize:
            return f"win{ending} {self.prize} with {self.how}"
        return f"promote{ending} a pawn with {self.how}"


def win_in(play: Play, color: chess.Color) -> Win | None:
    """What a side wins in the line and how, whichever side begins it."""
    first, end = int(play.boards[0].turn != color), play.wins_by(color)
    pawns = play.gained(end, color) if end else 0
    if promotion := _promotion(play, first, end if end and pawns > 1 else _PLIES_TO_PROMOTE):
        done = play.settles(promotion.shown + 1)
        if (gain := play.gained(done, color)) >= 2:
            is_taken = play.square_at(promotion.squares[0], promotion.shown, done) is None
            prize = Trade.between(play.boards[0], play.boards[done], color).gain() * is_taken
            pattern = promotion._replace(clause="as the pawn promotes" * is_taken)
            return Win(pattern, pattern.words(play, first), prize, gain, done)
    if end is None or not (captures := _captures(play, first, end)):
        return None
    found = (x for ply in captures for x in patterns_of(play, first, ply))
    target = play.moves[captures[0]].to_square
    pattern = next(found, Pattern("material", captures[0], (target,), captures[0]))
    if pawns == 1 and pattern.kind == "material" and pattern.last > first + 2:
        return None  # A pawn that falls so late, and to no pattern, is not the point of the line.
    prize = Trade.between(play.boards[0], play.boards[end], color).gain()
    # "The knight, as the knight on d5 is undefended" would name it twice.
    victim = piece_name(play.boards[pattern.shown], pattern.squares[0])
    if pattern.kind == "hanging_piece" and prize.split()[1:] == [victim]:
        pattern = pattern._replace(clause="as it is undefended")
    return Win(pattern, pattern.words(play, first), prize, pawns, end)


def _promotion(play: Play, first: int, end: int) -> Pattern | None:
    for ply in range(first, min(end, len(play.moves)), 2):
        if play.moves[ply].promotion:
            return Pattern("promotion", ply, (play.moves[ply].from_square,), ply)
    return None


def _captures(play: Play, first: int, end: int) -> list[int]:
    """The plies of those that make the gain, the most profitable first."""
    color = play.boards[first].turn

    def profit(ply: int) -> int:
        """Captures that follow one another on a square count as one exchange."""
        stop, square = ply + 1, play.moves[ply].to_square
        while stop < end and play.moves[stop].to_square == square:
            stop += 1
        # Taking back is no gain, unless it takes more than was given.
        start = ply - (ply > 0 and play.takes(ply - 1) and play.moves[ply - 1].to_square == square)
        return play.gained(stop, color) - play.gained(start, color)

    profits = {ply: profit(ply) for ply in range(first, end, 2) if play.takes(ply)}
    best = max(profits.values(), default=0)
    return sorted((x for x in profits if 2 * profits[x] >= best > 0), key=lambda x: -profits[x])
