"""Facts about the centre, space and development."""

from collections.abc import Iterator

import chess

from plumbline.explain.facts.declaration import ASSET, SPACE, WEAKNESS, Instance, fact
from plumbline.explain.facts.survey import Side
from plumbline.explain.geometry import files, ranks_for, squares_in

_HOMES = {chess.KNIGHT: files("bg"), chess.BISHOP: files("cf")}
LAST_OPENING_MOVE, _FEWEST_IN_OPENING = 15, 24


def is_undeveloped(us: Side, square: chess.Square) -> bool:
    board, first = us.board, ranks_for(us.color, 1, 1)
    is_opening = board.occupied.bit_count() >= _FEWEST_IN_OPENING
    if not (is_opening and board.fullmove_number <= LAST_OPENING_MOVE):
        return False
    if not (us.minors & first) >> square & 1 or any(
        x.to_square == square for x in board.move_stack
    ):
        return False
    # Castling needs the squares between the king and the e-file to be empty. So a piece that stands
    # there now has moved before, and does not count as undeveloped.
    passed_by = chess.between(us.king, chess.msb(files("e") & first))
    return board.chess960 or bool(
        (_HOMES[board.piece_type_at(square) or 0] & ~passed_by) >> square & 1
    )


def _undeveloped(us: Side) -> list[chess.Square]:
    return [x for x in squares_in(us.minors) if is_undeveloped(us, x)]


@fact(SPACE, WEAKNESS, "{it} {is} not yet developed")
def undeveloped(us: Side) -> Iterator[Instance]:
    """The side is behind in development: it has more knights and bishops on their starting squares
    than the enemy. This applies up to move 15, with 24 or more pieces and pawns on the board. A
    piece that is known to have moved and returned does not count. In Chess960, every square of the
    first rank counts as a starting square.
    """
    ours, theirs = _undeveloped(us), _undeveloped(us.enemy)
    if len(ours) > len(theirs):
        yield Instance(ours, len(ours) - len(theirs))


def _centre_pawns(us: Side) -> chess.Bitboard:
    return us.pawns & files("de") & ranks_for(us.color, 4, 5)


@fact(
    SPACE,
    ASSET,
    "{it} hold{s} the centre",
    makes="takes the centre",
    name="the centre",
)
def pawn_centre(us: Side) -> Iterator[Instance]:
    """Before the ending, the side has more pawns on d4, e4, d5 and e5 than the enemy, not counting
    its isolated or passed ones."""
    ours = [x for x in squares_in(_centre_pawns(us)) if x not in (*us.isolated, *us.passers)]
    lead = len(ours) - _centre_pawns(us.enemy).bit_count()
    if lead > 0 and not us.is_in_ending:
        yield Instance(ours, lead)


def _hold_on_centre(us: Side) -> int:
    return sum(
        us.board.attackers_mask(us.color, x).bit_count() for x in squares_in(chess.BB_CENTER)
    )


@fact(SPACE, ASSET, "{side} has more control of the centre")
def centre_control(us: Side) -> Iterator[Instance]:
    """Before the ending, the side's attacks on d4, e4, d5 and e5 outnumber the enemy's by three or
    more, and it has no more pawns there than the enemy."""
    if _centre_pawns(us).bit_count() > _centre_pawns(us.enemy).bit_count():
        return
    if not us.is_in_ending and (lead := _hold_on_centre(us) - _hold_on_centre(us.enemy)) >= 3:
        yield Instance([], lead - 1, others=squares_in(chess.BB_CENTER))


@fact(
    SPACE,
    ASSET,
    "{it} keep a bind on {detail}",
    makes="sets up a bind on {detail}",
    name="the bind on {detail}",
)
def bind(us: Side) -> Iterator[Instance]:
    """The side has a Maróczy bind: pawns on the fourth rank of the c- and e-files, and no d-pawn.
    The enemy has no c-pawn, and has a d-pawn that has not passed its third rank. The position is
    not an ending.
    """
    pair, enemy = files("ce") & ranks_for(us.color, 4, 4), us.enemy
    is_held_back = enemy.pawns & files("d") & ranks_for(enemy.color, 2, 3)
    is_open = not (us.pawns & files("d") or enemy.pawns & files("c"))
    if us.pawns & pair == pair and is_held_back and is_open and not us.is_in_ending:
        square = chess.msb(files("d") & ranks_for(us.color, 5, 5))
        yield Instance(squares_in(pair), 1, chess.square_name(square), [square])


def _territory(us: Side) -> int:
    return ((us.pawns | us.pawn_attacks) & ranks_for(us.color, 5, 8)).bit_count()


@fact(SPACE, ASSET, "{side} has more space, with the {pieces}")
def space(us: Side) -> Iterator[Instance]:
    """The side has a space advantage. Each side counts the squares in its opponent's half that its
    pawns occupy or attack, and this side has at least three more. One of its pawns that is not
    passed is in the enemy's half, and the enemy has two or more pieces.
    """
    pawns = [x for x in squares_in(us.pawns & ranks_for(us.color, 5, 7)) if x not in us.passers]
    if (
        pawns
        and us.enemy.pieces.bit_count() >= 2
        and (lead := _territory(us) - _territory(us.enemy)) >= 3
    ):
        yield Instance(pawns, lead - 1)


@fact(
    SPACE,
    ASSET,
    "{it} {is} wedged deep in {enemy}'s position",
    makes="drives a wedge into {enemy}'s position on {squares}",
)
def pawn_wedge(us: Side) -> Iterator[Instance]:
    """A pawn that is not passed stands on its sixth rank, and no enemy pawn attacks it."""
    deep = us.pawns & ranks_for(us.color, 6, 6) & ~us.enemy.pawn_attacks
    if pawns := [x for x in squares_in(deep) if x not in us.passers]:
        yield Instance(pawns, len(pawns))
