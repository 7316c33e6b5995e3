"""A static score broken down into features, whose values add up to the score."""

import bisect
import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple, TypeVar

import chess

from engine.board.bitboards import NO_SQUARE
from engine.board.pieces import BLACK, WHITE
from engine.core import EngineCore
from engine.evaluation import terms
from engine.evaluation.contexts import MIDDLEGAME, WHOLE
from engine.evaluation.declaration import TERMS, Term
from engine.evaluation.trace import FULL_SCALE, Trace
from engine.evaluation.weight_layout import STEPS_PER_CENTIPAWN
from engine.weights.sets import REGIONS

K = TypeVar("K", bound=Hashable)
_FIRST_SLOTS = [term.first for term in TERMS]


class Feature(NamedTuple):
    """One feature of a position, and its value for the side `color`."""

    term: Term
    slot: int
    color: chess.Color
    square: chess.Square | None
    partner: chess.Square | None  # In a feature of two pieces, this is the second's square.
    times: int
    # The weight is a sum with one part for each context (a multiplier such as the game phase). Each
    # part here is already multiplied by its context and by the scale factor for drawish endings.
    parts: list[float]

    @property
    def weight(self) -> float:
        return sum(self.parts)

    @property
    def worth(self) -> float:
        """The feature's value in centipawns for the side that has it."""
        return self.times * sum(self.parts)


class Itemised(NamedTuple):
    """A static score, with the features that produced it and the multipliers of their weights."""

    score: int  # This is in centipawns for White, rounded as in the search.
    stage: int
    # These are each side's multipliers, such as the game phase, in the order of `IN_STAGE[stage]`.
    contexts: dict[chess.Color, list[float]]
    scale: float  # This scale factor is below 1 in a drawish ending.
    features: list[Feature]

    @property
    def phase(self) -> float:
        """The game phase, from 1 with all pieces on the board to 0 in a pawn ending."""
        return self.contexts[chess.WHITE][MIDDLEGAME]

    def sums(self, group: Callable[[Feature], K]) -> dict[K, tuple[float, float]]:
        """Return White's and Black's total in centipawns for each group of features.

        `group` maps a feature to its group. The groups appear in the order of the terms.
        """
        totals: dict[K, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for feature in self.features:
            totals[group(feature)][feature.color != chess.WHITE] += feature.worth
        return {key: (white, black) for key, (white, black) in totals.items()}


def itemise(engine: EngineCore, board: chess.Board) -> Itemised:
    """Evaluate `board`, and break its score down into features."""
    score, trace = engine.evaluate(board), engine.trace(board)
    contexts = {x == WHITE: [n / WHOLE for n in trace.contexts[x].lanes] for x in (WHITE, BLACK)}
    scale, steps = trace.scale / FULL_SCALE, engine.weights.steps
    factors = {x: [n * scale / STEPS_PER_CENTIPAWN for n in contexts[x]] for x in chess.COLORS}
    features = []
    for feature in (*_counted(trace), *_pairs(trace)):
        row = steps[REGIONS[feature.term.name].row(feature.slot, trace.stage)]
        feature.parts.extend(map(operator.mul, row, factors[feature.color]))
        features.append(feature)
    for_white = score if board.turn == chess.WHITE else -score
    return Itemised(for_white, trace.stage, contexts, scale, features)


def _counted(trace: Trace) -> Iterator[Feature]:
    entries = map(trace.entries.__getitem__, range(trace.length))
    for entry in sorted(entries, key=lambda entry: entry.slot):
        term = TERMS[bisect.bisect_right(_FIRST_SLOTS, entry.slot) - 1]
        square = None if entry.square == NO_SQUARE else chess.SQUARES[entry.square]
        yield Feature(term, entry.slot, entry.color == WHITE, square, None, entry.count, [])


def _pairs(trace: Trace) -> Iterator[Feature]:
    counted = [(trace.pairs[x][n], x) for x in (WHITE, BLACK) for n in range(trace.pair_counts[x])]
    for slot, color in sorted(counted):
        term, (first, second) = terms.pair_in(slot)
        view = trace.view[color]
        yield Feature(term, slot, color == WHITE, first & 63 ^ view, second & 63 ^ view, 1, [])
