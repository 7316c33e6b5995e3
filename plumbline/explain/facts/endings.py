"""Facts about well-known endings.

A fact that claims a result is defined narrowly, so that the claim is true.
"""

from collections.abc import Iterator

import chess

from engine.evaluation.king_and_pawn import solution
from plumbline.explain.facts.declaration import ASSET, ENDINGS, WEAKNESS, Instance, Role, fact
from plumbline.explain.facts.survey import Side
from plumbline.explain.geometry import (
    beside,
    file_of,
    files,
    forward,
    queening_square,
    rank_for,
    ranks_for,
    shade_of,
    squares_in,
)


def _is_bare(us: Side) -> bool:
    return not us.pieces and not us.pawns


def _is_in_line(us: Side) -> bool:
    """Return whether the king and rook share a file or a rank, which may allow a pin or skewer."""
    return bool(us.rooks & (file_of(us.king) | chess.BB_RANKS[us.king >> 3]))


def _rook_and_pawn(us: Side) -> bool:
    enemy = us.enemy
    has_rooks = us.pieces == us.rooks and enemy.pieces == enemy.rooks
    counts = [x.bit_count() for x in (us.rooks, us.pawns, enemy.rooks, enemy.pawns)]
    return has_rooks and counts == [1, 1, 1, 0]


@fact(
    ENDINGS,
    ASSET,
    "this is the Lucena position, which {side} wins by building a bridge",
    "reaches the Lucena position",
    role=Role.KNOWN_RESULT,
)
def lucena(us: Side) -> Iterator[Instance]:
    """The side has rook and pawn against rook. The pawn is on its seventh rank and is not a rook's
    pawn, the king is on the queening square, and the rook is in its own half, on a file between the
    pawn and the enemy king. If the enemy is to move, its king is three or more files from the pawn.
    Neither rook is attacked, and no king is in check."""
    if _rook_and_pawn(us) and not us.enemy.attacks & (us.rooks | 1 << us.king):
        pawn, rook, king = chess.msb(us.pawns), chess.msb(us.rooks), us.enemy.king
        is_ready = forward(us.color, us.pawns & files("bcdefg")) & ranks_for(us.color, 8, 8)
        is_cut_off = min(pawn & 7, king & 7) < rook & 7 < max(pawn & 7, king & 7)
        # If the defender is to move and its king is within two files of the pawn, it may draw by
        # checking from the side. So no win is claimed.
        if us.board.turn != us.color and abs((king & 7) - (pawn & 7)) < 3:
            return
        is_safe = rank_for(us.color, rook) <= 4 and not us.attacks & us.enemy.all
        if is_ready >> us.king & 1 and is_cut_off and is_safe:
            yield Instance([pawn, us.king, rook])


@fact(
    ENDINGS,
    ASSET,
    "this is Philidor's position, which {side} draws by holding the third rank",
    "reaches Philidor's position",
    role=Role.KNOWN_RESULT,
)
def philidor(us: Side) -> Iterator[Instance]:
    """The side defends with a rook against rook and pawn. Its king is on the pawn's file, on its
    first two ranks, and its rook is on the third. The pawn and the enemy king have not reached that
    rank. No king is in check, and neither rook is attacked or shares a file or rank with its own
    king."""
    enemy = us.enemy
    if _rook_and_pawn(enemy) and not enemy.attacks & us.all:
        pawn, third = chess.msb(enemy.pawns), ranks_for(us.color, 3, 3)
        is_in_front = (file_of(pawn) & ranks_for(us.color, 1, 2)) >> us.king & 1
        is_held_back = not (enemy.pawns | 1 << enemy.king) & ranks_for(us.color, 1, 3)
        is_safe = not us.attacks & (enemy.rooks | 1 << enemy.king)
        is_apart = not (_is_in_line(us) or _is_in_line(enemy))
        if is_in_front and us.rooks & third and is_held_back and is_safe and is_apart:
            yield Instance([us.king, chess.msb(us.rooks)], others=[pawn])


def _is_king_and_pawn(us: Side) -> bool:
    return not us.pieces and len(us.pawn_squares) == 1 and _is_bare(us.enemy)


def _pawn_wins(us: Side, turn: chess.Color) -> bool:
    squares = (us.pawn_squares[0], us.king, us.enemy.king)
    seen = squares if us.color == chess.WHITE else tuple(map(chess.square_mirror, squares))
    return bool(solution()[int(turn != us.color), *seen])


def _key_squares(us: Side) -> chess.Bitboard:
    pawn = us.pawn_squares[0]
    file, rank = file_of(pawn), rank_for(us.color, pawn)
    if file & files("ah"):
        return beside(file) & ranks_for(us.color, 7, 8)
    first, last = (rank + 2, rank + 2) if rank <= 4 else (min(rank + 1, 7), min(rank + 2, 8))
    return (file | beside(file)) & ranks_for(us.color, first, last) & ~us.pawns


@fact(
    ENDINGS,
    ASSET,
    "{it} is on a key square of the pawn, which wins",
    "takes a key square",
    role=Role.KNOWN_RESULT,
)
def key_square(us: Side) -> Iterator[Instance]:
    """King and pawn win against king, and the stronger king stands on a key square. The key squares
    are on the pawn's file and the adjacent files, two ranks ahead of the pawn. For a pawn on its
    fifth or sixth rank they are one or two ranks ahead, and for a pawn on its seventh they are on
    the last two ranks. For a rook's pawn they are the last two squares of the adjacent file.
    """
    if _is_king_and_pawn(us) and _key_squares(us) >> us.king & 1 and _pawn_wins(us, us.board.turn):
        yield Instance([us.king], others=us.pawn_squares)


