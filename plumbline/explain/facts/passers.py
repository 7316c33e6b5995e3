"""Facts about passed pawns."""

from collections.abc import Iterator

import chess

from plumbline.explain.facts.declaration import ASSET, PASSERS, Instance, fact
from plumbline.explain.facts.survey import Side
from plumbline.explain.geometry import (
    ahead_of,
    file_of,
    forward,
    queening_square,
    rank_for,
    squares_in,
)
from plumbline.explain.words import number


def _passer(us: Side, pawns: list[chess.Square]) -> Instance:
    """Return the instance for these passed pawns.

    A pawn's value roughly doubles with each rank beyond the middle of the board. It is reduced if
    the enemy can win the pawn.
    """
    degree = sum(
        0.2 + 2.0 ** (rank_for(us.color, x) - 5) / (1 + 2 * (x in us.stakes)) for x in pawns
    )
    steps = 8 - rank_for(us.color, pawns[0])
    near = f", {number(steps)} step{'s' * (steps > 1)} from queening" * (steps <= 2)
    return Instance(pawns, degree, near)


def _is_unstoppable(us: Side, pawn: chess.Square) -> bool:
    steps = min(8 - rank_for(us.color, pawn), 5)
    way = chess.square_distance(us.enemy.king, queening_square(us.color, pawn))
    is_clear = not us.board.occupied & file_of(pawn) & ahead_of(us.color, pawn)
    return not us.enemy.pieces and is_clear and way - (us.board.turn != us.color) > steps


def _is_connected(us: Side, pawn: chess.Square) -> bool:
    return any(chess.square_distance(x, pawn) == 1 for x in us.passers)


def _sort_of_passer(us: Side, pawn: chess.Square) -> str:
    if _is_unstoppable(us, pawn):
        return "unstoppable"
    if _is_connected(us, pawn):
        return "connected"
    if forward(us.color, 1 << pawn) & us.enemy.all:
        return "blockaded"
    return "protected" if us.pawn_attacks >> pawn & 1 else "plain"


def _passers(us: Side, sort: str) -> list[chess.Square]:
    return [x for x in us.passers if _sort_of_passer(us, x) == sort]


@fact(PASSERS, ASSET, "{it} is passed, and {enemy}'s king is outside its square")
def runaway_pawn(us: Side) -> Iterator[Instance]:
    """A passed pawn has a clear path, and the enemy king is too far away to catch it, allowing for
    who is to move. The enemy has only king and pawns."""
    return (_passer(us, [x]) for x in _passers(us, "unstoppable"))


@fact(
    PASSERS,
    ASSET,
    "{it} are passed and connected",
    makes="gives {side} connected passed pawns",
    removes="breaks up the connected passed pawns",
)
def connected_passers(us: Side) -> Iterator[Instance]:
    """Two passed pawns are on adjacent files, at most one rank apart."""
    if _passers(us, "connected"):
        yield _passer(us, [x for x in us.passers if _is_connected(us, x)])


@fact(PASSERS, ASSET, "{it} is passed, though blockaded")
def blockaded_passer(us: Side) -> Iterator[Instance]:
    """An enemy piece stands on the square in front of a passed pawn."""
    return (_passer(us, [x]) for x in _passers(us, "blockaded"))


@fact(
    PASSERS,
    ASSET,
    "{side} has a protected passed pawn on {squares}{detail}",
    makes="gives {side} a protected passed pawn on {squares}",
)
def protected_passer(us: Side) -> Iterator[Instance]:
    """Another pawn defends a passed pawn."""
    return (_passer(us, [x]) for x in _passers(us, "protected"))


@fact(
    PASSERS,
    ASSET,
    "{side} has a passed pawn on {squares}{detail}",
    makes="gives {side} a passed pawn on {squares}",
    removes="eliminates the passed pawn on {squares}",
    name="the passed pawn",
)
def passed_pawn(us: Side) -> Iterator[Instance]:
    """A pawn is passed: no pawn is ahead of it on its file, and no enemy pawn is ahead of it on an
    adjacent file. This kind is used only if the pawn is not a runaway, connected, blockaded or
    protected passer, which are tested in that order.
    """
    return (_passer(us, [x]) for x in _passers(us, "plain"))


@fact(
    PASSERS,
    ASSET,
    "{it} stands behind the passed pawn on {detail}",
    makes="puts the rook behind the passed pawn on {detail}",
)
def rook_behind_passer(us: Side) -> Iterator[Instance]:
    """A rook is behind either side's passed pawn with nothing between them, and the pawn has
    reached its fourth rank."""
    for owner in (us, us.enemy):
        for pawn in owner.passers:
            rear = us.rooks & file_of(pawn) & ~ahead_of(owner.color, pawn)
            for rook in squares_in(rear if rank_for(owner.color, pawn) >= 4 else 0):
                if us.attacks_from[rook] >> pawn & 1:
                    yield Instance([rook], 1, chess.square_name(pawn), [pawn])
