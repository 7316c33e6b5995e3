"""Facts about how the knights, bishops, rooks and queens stand."""

from collections.abc import Iterator

import chess

from plumbline.explain.facts.declaration import ACTIVITY, ASSET, MATERIAL, WEAKNESS, Instance, fact
from plumbline.explain.facts.space import LAST_OPENING_MOVE
from plumbline.explain.facts.survey import Side
from plumbline.explain.geometry import (
    ahead_of,
    beside,
    file_of,
    files,
    forward,
    rank_for,
    ranks_for,
    shade_of,
    squares_in,
)
from plumbline.explain.words import listed, number

# Each pair holds two counts of safe squares: the maximum for a restricted piece, and the minimum
# for an active piece.
_ROOM = {chess.KNIGHT: (1, 7), chess.BISHOP: (2, 8), chess.ROOK: (2, 10), chess.QUEEN: (3, 15)}
_LONG_DIAGONALS = (chess.ray(chess.A1, chess.H8), chess.ray(chess.A8, chess.H1))
_PAWNS_FOR_ACTIVITY = 6


@fact(
    ACTIVITY,
    ASSET,
    "{it} has an outpost",
    makes="gives the {piece} an outpost on {squares}",
    removes="removes the {piece} from its outpost on {squares}",
    name="the outpost on {squares}",
)
def outpost(us: Side) -> Iterator[Instance]:
    """A knight or bishop is on its fourth to sixth rank, off the edge, where a pawn defends it and
    no enemy pawn can come to attack it. The enemy has three pawns or more."""
    for square in us.outposts:
        degree = (1 + (us.knights >> square & 1)) * (1 + (rank_for(us.color, square) > 4))
        yield Instance([square], degree)


@fact(
    ACTIVITY,
    ASSET,
    "{it} can reach the outpost on {detail}",
    makes="heads for the outpost on {detail}",
)
def outpost_in_reach(us: Side) -> Iterator[Instance]:
    """A knight can move to an outpost: an empty square on its fifth or sixth rank that meets the
    conditions of `outpost`. The knight is not already on an outpost.
    """
    free = us.pawn_attacks & ranks_for(us.color, 5, 6) & files("bcdefg") & ~us.board.occupied
    for knight in squares_in(us.knights if us.enemy.pawns.bit_count() >= 3 else 0):
        for square in squares_in(us.safe_squares(knight) & free):
            if (
                not us.enemy.pawns & beside(file_of(square)) & ahead_of(us.color, square)
                and knight not in us.outposts
            ):
                yield Instance([knight], 1, chess.square_name(square), [square])
                return


@fact(ACTIVITY, ASSET, "{it} is centralised", makes="centralises the {piece}")
def centralised(us: Side) -> Iterator[Instance]:
    """A knight or queen is on d4, e4, d5 or e5, where no lesser piece attacks it, but it has no
    outpost."""
    central = us.knights | us.queens & ~us.enemy.attacks_of(us.enemy.minors | us.enemy.rooks)
    squares = squares_in(central & chess.BB_CENTER & ~us.enemy.pawn_attacks)
    return (Instance([x]) for x in squares if x not in us.outposts)


@fact(
    ACTIVITY,
    ASSET,
    "{it} has got into {enemy}'s half",
    makes="brings the knight into {enemy}'s half",
)
def advanced_knight(us: Side) -> Iterator[Instance]:
    """A knight is on its fifth to seventh rank, but not on an edge file, one of the four centre
    squares or an outpost. No pawn attacks it, and the enemy cannot win it.
    """
    area = ranks_for(us.color, 5, 7) & files("bcdefg") & ~(chess.BB_CENTER | us.enemy.pawn_attacks)
    squares = squares_in(us.knights & area if us.enemy.pawns and not us.is_any_check else 0)
    return (Instance([x]) for x in squares if x not in us.outposts and x not in us.stakes)


@fact(ACTIVITY, WEAKNESS, "{it} is on the rim", makes="leaves {it} on the rim")
def knight_on_rim(us: Side) -> Iterator[Instance]:
    """A knight is on the a- or h-file, and attacks no square next to the enemy king."""
    ring = chess.BB_KING_ATTACKS[us.enemy.king]
    return (
        Instance([x]) for x in squares_in(us.knights & files("ah")) if not us.attacks_from[x] & ring
    )


