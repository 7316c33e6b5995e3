"""Calling a game off once the scores show how it will end. Also runs as plain Python."""

from engine.native import Record, inline, record
from engine.search.scores import Score

BLACK_WON, DRAWN, WHITE_WON, UNDECIDED = range(4)


@record
class Adjudicator(Record):
    win_score: Score
    win_plies: int
    draw_score: Score
    draw_plies: int
    draw_from_ply: int
    max_plies: int
    # How long the game, and each run of like scores, has lasted.
    plies: int
    white_winning: int
    black_winning: int
    level: int


@inline
def adjudicate(judge: Adjudicator, white_score: Score) -> int:
    """Take in the score of one more move, and return the result if it is now clear."""
    judge.plies += 1
    judge.white_winning = judge.white_winning + 1 if white_score >= judge.win_score else 0
    judge.black_winning = judge.black_winning + 1 if white_score <= -judge.win_score else 0
    judge.level = judge.level + 1 if abs(white_score) <= judge.draw_score else 0
    if judge.white_winning >= judge.win_plies:
        return WHITE_WON
    if judge.black_winning >= judge.win_plies:
        return BLACK_WON
    dead = judge.level >= judge.draw_plies and judge.plies >= judge.draw_from_ply
    return DRAWN if dead or judge.plies >= judge.max_plies else UNDECIDED
