"""Ideas of captures: which pieces to trade, and which lines an exchange opens."""

from collections.abc import Iterator

import chess

from plumbline.explain.facts.survey import Side
from plumbline.explain.geometry import file_of, files, rank_for
from plumbline.explain.ideas.step import ACTIVITY, ATTACK, CAPTURE, ENDING, TRADE, Idea, Step
from plumbline.explain.material import lead, move_gain, value_at
from plumbline.explain.words import side, spoken

_CLEAR_LEAD = 2
# A piece is active if it has at least this many safe squares.
_MANY_SQUARES = {chess.KNIGHT: 6, chess.BISHOP: 7, chess.ROOK: 9}


def is_even_trade(step: Step) -> bool:
    """Return whether a piece captures an enemy piece of the same value, and is recaptured."""
    is_even = value_at(step.before, step.origin) == value_at(step.before, step.target) > 1
    return step.is_capture and step.is_taken and is_even and not step.is_recapture


def is_traded(step: Step) -> bool:
    """Return whether the move is an even trade, or the reply makes one by taking the piece."""
    return is_even_trade(step) or step.is_taken and is_even_trade(Step(step.play, step.ply + 1))


def merit_of(owner: Side, square: chess.Square) -> str:
    """Return "strong" or "active" if the knight, bishop or rook is well placed, or else ""."""
    piece, rank = owner.board.piece_type_at(square) or chess.PAWN, rank_for(owner.color, square)
    if piece not in _MANY_SQUARES or piece == chess.KNIGHT and rank < 4:
        return ""
    if square in owner.outposts:
        return "strong"
    is_advanced = piece == chess.KNIGHT and rank >= 5 and not files("ah") >> square & 1
    return "active" * (
        is_advanced or owner.safe_squares(square).bit_count() >= _MANY_SQUARES[piece]
    )


def is_ahead(step: Step, color: chess.Color) -> bool:
    """Return whether a side is clearly ahead in material, before and after the exchange."""
    plies = (step.ply, step.play.settles(step.ply + 2))
    return all(lead(step.play.boards[x], color) >= _CLEAR_LEAD for x in plies)


def queen_trade(step: Step) -> Iterator[Idea]:
    """The move trades queens, at once or after an exchange."""
    play, end = step.play, min(step.ply + 4, len(step.play.moves))
    is_direct = step.piece == chess.QUEEN and (step.is_capture or step.is_taken)
    is_prompt = is_direct or step.is_check or step.is_capture and step.is_taken
    if not (step.us.queens and step.us.enemy.queens and is_prompt) or play.boards[end].queens:
        return
    verb = "trades" if step.is_capture else "offers to trade"
    words = f"{verb if is_direct else 'leads to a trade of'} queens"
    gain = _gain_from_trade(step, end)
    yield step.idea(words + gain, 44 if gain else 26, TRADE, plies=end - step.ply)


def _gain_from_trade(step: Step, end: int) -> str:
    """Return a clause on why the mover wants to trade queens, or "". The trade ends at `end`."""
    enemy, attackers = step.us.enemy, step.us.enemy.king_attackers
    if is_ahead(step, step.color):
        return f" while {side(step.color)} is ahead in material"
    if len(attackers) >= 2 and any(enemy.queens >> x & 1 for x in attackers):
        return " to take the sting out of the attack"
    takes_back = any(
        step.play.takes(x) and step.play.moves[x].from_square == enemy.king
        for x in range(step.ply, end)
    )
    if takes_back and step.before.has_castling_rights(enemy.color):
        return f", after which {step.enemy_name} can no longer castle"
    return ""


def pawn_ending(step: Step) -> Iterator[Idea]:
    """The move begins an exchange that removes the last pieces."""
    end = step.play.exchange_ends(step.ply)
    if (
        step.is_capture
        and step.is_taken
        and step.us.pieces
        and has_only_pawns(step.play.boards[end])
    ):
        yield step.idea("trades into a pawn ending", 60, ENDING, plies=end - step.ply)


def has_only_pawns(board: chess.Board) -> bool:
    return bool(board.pawns) and board.occupied == board.pawns | board.kings


