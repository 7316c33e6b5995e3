"""Ideas of pawn moves: breaks, the centre, space and passed pawns."""

from collections.abc import Iterator

import chess

from plumbline.explain.geometry import ahead_of, files, forward, rank_for, squares_in
from plumbline.explain.ideas.step import ACTIVITY, ATTACK, BREAK, CENTRE, PASSERS, SPACE, Idea, Step


def wing_of(square: chess.Square) -> str:
    return "queenside" if square & 7 < 4 else "kingside"


def break_targets(step: Step) -> list[chess.Square]:
    """Return the enemy pawns that a pawn's advance attacks, a central one first."""
    if step.piece != chess.PAWN or step.is_capture:
        return []
    pawns = step.new_attacks & step.after.pawns & step.after.occupied_co[not step.color]
    return sorted(squares_in(pawns), key=lambda x: abs(2 * (x & 7) - 7))


def pawn_break(step: Step) -> Iterator[Idea]:
    """Detect a pawn break: a pawn advances and attacks an enemy pawn.

    An exchange of the two pawns would then open files or diagonals.
    """
    for pawn in break_targets(step)[:1]:
        us, square = step.us_after, chess.square_name(pawn)
        king = us.enemy.king
        is_shelter = chess.square_distance(pawn, king) <= 2 and not files("de") >> king & 1
        if files("de") >> pawn & 1:
            yield step.idea(
                f"strikes at the centre with a pawn break against {square}", 42, BREAK, pawn
            )
        elif is_shelter and us.can_attack:
            yield step.idea(f"attacks the king's pawn cover on {square}", 42, ATTACK, pawn)
        else:
            place = "central" if files("de") >> step.target & 1 else wing_of(pawn)
            words = f"challenges the {step.on(pawn)} with a {place} break"
            yield step.idea(words, 33, BREAK, pawn)


def advance(step: Step) -> Iterator[Idea]:
    """Detect a pawn push that promotes, advances a passed pawn, or gains the centre or space."""
    if step.piece != chess.PAWN or step.is_capture:
        return
    us, rank = step.us, rank_for(step.color, step.target)
    if step.move.promotion:
        yield step.idea("promotes the pawn", 70, PASSERS)
    elif step.origin in us.passers:
        yield step.idea("advances the passed pawn", 8 * rank, PASSERS)
    elif step.is_taken:
        return
    elif us.is_in_ending:
        yield from _in_the_ending(step)
    elif files("de") >> step.target & 1 and rank == 4:
        yield step.idea("stakes a claim in the centre", 24, CENTRE)
    elif rank >= 5 or rank == 4 and not break_targets(step):
        where = (
            "in the centre" if files("de") >> step.target & 1 else f"on the {wing_of(step.target)}"
        )
        was_in_tension = us.enemy.pawn_attacks >> step.origin & 1
        if was_in_tension and forward(step.color, 1 << step.target) & us.enemy.pawns:
            yield step.idea(f"keeps the position closed and gains space {where}", 34, SPACE)
        else:
            yield step.idea(f"gains space {where}", 26 if rank >= 5 else 17, SPACE)


def _in_the_ending(step: Step) -> Iterator[Idea]:
    us, wing = step.us, wing_of(step.target)
    half = files("abcd" if wing == "queenside" else "efgh")
    if blocker := forward(step.color, 1 << step.target) & us.enemy.pawns:
        yield step.idea(f"fixes the {step.on(chess.msb(blocker))}", 20, SPACE, chess.msb(blocker))
    elif (us.pawns & half).bit_count() > (us.enemy.pawns & half).bit_count():
        yield step.idea(f"sets the {wing} pawn majority in motion", 24, PASSERS)
    elif rank_for(step.color, step.target) >= 4:
        yield step.idea(f"gains space on the {wing}", 15, SPACE)


def opens_line(step: Step) -> Iterator[Idea]:
    """The move opens a diagonal for one of the mover's bishops."""
    if step.is_castling or step.is_taken:
        return
    us, after = step.us, step.us_after
    for bishop in squares_in(us.bishops & after.bishops):
        gained = after.attacks_from[bishop] & ~us.attacks_from[bishop] & ~after.all
        if (gained & ahead_of(step.color, bishop)).bit_count() >= 2:
            is_shut_in = us.safe_squares(bishop).bit_count() <= 1
            words = f"opens a diagonal for the {step.on(bishop)}"
            yield step.idea(words, 24 if is_shut_in else 15, ACTIVITY, bishop)
