"""A score taken apart. The evaluation is linear, so the parts add up to it exactly."""

import bisect
from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeVar

import chess

from engine.board.bitboards import NO_SQUARE
from engine.board.pieces import WHITE
from engine.core import Engine
from engine.evaluation.declaration import TERMS, Term
from engine.evaluation.tally import FULL_SCALE, MAX_PHASE

K = TypeVar("K", bound=Hashable)
_FIRST_SLOTS = [term.first for term in TERMS]


class Feature(NamedTuple):
    term: Term
    slot: int
    color: chess.Color
    square: chess.Square | None
    times: int
    weight: float  # blended for the phase, and scaled if the ending is drawish

    @property
    def worth(self) -> float:
        """Centipawns for the side that has it."""
        return self.times * self.weight


class Explanation(NamedTuple):
    score: int  # for White, rounded as the search sees it
    phase: float  # 1 in the middlegame and 0 in a pawn ending
    scale: float  # below 1 in a drawish ending
    features: list[Feature]

    def sums(self, group: Callable[[Feature], K]) -> dict[K, tuple[float, float]]:
        """White's and Black's centipawns in each group, in the order of the terms."""
        totals: dict[K, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for feature in self.features:
            totals[group(feature)][feature.color != chess.WHITE] += feature.worth
        return {key: (white, black) for key, (white, black) in totals.items()}


def explain(engine: Engine, board: chess.Board) -> Explanation:
    score, trace = engine.trace(board)
    phase, scale = trace.phase / MAX_PHASE, trace.scale / FULL_SCALE
    middlegame, endgame, _ = engine.weights
    features = [
        Feature(
            TERMS[bisect.bisect_right(_FIRST_SLOTS, entry.slot) - 1],
            entry.slot,
            entry.color == WHITE,
            None if entry.square == NO_SQUARE else chess.SQUARES[entry.square],
            entry.count,
            scale * (phase * middlegame[entry.slot] + (1 - phase) * endgame[entry.slot]),
        )
        for entry in map(trace.entries.__getitem__, range(trace.length))
    ]
    features.sort(key=lambda feature: feature.slot)
    return Explanation(score if board.turn == chess.WHITE else -score, phase, scale, features)