def piece_trade(step: Step) -> Iterator[Idea]:
    """The move trades a knight, bishop or rook for one of the same value."""
    if not is_even_trade(step) or step.piece == chess.QUEEN:
        return
    us, victim = step.us, step.victim
    attackers = us.enemy.king_attackers
    defends = chess.square_distance(step.target, us.enemy.king) <= 2
    if step.target in attackers and len(attackers) >= 2 and us.enemy.can_attack:
        yield step.idea(f"trades off the {victim}, an attacker of the king", 42, TRADE, plies=2)
    elif merit := merit_of(us.enemy, step.target):
        words = f"trades off {step.enemy_name}'s {merit} {victim}"
        yield step.idea(words, 24 if merit_of(us, step.origin) else 40, TRADE, plies=2)
    elif defends and us.can_attack and len(us.king_attackers) >= 2:
        yield step.idea(f"removes the {victim}, a defender of the king", 36, ATTACK, plies=2)
    elif is_ahead(step, step.color):
        words = f"trades pieces while {side(step.color)} is ahead in material"
        yield step.idea(words, 34, TRADE, plies=2)
    else:
        yield step.idea(f"trades off the {victim}", 16, TRADE, plies=2)


def challenge(step: Step) -> Iterator[Idea]:
    """The move offers an even trade of pieces, and the opponent accepts it in the line."""
    if is_traded(step) and not step.is_capture and step.piece != chess.QUEEN:
        merit = merit_of(step.us.enemy, square := step.reply.from_square)
        rival = f"{merit} {step.on(square)}".strip()
        words = f"challenges the {rival} with the offer of a trade"
        yield step.idea(words, 38 if merit else 20, TRADE, square, plies=3)


def capture(step: Step) -> Iterator[Idea]:
    """The move captures something. Nothing is claimed about who gains material in the end."""
    if step.before.is_en_passant(step.move):
        yield step.idea("takes the pawn en passant", 30, CAPTURE)
    is_plain = step.before.piece_at(step.target) and not (is_even_trade(step) or step.is_recapture)
    if not step.is_capture or not is_plain:
        return
    enemy = step.us.enemy
    is_pawn = bool(enemy.pawns >> step.target & 1)
    is_central = is_pawn and bool(chess.BB_CENTER >> step.target & 1)
    victim = "centre " * is_central + step.victim
    is_shelter = is_pawn and chess.square_distance(step.target, enemy.king) <= 1
    if is_shelter and step.us.can_attack and not files("de") >> enemy.king & 1:
        yield step.idea("breaks open the king's pawn cover", 44, ATTACK, enemy.king)
    elif not step.is_taken or move_gain(step.before, step.move) > 0:
        yield step.idea(f"takes the {victim}", 30 if is_pawn else 46, CAPTURE)
    elif is_pawn and step.piece == chess.PAWN:
        yield step.idea(f"exchanges the {victim}", 22 if is_central else 14, CAPTURE, plies=2)


def temporary_sacrifice(step: Step) -> Iterator[Idea]:
    """A piece takes a pawn and is captured, but a follow-up move soon regains the material."""
    play, later = step.play, next(step.follow_ups(1), None)
    is_given = value_at(step.before, step.origin) > value_at(step.before, step.target) == 1
    if not (is_given and step.is_taken and later) or later.is_recapture or step.is_recapture:
        return
    end = play.settles(step.ply + (3 if later.is_capture else 5))
    if play.gained(end, step.color) >= play.gained(step.ply, step.color):
        moves = spoken(step.after, [step.reply, later.move])
        words = f"is a temporary sacrifice that regains the material after {moves}"
        yield step.idea(words, 46, TRADE, plies=end - step.ply)


def opens_file(step: Step) -> Iterator[Idea]:
    """A pawn captures, which opens its old file for a rook of its own side."""
    if step.piece == chess.PAWN and step.is_capture:
        file, us = file_of(step.origin), step.us_after
        if us.rooks & file and not us.pawns & file:
            words = f"opens the {chess.FILE_NAMES[step.origin & 7]}-file for the rook"
            yield step.idea(words, 30, ACTIVITY, chess.msb(us.rooks & file))
