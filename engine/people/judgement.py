"""The features of how good a move looks, from a shallow search of every move."""

from engine.board.bitboards import DISTANCE
from engine.board.moves import NO_MOVE, origin_of, target_of
from engine.board.pieces import NO_PIECE_TYPE
from engine.board.position import captured_type
from engine.evaluation.families.material import material_lead
from engine.native import Array, inline, outline, sqrt
from engine.people import features as f
from engine.people.attack_maps import HANGING
from engine.people.buckets import coarse_step, count_step, direction_of, loss_step, signed_step
from engine.people.choice import (
    CAPTURES,
    SCORE_KINDS,
    STATIC,
    TACTICS,
    Candidate,
    Choice,
    add,
    position_of,
)
from engine.people.move_scores import PASS, MoveScores
from engine.search.scores import INFINITE, MATE, is_mate

# `add_rivals` counts another move as good unless it scores at least this many centipawns less than
# the move that is being described.
_GOOD_MARGIN = 80
# `advantage` returns one half for a lead of this many centipawns.
_HALF_ADVANTAGE = 400


@inline
def advantage(score: int) -> float:
    """Squash a score into the range from -1 to 1, roughly as the winning chances do."""
    return score / (abs(score) + _HALF_ADVANTAGE)


@outline
def summarise_scores(choice: Choice, scores: Array[MoveScores]) -> None:
    summary, moves, pos = choice.scores, choice.moves, position_of(choice)
    summary.present, summary.passing = scores[PASS].static, scores[PASS]
    summary.material, summary.best_material = 100 * material_lead(pos, pos.side), -INFINITE
    for index in range(moves.count):
        summary.by_move[STATIC][index] = scores[index + 1].static
        summary.by_move[CAPTURES][index] = scores[index + 1].captures
        summary.by_move[TACTICS][index] = scores[index + 1].tactics
        summary.best_material = max(summary.best_material, scores[index + 1].material_by_tactics)
    for kind in range(SCORE_KINDS):
        summary.best[kind] = -INFINITE
        for index in range(moves.count):
            summary.best[kind] = max(summary.best[kind], summary.by_move[kind][index])
    for square in range(64):
        summary.best_from[square] = summary.best_to[square] = -INFINITE
    for index in range(moves.count):
        origin, target = origin_of(moves.moves[index]), target_of(moves.moves[index])
        score = summary.by_move[TACTICS][index]
        summary.best_from[origin] = max(summary.best_from[origin], score)
        summary.best_to[target] = max(summary.best_to[target], score)


@inline
def _add_comparison(choice: Choice, move: Candidate, index: int, kind: int) -> None:
    """Compare the move with the others by one kind of score."""
    summary = choice.scores
    score, best, rank = summary.by_move[kind][index], summary.best[kind], 0
    for other in range(choice.moves.count):
        rank += summary.by_move[kind][other] > score
    add(choice, f.LOSS[kind, loss_step(best - score), move.kind])
    add(choice, f.CHANCES_LOST[kind, int(24 * sqrt(advantage(best) - advantage(score)))])
    add(choice, f.RANK[kind, min(rank, 5 + rank // 3), move.captures])
    add(choice, f.GAIN[kind, signed_step(score - summary.present), move.mover])


@outline
def add_rivals(choice: Choice, move: Candidate, own: MoveScores, scores: Array[MoveScores]) -> None:
    """Count the good moves that resemble this one, because similar moves share their probability.

    A person who wants such a move picks only one of them, so each is less likely. Each count except
    `better` includes the move itself.
    """
    better = same_kind = same_threat = same_target = same_piece = as_sound = 0
    for index in range(choice.moves.count):
        other, rival = choice.moves.moves[index], scores[index + 1]
        as_sound += rival.material_by_tactics >= own.material_by_tactics
        if rival.tactics > own.tactics - _GOOD_MARGIN:
            is_alike = (
                int(captured_type(position_of(choice), other) != NO_PIECE_TYPE) == move.captures
            )
            better += is_alike and rival.tactics > own.tactics
            same_kind += is_alike
            if rival.follow_up != NO_MOVE:
                same_threat += target_of(rival.follow_up) == target_of(own.follow_up)
            same_target += target_of(other) == move.target
            same_piece += origin_of(other) == move.origin
    add(choice, f.RIVALS_OF_KIND[move.kind, count_step(better), count_step(same_kind)])
    add(choice, f.RIVALS_ON_SQUARES[move.mover, same_target, move.captures, same_piece])
    add(choice, f.RIVALS_IN_MATERIAL[count_step(as_sound), move.kind, coarse_step(move.loss)])
    if own.follow_up != NO_MOVE:
        add(choice, f.RIVALS_IN_THREAT[count_step(same_threat), move.kind, coarse_step(move.loss)])


@outline
def add_judgement(choice: Choice, move: Candidate, index: int, scores: MoveScores) -> None:
    summary, score, is_forcing = choice.scores, scores.tactics, int(move.kind != 0)
    for kind in range(SCORE_KINDS):
        _add_comparison(choice, move, index, kind)
    by_captures = coarse_step(summary.best[CAPTURES] - scores.captures)
    by_tactics = coarse_step(move.loss)
    add(choice, f.HIDDEN_LOSS[by_captures, by_tactics, move.kind])
    to_same_piece = loss_step(summary.best_from[move.origin] - score)
    add(choice, f.LOSS_TO_SAME_PIECE[to_same_piece, int(move.old_danger >= HANGING)])
    to_same_target = loss_step(summary.best_to[target_of(move.move)] - score)
    add(choice, f.LOSS_TO_SAME_TARGET[to_same_target, move.captures])
    by_passing = coarse_step(summary.best[TACTICS] - summary.passing.tactics)
    add(choice, f.AGAINST_PASSING[by_passing, by_tactics, is_forcing])
    add(choice, f.LOSS_BY_DANGER[by_tactics, move.old_danger, move.new_danger])
    length = DISTANCE[move.origin][move.target] - 1
    direction = direction_of(position_of(choice).side, move.origin, move.target)
    gain = signed_step(score - summary.present)
    add(choice, f.GAIN_BY_STEP[gain, length, direction, move.captures])
    if is_mate(score):
        add(choice, f.MATE[int(score > 0), (MATE - abs(score) - 1) // 2, move.mover])
