"""Facts about the kings: their shelter and attackers, and their activity in the ending."""

from collections.abc import Iterator

import chess

from plumbline.explain.facts.declaration import ASSET, KINGS, WEAKNESS, Instance, Role, fact
from plumbline.explain.facts.survey import Side
from plumbline.explain.geometry import (
    beside,
    file_of,
    files,
    forward,
    rank_for,
    ranks_for,
    squares_in,
)
from plumbline.explain.words import listed, piece_name

_CENTRE_FILES = files("de")


def _front(us: Side, ranks: int) -> chess.Bitboard:
    """Return the three files nearest to the king, from the king's rank to `ranks` ranks ahead."""
    file, rank = chess.BB_FILES[min(max(us.king & 7, 1), 6)], rank_for(us.color, us.king)
    return (file | beside(file)) & ranks_for(us.color, rank, min(rank + ranks, 8))


def _is_on_wing(us: Side) -> bool:
    return rank_for(us.color, us.king) <= 2 and not _CENTRE_FILES >> us.king & 1


@fact(KINGS, WEAKNESS, "{it} is in check", role=Role.HEADLINE)
def in_check(us: Side) -> Iterator[Instance]:
    """An enemy piece attacks the king."""
    if us.enemy.attacks >> us.king & 1:
        yield Instance([us.king], others=squares_in(us.board.checkers_mask()))


@fact(
    KINGS,
    WEAKNESS,
    "{it} has no pawn cover on the {detail}",
    makes="leaves {side}'s king without pawn cover on the {detail}",
)
def broken_shelter(us: Side) -> Iterator[Instance]:
    """The king's pawn shield has a gap, on the king's file or on two of the three nearest files. A
    file has a gap if it has no friendly pawn on the king's rank or the next two. The king is on a
    wing, on its first two ranks, and the enemy can attack.
    """
    if _is_on_wing(us) and us.enemy.can_attack:
        front = _front(us, 2)
        bare = [x for x in range(8) if front & file_of(x) and not us.pawns & front & file_of(x)]
        if len(bare) > 1 or us.king & 7 in bare:
            names = listed(f"{chess.FILE_NAMES[x]}-" for x in bare) + "file" + "s" * (len(bare) > 1)
            yield Instance([us.king], len(bare) ** 1.5, names)


@fact(KINGS, WEAKNESS, "{it} is stuck in the centre")
def king_in_centre(us: Side) -> Iterator[Instance]:
    """The king is on the d- or e-file, on its first two ranks, with no right to castle, and the
    enemy can attack."""
    is_central = _CENTRE_FILES >> us.king & 1 and rank_for(us.color, us.king) <= 2
    if is_central and us.enemy.can_attack and not us.board.has_castling_rights(us.color):
        yield Instance([us.king], 1 + sum(not us.pawns & files(x) for x in "de") / 2)


@fact(KINGS, WEAKNESS, "{it} has not yet castled")
def uncastled(us: Side) -> Iterator[Instance]:
    """The king is on the d- or e-file with the right to castle. The enemy can attack, has its king
    on a wing, and has at most one knight or bishop on its first rank."""
    if (
        _CENTRE_FILES >> us.king & 1
        and us.board.has_castling_rights(us.color)
        and us.enemy.can_attack
        and _is_on_wing(us.enemy)
        and (us.enemy.minors & ranks_for(not us.color, 1, 1)).bit_count() <= 1
    ):
        yield Instance([us.king], 1 + sum(not us.pawns & files(x) for x in "de") / 2)


@fact(KINGS, WEAKNESS, "{it} is out in the open", makes="draws {side}'s king into the open")
def exposed_king(us: Side) -> Iterator[Instance]:
    """The king is beyond its second rank with at most one of its own pawns next to it, and the
    enemy can attack."""
    cover = us.pawns & chess.BB_KING_ATTACKS[us.king]
    if rank_for(us.color, us.king) > 2 and cover.bit_count() <= 1 and us.enemy.can_attack:
        yield Instance([us.king])


