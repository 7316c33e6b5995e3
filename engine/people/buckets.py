"""Functions that turn a score or a pair of squares into an index of a table of weights."""

from engine.board.bitboards import Square, file_of, relative_rank
from engine.board.pieces import Color
from engine.native import inline, outline, sqrt

# Material is put in buckets that begin at 1, 2, 3, 5 and 7 pawns. The last bucket is for a mate.
_MATERIAL_STEPS = (100, 200, 300, 500, 700, 10_000)


@outline
def offset(us: Color, square: Square, base: Square) -> int:
    """Return the files and ranks from `base` to `square`, as one index on a 15 by 15 grid."""
    ranks = relative_rank(us, square) - relative_rank(us, base)
    return 15 * (ranks + 7) + file_of(square) - file_of(base) + 7


@inline
def direction_of(us: Color, origin: Square, target: Square) -> int:
    """Return 0 for a move backwards, 1 for a move sideways, and 2 for a move forwards."""
    ranks = relative_rank(us, target) - relative_rank(us, origin)
    return int(ranks >= 0) + int(ranks > 0)


@outline
def loss_step(centipawns: int) -> int:
    """Return the bucket for a loss of score, which grows with the square root of the loss.

    A loss of 1 centipawn is in bucket 1, and a loss of about 1,400 is in bucket 31.
    """
    return int(sqrt(max(centipawns, 0) * 0.67) + 0.5)


@inline
def coarse_step(centipawns: int) -> int:
    """Put a loss in one of ten buckets. Bucket 1 begins at 10 centipawns, and 9 at about 1,000."""
    return min(loss_step(centipawns) // 3, 9)


@inline
def signed_step(centipawns: int) -> int:
    """Put a loss in one of the buckets 0 to 9, or a gain in one of the buckets 10 to 19."""
    return 10 + coarse_step(centipawns) if centipawns >= 0 else 9 - coarse_step(-centipawns)


@inline
def count_step(count: int) -> int:
    """Return a count's bucket: 0 to 3 each have their own, then 4 to 7 share one, and so on."""
    return min(count, 3 + count // 4)


@outline
def material_step(centipawns: int) -> int:
    step = 0
    for least in _MATERIAL_STEPS:
        step += centipawns >= least
    return step


@inline
def signed_material_step(centipawns: int) -> int:
    return len(_MATERIAL_STEPS) + material_step(centipawns) - material_step(-centipawns)
