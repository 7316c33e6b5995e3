"""The fitter's inner loops. They get each position's features from the engine's own evaluation.

A feature has one weight for each context. A context is a number that is read from the position and
multiplies the weight, as the game phase does in a tapered evaluation.

Weights are stored in rows of `WIDTH` values. A feature has `PARTS` rows for each game stage, and a
piece pair has one row. The family rows follow. A family is a group of related rows, and its shared
row is added to each member, so that rare members learn from common ones.

Gradients are summed as integers. Their total is then the same however the work is divided, and so
the fit is the same on any number of threads.
"""

from engine.board.pieces import BLACK, WHITE
from engine.board.position import Position
from engine.evaluation import terms
from engine.evaluation.contexts import LANES, PAIR_LANES, STAGE_COUNT, WHOLE
from engine.evaluation.passes import trace_features
from engine.evaluation.trace import FULL_SCALE, Trace
from engine.evaluation.weight_layout import STANDARD, Mode, Vector
from engine.native import (
    Array,
    Float32,
    Int32,
    Record,
    UInt64,
    add_lanes,
    array,
    clear,
    dot_lanes,
    exp,
    exported,
    inline,
    local,
    record,
    set_bits,
    sqrt,
    uint64,
)
from engine.native.program import Program
from tuning.data.kernels import unpack_sample
from tuning.data.samples import PackedSample

PROGRAM = Program(
    __name__, ("engine/native", "engine/board", "engine/evaluation", "tuning/data", "tuning/fit")
)

WIDTH = PAIR_LANES
PARTS = LANES // WIDTH
ROWS_PER_SLOT = STAGE_COUNT * PARTS
FIRST_PAIR_ROW = ROWS_PER_SLOT * terms.SLOT_COUNT
MEMBER_ROWS = FIRST_PAIR_ROW + terms.PAIR_SLOT_COUNT
# `Scratch.touched` is a bitset with one bit for each row. The rows are padded to fill whole 64-bit
# words of it, so that no two threads share a word.
MEMBER_WORDS = (MEMBER_ROWS + 63) // 64
# The shared rows come after the rows of the features and piece pairs. From `FIRST_FAMILY_ROW`,
# there is one row for each group of similar piece pairs. From `FIRST_SHARED_ROW`, there is one row
# for each feature (slot), which all game stages share.
FIRST_FAMILY_ROW = 64 * MEMBER_WORDS
FIRST_SHARED_ROW = FIRST_FAMILY_ROW + 64 * 320
ROWS = FIRST_SHARED_ROW + (terms.SLOT_COUNT + 63) // 64 * 64
LOSS_STEPS = 1 << 40
_GRADIENT_STEPS = 1 << 14


@record
class Row(Record):
    lanes: Array[Float32] = array(WIDTH)


@record
class Rows(Record):
    parts: Array[Row] = array(PARTS)


@record
class Gradient(Record):
    lanes: Array[Int32] = array(WIDTH)


@record
class Learner(Record):
    """The optimiser's state and settings for one row, which is a vector of `WIDTH` weights."""

    variance: Float32  # This is Adagrad's sum of squared gradients.
    rate: Float32  # This multiplies the learning rate for this row.
    # Related rows form a family, and one shared row of weights is added to all of them. This is the
    # index of that shared row, or 0 if there is none.
    family: Int32


@record
class FitParameters(Record):
    # These are the weights that score positions: `merged[i] = own[i] + own[learners[i].family]`, or
    # just `own[i]` if `family` is 0. `descend` recomputes `merged[i]` when it changes `own[i]`.
    merged: Array[Row] = array(ROWS)
    own: Array[Row] = array(ROWS)
    learners: Array[Learner] = array(ROWS)
    basis: Array[Array[Rows]] = array(STAGE_COUNT, LANES)  # `Model` explains the basis.
    mode: Mode


