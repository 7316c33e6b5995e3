"""Detect faults of the played move itself, such as losing time or giving up castling.

A fault is reported only if the better move avoids it.
"""

from collections.abc import Callable, Iterator

import chess

from plumbline.explain.facts.kings import steps_into_play
from plumbline.explain.geometry import ahead_of, files, rank_for, ranks_for, squares_in
from plumbline.explain.ideas.attack import new_targets
from plumbline.explain.ideas.piece_play import is_developing, room_gained
from plumbline.explain.ideas.step import (
    ACTIVITY,
    DEVELOPMENT,
    ENDING,
    KING,
    SHELTER,
    SPACE,
    TEMPO,
    TRADE,
    Idea,
    Step,
)
from plumbline.explain.ideas.trades import has_only_pawns, is_ahead, is_even_trade, merit_of
from plumbline.explain.words import piece_on, side, spoken

_PLIES_TO_TRADE = 6


def _answer(step: Step) -> Step | None:
    return Step(step.play, step.ply + 1) if step.reply else None


def _loses_time(step: Step, better: Step) -> Iterator[Idea]:
    """The piece is attacked on its new square, and has to move again."""
    answer, again = _answer(step), next(step.follow_ups(1), None)
    if not (answer and again) or step.piece in (chess.PAWN, chess.KING) or step.is_taken:
        return
    if again.origin == step.target and not again.is_capture and step.target in new_targets(answer):
        verb = "drives it back" if again.advance < 0 else "drives it away"
        words = f"puts the {step.name} where {answer.san} {verb} with gain of time"
        yield step.idea(words, 50 if again.target == step.origin else 44, TEMPO, plies=3)


def _gives_up_castling(step: Step, better: Step) -> Iterator[Idea]:
    has_right, keeps_right = (x.after.has_castling_rights(step.color) for x in (step, better))
    is_lost = not (has_right or step.is_castling) and (keeps_right or better.is_castling)
    if is_lost and step.us.enemy.queens:
        yield step.idea("gives up the right to castle", 44, SHELTER)


def _concedes_square(step: Step, better: Step) -> Iterator[Idea]:
    """A pawn advance gives up control of a central square, and a knight or bishop moves there."""
    answer = _answer(step)
    if not answer or step.piece != chess.PAWN or not answer.is_quiet:
        return
    given_up = better.us_after.pawn_attacks & step.us.pawn_attacks & ~step.us_after.pawn_attacks
    is_central = files("cdef") >> answer.target & 1 and rank_for(answer.color, answer.target) >= 4
    if given_up >> answer.target & 1 and is_central and answer.us.minors >> answer.origin & 1:
        words = f"gives the {answer.square} square to the {answer.name}, which plays {answer.san}"
        yield step.idea(words, 36, SPACE, answer.target, plies=2)


def _checks_idly(step: Step, better: Step) -> Iterator[Idea]:
    """The move is a check that attacks nothing else, and that the line does not follow up."""
    again = next(step.follow_ups(1), None)
    if not (step.is_check and step.is_quiet and again) or better.is_check or new_targets(step):
        return
    if not again.is_check:
        reply = spoken(step.after, [step.reply])
        yield step.idea(f"gives a check that achieves nothing after {reply}", 33, TEMPO, plies=2)


def _releases_tension(step: Step, better: Step) -> Iterator[Idea]:
    """The move exchanges pawns too early, and an enemy piece advances by recapturing."""
    answer = _answer(step)
    is_swap = step.piece == chess.PAWN and step.is_taken and step.us.enemy.pawns >> step.target & 1
    if not (is_swap and answer) or better.target == step.target or answer.piece == chess.PAWN:
        return
    if answer.piece != chess.KING and answer.advance > 0:
        words = f"releases the tension, and {answer.san} brings the {answer.name} into play"
        yield step.idea(words, 38, TRADE, plies=2)


def _loosens_king(step: Step, better: Step) -> Iterator[Idea]:
    us = step.us
    cover = (
        us.pawns & chess.BB_KING_ATTACKS[us.king] & ahead_of(step.color, us.king) & files("bcfgh")
    )
    is_sheltered = rank_for(step.color, us.king) <= 2 and us.enemy.queens
    is_luft = step.is_quiet and step.advance == 1 and files("h") >> step.origin & 1
    if is_sheltered and not is_luft and cover >> step.origin & 1 and not cover >> better.origin & 1:
        has_checks = any(map(step.play.checks, (1, 3, 5)))
        weight = 16 + 10 * (step.advance > 1) + 6 * len(us.enemy.king_attackers) + 14 * has_checks
        yield step.idea("loosens the pawns in front of the king", weight, SHELTER, us.king)


