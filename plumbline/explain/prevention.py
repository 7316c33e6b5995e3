"""Say how a move deals with a threat, or with the line that refutes another move.

ideas/parries.py finds what stops the line on the board. This module adds two searches. One tests
whether the line was a threat before either move, and the other finds the answer to it afterwards.
"""

import chess

from plumbline.explain.candidate import Candidate
from plumbline.explain.ideas.attack import new_targets
from plumbline.explain.ideas.parries import TACTIC_WEIGHT, Danger, Parry
from plumbline.explain.ideas.step import DEFENCE, PROPHYLAXIS, Idea
from plumbline.explain.material import after, move_gain
from plumbline.explain.probes import SHORT_SEARCH
from plumbline.explain.words import spoken

# Two moves that are compared may move the same piece, one to a safe square and one to a bad square.
# The statement that the first square is safe then has at least this weight (importance).
_SAME_PIECE = 55
# An enemy line may be no threat yet, and become possible only after a bad move. Avoiding such a
# line is a small merit, so it gets only this share of the line's weight (importance).
_AVOIDED = 0.39
# If a search shows that the move stops the enemy line, but no simple reason for that is found, the
# defence counts for this share of the line's weight.
_UNEXPLAINED = 0.7
# An enemy line counts as harmful if it lowers the mover's score by `_HARM` centipawns. A move
# "rules out" a reply if that reply is now a mistake, which raises the mover's score by
# `_RULED_OUT`.
_HARM, _RULED_OUT = 60, 100


def prevention(move: Candidate, danger: Danger) -> list[Idea]:
    """Return how the move deals with the opponent's line `danger`, in a list of at most one item.

    `danger` starts with the move that allows it: another candidate move, or a null move. Stopping
    the line is a main purpose of `move` in two cases: the line was already a threat, or both moves
    move the same piece and only `move` is safe from the line. In other cases almost any move would
    avoid the line, so avoiding it gets less weight.
    """
    step, (other, reply) = move.step, danger.moves[:2]
    if step.reply == reply and move_gain(step.after, reply) > 0 and not danger.is_named:
        return []
    found = Parry(step, danger).ideas()
    if found and other and other.from_square == step.origin:
        return [x._replace(weight=max(x.weight, _SAME_PIECE)) for x in found]
    if _is_threat(move, danger):
        return found or _meeting(move, danger)
    if reply.to_square == other.to_square != step.target:
        # The line begins by capturing the piece that the other move has just moved. That capture
        # does not exist after `move`, so there is nothing to prevent.
        return []
    if danger.weight >= TACTIC_WEIGHT:
        # The tactic (a fork, for example) exists only after the other move. So look again for a
        # defence, this time ignoring the attacks between the pieces that form the tactic.
        found = Parry(step, danger._replace(squares=())).ideas() if found else []
        if not found and (words := _avoiding(move, danger)):
            found = [step.idea(words, 0, PROPHYLAXIS)]
    return [x._replace(weight=_AVOIDED * danger.weight, topic=PROPHYLAXIS) for x in found]


def _is_threat(move: Candidate, danger: Danger) -> bool:
    """Return whether the opponent's line `danger` would also work if the mover passed."""
    other, *moves = danger.moves
    if not other:
        return True
    if move.board.is_check() or other.to_square in (*(x.to_square for x in moves), *danger.squares):
        return False
    passed = after(move.board, chess.Move.null())
    board = passed.copy()
    for each in moves:
        if not board.is_legal(each):
            return False
        board.push(each)
    return _score_after(move, passed, moves[0]) <= move.line.score - _HARM


def _meeting(move: Candidate, danger: Danger) -> list[Idea]:
    """Say that the move meets a threat, when no block, guard or escape explains how."""
    step, (other, reply) = move.step, danger.moves[:2]
    san, weight = spoken(after(move.board, other), [reply]), _UNEXPLAINED * danger.weight
    later = next(step.follow_ups(1), None)
    if later and move.play.is_forced(1) and later.origin == reply.to_square and later.is_quiet:
        words = f"gains the time to save the {step.on(later.origin)} with {later.san}"
        return [step.idea(words, _AVOIDED * danger.weight, DEFENCE, later.origin, plies=2)]
    if step.is_check or step.is_capture or step.reply == reply:
        return []
    if danger.weight < TACTIC_WEIGHT:
        is_ruled_out = _score_after(move, step.after, reply) >= move.line.score + _RULED_OUT
        # If the move attacks something, every reply that ignores the attack fails. It would then be
        # misleading to say that the move rules out this particular reply.
        return [step.idea(f"rules out {san}", weight, DEFENCE)] * (
            is_ruled_out and not new_targets(step)
        )
    words = f"meets {danger.name if danger.is_named else f'the threat of {san}'}"
    if any(step.after.piece_type_at(x) != chess.PAWN for x in new_targets(step)):
        weight = _AVOIDED * danger.weight  # The counterattack matters more.
    elif answer := _answer(move, danger):
        words = f"meets the threat of {san}, which can now be answered by {answer}"
    return [step.idea(words, weight, DEFENCE)]


def _score_after(move: Candidate, board: chess.Board, reply: chess.Move) -> int:
    """Return the mover's score after `reply`. If `reply` is illegal, return the score of `move`."""
    if not board.is_legal(reply):
        return move.line.score
    return move.probes.line(after(board, reply), SHORT_SEARCH).score


def _avoiding(move: Candidate, danger: Danger) -> str:
    """Say why the tactic that refutes another move (`danger`) does not work after `move`."""
    reply = danger.moves[1]
    if move.step.is_check:
        return ""
    if danger.name and (answer := _answer(move, danger)):
        return f"is ready to answer {spoken(move.step.after, [reply])} with {answer}"
    return f"avoids {danger.name}" * danger.is_named


def _answer(move: Candidate, danger: Danger) -> str:
    """Return a new and good answer to the opponent's move in `danger`, such as "...Nxe5", or ""."""
    board, reply = move.step.after, danger.moves[1]
    if not board.is_legal(reply):
        return ""
    line = move.probes.line(tried := after(board, reply), SHORT_SEARCH)
    if not line.moves or line.score <= move.line.score - _HARM:
        return ""
    # If the same answer is just as good after the other move, it does not show why `move` is
    # better, so it is not mentioned.
    first, rival = line.moves[0], after(move.board, *danger.moves[:2])
    if rival.is_legal(first) and move_gain(rival, first) >= move_gain(tried, first):
        return ""
    is_clear = tried.is_capture(first) or first.from_square == move.step.target
    return spoken(tried, [first]) * (is_clear and tried.is_check() == rival.is_check())
