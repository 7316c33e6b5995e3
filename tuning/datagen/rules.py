"""The rules of a training game: when it is adjudicated, and which of its positions are kept."""

from collections.abc import Iterable

import chess

from engine.search.adjudication import Adjudicator
from tuning.data import samples

# A game yields no positions if its first score is beyond this many centipawns, because a very
# unbalanced opening teaches little.
FAIR_START = 400
WIN_SCORE = 1000
# This lower threshold for a win applies when positions are sampled from inside the search tree. The
# search visits unbalanced positions anyway, so a won game need not go on to supply them.
SAMPLED_WIN_SCORE = 400
MAX_PLIES = 400


def adjudicator(win_score: int = WIN_SCORE, max_plies: int = MAX_PLIES) -> Adjudicator:
    """Return an adjudicator that ends games late, so that the data contains enough endgames."""
    return Adjudicator(
        win_score=win_score,
        win_plies=4,
        draw_score=8,
        draw_plies=12,
        draw_from_ply=70,
        max_plies=max_plies,
    )


def is_worth_keeping(board: chess.Board, best: chess.Move, score: int) -> bool:
    return abs(score) < WIN_SCORE and samples.is_quiet(board, best)


def records_of(start: chess.Board, played: Iterable[tuple[chess.Move, int]], result: int) -> bytes:
    """Pack a game's quiet positions.

    `played` holds each move, together with White's score of the position before that move.
    """
    board, records = start.copy(stack=False), bytearray()
    for move, score in played:
        if is_worth_keeping(board, move, score):
            records += samples.pack(board, score, result)
        board.push(move)
    return bytes(records)