@fact(KINGS, ASSET, "{it} bear down on {enemy}'s king")
def king_attack(us: Side) -> Iterator[Instance]:
    """Two or more pieces attack squares next to the enemy king, and their side has a queen or at
    least a rook and two other pieces."""
    ring = chess.BB_KING_ATTACKS[us.enemy.king]
    attackers = us.king_attackers
    if len(attackers) >= 2 and (us.queens or us.rooks and us.pieces.bit_count() >= 3):
        enemy = us.enemy
        weak = ring & us.attacks & ~(enemy.pawn_attacks | enemy.attacks_of(enemy.pieces))
        has_queen = any(us.queens >> x & 1 for x in attackers)
        degree = (len(attackers) - 1 + weak.bit_count() / 2) * (1 + has_queen)
        yield Instance(attackers, degree, others=[enemy.king])


@fact(KINGS, WEAKNESS, "{it} is open to checks from the {detail}")
def open_to_checks(us: Side) -> Iterator[Instance]:
    """The king cannot castle, and the enemy has a queen. Enemy pieces can check from two or more
    empty squares that the king's side does not guard."""
    board, enemy = us.board, us.enemy
    if not enemy.queens or us.is_any_check or board.has_castling_rights(us.color):
        return
    checks = {}
    for square in enemy.attacks_from:
        if (reach := enemy.safe_squares(square) & ~(us.attacks | board.occupied)) and (
            found := reach & _checking_squares(board, square, us.king)
        ):
            checks[square] = found.bit_count()
    if sum(checks.values()) >= 2:
        names = listed(dict.fromkeys(piece_name(board, x) for x in checks))
        yield Instance([us.king], len(checks), names, list(checks))


def _checking_squares(board: chess.Board, piece: chess.Square, king: chess.Square) -> int:
    stand_in = chess.BaseBoard(None)
    stand_in.set_piece_at(king, board.piece_at(piece))
    stand_in.occupied = board.occupied
    return stand_in.attacks_mask(king)


@fact(
    KINGS,
    ASSET,
    "{it} {is} advancing on {enemy}'s king",
    makes="advances the pawn storm against {enemy}'s king",
)
def pawn_storm(us: Side) -> Iterator[Instance]:
    """The side's pawns are storming the enemy king, which is on a wing. On the three files nearest
    that king, two unblocked pawns have reached their fourth rank, or one has gone further. The side
    can attack, and the kings are three or more files apart.
    """
    enemy = us.enemy
    if us.can_attack and _is_on_wing(enemy) and abs((us.king & 7) - (enemy.king & 7)) >= 3:
        free = us.pawns & _front(enemy, 7) & ~forward(enemy.color, us.board.pawns)
        pawns = squares_in(free & ranks_for(us.color, 4, 6))
        if (degree := sum(rank_for(us.color, x) - 3 for x in pawns)) >= 2:
            yield Instance(pawns, degree, others=[enemy.king])


def steps_into_play(color: chess.Color, king: chess.Square) -> int:
    """Return a measure of how active a king is in an ending. Higher is more active.

    It is the king's rank, capped at 6, plus its distance from the nearer side edge, capped at 2.
    """
    return min(rank_for(color, king), 6) + min(king & 7, 7 - (king & 7), 2)


@fact(KINGS, ASSET, "{it} is more active than {enemy}'s on {detail}")
def active_king(us: Side) -> Iterator[Instance]:
    """In an ending with pawns, the king is more active than the enemy king by two or more points,
    and has left its first rank. A king scores its rank (at most 6) plus its distance in files from
    the edge (at most 2).
    """
    if (
        us.is_in_ending
        and us.board.pawns
        and rank_for(us.color, us.king) > 1
        and (
            lead := steps_into_play(us.color, us.king)
            - steps_into_play(not us.color, us.enemy.king)
        )
        >= 2
    ):
        yield Instance([us.king], lead, chess.square_name(us.enemy.king), [us.enemy.king])


@fact(
    KINGS,
    ASSET,
    "{it} cuts {enemy}'s king off from the passed pawn on {detail}",
    makes="cuts the king off from the passed pawn",
)
def king_cut_off(us: Side) -> Iterator[Instance]:
    """In an ending, a rook cuts the enemy king off from a friendly passed pawn that has reached its
    fourth rank. The rook is alone on a file between them, and is not attacked.
    """
    king = us.enemy.king
    for rook in squares_in(us.rooks & ~us.enemy.attacks if us.is_in_ending else 0):
        for pawn in us.passers if us.board.occupied & file_of(rook) == 1 << rook else ():
            is_between = min(king & 7, pawn & 7) < rook & 7 < max(king & 7, pawn & 7)
            if is_between and rank_for(us.color, pawn) >= 4:
                yield Instance([rook], 1, chess.square_name(pawn), [king, pawn])
                return
