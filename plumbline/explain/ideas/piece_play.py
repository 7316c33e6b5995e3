"""Ideas of piece moves: development, activity, rerouting, and preparing the next move."""

from collections.abc import Iterator

import chess

from plumbline.explain.facts.kings import steps_into_play
from plumbline.explain.geometry import file_of, rank_for, ranks_for, squares_in
from plumbline.explain.ideas.attack import new_targets
from plumbline.explain.ideas.pawn_play import break_targets
from plumbline.explain.ideas.step import (
    ACTIVITY,
    BREAK,
    CASTLING,
    DEVELOPMENT,
    KING,
    SPACE,
    Idea,
    Step,
    Topic,
)
from plumbline.explain.ideas.trades import is_even_trade
from plumbline.explain.material import with_turn

# A position counts as an opening while this many pieces and pawns are on the board.
_FEWEST_IN_OPENING = 20


def is_developing(step: Step) -> bool:
    """Return whether a knight or bishop leaves its starting square in the opening."""
    homes = {chess.KNIGHT: (1, 6), chess.BISHOP: (2, 5)}.get(step.piece, ())
    is_home = bool(homes) and (step.before.chess960 or step.origin & 7 in homes)
    is_opening = step.before.occupied.bit_count() >= _FEWEST_IN_OPENING
    has_moved = any(x.to_square == step.origin for x in step.play.boards[0].move_stack)
    return is_home and is_opening and rank_for(step.color, step.origin) == 1 and not has_moved


def development(step: Step) -> Iterator[Idea]:
    if step.is_castling:
        wing = step.castling_wing
        rook = chess.square(5 if wing == "kingside" else 3, step.origin >> 3)
        if not step.us.pawns & file_of(rook):
            words = f"castles {wing}, bringing the rook to the {chess.FILE_NAMES[rook & 7]}-file"
        else:
            words = f"castles {wing}" + " to get the king to safety" * step.us.enemy.can_attack
        yield step.idea(words, 38, CASTLING, step.us_after.king)
    elif is_developing(step) and not step.is_taken:
        yield step.idea(f"develops the {step.name}", 32, DEVELOPMENT)


def room_gained(step: Step) -> int:
    """Return how many more safe squares the piece has after the move than before it."""
    before, after = step.us.safe_squares(step.origin), step.us_after.safe_squares(step.target)
    return after.bit_count() - before.bit_count()


def activity(step: Step) -> Iterator[Idea]:
    """The piece moves to a more active square: further forward, or with more mobility."""
    if (
        not step.us_after.pieces >> step.target & 1
        or step.is_taken
        or step.is_castling
        or step.piece == chess.PAWN
        or is_developing(step)
    ):
        return
    rank, room = rank_for(step.color, step.target), room_gained(step)
    has_entered = rank >= 6 > rank_for(step.color, step.origin)
    if has_entered and step.piece == chess.ROOK and rank == 7:
        yield step.idea("brings a rook to the seventh rank", 34, ACTIVITY)
    elif has_entered and step.piece in (chess.ROOK, chess.QUEEN):
        yield step.idea(f"invades {step.enemy_name}'s position with the {step.name}", 27, ACTIVITY)
    elif room >= (3 if step.piece == chess.QUEEN else 2) and not step.is_capture:
        weight = min(12 + 2 * room, 21)
        yield step.idea(f"gives the {step.name} more scope on {step.square}", weight, ACTIVITY)


def king_walk(step: Step) -> Iterator[Idea]:
    """In an ending, the king walks towards an enemy pawn or towards the centre."""
    us = step.us
    if step.piece != chess.KING or not step.is_quiet or us.enemy.can_attack:
        return
    end, plies = step.target, 1
    for later in step.follow_ups(4):
        if later.piece == chess.KING and not later.before.is_check():
            end, plies = later.target, later.ply - step.ply + 1
    for pawn in squares_in(us.enemy.pawns & ~us.enemy.pawn_attacks):
        first, second, last = (
            chess.square_distance(x, pawn) for x in (step.origin, step.target, end)
        )
        if last <= 1 < first and second <= first and plies > 1:
            words = f"sends the king towards the {step.on(pawn)}"
            yield step.idea(words, 36, KING, pawn, plies=plies)
            break
    if not us.enemy.queens and steps_into_play(us.color, step.target) > steps_into_play(
        us.color, us.king
    ):
        yield step.idea("activates the king", 28 if us.is_in_ending else 14, KING)


