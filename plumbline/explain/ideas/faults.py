"""Detect faults of the played move itself, such as losing time or giving up castling.

A fault is reported only if the better move avoids it.
"""

from collections.abc import Callable, Iterator

import chess

from plumbline.explain.facts.space import is_undeveloped
from plumbline.explain.geometry import ahead_of, files, rank_for, squares_in
from plumbline.explain.ideas import step as topics
from plumbline.explain.ideas.attack import new_targets
from plumbline.explain.ideas.piece_play import is_developing, room_gained
from plumbline.explain.ideas.step import Idea, Step
from plumbline.explain.ideas.trades import has_only_pawns, is_ahead, is_traded, merit_of
from plumbline.explain.material import Trade, move_gain
from plumbline.explain.words import piece_on, side, spoken

_PLIES_TO_TRADE = 6


def _answer(step: Step) -> Step | None:
    return Step(step.play, step.ply + 1) if step.reply else None


def _loses_time(step: Step, better: Step) -> Iterator[Idea]:
    """The piece has to move again, because it is chased or because its attack comes to nothing."""
    again = next((x for x in step.follow_ups(5) if x.origin == step.target), None)
    is_same = again and step.play.square_at(step.target, 1, again.ply) == step.target
    if not (again and is_same) or again.is_capture or step.piece in (chess.PAWN, chess.KING):
        return
    chase, answer, is_late = Step(step.play, again.ply - 1), Step(step.play, 1), again.ply > 2
    if step.target in new_targets(chase) and again.ply <= 4 and not chase.is_capture:
        verb = "soon " * is_late + f"drives it {'back' if again.advance < 0 else 'away'}"
        words = f"puts the {step.name} where {chase.san} {verb} with gain of time"
        weight = 44 + 6 * (again.target == step.origin) - 12 * is_late
        yield step.idea(words, weight, topics.TEMPO, plies=again.ply + 1)
    elif again.advance < 0 < step.advance and step.is_quiet and not answer.is_capture:
        for square in (x for x in new_targets(step)[:1] if x not in answer.us_after.stakes):
            words = f"loses time, as {answer.san} meets its attack on the {step.on(square)}"
            words += f" and the {step.name} later goes back"
            yield step.idea(words, 36, topics.TEMPO, plies=again.ply + 1)


def _blocks_bishop(step: Step, better: Step) -> Iterator[Idea]:
    is_push = step.piece == chess.PAWN and not step.new_attacks & step.us.enemy.all
    for bishop in squares_in(step.us.bishops * (is_push and step.is_quiet)):
        front = ahead_of(step.color, bishop) & ~step.us_after.all
        had, has = (x.attacks_mask(bishop) & front for x in (step.before, step.after))
        is_avoided = better.after.attacks_mask(bishop) & front == had or better.origin == bishop
        if has.bit_count() < min(had.bit_count(), 3) and is_avoided:
            yield step.idea(f"shuts in the {step.on(bishop)}", 28, topics.ACTIVITY, bishop)


def _gives_up_castling(step: Step, better: Step) -> Iterator[Idea]:
    has_right, keeps_right = (x.after.has_castling_rights(step.color) for x in (step, better))
    is_lost = not (has_right or step.is_castling) and (keeps_right or better.is_castling)
    if is_lost and step.us.enemy.queens:
        yield step.idea("gives up the right to castle", 44, topics.SHELTER)


def _concedes_square(step: Step, better: Step) -> Iterator[Idea]:
    """The move stops guarding a square, and the reply uses it. The better move stops that reply."""
    if not (answer := _answer(step)) or step.is_taken or step.is_check:
        return
    left = step.before.attacks_mask(step.origin) & ~step.after.attacks_mask(step.target)
    move, gain = answer.move, move_gain(step.after, answer.move)
    is_barred = not better.after.is_legal(move) or move_gain(better.after, move) < min(gain, 1)
    if not (left >> answer.target & 1 and is_barred) or gain < answer.is_capture:
        return
    if step.after.piece_at(answer.target):
        words = f"stops defending the {step.on(answer.target)}, and allows {answer.san}"
        yield step.idea(words, 58, topics.TEMPO, answer.target, plies=2)
    elif answer.advance > 0 and answer.piece != chess.PAWN:
        words = f"gives up control of {answer.square}, and lets the {answer.name} in"
        yield step.idea(f"{words} with {answer.san}", 36, topics.SPACE, answer.target, plies=2)


