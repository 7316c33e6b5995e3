"""The scale of scores, which are in centipawns for the side to move.

Mate scores lie at the two ends of the scale, and tablebase wins and losses lie just inside them.
"""

from typing import TypeAlias

from engine.native import inline

Score: TypeAlias = int

MAX_PLY = 160
MAX_DEPTH = 120

MATE = 32000
INFINITE = MATE + 1
NO_SCORE = MATE + 2
# The range of mate scores is wider than MAX_PLY, because a mate from the TT can be longer than the
# search stack.
MATE_THRESHOLD = MATE - 1000
# A tablebase win, like a mate, scores one point less for each ply from the root.
TABLEBASE_WIN = MATE_THRESHOLD - 1
DECISIVE_THRESHOLD = TABLEBASE_WIN - 1000

# These constants say which kind of bound a score is. They are bit flags: EXACT is UPPER | LOWER.
NO_BOUND, UPPER, LOWER, EXACT = range(4)


@inline
def mate_in(ply: int) -> Score:
    return MATE - ply


@inline
def mated_in(ply: int) -> Score:
    return ply - MATE


@inline
def is_mate(score: Score) -> bool:
    return abs(score) >= MATE_THRESHOLD


@inline
def is_decisive(score: Score) -> bool:
    """Test for a mate or a tablebase result. Such a score is not in centipawns."""
    return abs(score) >= DECISIVE_THRESHOLD


@inline
def is_loss(score: Score) -> bool:
    return score <= -DECISIVE_THRESHOLD


@inline
def plies_to_result(score: Score) -> int:
    """Return the plies to the mate or tablebase position that a decisive score encodes."""
    return (MATE if is_mate(score) else TABLEBASE_WIN) - abs(score)


@inline
def bound_decides(bound: int, score: Score, target: Score) -> bool:
    """Test whether a bounded score proves on which side of `target` the true value lies.

    A score at or above `target` must be a lower bound, and a score below it must be an upper bound.
    An exact score is both.
    """
    return bound & (LOWER if score >= target else UPPER) != 0