def reroute(step: Step) -> Iterator[Idea]:
    """Detect a manoeuvre: the same piece moves again later in the line, without being chased.

    Its destination is a better square that it could not have reached in one move.
    """
    if not step.is_quiet or step.piece in (chess.PAWN, chess.KING):
        return
    later = next((x for x in step.follow_ups(3) if x.origin == step.target), None)
    if not later or later.piece != step.piece or later.is_recapture or later.before.is_check():
        return
    if (step.before.attacks_mask(step.origin) | 1 << step.origin) >> later.target & 1:
        return
    words, weight = _hunt(step, later) if later.is_capture else _destination(step, later)
    if words:
        delay = later.ply - step.ply - 2
        yield step.idea(words, weight - 2 * delay, ACTIVITY, plies=later.ply - step.ply + 1)


def _hunt(step: Step, later: Step) -> tuple[str, int]:
    """Return a phrase and its importance, for a piece that attacks another in order to trade."""
    prey = step.play.square_at(later.target, later.ply, step.ply + 1)
    if prey is None or not (is_even_trade(later) and step.new_attacks >> prey & 1):
        return "", 0
    if step.after.piece_type_at(prey) == step.piece:
        return f"offers a trade of {step.name}s", 24
    return f"aims to trade the {step.name} for the {step.on(prey)}", 36


def _destination(step: Step, later: Step) -> tuple[str, int]:
    """Return a phrase and its importance, if the move `later` takes the piece to a better square.

    Otherwise the phrase is empty.
    """
    if later.is_taken or later.origin in later.us.stakes and later.advance < 0:
        return "", 0
    is_minor = step.piece in (chess.KNIGHT, chess.BISHOP)
    route = f"{'reroutes' if is_minor else 'swings'} the {step.name} towards"
    if later.target in later.us_after.outposts:
        return f"{route} the outpost on {later.square}", 42
    seventh = ranks_for(step.color, 7, 7)
    if (
        step.piece == chess.ROOK
        and seventh >> later.target & 1
        and later.us.rooks & seventh & ~(1 << later.origin)
    ):
        return f"prepares to double rooks on the seventh rank with {later.san}", 48
    for target in new_targets(later)[:1]:
        if step.after.piece_at(target) == later.after.piece_at(target):
            return f"{route} {later.square}, to attack the {later.on(target)}", 26
    reach = later.us_after.safe_squares(later.target).bit_count()
    is_freer = reach > step.us.safe_squares(step.origin).bit_count()
    is_further = rank_for(step.color, later.target) > rank_for(step.color, step.origin)
    if is_freer or is_further and step.piece == chess.KNIGHT:
        return f"{route} {later.square}", 23 if is_minor else 19
    return "", 0


def preparation(step: Step) -> Iterator[Idea]:
    """The move prepares one of the same side's next two moves in the line.

    It either clears the way for that later move, or guards the square that the later move goes to.
    """
    if not step.is_quiet:
        return
    for later in step.follow_ups(2):
        has_moved = later.before.piece_at(later.origin) != step.before.piece_at(later.origin)
        if has_moved or later.is_capture or later.before.is_check():
            continue
        was_blocked = not step.before.is_pseudo_legal(later.move)
        clears = was_blocked and with_turn(step.after, step.color).is_pseudo_legal(later.move)
        is_behind = (
            step.piece == chess.ROOK and later.origin & 7 == step.target & 7 != step.origin & 7
        )
        covers = step.new_attacks >> later.target & 1 or is_behind and later.piece == chess.PAWN
        supports = covers and step.us_after.enemy.attacks >> later.target & 1
        if clears or supports:
            words, weight, topic = _prepared(later, clears)
            plies = later.ply - step.ply + 1
            yield step.idea(words, weight - 2 * (plies - 3), topic, later.origin, plies=plies)


def _prepared(later: Step, clears: bool) -> tuple[str, int, Topic]:
    if later.is_castling:
        return f"prepares to castle {later.castling_wing}", 28, CASTLING
    if break_targets(later):
        return f"prepares the pawn break {later.san}", 40, BREAK
    if later.piece == chess.PAWN:
        return f"prepares the advance {later.san}", 28, SPACE
    if clears:
        return f"clears the way for the {later.name} to reach {later.square}", 20, ACTIVITY
    return f"prepares to bring the {later.name} to {later.square}", 24, ACTIVITY
