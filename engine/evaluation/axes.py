"""The axes (dimensions) of the evaluation's weight tables, with a label for each index."""

import math
from collections.abc import Callable
from typing import NamedTuple

import chess


class Axis(NamedTuple):
    """One dimension of a table of weights. `label` describes an index in words."""

    size: int
    label: Callable[[int], str]
    # If `lowest` is set, it is the value that index 0 stands for. A value that is too low or too
    # high for the axis is then clamped to the first or last index.
    lowest: int | None = None
    is_count: bool = False  # If true, the fitter expects adjacent indices to have similar weights.


def words(*labels: str) -> Axis:
    """Return a table dimension with one index for each label."""
    return Axis(len(labels), labels.__getitem__)


def up_to(most: int, pattern: str) -> Axis:
    """Return a table dimension for a count from 0 to `most`. Larger counts are clamped."""
    return Axis(most + 1, pattern.format, lowest=0, is_count=True)


def either_way(most: int, what: str) -> Axis:
    """Return a table dimension for a difference from `-most` to `most`."""
    return Axis(2 * most + 1, lambda step: f"{step - most:+} {what}" if step != most else "", -most)


PIECE_NAMES = ("pawn", "knight", "bishop", "rook", "queen", "king")
# The eight squares around a piece, in the order of their bits in a `PATTERN` index.
_AROUND = (
    "behind left",
    "behind",
    "behind right",
    "left",
    "right",
    "ahead left",
    "ahead",
    "ahead right",
)


def names_in(names: tuple[str, ...], bits: int) -> str:
    """Join the names whose bits are set in `bits`."""
    return " and ".join(name for index, name in enumerate(names) if bits >> index & 1)


def piece_on_square(step: int) -> str:
    return f"{PIECE_NAMES[step >> 6]} on {chess.SQUARE_NAMES[step & 63]}"


def split_own_pair(step: int) -> tuple[int, int]:
    """Decode an index of the table `own_pair`, which has a cell for any two pieces of one side.

    Each piece is returned as `64 * piece_type + square`, and the lower number comes first.
    """
    high = (1 + math.isqrt(1 + 8 * step)) // 2
    return step - math.comb(high, 2), high


def two_pieces(step: int) -> str:
    return " and ".join(map(piece_on_square, split_own_pair(step)))


def pawn_rank(which: str, ranks: int) -> Axis:
    """Return a table dimension that is indexed by a pawn's rank.

    `which` names the pawn in the labels, such as "inner pawn". No pawn can stand on the first rank,
    so index 0 means that the pawn is missing.
    """
    return Axis(ranks, lambda rank: f"{which} on rank {rank + 1}" if rank else f"no {which}")


PIECE_ON_SQUARE = Axis(6 * 64, piece_on_square)
PIECE = words(*PIECE_NAMES)
NON_KING = words(*PIECE_NAMES[:5])
NON_PAWN_PIECE = words(*PIECE_NAMES[1:5])
SQUARE = Axis(64, lambda square: chess.SQUARE_NAMES[square])
RANK = Axis(8, lambda rank: f"rank {rank + 1}")
FILE_PAIR = words("a or h file", "b or g file", "c or f file", "d or e file")
OFFSET = Axis(15 * 8, lambda step: f"{step // 8 - 7:+} ranks and {step % 8} files away")
PATTERN = Axis(256, lambda bits: names_in(_AROUND, bits) or "none")
ATTACKERS = Axis(
    32, lambda bits: "by " + names_in(("pawn", "minor", "rook", "queen", "king"), bits)
)
FILES = Axis(256, lambda bits: names_in(tuple(chess.FILE_NAMES), bits) or "none")
SLIDER = words(*PIECE_NAMES[2:5])
TO_MOVE = words("waiting", "to move")
QUEEN = words("attacker has no queen", "attacker has a queen")
OPPOSED = words("open file", "opposed")
PAWNS = up_to(8, "{} own pawns")
ENEMY_PAWNS = up_to(8, "{} enemy pawns")
