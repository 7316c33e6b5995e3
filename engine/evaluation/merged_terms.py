"""Merged tables, which hold the summed weights of features that are always counted together.

This is only an optimisation: the search fetches one row (a vector of weights) instead of several.
The rows are computed when the weights are loaded. The fitter and `explain` get a list of the
separate features, so they never see a merged table. Each function below lists the slots (cells of
the ordinary tables) that are summed into one row.
"""

import functools
import itertools
from collections.abc import Callable, Sequence

from engine.board.bitboards import edge_distance, file_of, rank_of
from engine.board.pieces import KNIGHT, PAWN
from engine.evaluation import terms
from engine.evaluation.axes import Axis, words
from engine.native import Array, Grid, UInt16, table

Parts = Callable[..., list[int]]

MOST_PARTS = 4
_WHETHER = words("no", "yes")
_TABLES: list["MergedTable"] = []


class MergedTable(Grid):
    """A table in which each entry, called a row, is the sum of several features' weights.

    Every feature in `terms.py` has a number. `parts` takes the coordinates of a row, and returns
    the numbers of the features that the row sums. The rows are numbered after the last feature.
    """

    def __init__(self, axes: Sequence[Axis], parts: Parts) -> None:
        first = _TABLES[-1].first + _TABLES[-1].size if _TABLES else terms.SLOT_COUNT
        super().__init__(first, tuple(x.size for x in axes), tuple(x.lowest for x in axes))
        self.parts = parts
        _TABLES.append(self)


SUPPORT = words("isolated", "backward", "ahead", "supported", "side by side", "both")
ISOLATED, SUPPORTED = 0, 3
PAWN_PATH = words("free", "candidate", "guarded", "opposed", "blocked")
FREE, CANDIDATE, GUARDED, OPPOSED, BLOCKED = range(PAWN_PATH.size)


def _steps(count: int) -> Axis:
    return Axis(count, str)


def _pawn_features(is_doubled: int, path: int, support: int, square: int) -> list[int]:
    """Return the table cells for one pawn: its square, its support and what lies ahead of it."""
    rank, file_pair, opposed = rank_of(square), edge_distance(file_of(square)), path >= OPPOSED
    neighbours = (support != ISOLATED) + (support >= SUPPORTED) + (support > SUPPORTED)
    structure = terms.PAWN_STANDING[square, neighbours, (path != FREE) + opposed]
    parts = [terms.PIECE_SQUARE[PAWN, square], structure]
    if support >= SUPPORTED:
        parts.append(terms.CONNECTED[support - SUPPORTED, opposed, rank])
    else:
        parts.append(terms.WEAK_PAWN[support, opposed, file_pair])
    if is_doubled:
        parts.append(terms.DOUBLED[support == ISOLATED, file_pair])
    elif path in (BLOCKED, CANDIDATE):
        parts.append((terms.BLOCKED_PAWN if path == BLOCKED else terms.CANDIDATE)[rank])
    return parts


def _king_file(is_kings: int, file_pair: int, own: int, enemy: int) -> list[int]:
    """Return the shelter and storm cells for one file near the king, given its pawns' ranks."""
    resistance = (own > 0) + (own > 0 and enemy == own + 1)
    return [terms.SHELTER[is_kings, file_pair, own], terms.STORM[resistance, file_pair, enemy]]


def _square_and_mobility(kind: int, square: int, level: int) -> list[int]:
    place = terms.PIECE_SQUARE[KNIGHT + kind, square]
    return [place, terms.SAFE_MOBILITY[kind, square, level]]


# These are the indices of the bitboards in `EvalState.pawn_maps`. In the argument `cover` below,
# bit `n` is set if the piece's square is in bitboard `n`.
OWN_PAWN_AHEAD, ENEMY_PAWN_AHEAD, HOLE, OUTPOST = range(4)