def _misplaces_king(step: Step, better: Step) -> Iterator[Idea]:
    if step.piece != chess.KING or not step.is_quiet or not step.us.is_in_ending:
        return
    others = (steps_into_play(step.color, x) for x in (step.origin, better.us_after.king))
    if steps_into_play(step.color, step.target) < min(others):
        where = "back" if step.advance < 0 else "towards the edge"
        yield step.idea(f"takes the king {where}, where it is less active", 30, KING)


def _is_passive(step: Step, better: Step) -> Iterator[Idea]:
    if not step.is_quiet or step.piece in (chess.PAWN, chess.KING) or step.advance > 0:
        return
    lost = -room_gained(step)
    is_avoidable = better.origin != step.origin or room_gained(better) >= 2 - lost
    if lost >= (5 if step.piece == chess.QUEEN else 3) and is_avoidable and not new_targets(step):
        words = f"puts the {step.name} on a passive square"
        yield step.idea(words, min(14 + 3 * lost, 34), ACTIVITY)


def _neglects_development(step: Step, better: Step) -> Iterator[Idea]:
    at_home = step.us.minors & ranks_for(step.color, 1, 1)
    is_free = step.is_quiet and not (step.origin in step.us.stakes or step.before.is_check())
    if not is_free or at_home.bit_count() < 2 or is_developing(step):
        return
    is_useful = is_developing(better) or better.is_castling
    is_central = better.piece == chess.PAWN and files("de") & (
        1 << better.origin | 1 << better.target
    )
    if step.piece == chess.PAWN and files("abgh") >> step.origin & 1 and (is_useful or is_central):
        words = "spends a move on a wing pawn while pieces are undeveloped"
    elif step.piece == chess.QUEEN and (is_useful or is_central):
        words = "moves the queen while the knights and bishops are not all developed"
    elif step.piece in (chess.KNIGHT, chess.BISHOP) and is_useful:
        words = f"moves the {step.name} again while other pieces are undeveloped"
    else:
        return
    yield step.idea(words, 34, DEVELOPMENT, *squares_in(at_home))


def _trades_badly(step: Step, better: Step) -> Iterator[Idea]:
    if not is_even_trade(step) or is_even_trade(better) and better.target == step.target:
        return
    us = step.us
    if (merit := merit_of(us, step.origin)) and not merit_of(us.enemy, step.target):
        words = f"gives up the {merit} {step.name} for the {piece_on(step.before, step.target)}"
        yield step.idea(words, 32, TRADE, plies=2)
    elif is_ahead(step, not step.color) and step.piece != chess.QUEEN:
        words = f"trades pieces while {side(step.color)} is behind in material"
        yield step.idea(words, 34, TRADE, plies=2)


def _allows_simplification(step: Step, better: Step) -> Iterator[Idea]:
    """The line trades the last pieces, or the queens, and the better line does not."""
    play, us = step.play, step.us
    kept = better.play.boards[better.play.settles(_PLIES_TO_TRADE)]
    plies = range(2, min(_PLIES_TO_TRADE, len(play.moves)) + 1)
    for ply in (x for x in plies if play.takes(x - 1) and not play.takes(x)):
        board, is_direct = play.boards[ply], step.is_capture and ply == 2
        sequel = "" if is_direct else f" after {spoken(step.after, play.moves[1:ply])}"
        if us.pieces and has_only_pawns(board) and not has_only_pawns(kept):
            verb = "trades" if is_direct else "allows a trade"
            yield step.idea(f"{verb} into a pawn ending{sequel}", 66, ENDING, plies=ply)
            return
        if us.queens and us.enemy.queens and not board.queens and kept.queens and ply <= 4:
            words = f"{'trades' if is_direct else 'allows a trade of'} queens{sequel}"
            harm = _harm_of_trade(step)
            yield step.idea(words + harm, 46 if harm else 25, TRADE, plies=ply)
            return


def _harm_of_trade(step: Step) -> str:
    if is_ahead(step, not step.color):
        return f" while {side(step.color)} is behind in material"
    return ", which ends the attack on the king" * (len(step.us.king_attackers) >= 2)


FAULTS: tuple[Callable[[Step, Step], Iterator[Idea]], ...] = (
    _loses_time,
    _gives_up_castling,
    _concedes_square,
    _checks_idly,
    _releases_tension,
    _loosens_king,
    _misplaces_king,
    _is_passive,
    _neglects_development,
    _trades_badly,
    _allows_simplification,
)
