"""Find the material that a line wins, and the tactical pattern that wins it."""

import itertools
from typing import NamedTuple

import chess

from plumbline.explain.lines import Play
from plumbline.explain.material import Trade, value_at
from plumbline.explain.patterns import patterns_of
from plumbline.explain.patterns.capture import Pattern
from plumbline.explain.words import piece_name, spoken

# A promotion is reported only if it comes within this many plies.
_PLIES_TO_PROMOTE = 14
# A sentence names at most this many plies after the winner's first move. It may name more if the
# defender's moves are forced.
_PLIES_NAMED, _FORCED_PLIES_NAMED = 4, 6
# If a line wins more than this many pawns, the exact number depends on the defence. The explanation
# then says "wins material" and gives no number.
_MOST_PAWNS_NAMED = 2
# These kinds are used when no tactical pattern fits: "attacked_piece" if the first move makes the
# capture, and "combination" if a later move does.
UNNAMED = ("attacked_piece", "combination")


class Win(NamedTuple):
    """Material that is won in the line `play`, where the winner first moves at the ply `first`.

    `how` gives the moves and the pattern, as in "the fork Nc7+". `prize` names the gain, as in "the
    knight", and is empty for a promotion. `claimed` is the value of the prize in pawns. `pawns` is
    the whole gain by the ply `end`, which may be more.
    """

    play: Play
    first: int
    pattern: Pattern
    how: str
    prize: str
    claimed: int
    pawns: int
    end: int

    def to_win(self, ending: str = "") -> str:
        """Return words such as "win the rook with the fork Nc7+". `ending` is added to the verb."""
        if self.prize:
            return f"win{ending} {self.prize} with {self.how}"
        return f"promote{ending} a pawn with {self.how}"

    @property
    def name(self) -> str:
        """A noun phrase such as "the fork Nc7+" or "...Rc8". It is empty for a simple capture."""
        pattern, first = self.pattern, self.first
        if pattern.kind in ("hanging_piece", UNNAMED[0]):
            return ""
        ply = pattern.last if pattern.noun else first
        san = spoken(self.play.boards[ply], self.play.moves[ply : ply + 1])
        return f"the {pattern.noun} {san}" if pattern.noun else san

    @property
    def is_direct(self) -> bool:
        """This is true if the winner's first move attacks a piece, and its second takes it."""
        first = self.first
        if self.pattern.last != first + 2 or self.play.takes(first):
            return False
        victim = self.play.square_at(self.play.moves[first + 2].to_square, first + 2, first + 1)
        return victim in self.play.side(first + 1, self.play.boards[first + 1].turn).stakes

    @property
    def plies(self) -> int:
        """The number of plies of the line that are needed to demonstrate the description."""
        return max(self.end, self.pattern.last + 1)


def win_in(play: Play, color: chess.Color) -> Win | None:
    """Return the material that `color` wins in this one line, whichever side moves first."""
    first, end = int(play.boards[0].turn != color), play.wins_by(color)
    # If the winner plays a quiet move, the defender has a free choice and the rest of the line is
    # uncertain. So if material is already won before that move, only that gain is reported.
    if quiet := next((x for x in range(first + 2, end or 0, 2) if not play.is_forcing(x)), None):
        end = play.wins_by(color, quiet) or end
    pawns = play.gained(end, color) if end else 0
    if promotion := _promotion(play, first, end if end and pawns > 1 else _PLIES_TO_PROMOTE):
        return promotion
    if end is None or not (captures := _captures(play, first, end)):
        return None
    pattern, ply = _pattern(play, first, captures)
    if pawns == 1 and play.trades_only_pawns(end) and not _is_prompt(play, first, pattern.last):
        return None
    prize, claimed = _prize(play, pattern, ply, end)
    # If the capture comes late, another defence may lose a different piece, so none is named.
    prize = prize if ply <= first + _FORCED_PLIES_NAMED else "material"
    if pattern.kind == "hanging_piece" and claimed == 1 < play.gained(ply + 1, color) - 1:
        # A piece is captured, but the net gain is only a pawn. So do not call the piece undefended.
        pattern = pattern._replace(kind=UNNAMED[0], clause="")
    if pattern.kind in UNNAMED:
        pattern = _quoted(play, first, pattern, claimed, end)
    return Win(play, first, pattern, pattern.words(play, first), prize, claimed, pawns, end)


def _is_prompt(play: Play, first: int, ply: int) -> bool:
    """Return whether the win of a single pawn at `ply` is direct enough to be reported.

    It must happen on the winner's first move, or soon after a first move that is forcing.
    """
    if ply == first or not play.is_forcing(first):
        return ply == first
    return ply <= first + _PLIES_NAMED and _is_named(play, first, ply, 2)


def _quoted(play: Play, first: int, plain: Pattern, claimed: int, end: int) -> Pattern:
    """Decide how much of a line to quote, if it wins `claimed` pawns without a named tactic."""
    ply = plain.last
    if not _is_named(play, first, ply, 2):
        last = _last_forced(play, first)
        return Pattern(UNNAMED[1], last + 1, (play.moves[last].to_square,), last)
    # If the captured piece is worth much more than the net gain, show what is given in return.
    is_dear = value_at(play.boards[ply], play.moves[ply].to_square) >= claimed + 2
    is_unanswered = play.exchange_ends(ply) == ply + 1 < end <= first + _PLIES_NAMED + 1
    if play.gained(settled := play.settles(ply + 1), play.boards[ply].turn) == claimed:
        end = min(end, settled)  # What is won later is not part of the claim.
    return plain._replace(last=end - 1) if is_dear and is_unanswered else plain


