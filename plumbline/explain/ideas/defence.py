"""Ideas of defence: adding a defender, ending a pin, guarding the king and stopping a passer."""

from collections.abc import Iterator

import chess

from plumbline.explain.geometry import forward, front_span, rank_for, squares_in
from plumbline.explain.ideas.step import BLOCKADE, DEFENCE, SHELTER, Idea, Step
from plumbline.explain.material import pins_on, value_at


def support(step: Step) -> Iterator[Idea]:
    """The move adds a defender to a pawn or piece that is attacked, but not yet in danger."""
    if not step.is_quiet:
        return
    us = step.us_after
    wards = step.new_attacks & (us.pawns | us.pieces) & us.enemy.attacks
    for square in squares_in(wards & ~step.us.pawn_attacks):
        if square not in step.us.stakes and square not in us.stakes:
            attackers = step.after.attackers_mask(not step.color, square).bit_count()
            weight = 8 + 6 * attackers + 4 * bool(chess.BB_CENTER >> square & 1)
            yield step.idea(f"reinforces the {step.on(square)}", weight, DEFENCE, square)


def unpin(step: Step) -> Iterator[Idea]:
    """The move ends a pin of one of the mover's pieces or pawns, to the king or the queen."""
    for square in squares_in(step.us.all & step.us.enemy.attacks & ~(1 << step.origin)):
        rears = [x for _, x in pins_on(step.before, square) if value_at(step.before, x) > 5]
        if rears and step.is_quiet and not any(pins_on(step.after, square)):
            weight = 20 if step.us.pawns >> square & 1 else 34
            yield step.idea(f"unpins the {step.on(square)}", weight, DEFENCE, square)


def out_of_check(step: Step) -> Iterator[Idea]:
    if not step.before.is_check() or step.is_capture:
        return
    if step.piece != chess.KING:
        words = "blocks the check"
        keeps_castling = step.after.has_castling_rights(step.color)
        yield step.idea(words + ", keeping the right to castle" * keeps_castling, 33, SHELTER)
    elif not any(map(step.play.checks, (step.ply + 1, step.ply + 3))):
        yield step.idea(f"takes the king to {step.square}, away from the checks", 26, SHELTER)


def against_passer(step: Step) -> Iterator[Idea]:
    """The move blockades an enemy passed pawn, guards its path, or brings the king nearer to it."""
    enemy = step.us_after.enemy
    if not step.is_quiet or step.piece == chess.PAWN:
        return
    for pawn in enemy.passers:
        rank, path = rank_for(enemy.color, pawn), front_span(enemy.color, pawn)
        stop, name = forward(enemy.color, 1 << pawn), f"the passed {step.on(pawn)}"
        if rank < 4:
            continue
        if stop >> step.target & 1:
            yield step.idea(f"blockades {name}", 8 * rank, BLOCKADE, pawn)
        elif step.piece == chess.KING:
            distances = [
                chess.square_distance(x, chess.msb(stop)) for x in (step.target, step.origin)
            ]
            if step.us.is_in_ending and distances[0] < distances[1]:
                yield step.idea(f"brings the king closer to {name}", 6 * rank, BLOCKADE, pawn)
        elif step.new_attacks & path and not step.before.attacks_mask(step.origin) & path:
            yield step.idea(f"guards the path of {name}", 7 * rank - 14, BLOCKADE, pawn)
