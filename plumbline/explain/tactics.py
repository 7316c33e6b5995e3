"""What a line wins, and by which pattern."""

from typing import NamedTuple

import chess

from plumbline.explain.lines import Play
from plumbline.explain.material import (
    Trade,
)
from plumbline.explain.patterns import patterns_of
from plumbline.explain.patterns.capture import Pattern
from plumbline.explain.words import piece_name

_PLIES_TO_PROMOTE = 14
# The kinds of a win with no pattern: by the first move, and by a later one.
UNNAMED = ("attacked_piece", "combination")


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
        return promotion
    if end is None or not (captures := _captures(play, first, end)):
        return None
    found = ((x, ply) for ply in captures for x in patterns_of(play, first, ply))
    plain = Pattern(
        UNNAMED[captures[0] > first], captures[0], (play.moves[captures[0]].to_square,), captures[0]
    )
    pattern, ply = next(found, (plain, captures[0]))
    # What falls late, if it is a mere pawn or falls to no pattern, is not the point of the line.
    if pawns == 1 and pattern.last > first + 2 or pattern is plain and ply > first + 4:
        return None
    # The words of a plain capture show only that capture, so they claim no more than it wins.
    stop = play.exchange_ends(ply)
    is_shown = pattern.kind in ("hanging_piece", UNNAMED[0]) and play.gained(stop, color) > 0
    prize = _prize(play, ply, stop if is_shown else end)
    return Win(pattern, pattern.words(play, first), prize, pawns, end)


def _prize(play: Play, ply: int, end: int) -> str:
    """What the capture at `ply` wins, without a pawn that is picked up afterwards."""
    color, stop = play.boards[ply].turn, play.exchange_ends(ply)
    is_enough = (
        0 <= play.gained(end, color) - play.gained(stop, color) <= 1 < play.gained(stop, color)
    )
    prize = Trade.between(play.boards[0], play.boards[stop if is_enough else end], color).gain()
    # When a pawn takes a piece, it goes without saying that the pawn may be taken in turn.
    if play.boards[ply].pawns >> play.moves[ply].from_square & 1 and prize.startswith("the "):
        prize = prize.removesuffix(" for a pawn")
    # When knights and bishops are traded for each other, which one is left over is an accident.
    victim = piece_name(play.boards[ply], play.moves[ply].to_square)
    other = {"knight": "the bishop", "bishop": "the knight"}.get(victim)
    return prize.replace(other, "a piece") if other else prize


def _promotion(play: Play, first: int, end: int) -> Win | None:
    """A pawn promotes before `end`, and the new piece stays or costs the other side dearly."""
    plies = range(first, min(end, len(play.moves)), 2)
    if (ply := next((x for x in plies if play.moves[x].promotion), None)) is None:
        return None
    color, pawn, done = play.boards[ply].turn, play.moves[ply].from_square, play.settles(ply + 1)
    if (pawns := play.gained(done, color)) < 2:
        return None
    is_taken = play.square_at(pawn, ply, done) is None
    prize = Trade.between(play.boards[0], play.boards[done], color).gain() if is_taken else ""
    pattern = Pattern("promotion", ply, (pawn,), ply, clause="as the pawn promotes" * is_taken)
    return Win(pattern, pattern.words(play, first), prize, pawns, done)


def _captures(play: Play, first: int, end: int) -> list[int]:
    """The plies of those that make the gain, the most profitable first."""
    color = play.boards[first].turn

    def profit(ply: int) -> int:
        """Captures that follow one another on a square count as one exchange."""
        stop, square = min(play.exchange_ends(ply), end), play.moves[ply].to_square
        # Taking back is no gain, unless it takes more than was given.
        start = ply - (ply > 0 and play.takes(ply - 1) and play.moves[ply - 1].to_square == square)
        return play.gained(stop, color) - play.gained(start, color)

    profits = {ply: profit(ply) for ply in range(first, end, 2) if play.takes(ply)}
    best = max(profits.values(), default=0)
    return sorted((x for x in profits if 2 * profits[x] >= best > 0), key=lambda x: -profits[x])
