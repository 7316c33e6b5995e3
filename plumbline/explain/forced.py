"""Check that a gain of material is forced.

A search's line shows the best defence overall, which often gives up more material than it has to.
So a second search, which counts only material, defends against the winner's first move. The
explanation then claims the smaller of the two gains.
"""

import operator
import re

import chess

from engine.board.exchange import TEXTBOOK_VALUES
from engine.driver.limits import Limits
from plumbline.explain.lines import Play
from plumbline.explain.material import Trade, move_gain, piece_counts
from plumbline.explain.probes import Probes
from plumbline.explain.tactics import UNNAMED, Win, win_in

THOROUGH, QUICK = Limits(depth=8, nodes=5_000), Limits(depth=4, nodes=1_500)
# The material-only search is too short to verify a pawn race. So a promotion counts as forced if
# the line's score is at least this many centipawns.
_CLEARLY_BETTER = 120
# The material-only search may find a defence that loses less. The explanation lists the pieces of
# that smaller gain only if at most this many are won and lost. Otherwise it says "material".
_MOST_PIECES = 3
_HALF_A_PAWN = 50
# If the first move simply captures material worth this many pawns, the gain is clearly forced, so
# the material-only search is skipped.
_PIECE = 3


def forced_win(
    probes: Probes, play: Play, color: chess.Color, score: int, limits: Limits = THOROUGH
) -> Win | None:
    """Return the material that `color` wins against any defence.

    `score` is the line's score for `color`.
    """
    if not (win := win_in(play, color)):
        return None
    first = int(play.boards[0].turn != color)
    if not win.prize:
        return win if score >= _CLEARLY_BETTER else None
    if (limits is QUICK or win.claimed >= _PIECE) and _takes_at_once(win, first):
        return win
    defence = probes.material_line(play.boards[first + 1], limits)
    if (defence.mate or 0) < 0:
        return win
    stubborn = play.branch(first + 1, defence.moves)
    trade = Trade.between(play.boards[0], _scored_position(stubborn, color, -defence.score), color)
    # A defence that loses as much in pawns alone still refutes a claim to win a piece.
    keeps_pieces = set(trade.won) == {chess.PAWN} and not re.fullmatch(r"\w+ pawns?", win.prize)
    if trade.balance >= win.claimed + keeps_pieces:
        return win
    if trade.balance <= 0:
        return None
    # If the first exchange wins as much as can be forced, the rest of the line is not needed.
    at_once = win_in(play.branch(play.exchange_ends(first), []), color)
    is_enough = at_once and at_once.claimed == trade.balance and win.pattern.kind in UNNAMED
    return at_once if is_enough else _lesser_win(win, trade)


def _takes_at_once(win: Win, first: int) -> bool:
    """Return whether the first move wins the claimed material, and at most a pawn is lost later."""
    play, color = win.play, win.play.boards[first].turn
    gain = play.gained(first, color) + move_gain(play.boards[first], play.moves[first])
    return win.pattern.last == first and min(gain, play.net_gain(color) + 1) >= win.claimed


def _scored_position(play: Play, color: chess.Color, score: int) -> chess.Board:
    """Return the last position of the line whose material balance matches the search's score.

    A line may end in the middle of an exchange, since it omits the moves of the quiescence search.
    In an ending that the engine knows to be drawn or won, no position matches, and the final
    position is returned.
    """
    for board in reversed(play.boards[2:]):
        counts = map(operator.sub, piece_counts(board, color), piece_counts(board, not color))
        if abs(sum(map(operator.mul, counts, TEXTBOOK_VALUES)) - score) < _HALF_A_PAWN:
            return board
    return play.boards[-1]


def _lesser_win(win: Win, trade: Trade) -> Win:
    """Describe the smaller gain (`trade`) that remains against the defence that loses least.

    That defence may be so bad in other ways that nobody would play it. So if it loses only pawns
    while the original line loses a piece, naming either gain would mislead, and the sentence says
    "wins material". It also says so when the gain would be a list of several pieces.
    """
    pieces, prize = trade.won.total() - trade.won[chess.PAWN], "material"
    if (trade.won + trade.lost).total() <= _MOST_PIECES:
        if pieces == 1:
            prize = "at least " + re.sub("the (knight|bishop)", "a piece", trade.gain())
        elif not pieces and re.fullmatch(r"\w+ pawns", win.prize):
            prize = trade.gain()
    return win._replace(prize=prize, pawns=trade.balance, claimed=trade.balance)
