"""How long to think. No depth is begun after the soft limit, and the hard one stops the search."""

import math

import chess

from engine.limits import Limits
from engine.search.parameters import UNIT, Parameters

# One move never takes more of the clock than this, whatever goes wrong in it.
_MOST_OF_CLOCK = 0.7
# With nothing ever added to the clock, plan for this many times as many moves.
_SUDDEN_DEATH_CAUTION = 1.5
# The first iterations are too noisy to say anything about the position.
_FIRST_TELLING_DEPTH = 6
_STABLE_FACTOR, _STABILITY_DECAY = 0.8, 0.6
_TREND_RANGE = (0.85, 1.6)
_USUAL_NODE_SHARE = 0.7
_TREND_MEMORY = 0.6


class Budget:
    def __init__(self, limits: Limits, params: Parameters) -> None:
        self._params = params
        self.soft = self.hard = math.inf
        if limits.clock is not None:
            self._divide_clock(limits.clock, limits)
        if limits.move_time is not None:
            self.hard = min(
                self.hard, max(limits.move_time - limits.overhead, limits.move_time / 2)
            )
        self._base = self.soft
        self._best: chess.Move | None = None
        self._stable_depths = 0
        self._usual_score = 0.0

    def _divide_clock(self, clock: float, limits: Limits) -> None:
        params = self._params
        left = max(clock - limits.overhead, 0.0)
        horizon = params.clock_horizon * (1 if limits.increment else _SUDDEN_DEATH_CAUTION)
        moves = min(limits.moves_to_go or horizon, 2 * params.clock_horizon)
        income = limits.increment * params.clock_increment_share / UNIT - limits.overhead
        share = max(left / moves + income, left / (4 * moves))
        self.hard = min(share * params.clock_hard_factor / UNIT, left * _MOST_OF_CLOCK)
        self.soft = min(share * params.clock_soft_share / UNIT, self.hard)

    def review(self, depth: int, best: chess.Move, score: int, node_share: float) -> None:
        """Think longer if the best move changes, the score falls, or its rivals take the nodes."""
        self._stable_depths = self._stable_depths + 1 if best == self._best else 0
        fall = self._usual_score - score if self._best else 0.0
        self._best, self._usual_score = best, score + _TREND_MEMORY * fall
        if depth < _FIRST_TELLING_DEPTH:
            return
        params = self._params
        doubt = params.clock_unstable / UNIT * _STABILITY_DECAY**self._stable_depths
        trend = min(max(1 + fall * params.clock_falling / UNIT, _TREND_RANGE[0]), _TREND_RANGE[1])
        rivalry = 1 + params.clock_node_share / UNIT * (_USUAL_NODE_SHARE - node_share)
        self.soft = self._base * (_STABLE_FACTOR + doubt) * trend * rivalry