def _piece_features(
    has_queen: int, kind: int, hits: int, has_special: int, cover: int
) -> list[int]:
    """Return the table cells for a piece's attack on the king zone, its file and its outpost.

    If `has_special` is set, add one more term: a knight can reach an outpost, a bishop is on a long
    diagonal, or a rook defends a rook or queen. A queen has no such term.
    """
    special = [terms.REACHES_OUTPOST, terms.LONG_DIAGONAL, terms.ROOKS_CONNECTED]
    own, enemy = cover >> OWN_PAWN_AHEAD & 1, cover >> ENEMY_PAWN_AHEAD & 1
    file = terms.FILE_AND_HOLE[kind, own, enemy, (cover >> HOLE).bit_count()]
    return [terms.ZONE_ATTACK[has_queen, kind, hits], file, *special[kind : kind + has_special]]


def _bishop_and_pawns(own: int, blocked: int, enemy: int) -> list[int]:
    return [terms.BISHOP_PAWNS[own, blocked], terms.BISHOP_TARGETS[enemy]]


def _safe_checks(has_queen: int, to_move: int, *counts: int) -> list[int]:
    return [terms.SAFE_CHECK[has_queen, to_move, by, count] for by, count in enumerate(counts)]


def _king_attack(has_queen: int, attackers: int, weak: int, pressure: int) -> list[int]:
    level = terms.KING_PRESSURE[has_queen, pressure]
    return [terms.KING_ATTACKERS[has_queen, attackers, weak], level]


def _flights(has_check: int, pattern: int) -> list[int]:
    """Return the table cells for the number and the pattern of the enemy king's flight squares."""
    return [terms.KING_FLIGHTS[has_check, pattern.bit_count()], terms.KING_RING[2, pattern]]


def _flank(has_queen: int, attacks: int, covered: int) -> list[int]:
    return [terms.FLANK_ATTACK[has_queen, attacks], terms.FLANK_DEFENCE[has_queen, covered]]


PAWN_FEATURES = MergedTable(
    [_WHETHER, PAWN_PATH, SUPPORT, terms.PAWN_STANDING.axes[0]], _pawn_features
)
KING_FILE = MergedTable([*terms.SHELTER.axes, terms.STORM.axes[-1]], _king_file)
# The next two tables are read for every piece. Their dimensions cover every possible count, so the
# index needs no clamping.
SQUARE_AND_MOBILITY = MergedTable([*terms.SAFE_MOBILITY.axes[:2], _steps(8)], _square_and_mobility)
PIECE_FEATURES = MergedTable(
    [*terms.ZONE_ATTACK.axes[:2], _steps(10), _WHETHER, _steps(16)], _piece_features
)
BISHOP_AND_PAWNS = MergedTable(
    [*terms.BISHOP_PAWNS.axes, *terms.BISHOP_TARGETS.axes], _bishop_and_pawns
)
SAFE_CHECKS = MergedTable([_WHETHER, _WHETHER, *[terms.SAFE_CHECK.axes[-1]] * 4], _safe_checks)
KING_ATTACK = MergedTable([*terms.KING_ATTACKERS.axes, terms.KING_PRESSURE.axes[-1]], _king_attack)
FLIGHTS = MergedTable([_WHETHER, terms.KING_RING.axes[-1]], _flights)
FLANK = MergedTable([*terms.FLANK_ATTACK.axes, terms.FLANK_DEFENCE.axes[-1]], _flank)

ROW_COUNT = _TABLES[-1].first + _TABLES[-1].size


@functools.cache
def _lists_of_parts() -> list[list[int]]:
    """For each merged entry, list how many table cells it sums, their numbers, and padding."""
    rows = [x.parts(*index) for x in _TABLES for index in itertools.product(*map(range, x.shape))]
    assert max(map(len, rows)) == MOST_PARTS
    return [[len(slots), *slots, *[0] * MOST_PARTS] for slots in rows]


# `PARTS[row - SLOT_COUNT]` holds how many table cells are summed into the merged entry `row`, and
# then the numbers of those cells.
PARTS: Array[Array[UInt16]] = table(
    UInt16,
    (ROW_COUNT - terms.SLOT_COUNT, 1 + MOST_PARTS),
    lambda row, place: _lists_of_parts()[row][place],
)