def _is_named(play: Play, first: int, ply: int, plies: int) -> bool:
    """Return whether a sentence may name the move at `ply`.

    It may if the move comes within `plies` of the winner's first, or if the defence is all forced.
    """
    return ply <= first + plies or ply <= _last_forced(play, first)


def _last_forced(play: Play, first: int) -> int:
    """Return the ply of the winner's last move before the defender has a free choice."""
    replies = range(first + 1, min(first + _FORCED_PLIES_NAMED, len(play.moves) - 1), 2)
    return first + 2 * len(list(itertools.takewhile(play.is_forced, replies)))


def _pattern(play: Play, first: int, captures: list[int]) -> tuple[Pattern, int]:
    """Return the tactic, such as a fork, that explains one capture, and that capture's ply."""
    for ply in captures:
        for pattern in patterns_of(play, first, ply):
            is_pawn = value_at(play.boards[ply], play.moves[ply].to_square) == 1
            is_aside = pattern.kind == "hanging_piece" and is_pawn and ply != captures[0]
            if _is_named(play, first, pattern.last, _PLIES_NAMED) and not is_aside:
                return pattern, ply
    ply = captures[0]
    return Pattern(UNNAMED[ply > first], ply, (play.moves[ply].to_square,), ply), ply


def _fits(play: Play, pattern: Pattern, prize: str) -> bool:
    """Return whether the won material, named in `prize`, is a piece that the fork or trap attacks.

    The defender may give up a different piece instead, and naming that piece would mislead. The
    exception is a piece that is given up at once to capture the attacker, so the result is true for
    that case too.
    """
    if (
        pattern.kind not in ("fork", "trapped_piece")
        or play.exchange_ends(pattern.last) > pattern.last + 2
    ):
        return True
    targets = pattern.squares[1:] or pattern.squares
    names = {piece_name(play.boards[pattern.shown], x) for x in targets}
    won = prize.partition(" for ")[0].replace("exchange", "rook").replace("piece", "knight bishop")
    return any(name in won for name in names)


def _prize(play: Play, pattern: Pattern, ply: int, end: int) -> tuple[str, int]:
    """Return words for what the capture at `ply` wins, and its value in pawns.

    A further pawn that is won later in the line is left out.
    """
    color, stop = play.boards[ply].turn, play.exchange_ends(ply)
    if 0 < play.gained(settled := play.settles(stop), color) < play.gained(stop, color) - 1:
        stop = settled  # The defender takes something in return on another square.
    at_once, whole = play.gained(stop, color), play.gained(end, color)
    # For a simple capture, the sentence quotes only that one move, so it claims only what the
    # exchange on that square wins. That does not apply if the other side regains material
    # elsewhere.
    is_plain = pattern.kind in ("hanging_piece", UNNAMED[0]) and 0 < at_once <= whole + 1
    is_enough = is_plain or at_once > 1 and 0 <= whole - at_once <= 1
    trade = Trade.between(play.boards[0], play.boards[stop if is_enough else end], color)
    # If knights and bishops are traded along the way, the net gain may be a bishop although this
    # move captures a knight, or the reverse. The gain is then called "a piece".
    victim = piece_name(play.boards[ply], play.moves[ply].to_square)
    other = {"knight": "the bishop", "bishop": "the knight"}.get(victim)
    prize = trade.gain().replace(other, "a piece") if other else trade.gain()
    is_clear = _fits(play, pattern, prize) and trade.won[chess.PAWN] <= _MOST_PAWNS_NAMED
    return prize if is_clear else "material", trade.balance


def _promotion(play: Play, first: int, end: int) -> Win | None:
    """Return the gain of material if a pawn promotes before the ply `end`.

    The new piece must survive, or the opponent must give up material to capture it.
    """
    plies = range(first, min(end, len(play.moves)), 2)
    if (ply := next((x for x in plies if play.moves[x].promotion), None)) is None:
        return None
    color, pawn, done = play.boards[ply].turn, play.moves[ply].from_square, play.settles(ply + 1)
    if (pawns := play.gained(done, color)) < 2:
        return None
    is_taken = play.square_at(pawn, ply, done) is None
    prize = Trade.between(play.boards[0], play.boards[done], color).gain() if is_taken else ""
    pattern = Pattern("promotion", ply, (pawn,), ply, clause="as the pawn promotes" * is_taken)
    if ply > first + _PLIES_NAMED:
        file = chess.FILE_NAMES[(play.square_at(pawn, ply, first) or pawn) & 7]
        pattern = pattern._replace(last=first, clause=f"as the {file}-pawn then runs through")
        prize, is_taken = "", False
    claimed = pawns if is_taken else 2
    return Win(play, first, pattern, pattern.words(play, first), prize, claimed, pawns, done)


def _captures(play: Play, first: int, end: int) -> list[int]:
    """Return the plies of the captures that win the material, the most profitable first."""
    color = play.boards[first].turn

    def profit(ply: int) -> int:
        """Return the gain from a capture and from the recaptures on the same square."""
        stop, square = min(play.exchange_ends(ply), end), play.moves[ply].to_square
        # A recapture, even a delayed one, is no gain unless it takes more than was given.
        earlier = next(
            (x for x in range(ply - 1, -1, -2) if play.moves[x].to_square == square), ply
        )
        given = (
            play.gained(earlier, color) - play.gained(earlier + 1, color) if earlier < ply else 0
        )
        return play.gained(stop, color) - play.gained(ply, color) - given

    profits = {ply: profit(ply) for ply in range(first, end, 2) if play.takes(ply)}
    best = max(profits.values(), default=0)
    if best <= 0:  # The gain comes from having the last capture of a long exchange.
        return list(profits)[-1:]
    return sorted((x for x in profits if 2 * profits[x] >= best), key=lambda x: -profits[x])