def _checks_idly(step: Step, better: Step) -> Iterator[Idea]:
    """The move is a check that attacks nothing else, and that the line does not follow up."""
    again = next(step.follow_ups(1), None)
    if not (step.is_check and step.is_quiet and again) or better.is_check or new_targets(step):
        return
    if not again.is_check:
        words = f"gives a check that achieves nothing after {spoken(step.after, [step.reply])}"
        yield step.idea(words, 33, topics.TEMPO, plies=2)


def _releases_tension(step: Step, better: Step) -> Iterator[Idea]:
    """The move exchanges pawns too early, and an enemy piece advances by recapturing."""
    answer = _answer(step)
    is_swap = step.piece == chess.PAWN and step.is_taken and step.us.enemy.pawns >> step.target & 1
    if not (is_swap and answer) or better.target == step.target or answer.piece == chess.PAWN:
        return
    if answer.piece != chess.KING and answer.advance > 0:
        words = f"releases the tension, and {answer.san} brings the {answer.name} into play"
        yield step.idea(words, 38, topics.TRADE, plies=2)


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
        yield step.idea("loosens the pawns in front of the king", weight, topics.SHELTER, us.king)


def _is_passive(step: Step, better: Step) -> Iterator[Idea]:
    if not step.is_quiet or step.piece in (chess.PAWN, chess.KING) or step.advance > 0:
        return
    lost = -room_gained(step)
    is_avoidable = better.origin != step.origin or room_gained(better) >= 2 - lost
    if lost >= (5 if step.piece == chess.QUEEN else 3) and is_avoidable and not new_targets(step):
        words = f"puts the {step.name} on a passive square"
        yield step.idea(words, min(14 + 3 * lost, 34), topics.ACTIVITY)


def _neglects_development(step: Step, better: Step) -> Iterator[Idea]:
    at_home = [x for x in squares_in(step.us.minors) if is_undeveloped(step.us, x)]
    is_free = step.is_quiet and not (step.origin in step.us.stakes or step.before.is_check())
    if not is_free or len(at_home) < 2 or is_developing(step):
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
    yield step.idea(words, 34, topics.DEVELOPMENT, *at_home)


def _trades_badly(step: Step, better: Step) -> Iterator[Idea]:
    end = step.play.settles(1)
    trade = Trade.between(step.before, step.play.boards[end], step.color)
    is_uneven = trade.lost[chess.KNIGHT] + trade.lost[chess.BISHOP] == 2 and trade.won[chess.ROOK]
    if is_uneven and trade.balance <= 0 and step.is_capture and end <= _PLIES_TO_TRADE:
        words = f"gives {trade.loss()} after {spoken(step.after, step.play.moves[1:end])}"
        yield step.idea(f"{words}, and the two pieces are stronger", 70, topics.TRADE, plies=end)
    if not is_traded(step) or is_traded(better) and better.target == step.target:
        return
    us, rival = step.us, step.target if step.is_capture else step.reply.from_square
    if (merit := merit_of(us, step.origin)) and not merit_of(us.enemy, rival):
        words = f"gives up the {merit} {step.name} for the {piece_on(step.before, rival)}"
        yield step.idea(words, 32, topics.TRADE, plies=2)
    elif step.piece != chess.QUEEN:
        behind = f" while {side(step.color)} is behind in material" * is_ahead(step, not step.color)
        words = f"lets the {step.name} be traded{behind}"
        yield step.idea(words, 34 if behind else 19, topics.TRADE, plies=2)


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
            yield step.idea(f"{verb} into a pawn ending{sequel}", 66, topics.ENDING, plies=ply)
            return
        if us.queens and us.enemy.queens and not board.queens and kept.queens and ply <= 4:
            words = f"{'trades' if is_direct else 'allows a trade of'} queens{sequel}"
            harm = _harm_of_trade(step)
            yield step.idea(words + harm, 46 if harm else 25, topics.TRADE, plies=ply)
            return


def _harm_of_trade(step: Step) -> str:
    if is_ahead(step, not step.color):
        return f" while {side(step.color)} is behind in material"
    return ", which ends the attack on the king" * (len(step.us.king_attackers) >= 2)


FAULTS: tuple[Callable[[Step, Step], Iterator[Idea]], ...] = (
    _loses_time,
    _blocks_bishop,
    _gives_up_castling,
    _concedes_square,
    _checks_idly,
    _releases_tension,
    _loosens_king,
    _is_passive,
    _neglects_development,
    _trades_badly,
    _allows_simplification,
)
