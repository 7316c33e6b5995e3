"""The inner loop of the fit: stochastic gradient descent with Adagrad, one position at a time."""

from engine.board.bitboards import contains
from engine.board.moves import CASTLING, EN_PASSANT, encode_move, origin_of, target_of
from engine.board.pieces import KING, PAWN, type_of
from engine.board.play import make_move
from engine.board.position import Position
from engine.native import (
    Array,
    Float32,
    Int16,
    Int32,
    Record,
    Ref,
    UInt16,
    array,
    exported,
    inline,
    local,
    record,
    sqrt,
)
from engine.native.program import Program
from engine.people.choice import MAX_GROUPS, Choice, Lanes
from engine.people.describing import describe
from engine.people.features import CONTEXTUAL_CELLS, LANES, PLAIN_CELLS
from engine.people.move_scores import MoveScores
from engine.people.recent import RecentMoves, replay
from engine.people.softmax import MoveWeights, Probabilities, weigh

PROGRAM = Program(
    __name__,
    (
        "engine/native",
        "engine/board",
        "engine/evaluation",
        "engine/search/scores.py",
        "engine/people",
        "tuning/people/kernels.py",
    ),
)

# Features come in groups, one for each legal move and one for each piece that can move. Most groups
# have a tiny gradient, so their updates are skipped to save time. A positive gradient below
# `_LEAST_GRADIENT` is added to a running sum instead. Whenever the sum reaches `_LEAST_GRADIENT`,
# the current group is updated with a gradient of that size. Each group still gets the right update
# on average.
_LEAST_GRADIENT = 0.02
# A weight's step is multiplied by `_LEAST_SCALE + min(abs(weight), _MOST_SCALE)`.
_LEAST_SCALE, _MOST_SCALE = 0.025, 0.2


@record
class Example(Record):
    """A position in which a person chose a move. `moves` holds the whole game."""

    start: Ref[Position]
    moves: Ref[Array[UInt16]]
    scores: Ref[Array[MoveScores]]
    ply: Int32
    elo: Int16
    hides_history: Int16  # If this is set, the earlier moves are ignored, as they are for a FEN.


@record
class Learner(Record):
    weights: MoveWeights
    # These are Adagrad's sums of squared gradients, one for each cell of the feature tables.
    contextual_sums: Array[Float32] = array(CONTEXTUAL_CELLS)
    plain_sums: Array[Float32] = array(PLAIN_CELLS)
    lane_rates: Lanes
    choice: Choice
    probabilities: Probabilities
    gradients: Array[float] = array(MAX_GROUPS)
    carry: float  # This is the sum of the small gradients that have not been applied yet.


@exported
def complete_moves(start: Position, moves: Array[UInt16], count: int) -> None:
    """Mark castling and en passant in a game's legal moves, which python-chess leaves unmarked."""
    recent = local(RecentMoves)
    recent.positions[0] = start
    pos = recent.positions[0]
    for ply in range(count):
        origin, target = origin_of(moves[ply]), target_of(moves[ply])
        mover = type_of(pos.piece_on[origin])
        if mover == KING and contains(pos.by_color[pos.side], target):
            moves[ply] = encode_move(origin, target, CASTLING)
        elif mover == KING and abs(origin - target) == 2:
            corner = target | 7 if target > origin else target & 56
            moves[ply] = encode_move(origin, corner, CASTLING)
        elif mover == PAWN and target == pos.en_passant:
            moves[ply] = encode_move(origin, target, EN_PASSANT)
        make_move(pos, moves[ply])


@inline
def _predict(learner: Learner, example: Example) -> int:
    """Compute each move's probability, and return the index of the move that was played."""
    choice = learner.choice
    replay(choice.recent, example.start, example.moves, example.ply)
    if example.hides_history:
        choice.recent.count = 0
    describe(choice, example.scores, example.elo)
    weigh(choice, learner.weights, learner.probabilities)
    index = 0
    while choice.moves.moves[index] != example.moves[example.ply]:
        index += 1
    return index


@inline
def _step_scale(weight: float) -> float:
    """Return the factor for a weight's step, which is larger for a larger weight.

    The idea comes from exponentiated gradient descent. Most weights should be nearly zero. With
    small steps they stay small and add little noise to the scores, while the few important weights
    grow and are learnt quickly.
    """
    return _LEAST_SCALE + min(abs(weight), _MOST_SCALE)


@inline
def _step(learner: Learner, group: int, gradient: float, rate: float, direction: Lanes) -> None:
    contextual, plain, weights = learner.choice.contextual, learner.choice.plain, learner.weights
    square, step = gradient * gradient, -rate * gradient
    for index in range(contextual.starts[group], contextual.starts[group + 1]):
        cell = contextual.cells[index]
        learner.contextual_sums[cell] += square
        size = step / sqrt(learner.contextual_sums[cell])
        values = weights.contextual[cell].values
        for lane in range(LANES):
            values[lane] += size * direction.values[lane] * _step_scale(values[lane])
    for index in range(plain.starts[group], plain.starts[group + 1]):
        cell = plain.cells[index]
        learner.plain_sums[cell] += square
        weights.plain[cell] += (
            step / sqrt(learner.plain_sums[cell]) * _step_scale(weights.plain[cell])
        )


@inline
def _descend(learner: Learner, played: int, rate: float) -> None:
    choice, gradients, direction = learner.choice, learner.gradients, local(Lanes)
    for lane in range(LANES):
        direction.values[lane] = choice.contexts.values[lane] * learner.lane_rates.values[lane]
    for group in range(choice.first_move_group):
        gradients[group] = 0
    for index in range(choice.moves.count):
        gradient = learner.probabilities.by_move[index] - (index == played)
        gradients[choice.first_move_group + index] = gradient
        gradients[choice.origin_groups[origin_of(choice.moves.moves[index])]] += gradient
    for group in range(choice.group_count):
        if 0 <= (gradient := gradients[group]) < _LEAST_GRADIENT:
            learner.carry += gradient
            if learner.carry < _LEAST_GRADIENT:
                continue
            learner.carry -= _LEAST_GRADIENT
            gradient = _LEAST_GRADIENT
        _step(learner, group, gradient, rate, direction)


@exported
def learn(learner: Learner, examples: Array[Example], count: int, rate: float) -> None:
    for index in range(count):
        _descend(learner, _predict(learner, examples[index]), rate)


@exported
def assess(
    learner: Learner, examples: Array[Example], count: int, played: Array[float], best: Array[float]
) -> None:
    """Write the probability of the move that was played, and that of the likeliest other move."""
    for number in range(count):
        chosen, by_move = _predict(learner, examples[number]), learner.probabilities.by_move
        played[number], best[number] = by_move[chosen], 0
        for index in range(learner.choice.moves.count):
            if index != chosen:
                best[number] = max(best[number], by_move[index])
