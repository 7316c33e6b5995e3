"""How a training game starts, what is kept of it and when it is called off, whoever plays it."""

import random
from collections.abc import Iterable

import chess

from engine.search.adjudication import Adjudicator
from tuning.data import samples
from tuning.random_openings import random_opening

OPENING_PLIES = (4, 10)
# An opening more lopsided than this teaches little, so its game yields no positions.
FAIR_START = 400
WIN_SCORE = 1000


def opening(seed: int, game: int, chess960_share: float) -> chess.Board:
    """The start of one game: a function of its number, so that any worker may play it."""
    rng = random.Random(f"{seed}/{game}")
    chess960 = rng.random() < chess960_share
    return random_opening(rng, rng.randint(*OPENING_PLIES), chess960)


def adjudicator() -> Adjudicator:
    """Loose, so that the data has its share of endings."""
    return Adjudicator(
        win_score=WIN_SCORE,
        win_plies=4,
        draw_score=8,
        draw_plies=12,
        draw_from_ply=70,
        max_plies=400,
    )


def is_worth_keeping(board: chess.Board, best: chess.Move, score: int) -> bool:
    return abs(score) < WIN_SCORE and samples.is_quiet(board, best)


def records_of(start: chess.Board, played: Iterable[tuple[chess.Move, int]], result: int) -> bytes:
    """From each move with the score, for White, of the position that it was played in."""
    board, records = start.copy(stack=False), bytearray()
    for move, score in played:
        if is_worth_keeping(board, move, score):
            records += samples.pack(board, score, result)
        board.push(move)
    return bytes(records)
