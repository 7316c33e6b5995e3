"""Facts about the files and ranks that rooks hold."""

from collections.abc import Iterator

import chess

from plumbline.explain.facts.declaration import ACTIVITY, ASSET, Instance, fact
from plumbline.explain.facts.survey import Side
from plumbline.explain.geometry import ahead_of, file_of, rank_for, ranks_for, squares_in

_PAWNS_FOR_FILES = 6


def _on_files(us: Side, is_open: bool) -> Iterator[list[chess.Square]]:
    for file in chess.BB_FILES if us.board.pawns.bit_count() >= _PAWNS_FOR_FILES else ():
        if us.rooks & file and not us.pawns & file and is_open != bool(us.enemy.pawns & file):
            yield squares_in(us.rooks & file)


@fact(
    ACTIVITY,
    ASSET,
    "{it} {is} on the open {file}-file",
    makes="{detail} the open {file}-file",
    name="the open {file}-file",
)
def open_file(us: Side) -> Iterator[Instance]:
    """A rook is on a file with no pawn, the enemy has fewer rooks there, and six or more pawns are
    on the board."""
    for rooks in _on_files(us, is_open=True):
        if (lead := len(rooks) - (us.enemy.rooks & file_of(rooks[0])).bit_count()) > 0:
            yield Instance(rooks, lead, "takes" if len(rooks) == 1 else "doubles rooks on")


@fact(
    ACTIVITY,
    ASSET,
    "{it} {is} on the half-open {file}-file",
    makes="{detail} the half-open {file}-file",
)
def half_open_file(us: Side) -> Iterator[Instance]:
    """A rook is on a half-open file: the file has no friendly pawn, and has an enemy pawn ahead of
    the rook. Six or more pawns are on the board.
    """
    for rooks in _on_files(us, is_open=False):
        if all(us.enemy.pawns & file_of(x) & ahead_of(us.color, x) for x in rooks):
            yield Instance(rooks, len(rooks), "takes" if len(rooks) == 1 else "doubles rooks on")


@fact(
    ACTIVITY,
    ASSET,
    "{it} {has} reached the seventh rank",
    makes="brings a rook to the seventh rank",
    removes="removes the rook from the seventh rank",
    name="the seventh rank",
)
def seventh_rank(us: Side) -> Iterator[Instance]:
    """A rook is on its seventh rank, with enemy pawns on that rank or the enemy king behind it."""
    seventh = ranks_for(us.color, 7, 7)
    if (us.enemy.pawns & seventh or rank_for(us.color, us.enemy.king) == 8) and (
        rooks := squares_in(us.rooks & seventh)
    ):
        yield Instance(rooks, len(rooks) ** 1.5)
