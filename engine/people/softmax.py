"""The model itself: a softmax over the legal moves of a linear score (a conditional logit)."""

from engine.board.moves import MAX_MOVES, origin_of
from engine.native import (
    Array,
    Float32,
    Record,
    add_lanes,
    array,
    clear,
    dot_lanes,
    exp,
    inline,
    local,
    outline,
    record,
)
from engine.people.choice import MAX_GROUPS, Choice, Lanes
from engine.people.features import CONTEXTUAL_CELLS, PLAIN_CELLS


@record
class MoveWeights(Record):
    contextual: Array[Lanes] = array(CONTEXTUAL_CELLS)
    plain: Array[Float32] = array(PLAIN_CELLS)


@record
class Probabilities(Record):
    by_move: Array[float] = array(MAX_MOVES)
    group_scores: Array[float] = array(MAX_GROUPS)


@inline
def _group_score(choice: Choice, weights: MoveWeights, group: int) -> float:
    contextual, plain, total = choice.contextual, choice.plain, local(Lanes)
    clear(total)
    for index in range(contextual.starts[group], contextual.starts[group + 1]):
        add_lanes(total.values, weights.contextual[contextual.cells[index]].values, 1)
    score: float = dot_lanes(total.values, choice.contexts.values)
    for index in range(plain.starts[group], plain.starts[group + 1]):
        score += weights.plain[plain.cells[index]]
    return score


@outline
def weigh(choice: Choice, weights: MoveWeights, out: Probabilities) -> None:
    """Compute the moves' probabilities. `describe` must have run, and found a legal move."""
    for group in range(choice.group_count):
        out.group_scores[group] = _group_score(choice, weights, group)
    highest = total = 0.0
    for index in range(choice.moves.count):
        shared = choice.origin_groups[origin_of(choice.moves.moves[index])]
        score = out.group_scores[shared] + out.group_scores[choice.first_move_group + index]
        out.by_move[index], highest = score, max(highest, score) if index else score
    for index in range(choice.moves.count):
        out.by_move[index] = exp(out.by_move[index] - highest)
        total += out.by_move[index]
    for index in range(choice.moves.count):
        out.by_move[index] /= total
