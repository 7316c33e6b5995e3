"""The fitter's inner loops. Features come from the engine's own evaluation, as traces."""

from engine.board.bitboards import bit, squares
from engine.board.pieces import ROOK, WHITE
from engine.board.position import Position
from engine.evaluation.tally import FULL_SCALE, MAX_PHASE, Trace
from engine.native import (
    Array,
    Float32,
    Int16,
    Record,
    UInt8,
    UInt16,
    UInt64,
    array,
    clear,
    exp,
    exported,
    inline,
    prefetch,
    record,
)
from engine.native.program import Program
from tuning.data.samples import BLACK_BIT, CASTLING_ROOK

PROGRAM = Program(
    __name__, ("engine/native", "engine/board", "engine/evaluation", "tuning/data", "tuning/fit")
)


@record
class Sample(Record):
    """The layout of `tuning.data.samples`."""

    occupied: UInt64
    nibbles: Array[UInt8] = array(16)
    score: Int16
    result: UInt8
    black_to_move: UInt8
    halfmove_clock: UInt8
    en_passant: UInt8
    fullmove_number: UInt16


@record
class FloatPair(Record):
    middlegame: Float32
    endgame: Float32


@inline
def _unpack(sample: Sample, pos: Position) -> None:
    clear(pos)
    count = 0
    for square in squares(sample.occupied):
        nibble = sample.nibbles[count >> 1] >> 4 * (count & 1)
        kind = nibble & BLACK_BIT - 1
        pos.by_type[ROOK if kind == CASTLING_ROOK else kind] |= bit(square)
        pos.by_color[nibble & BLACK_BIT != 0] |= bit(square)
        pos.castling_rooks |= bit(square) * int(kind == CASTLING_ROOK)
        count += 1  # noqa: SIM113  (compiled code has no enumerate)
    pos.side, pos.en_passant = sample.black_to_move, sample.en_passant


@exported
def unpack_samples(
    samples: Array[Sample], chosen: Array[int], count: int, positions: Array[Position]
) -> None:
    for index in range(count):
        prefetch(samples, chosen[index])
    for index in range(count):
        _unpack(samples[chosen[index]], positions[index])


@inline
def _shares(trace: Trace) -> tuple[float, float]:
    """How much of a middlegame weight, and of an endgame weight, counts in this position."""
    scale = trace.scale / (FULL_SCALE * MAX_PHASE)
    return scale * trace.phase, scale * (MAX_PHASE - trace.phase)


@inline
def _white_score(trace: Trace, weights: Array[FloatPair]) -> float:
    middlegame = endgame = 0.0
    for index in range(trace.length):
        entry = trace.entries[index]
        count = entry.count if entry.color == WHITE else -entry.count
        middlegame += count * weights[entry.slot].middlegame
        endgame += count * weights[entry.slot].endgame
    early, late = _shares(trace)
    return early * middlegame + late * endgame


@exported
def score_traces(
    traces: Array[Trace], count: int, weights: Array[FloatPair], scores: Array[Float32]
) -> None:
    for index in range(count):
        scores[index] = _white_score(traces[index], weights)


@inline
def _spread(trace: Trace, slope: float, gradient: Array[FloatPair]) -> None:
    early, late = _shares(trace)
    for index in range(trace.length):
        entry = trace.entries[index]
        push = slope * (entry.count if entry.color == WHITE else -entry.count)
        gradient[entry.slot].middlegame += push * early
        gradient[entry.slot].endgame += push * late


@exported
def add_gradient(
    traces: Array[Trace],
    count: int,
    targets: Array[Float32],
    steepness: float,
    weights: Array[FloatPair],
    gradient: Array[FloatPair],
) -> float:
    """Of the summed squared error in expected result, which is returned."""
    loss = 0.0
    for index in range(count):
        expected = 1 / (1 + exp(-steepness * _white_score(traces[index], weights)))
        error = expected - targets[index]
        loss += error * error
        _spread(traces[index], 2 * error * expected * (1 - expected) * steepness, gradient)
    return loss
