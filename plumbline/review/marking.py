"""Decides whether a move is an error, and its mark: inaccuracy, mistake or blunder."""

from typing import NamedTuple

import chess

from engine.driver.report import Variation
from engine.player.prediction import is_common_opening_move
from plumbline.explain.causes import Cause
from plumbline.explain.explainer import Explainer
from plumbline.explain.lines import Play
from plumbline.explain.material import Trade
from plumbline.explain.material import after as position_after
from plumbline.review.scale import Mark, Score, mark_for

# No inaccuracy is reported if the player's score is this low. Every move loses in such a position,
# and the best-scoring move often only delays a loss beyond the search horizon.
# Two other errors are reported only if they cost material worth at least `_PIECE` pawns: a mistake
# in such a lost position, and an inaccuracy after which the opponent's score is still this low.
_LOST, _PIECE = -350, 3
# A move counts as giving away the queen if the net material loss after _QUEEN_PLIES plies is at
# least _QUEEN_NET_LOSS pawns, and the score falls by at least _QUEEN_SCORE_DROP centipawns.
_QUEEN_PLIES, _QUEEN_NET_LOSS, _QUEEN_SCORE_DROP = 6, 5, 150
# Missing a mate in `_MISSED_MATE` moves or fewer is an error, even in a won game. Allowing a mate
# in `_ALLOWED_MATE` moves or fewer is an error, even in a lost game. These two rules do not apply
# if the losing side's score without that mate is `_HOPELESS` or worse (about two queens behind),
# because mate will then come soon in any case.
_MISSED_MATE, _ALLOWED_MATE, _HOPELESS = 2, 3, -1800
_SIMPLE_CAPTURES = ("hanging_piece", "attacked_piece")


class Judgement(NamedTuple):
    mark: Mark
    cause: Cause


def judge(
    board: chess.Board, move: chess.Move, best: Variation, reply: Variation, explainer: Explainer
) -> Judgement | None:
    """Return the severity and the cause of an error, or None for a good move. See `mark_of`."""
    mark = mark_of(board, move, best, reply)
    if mark is None:
        return None
    cause = explainer.cause(board, move, best, reply)
    if cause.kind.removeprefix("missed_") in _SIMPLE_CAPTURES and _takes_only_pawns(board, cause):
        kind = "missed_hanging_pawn" if cause.kind.startswith("missed_") else "hanging_pawn"
        cause = cause._replace(kind=kind)
    if cause.kind == "hanging_pawn" and is_common_opening_move(board, move):
        cause = cause._replace(
            kind="gambit", text="is a known gambit, but gets too little in return"
        )
    return Judgement(mark, cause)


def _takes_only_pawns(board: chess.Board, cause: Cause) -> bool:
    end = Play(board, cause.moves or cause.line).boards[-1]
    trade = Trade.between(board, end, board.turn)
    return {*trade.lost, *trade.won} == {chess.PAWN}


def mark_of(board: chess.Board, move: chess.Move, best: Variation, reply: Variation) -> Mark | None:
    """Return the move's mark, or None if the move is not an error.

    `best` is the search result for `board`, and `reply` is the result after `move`.
    """
    if not move or best.moves[:1] == [move]:
        return None
    # Both scores are from the mover's point of view.
    before, after = Score.found(best, chess.WHITE), Score.found(reply, chess.BLACK)
    mark = mark_for(before, after)
    if mark and _is_playable_opening(board, move, reply, mark):
        return None
    is_lost = before.centipawns <= _LOST and not after.is_mated
    if mark is Mark.BLUNDER or mark is Mark.MISTAKE and not is_lost:
        return mark
    # Winning chances hardly change when one side is far ahead. A coach would still point out some
    # errors there: giving away the queen, and missing or allowing a short mate.
    drop = before.centipawns - after.centipawns
    is_felt = drop >= _QUEEN_SCORE_DROP or after.mates and drop > 1
    if is_felt and _gives_queen(board, move, best, reply):
        return Mark.MISTAKE
    if before.mates and (before.mate or 0) <= _MISSED_MATE and -after.centipawns > _HOPELESS:
        return Mark.INACCURACY
    if after.is_mated and -(after.mate or 0) <= _ALLOWED_MATE and before.centipawns > _HOPELESS:
        return Mark.INACCURACY
    if mark is Mark.MISTAKE or mark and -after.centipawns <= _LOST:
        gains = [Play(board, x).net_gain(board.turn) for x in (best.moves, [move, *reply.moves])]
        return mark if gains[0] - gains[1] >= _PIECE else None
    return mark if before.centipawns > _LOST else None


def _is_playable_opening(
    board: chess.Board, move: chess.Move, reply: Variation, mark: Mark
) -> bool:
    """Return whether to ignore the error because the move is a common opening move.

    An inaccuracy is ignored for any common move. A mistake is ignored only for a one-pawn gambit,
    because a short search undervalues the compensation. Other common moves are still reported,
    since a move that falls into a trap can be common too.
    """
    if mark is Mark.BLUNDER or not is_common_opening_move(board, move):
        return False
    play = Play(board, [move, *reply.moves])
    return mark is Mark.INACCURACY or play.gained(play.settles(2), board.turn) == -1


def _gives_queen(board: chess.Board, move: chess.Move, best: Variation, reply: Variation) -> bool:
    """Return whether the reply takes the queen, and the player gets less than a rook for it."""
    if (
        not reply.moves
        or position_after(board, move).piece_type_at(reply.moves[0].to_square) != chess.QUEEN
    ):
        return False
    plays = Play(board, [move, *reply.moves]), Play(board, best.moves)
    ends = [play.boards[play.settles(_QUEEN_PLIES)] for play in plays]
    played, better = (Trade.between(board, end, board.turn) for end in ends)
    return chess.QUEEN in played.lost and min(better.balance, 0) - played.balance >= _QUEEN_NET_LOSS