def _fixed_in_front(us: Side, bishop: chess.Square) -> chess.Bitboard:
    blocked = forward(not us.color, us.pawns | us.enemy.all)
    return us.pawns & shade_of(bishop) & blocked & ahead_of(us.color, bishop)


def _is_bad(us: Side, bishop: chess.Square) -> bool:
    is_majority = 2 * (us.pawns & shade_of(bishop)).bit_count() > us.pawns.bit_count()
    return (_fixed_in_front(us, bishop) & files("cdef" if is_majority else "de")).bit_count() >= 2


@fact(
    ACTIVITY,
    WEAKNESS,
    "{it} is a bad bishop, behind its own pawns on {detail}",
    makes="leaves {side} with a bad bishop on {squares}",
    removes="trades off the bad bishop",
)
def bad_bishop(us: Side) -> Iterator[Instance]:
    """A bishop is bad: its own pawns obstruct it. At least two friendly pawns are blocked on
    squares of the bishop's colour, on ranks ahead of the bishop. Normally only pawns on the d- and
    e-files count. If most of the side's pawns are on the bishop's colour, files c to f count.
    """
    for bishop in (x for x in squares_in(us.bishops) if _is_bad(us, x)):
        in_the_way = us.attacks_from[bishop] & us.pawns & ahead_of(us.color, bishop)
        fixed = squares_in(_fixed_in_front(us, bishop) | in_the_way)
        degree = (us.pawns & shade_of(bishop)).bit_count() + len(fixed) - 3
        yield Instance([bishop], degree, listed(map(chess.square_name, fixed)), fixed)


@fact(ACTIVITY, ASSET, "{it} is a good bishop, with its pawns mostly on the other colour")
def good_bishop(us: Side) -> Iterator[Instance]:
    """A bishop is good: its own pawns do not obstruct it. It is the side's only bishop, and has
    four or more safe squares. The side has at least four pawns. At most a third of them are on the
    bishop's colour, and none of those is on the d- or e-file.
    """
    if us.bishops.bit_count() == 1 and len(us.pawn_squares) >= 4:
        pawns = us.pawns & shade_of(bishop := chess.msb(us.bishops))
        is_few = 3 * pawns.bit_count() <= len(us.pawn_squares) and not pawns & files("de")
        if is_few and us.safe_squares(bishop).bit_count() >= 4:
            yield Instance([bishop], len(us.pawn_squares) - 2 * pawns.bit_count())


@fact(
    ACTIVITY,
    ASSET,
    "{it} has the {detail} squares to itself",
    makes="leaves the {detail} squares to {side}'s bishop",
)
def unopposed_bishop(us: Side) -> Iterator[Instance]:
    """The side's only bishop dominates the squares of its colour, because the enemy has no bishop
    and few pawns on that colour. The enemy has five or more pawns. At most a third of them are on
    that colour, and none of those is on the d- or e-file.
    """
    if us.bishops.bit_count() == 1 and (count := len(us.enemy.pawn_squares)) >= 5:
        shade = shade_of(bishop := chess.msb(us.bishops))
        pawns = us.enemy.pawns & shade
        if 3 * pawns.bit_count() <= count and not (us.enemy.bishops & shade or pawns & files("de")):
            yield Instance([bishop], 1, "dark" if shade == chess.BB_DARK_SQUARES else "light")


@fact(
    ACTIVITY,
    ASSET,
    "{it} commands the long diagonal",
    makes="gives the bishop the long diagonal",
    name="the long diagonal",
)
def long_diagonal(us: Side) -> Iterator[Instance]:
    """A bishop on a long diagonal attacks five or more of its squares, and there are still
    pawns."""
    for diagonal in _LONG_DIAGONALS if us.board.pawns else ():
        for bishop in squares_in(us.bishops & diagonal):
            if (us.attacks_from[bishop] & diagonal).bit_count() >= 5:
                yield Instance([bishop])


def _shut_in(us: Side) -> list[chess.Square]:
    first, file = ranks_for(us.color, 1, 1), us.king & 7
    if not first >> us.king & 1 or us.board.has_castling_rights(us.color):
        return []
    return [
        x
        for x in squares_in(us.rooks & first)
        if (4 <= file < x & 7 or x & 7 < file <= 3)
        and us.pawns & file_of(x)
        and us.safe_squares(x).bit_count() <= 3
    ]


