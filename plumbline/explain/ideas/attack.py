"""Ideas of attack: gaining time, building up pressure, and going for the king."""

from collections.abc import Iterator

import chess

from plumbline.explain.geometry import ranks_for, squares_in
from plumbline.explain.ideas.step import ATTACK, KING, PRESSURE, TEMPO, TRADE, Idea, Step
from plumbline.explain.material import can_trade, has_no_escape, move_gain, pins_on, value_at
from plumbline.explain.words import listed, piece_name, spoken


def new_targets(step: Step) -> list[chess.Square]:
    """Return the enemy pieces and pawns that the move threatens to win, the most valuable first."""
    # If the reply captures the moved piece, the piece's attacks no longer matter. They still count
    # if that capture costs the opponent two or more pawns of material.
    if step.is_castling or step.is_taken and move_gain(step.after, step.reply) > -2:
        return []
    board, enemy = step.after, step.us_after.enemy
    if step.is_check:
        attacked = squares_in(step.new_attacks & enemy.all & ~board.kings)
        worth = value_at(board, step.target)
        found = [x for x in attacked if not enemy.attacks >> x & 1 or value_at(board, x) > worth]
    else:
        earlier = step.us.enemy.stakes
        found = [x for x, stake in enemy.stakes.items() if stake > earlier.get(x, 0)]
        # If the mover was in check, `earlier` is empty (see `Side.stakes`), so old threats would
        # look new. Keep only the targets that the moved piece itself newly attacks.
        if step.before.is_check():
            found = [x for x in found if step.new_attacks >> x & 1]
    return sorted(found, key=lambda x: -value_at(board, x))


def _is_uncovered(step: Step, square: chess.Square) -> bool:
    """Return whether the move opens a line on which another piece attacks the square.

    A threat can also arise without that, for example when the move unpins an attacker.
    """
    before, now = (x.attackers_mask(step.color, square) for x in (step.before, step.after))
    return bool(now & ~before & step.before.occupied)


def tempo(step: Step) -> Iterator[Idea]:
    """The move attacks something that must be moved or defended."""
    if not (targets := new_targets(step)[:2]):
        return
    first, board = targets[0], step.after
    is_pawn, flees = bool(board.pawns >> first & 1), step.reply.from_square == first and step.reply
    # A move can also threaten a pawn without attacking it, for example by removing its defender.
    verb = "attacks" if all(step.new_attacks >> x & 1 for x in targets) else "threatens"
    if step.new_attacks >> first & 1 and can_trade(board, first, step.target):
        yield step.idea(f"offers a trade of {step.name}s", 22, TRADE, first)
    elif step.is_check:
        yield step.idea(
            f"gives check and attacks the {step.on(first)}", 30 if is_pawn else 45, TEMPO, first
        )
    elif not step.new_attacks >> first & 1 and not is_pawn and not _is_uncovered(step, first):
        yield step.idea(f"threatens the {step.on(first)}", 36, TEMPO, first)
    elif not step.new_attacks >> first & 1 and not is_pawn:
        also = "".join(f" while attacking the {step.on(x)}" for x in targets[1:])
        words = f"makes a discovered attack on the {step.on(first)}{also}"
        yield step.idea(words, 55 if also else 40, TEMPO, *targets)
    elif len(targets) > 1:
        both = " and ".join(f"the {step.on(x)}" for x in targets)
        yield step.idea(f"{verb} both {both}", 42 if is_pawn else 55, TEMPO, *targets)
    elif is_pawn:
        yield step.idea(f"{verb} the {step.on(first)}", 27, PRESSURE, first)
    elif flees and step.piece == chess.PAWN:
        words = f"drives the {piece_name(board, first)} away from {chess.square_name(first)}"
        yield step.idea(words, 44, TEMPO, first, plies=2)
    elif flees and not step.play.takes(step.ply + 1):
        words = f"gains time by attacking the {step.on(first)}"
        yield step.idea(words, 40, TEMPO, first, plies=2)
    else:
        yield step.idea(f"attacks the {step.on(first)}", 36, TEMPO, first)


def pressure(step: Step) -> Iterator[Idea]:
    """The move attacks a trapped piece, a pinned piece, or a pawn that no other pawn defends."""
    if step.is_taken or step.is_castling or step.is_check:
        return
    board, enemy = step.after, step.us_after.enemy
    for square in squares_in(step.new_attacks & enemy.pieces):
        if enemy.stakes.get(square, 0) > 1 and has_no_escape(board, square):
            words = f"attacks the {step.on(square)} and leaves it no safe square"
            yield step.idea(words, 62, TEMPO, square)
            continue
        for pinner, rear in pins_on(board, square):
            words, weight = f"attacks the pinned {step.on(square)}", 44
            if pinner == step.target:
                if board.piece_type_at(square) == step.piece:
                    continue  # The piece is not pinned, since it can capture its attacker.
                words = f"pins the {step.on(square)} to the {piece_name(board, rear)}"
                weight = 30 if value_at(board, rear) > 5 else 20
            yield step.idea(words, 52 if square in enemy.stakes else weight, TEMPO, square)
    weak = step.new_attacks & enemy.pawns & ~enemy.pawn_attacks * (step.piece != chess.PAWN)
    for pawn in (x for x in squares_in(weak) if x not in enemy.stakes):
        attackers = board.attackers_mask(step.color, pawn).bit_count()
        words = f"{'adds to the' if attackers > 1 else 'puts'} pressure on the {step.on(pawn)}"
        yield step.idea(words, 8 + 8 * min(attackers, 3), PRESSURE, pawn)


