"""Tactical features for the model of people's moves.

They count the material that a move wins, loses or threatens, and how easily a person sees that.
"""

from engine.board.attacks import BETWEEN
from engine.board.bitboards import DISTANCE, contains
from engine.board.checks import gives_check
from engine.board.moves import NO_MOVE, Move, origin_of, target_of
from engine.board.pieces import type_of
from engine.board.position import captured_type, moved_piece
from engine.native import inline, outline
from engine.people import features as f
from engine.people.buckets import (
    coarse_step,
    direction_of,
    material_step,
    signed_material_step,
    signed_step,
)
from engine.people.choice import Candidate, Choice, add, position_of
from engine.people.move_scores import MoveScores
from engine.people.recent import moves_since_arrival


@outline
def _bearing_on(move: Candidate, other: Move) -> int:
    """Classify how the move relates to another move, which is a threat or a reply.

    The moved piece lands on the other move's origin (0), leaves its target (1), lands on its target
    (2), blocks its path (3), clears its path (4), begins to attack its target (5), stops attacking
    its target (6), attacks its origin (7), or does none of these (8).
    """
    origin, target = origin_of(other), target_of(other)
    if move.target == origin:
        return 0
    if move.origin == target or move.target == target:
        return 1 + int(move.target == target)
    if contains(path := BETWEEN[origin][target], move.target) or contains(path, move.origin):
        return 3 + int(not contains(path, move.target))
    if contains(move.new_attacks ^ move.old_attacks, target):
        return 5 + int(contains(move.old_attacks, target))
    return 7 if contains(move.new_attacks, origin) else 8


@inline
def _add_reply(choice: Choice, move: Candidate, reply: Move, lost: int) -> None:
    """Describe the opponent's best reply. People overlook some kinds more often than others."""
    after, origin, target = move.after, origin_of(reply), target_of(reply)
    replier, victim = type_of(moved_piece(after, reply)), captured_type(after, reply)
    takes_mover = int(target == move.target)
    add(choice, f.REPLY[lost, replier, victim, takes_mover, int(gives_check(after, reply))])
    is_old, age = (
        int(reply == choice.scores.passing.reply),
        moves_since_arrival(choice.recent, origin),
    )
    add(choice, f.REPLY_CAUSE[lost, _bearing_on(move, reply), is_old, age])
    direction = direction_of(after.side, origin, target)
    add(choice, f.REPLY_PATH[lost, replier, DISTANCE[origin][target] - 1, direction, takes_mover])


@inline
def _add_parry(choice: Choice, move: Candidate, threat: Move, lost: int) -> None:
    pos, summary, bearing = position_of(choice), choice.scores, _bearing_on(move, threat)
    size = material_step(summary.material - summary.passing.material_by_tactics)
    age = moves_since_arrival(choice.recent, origin_of(threat))
    add(choice, f.PARRY[bearing, size, lost, age, move.kind])
    attacker, victim = type_of(moved_piece(pos, threat)), type_of(pos.piece_on[target_of(threat)])
    add(choice, f.PARRY_PIECES[bearing, victim, move.mover, attacker])


@inline
def _add_threat(choice: Choice, move: Candidate, scores: MoveScores) -> None:
    secured = max(scores.material_by_captures, choice.scores.material)
    size = material_step(scores.material_by_threat - secured)
    bearing = _bearing_on(move, scores.follow_up)
    add(choice, f.THREAT[size, bearing, coarse_step(move.loss), move.is_safe])
    victim = type_of(move.after.piece_on[target_of(scores.follow_up)])
    add(choice, f.THREAT_PIECES[size, bearing, move.mover, victim])


@outline
def add_calculation(choice: Choice, move: Candidate, scores: MoveScores) -> None:
    summary = choice.scores
    won = scores.material_by_captures - summary.material
    by_captures = signed_material_step(won)
    by_tactics = signed_material_step(scores.material_by_tactics - summary.material)
    lost = material_step(summary.best_material - scores.material_by_tactics)
    add(choice, f.MATERIAL[by_captures, by_tactics, move.kind])
    add(choice, f.MATERIAL_BY_EXCHANGE[by_captures, move.exchange, move.victim])
    add(choice, f.MATERIAL_LOSS[lost, coarse_step(move.loss), move.kind])
    positional = signed_step(3 * (scores.captures - summary.present - won))
    add(choice, f.POSITIONAL_GAIN[by_captures, positional, move.captures])
    if scores.reply != NO_MOVE:
        _add_reply(choice, move, scores.reply, lost)
    if summary.passing.reply != NO_MOVE:
        _add_parry(choice, move, summary.passing.reply, lost)
    if scores.follow_up != NO_MOVE:
        _add_threat(choice, move, scores)