@fact(ACTIVITY, WEAKNESS, "{it} is shut in by its own king")
def rook_shut_in(us: Side) -> Iterator[Instance]:
    """A rook is on the first rank between its king and the nearer corner, with a pawn of its own on
    its file and at most three safe squares. The king cannot castle."""
    return (Instance([x]) for x in _shut_in(us))


@fact(ACTIVITY, WEAKNESS, "{it} has {detail}")
def restricted_piece(us: Side) -> Iterator[Instance]:
    """A piece has very low mobility. On its first three ranks, the limit is one safe square for a
    knight, two for a bishop or rook, and three for a queen. Further forward, the piece must have no
    safe square. A piece on its first rank counts only after move 15, and the limit for a rook there
    is one. Pinned pieces, bad bishops and shut-in rooks are excluded, because they have their own
    facts.
    """
    for square in us.attacks_from:
        count, most = us.safe_squares(square).bit_count(), _most_when_restricted(us, square)
        if count > most or us.is_pinned(square) or square in _shut_in(us):
            continue
        if not (us.bishops >> square & 1 and _is_bad(us, square)):
            detail = f"{'only ' * (count > 0)}{number(count)} safe square{'s' * (count > 1)}"
            yield Instance([square], 4 - count, detail)


def _most_when_restricted(us: Side, square: chess.Square) -> int:
    rank = rank_for(us.color, square)
    if rank == 1 and us.board.fullmove_number <= LAST_OPENING_MOVE:
        return -1
    if rank == 1 and us.rooks >> square & 1:
        return 1
    return _ROOM[us.board.piece_type_at(square) or 0][0] if rank <= 3 else 0


@fact(ACTIVITY, ASSET, "{it} is active, reaching {detail} squares")
def active_piece(us: Side) -> Iterator[Instance]:
    """A piece has high mobility: at least 7 safe squares for a knight, 8 for a bishop, 10 for a
    rook or 15 for a queen. Two or more of those squares are in the enemy's half. Six or more pawns
    are on the board, and the piece is neither centralised nor on an outpost.
    """
    for square in us.attacks_from if us.board.pawns.bit_count() >= _PAWNS_FOR_ACTIVITY else ():
        safe, least = us.safe_squares(square), _ROOM[us.board.piece_type_at(square) or 0][1]
        is_named = (
            square in us.outposts or ((us.knights | us.queens) & chess.BB_CENTER) >> square & 1
        )
        if (
            not is_named
            and safe.bit_count() >= least
            and (safe & ranks_for(us.color, 5, 8)).bit_count() >= 2
        ):
            yield Instance([square], 1 + (safe.bit_count() - least) / 4, str(safe.bit_count()))


def _mobility(us: Side) -> int:
    return sum(us.safe_squares(x).bit_count() for x in us.attacks_from)


@fact(ACTIVITY, ASSET, "{side}'s pieces are more mobile: {detail}")
def mobility(us: Side) -> Iterator[Instance]:
    """The side's pieces have at least six more safe squares in total than the enemy's. The side has
    at least two pieces, but no more pieces than the enemy.
    """
    if 2 <= us.pieces.bit_count() <= us.enemy.pieces.bit_count():
        ours, theirs = _mobility(us), _mobility(us.enemy)
        if ours - theirs >= 6:
            detail = f"{ours} safe squares against {theirs}"
            yield Instance(squares_in(us.pieces), ours - theirs, detail)


@fact(
    MATERIAL,
    ASSET,
    "{side} has the bishop pair",
    makes="leaves {side} with the bishop pair",
    removes="takes away {side}'s bishop pair",
    name="the bishop pair",
)
def bishop_pair(us: Side) -> Iterator[Instance]:
    """The side has bishops on both colours, and the enemy does not."""

    def has_pair(side: Side) -> bool:
        return all(side.bishops & x for x in (chess.BB_DARK_SQUARES, chess.BB_LIGHT_SQUARES))

    if has_pair(us) and not has_pair(us.enemy):
        yield Instance(squares_in(us.bishops))