@fact(
    ENDINGS,
    ASSET,
    "{side}'s king and pawn win: the {pieces} cannot be stopped",
    role=Role.KNOWN_RESULT,
)
def pawn_wins(us: Side) -> Iterator[Instance]:
    """King and pawn win against king with best play, and the king is not yet on a key square."""
    if (
        _is_king_and_pawn(us)
        and _pawn_wins(us, us.board.turn)
        and not _key_squares(us) >> us.king & 1
    ):
        yield Instance(us.pawn_squares)


@fact(ENDINGS, ASSET, "{it} holds the draw against king and pawn", role=Role.KNOWN_RESULT)
def pawn_draws(us: Side) -> Iterator[Instance]:
    """The side's lone king draws against king and pawn with best play."""
    if _is_king_and_pawn(us.enemy) and not _pawn_wins(us.enemy, us.board.turn):
        yield Instance([us.king], others=us.enemy.pawn_squares)


@fact(
    ENDINGS,
    ASSET,
    "{it} has the opposition",
    "takes the opposition",
    role=Role.HEADLINE,
    name="the opposition",
)
def opposition(us: Side) -> Iterator[Instance]:
    """The side has the opposition in a pawn ending: the kings are on one file or rank with one
    square between them, and the enemy is to move. If there is only one pawn, the result must depend
    on who is to move. If there are more, the enemy must have no pawn move.
    """
    board, enemy = us.board, us.enemy
    if us.pieces or enemy.pieces or not board.pawns or board.turn == us.color or board.is_check():
        return
    if abs(us.king - enemy.king) not in (2, 16) or chess.square_distance(us.king, enemy.king) != 2:
        return
    if board.pawns.bit_count() == 1:
        owner = us if us.pawns else enemy
        matters = _pawn_wins(owner, not owner.color) and not _pawn_wins(owner, owner.color)
    else:
        matters = not any(board.generate_legal_moves(board.pawns))
    if matters:
        yield Instance([us.king], others=[enemy.king])


@fact(
    ENDINGS,
    WEAKNESS,
    "{it} is the wrong one for the rook's pawn, so the king in the corner draws",
    role=Role.KNOWN_RESULT,
)
def wrong_bishop(us: Side) -> Iterator[Instance]:
    """The side has a bishop and pawns on one rook's file against a bare king. The bishop does not
    control the queening square, and the enemy king is on that square or next to it."""
    is_rooks_pawn = us.pawns and any(not us.pawns & ~files(x) for x in "ah")
    if is_rooks_pawn and _is_bare(us.enemy) and us.pieces.bit_count() == 1 and us.bishops:
        corner = queening_square(us.color, us.pawn_squares[0])
        if not us.bishops & shade_of(corner) and chess.square_distance(us.enemy.king, corner) <= 1:
            yield Instance(squares_in(us.bishops), others=[*us.pawn_squares, corner])


@fact(
    ENDINGS,
    ASSET,
    "the bishops are of opposite colours, which helps {side} to defend",
    "reaches an ending of opposite bishops",
    role=Role.DRAWISH,
)
def opposite_bishops(us: Side) -> Iterator[Instance]:
    """Each side has one bishop and no other piece, on opposite colours, and this side is one or two
    pawns down."""
    bishops = us.board.bishops
    is_pure = us.pieces == us.bishops and us.enemy.pieces == us.enemy.bishops
    is_opposite = bishops.bit_count() == 2 and (bishops & chess.BB_DARK_SQUARES).bit_count() == 1
    if (
        is_pure
        and is_opposite
        and us.bishops.bit_count() == 1
        and 1 <= len(us.enemy.pawn_squares) - len(us.pawn_squares) <= 2
    ):
        yield Instance(squares_in(bishops))


@fact(ENDINGS, WEAKNESS, "{side} has no pawn left to promote{detail}", role=Role.DRAWISH)
def no_pawns_left(us: Side) -> Iterator[Instance]:
    """The side is ahead in pieces but has no pawns, so winning is hard. Its lead is at most a minor
    piece, or it has only two knights. The explanation also says if its pieces cannot force mate on
    a bare king.
    """
    is_two_knights = us.pieces == us.knights and us.knights.bit_count() == 2
    lead = us.force - us.enemy.force
    if not us.pawns and lead > 0 and (lead <= 3 or is_two_knights):
        is_too_little = us.force == 3 or is_two_knights
        yield Instance(
            squares_in(us.pieces),
            1,
            ", and too little to force mate on a bare king" * is_too_little,
        )


@fact(ENDINGS, ASSET, "{side} has enough to force mate on the bare king", role=Role.KNOWN_RESULT)
def mating_force(us: Side) -> Iterator[Instance]:
    """Against a bare king, the side has a queen, a rook, bishops on both colours, or a bishop and a
    knight. The bare king is not stalemated and attacks none of them."""
    has_pair = us.bishops & chess.BB_DARK_SQUARES and us.bishops & chess.BB_LIGHT_SQUARES
    is_enough = us.queens or us.rooks or has_pair or us.bishops and us.knights
    if (
        is_enough
        and _is_bare(us.enemy)
        and not us.enemy.attacks & us.pieces
        and not us.board.is_stalemate()
    ):
        yield Instance(squares_in(us.pieces), others=[us.enemy.king])