def entrapment(step: Step) -> Iterator[Idea]:
    """The move cuts off the retreat of an enemy piece on the mover's first two ranks."""
    intruders = step.us_after.enemy.pieces & ranks_for(step.color, 1, 2) & ~step.us_after.attacks
    for square in squares_in(intruders if step.is_quiet else 0):
        if has_no_escape(step.after, square) and not has_no_escape(step.before, square):
            yield step.idea(f"cuts off the retreat of the {step.on(square)}", 56, TEMPO, square)


def campaign(step: Step) -> Iterator[Idea]:
    """The move begins a sequence that wins a piece or pawn in the line.

    The move must be linked to that capture: it threatens the target, or the moved piece keeps
    moving until it captures the target, or each move on the way is forcing. The text says only that
    the move "goes after" the target, since there may be a better defence.
    """
    play, sequel = step.play, list(step.follow_ups(3))
    if step.ply > 1 or play.net_gain(step.color) <= 0 or step.is_capture and not step.is_taken:
        return
    wins = (x for x in sequel if play.gained(play.exchange_ends(x.ply), step.color) > 0)
    if not (last := next(wins, None)) or not last.before.piece_at(last.target):
        return
    square, plies = play.square_at(last.target, last.ply, step.ply + 1), last.ply - step.ply + 1
    if square is None or last.is_recapture and value_at(play.boards[last.ply - 1], last.target) > 1:
        return
    earlier = [x for x in (step, *sequel) if x.ply < last.ply]
    is_sustained = all(x.is_capture or x.is_check or x.new_attacks >> square & 1 for x in earlier)
    is_hunt = all(x.target == y.origin for x, y in zip(earlier, sequel, strict=False))
    is_hit = value_at(step.after, square) > 1 and square in new_targets(step)
    if is_hit or square == last.target and (is_sustained or is_hunt and not step.before.is_check()):
        moves = spoken(step.after, play.moves[step.ply + 1 : last.ply + 1])
        words = f"goes after the {step.on(square)}, as in {moves}"
        yield step.idea(words, 50 + 8 * is_hit - 2 * plies, PRESSURE, square, plies=plies)


def checks(step: Step) -> Iterator[Idea]:
    """The move is a check that stops castling, begins a series of checks or drives the king off."""
    if not step.is_check or step.is_taken:
        return
    enemy = step.us_after.enemy
    flight = chess.square_name(step.reply.to_square) * (step.reply.from_square == enemy.king)
    if flight and step.after.has_castling_rights(enemy.color) and step.us.queens:
        words = f"drives the king to {flight}, so that {step.enemy_name} can no longer castle"
        yield step.idea(words, 55, ATTACK, enemy.king, plies=2)
    elif step.us.queens and any(x.is_check and not x.is_taken for x in step.follow_ups(2)):
        yield step.idea("goes after the king with checks", 44, ATTACK, enemy.king, plies=3)
    elif flight and step.reply:
        topic = ATTACK if step.us.queens else KING
        yield step.idea(f"drives the king to {flight} with check", 26, topic, enemy.king, plies=2)


def king_attack(step: Step) -> Iterator[Idea]:
    """The piece joins other attackers of the squares next to the enemy king."""
    us = step.us_after
    if step.is_taken or not us.can_attack or not us.pieces >> step.target & 1:
        return
    ring = chess.BB_KING_ATTACKS[us.enemy.king]
    attackers = us.king_attackers
    had, has = (
        (x & ring).bit_count()
        for x in (step.before.attacks_mask(step.origin), us.attacks_from[step.target])
    )
    if has <= had or len(attackers) < 2:
        return
    has_queen = any(us.queens >> x & 1 for x in attackers)
    has_checks = any(x.is_check for x in step.follow_ups(3))
    weight = 8 * len(attackers) + has_queen * (10 + 14 * has_checks)
    others = (x for x in attackers if x != step.target)
    partners = listed(dict.fromkeys(piece_name(step.after, x) for x in others))
    partners = partners.replace(step.name, f"other {step.name}")
    words = f"brings the {step.name} to join the {partners} in an attack on the king"
    yield step.idea(words, weight, ATTACK, us.enemy.king)
