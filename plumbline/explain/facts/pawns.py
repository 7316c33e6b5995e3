"""Facts about the pawn structure."""

from collections.abc import Iterator

import chess

from plumbline.explain.facts.declaration import ASSET, PAWNS, WEAKNESS, Instance, Role, fact
from plumbline.explain.facts.survey import Side
from plumbline.explain.geometry import (
    ahead_of,
    beside,
    file_of,
    files,
    forward,
    rank_for,
    ranks_for,
    squares_in,
)
from plumbline.explain.words import number

_WINGS = {"queenside": files("abcd"), "kingside": files("efgh")}


def _is_opposed(us: Side, pawn: chess.Square) -> bool:
    return bool(us.enemy.pawns & file_of(pawn) & ahead_of(us.color, pawn))


def _isolanis(us: Side) -> list[chess.Square]:
    on_file = squares_in(us.board.pawns & chess.BB_FILE_D)
    is_lone = len(on_file) == 1 and on_file[0] in us.isolated and on_file[0] not in us.passers
    return on_file if is_lone and rank_for(us.color, on_file[0]) == 4 else []


@fact(
    PAWNS,
    WEAKNESS,
    "{side} has an isolated queen's pawn on {squares}: a target, in return for open lines",
    makes="leaves {side} with an isolated queen's pawn",
    removes="dissolves the isolated queen's pawn",
    role=Role.HEADLINE,
)
def isolated_queens_pawn(us: Side) -> Iterator[Instance]:
    """An isolated pawn that is not passed stands on its fourth rank, and is the only pawn on the
    d-file."""
    if pawns := _isolanis(us):
        yield Instance(pawns)


@fact(
    PAWNS,
    WEAKNESS,
    "{it} {is} isolated",
    makes="leaves {it} isolated",
    removes="gets rid of the isolated {pieces}",
)
def isolated_pawn(us: Side) -> Iterator[Instance]:
    """No pawn of the same side is on a file next to the pawn. It is not passed or doubled, and its
    side has other pawns."""
    others = (*us.passers, *_isolanis(us))
    pawns = [x for x in us.isolated if x not in others and (us.pawns & file_of(x)).bit_count() == 1]
    if pawns and len(us.pawn_squares) > 1:
        yield Instance(pawns, sum(1 if _is_opposed(us, x) else 1.5 for x in pawns))


@fact(
    PAWNS,
    WEAKNESS,
    "{it} are {detail}",
    makes="doubles {side}'s pawns on the {file}-file",
    removes="undoubles the pawns on the {file}-file",
)
def doubled_pawns(us: Side) -> Iterator[Instance]:
    """Two or more of a side's pawns are on one file. The sentence says if they are isolated too."""
    for file in chess.BB_FILES:
        if (us.pawns & file).bit_count() > 1:
            pawns = squares_in(us.pawns & file)
            is_isolated = pawns[0] in us.isolated
            how = {2: "doubled", 3: "tripled"}.get(len(pawns), "on one file")
            degree = (len(pawns) - 1) * (1 + is_isolated)
            yield Instance(pawns, degree, how + " and isolated" * is_isolated)


@fact(
    PAWNS,
    WEAKNESS,
    "{it} {is} backward",
    makes="leaves {it} backward",
    removes="gets rid of the backward {pieces}",
)
def backward_pawn(us: Side) -> Iterator[Instance]:
    """A pawn is backward: the friendly pawns on the adjacent files are all further advanced, and an
    enemy pawn guards the square in front of it. No pawn attacks it or stands ahead of it on its
    file.
    """
    pawns = [
        x
        for x in squares_in(us.pawns & forward(not us.color, us.enemy.pawn_attacks))
        if x not in us.isolated
        and not us.enemy.pawn_attacks >> x & 1
        and not us.pawns & beside(file_of(x)) & ~ahead_of(us.color, x)
        and not us.board.pawns & file_of(x) & ahead_of(us.color, x)
    ]
    if pawns:
        yield Instance(pawns, len(pawns))


@fact(PAWNS, WEAKNESS, "{side} has hanging pawns on {squares}", role=Role.HEADLINE)
def hanging_pawns(us: Side) -> Iterator[Instance]:
    """The side's c- and d-pawns stand abreast on the fourth rank, with no other pawn on those files
    and none of its own on the b- and e-files. Neither is passed."""
    pair = files("cd") & ranks_for(us.color, 4, 4)
    if us.pawns & files("bcde") == pair == us.board.pawns & files("cd") and not set(
        us.passers
    ) & set(pawns := squares_in(pair)):
        yield Instance(pawns)


def _majority(us: Side, wing: str) -> Instance | None:
    pawns, theirs = squares_in(us.pawns & _WINGS[wing]), (us.enemy.pawns & _WINGS[wing]).bit_count()
    is_healthy = len({x & 7 for x in pawns}) == len(pawns) and not {*us.isolated, *us.passers} & {
        *pawns
    }
    if not (is_healthy and len(pawns) > theirs > 0):
        return None
    return Instance(
        pawns, 1, f"{wing} pawn majority, {number(len(pawns))} against {number(theirs)}"
    )


@fact(PAWNS, ASSET, "{side} has a {detail}", makes="gives {side} a {detail}")
def pawn_majority(us: Side) -> Iterator[Instance]:
    """On files a to d, or e to h, the side has more pawns than the enemy, who has at least one.
    None of them is isolated, doubled or passed. The enemy has no such majority."""
    if not any(_majority(us.enemy, wing) for wing in _WINGS):
        yield from filter(None, (_majority(us, wing) for wing in _WINGS))


@fact(
    PAWNS,
    ASSET,
    "{side} has a minority attack, with the {pieces} coming at {detail}",
    makes="pursues the minority attack against {detail}",
    role=Role.HEADLINE,
)
def minority_attack(us: Side) -> Iterator[Instance]:
    """Before the ending, the side has a- and b-pawns but no c-pawn, with the b-pawn on its fourth
    or fifth rank. The enemy has three pawns on those files, with a c-pawn on its third rank. The
    d-pawns are locked on their fourth ranks."""
    enemy = us.enemy
    runner = us.pawns & files("b") & ranks_for(us.color, 4, 5)
    target = enemy.pawns & files("c") & ranks_for(enemy.color, 3, 3)
    is_locked = all(x.pawns & files("d") & ranks_for(x.color, 4, 4) for x in (us, enemy))
    is_minority = us.pawns & files("a") and [
        (x.pawns & files("abc")).bit_count() for x in (us, enemy)
    ] == [2, 3]
    if runner and target and is_locked and is_minority and not us.is_in_ending:
        yield Instance(
            squares_in(runner), 1, chess.square_name(chess.msb(target)), squares_in(target)
        )