@record
class Scratch(Record):
    """The working memory of one thread."""

    gradient: Array[Gradient] = array(ROWS)
    touched: Array[UInt64] = array(ROWS // 64)
    # These are each side's contexts, such as the game phase, which multiply the weights. They are
    # transformed by `basis`, and include the scale factor for drawish endings. Black's are negated.
    contexts: Array[Rows] = array(2)
    pos: Position
    trace: Trace


@record
class _Sides(Record):
    sums: Array[Rows] = array(2)
    pushes: Array[Array[Gradient]] = array(2, PARTS)


@inline
def _trace(scratch: Scratch, params: FitParameters, sample: PackedSample) -> None:
    trace = scratch.trace
    unpack_sample(sample, scratch.pos)
    trace_features(scratch.pos, trace, params.mode)
    clear(scratch.contexts)
    basis = params.basis[trace.stage]
    for color in range(2):
        factor = (trace.scale if color == WHITE else -trace.scale) / (FULL_SCALE * WHOLE)
        parts = scratch.contexts[color].parts
        for lane in range(LANES):
            value = factor * trace.contexts[color].lanes[lane]
            for part in range(PARTS):
                add_lanes(parts[part].lanes, basis[lane].parts[part].lanes, value)


@inline
def _first_row(trace: Trace, slot: int) -> int:
    return ROWS_PER_SLOT * slot + PARTS * trace.stage


@inline
def _pairs_score(scratch: Scratch, params: FitParameters, color: int) -> float:
    total, slots = local(Row), scratch.trace.pairs[color]
    clear(total)
    for index in range(scratch.trace.pair_counts[color]):
        add_lanes(total.lanes, params.merged[FIRST_PAIR_ROW + slots[index]].lanes, 1)
    score: float = dot_lanes(total.lanes, scratch.contexts[color].parts[0].lanes)
    return score


@inline
def _white_score(scratch: Scratch, params: FitParameters) -> float:
    sums = local(_Sides).sums
    clear(sums)
    for index in range(scratch.trace.length):
        entry = scratch.trace.entries[index]
        for part in range(PARTS):
            row = params.merged[_first_row(scratch.trace, entry.slot) + part]
            add_lanes(sums[entry.color].parts[part].lanes, row.lanes, entry.count)
    score = _pairs_score(scratch, params, WHITE) + _pairs_score(scratch, params, BLACK)
    for color in range(2):
        for part in range(PARTS):
            contexts = scratch.contexts[color].parts[part]
            score += dot_lanes(sums[color].parts[part].lanes, contexts.lanes)
    return score


@inline
def _push(scratch: Scratch, row: int, push: Gradient) -> None:
    add_lanes(scratch.gradient[row].lanes, push.lanes, 1)
    scratch.touched[row >> 6] |= uint64(1) << (row & 63)


@inline
def _add_to_gradient(scratch: Scratch, slope: float) -> None:
    trace, pushes = scratch.trace, local(_Sides).pushes
    clear(pushes)
    for color in range(2):
        for part in range(PARTS):
            contexts = scratch.contexts[color].parts[part]
            add_lanes(pushes[color][part].lanes, contexts.lanes, slope * _GRADIENT_STEPS)
        for index in range(trace.pair_counts[color]):
            _push(scratch, FIRST_PAIR_ROW + trace.pairs[color][index], pushes[color][0])
    for index in range(trace.length):
        entry = trace.entries[index]
        first = _first_row(trace, entry.slot)
        for part in range(PARTS):
            gradient = scratch.gradient[first + part]
            add_lanes(gradient.lanes, pushes[entry.color][part].lanes, entry.count)
        scratch.touched[first >> 6] |= uint64((1 << PARTS) - 1) << (first & 63)


@exported
def score_samples(
    scratch: Scratch,
    params: FitParameters,
    samples: Array[PackedSample],
    count: int,
    scores: Array[Float32],
) -> None:
    for index in range(count):
        _trace(scratch, params, samples[index])
        scores[index] = _white_score(scratch, params)


@exported
def read_contexts(
    scratch: Scratch,
    samples: Array[PackedSample],
    count: int,
    contexts: Array[Vector],
    stages: Array[int],
) -> None:
    """For each sample, write White's context vector and then Black's, each with the game stage.

    A context is a number, such as the game phase, that multiplies the evaluation's weights.
    """
    for index in range(count):
        unpack_sample(samples[index], scratch.pos)
        trace_features(scratch.pos, scratch.trace, STANDARD)
        contexts[2 * index] = scratch.trace.contexts[WHITE]
        contexts[2 * index + 1] = scratch.trace.contexts[BLACK]
        stages[2 * index] = stages[2 * index + 1] = scratch.trace.stage


@exported
def add_gradient(
    scratch: Scratch,
    params: FitParameters,
    samples: Array[PackedSample],
    count: int,
    targets: Array[Float32],
    scale: float,
) -> int:
    """Add the samples' gradients, multiplied by `2 * scale`, to `scratch.gradient`.

    The loss is the squared difference between a sample's predicted result and its target. Return
    the summed loss, in units of 1 / `LOSS_STEPS`.
    """
    loss = 0
    for index in range(count):
        _trace(scratch, params, samples[index])
        expected = 1 / (1 + exp(-_white_score(scratch, params) / scale))
        error = expected - targets[index]
        loss += int(error * error * LOSS_STEPS)
        _add_to_gradient(scratch, 4 * error * expected * (1 - expected))
    return loss


@inline
def _step(params: FitParameters, row: int, push: Gradient, rate: float) -> None:
    learner, gradient = params.learners[row], local(Row)
    clear(gradient)
    add_lanes(gradient.lanes, push.lanes, 1 / _GRADIENT_STEPS)
    learner.variance += dot_lanes(gradient.lanes, gradient.lanes)
    add_lanes(params.own[row].lanes, gradient.lanes, -rate * learner.rate / sqrt(learner.variance))
    params.merged[row] = params.own[row]


@exported
def descend(
    scratches: Array[Scratch],
    threads: int,
    thread: int,
    params: FitParameters,
    words: Array[int],
    word_count: int,
    rate: float,
) -> None:
    """Apply an Adagrad step to each row of weights for which any thread has a gradient.

    The bitset `Scratch.touched` marks those rows. This call handles only the 64-bit words of the
    bitset whose indices are in `words`. Each row's gradient is also added to the gradient of the
    row that it shares with related rows (`Learner.family`). A later call updates the shared rows.
    """
    push = local(Gradient)
    for index in range(word_count):
        word, touched = words[index], uint64(0)
        for other in range(threads):
            touched |= scratches[other].touched[word]
            scratches[other].touched[word] = 0
        for place in set_bits(touched):
            row = 64 * word + place
            clear(push)
            for other in range(threads):
                add_lanes(push.lanes, scratches[other].gradient[row].lanes, 1)
                clear(scratches[other].gradient[row])
            _step(params, row, push, rate)
            if family := params.learners[row].family:
                _push(scratches[thread], family, push)
                add_lanes(params.merged[row].lanes, params.own[family].lanes, 1)
