"""Time management (https://www.chessprogramming.org/Time_Management).

Each move has two limits. No new depth is begun after the soft limit, which is adjusted as the
search goes on. The hard limit stops the search at once.
"""

import math

from engine.board.moves import NO_MOVE, Move
from engine.driver.limits import Limits
from engine.search.parameters import UNIT, Parameters

_ALL_PIECES = 32


class Budget:
    """The soft and hard time limits of one move, in seconds.

    `piece_count` includes pawns and kings. `last_score` is the score of this side's previous move.
    """

    def __init__(
        self,
        limits: Limits,
        params: Parameters,
        piece_count: int = _ALL_PIECES,
        last_score: int | None = None,
    ) -> None:
        self._params, self._last_score = params, last_score
        self.soft = self.hard = math.inf
        if limits.clock is not None:
            self._divide_clock(limits.clock, limits, piece_count)
        if limits.move_time is not None:
            self.hard = min(
                self.hard, max(limits.move_time - limits.overhead, limits.move_time / 2)
            )
        self._base = self.soft
        self._best = NO_MOVE
        self._stable_depths = self._best_move_changes = 0
        self._usual_score = 0.0

    def _horizon(self, left: float, limits: Limits, piece_count: int) -> float:
        """Estimate for how many moves the remaining time must last.

        With an increment, the estimate is lower when there are fewer pieces, because the game will
        end sooner. An increment that is smaller than the overhead counts as none.
        """
        params = self._params
        if not limits.increment or limits.increment < limits.overhead:
            return params.clock_horizon * params.clock_sudden_death / UNIT
        captured = _ALL_PIECES - max(params.clock_fewest_pieces, min(piece_count, _ALL_PIECES))
        # A lower estimate uses up the clock sooner. That is safe only if the game can go on with
        # the increment alone. So the estimate is lowered less when the increment is small compared
        # with the remaining time: the factor `safety` then falls from 1 towards 0.
        reserve = (limits.increment - limits.overhead) * params.clock_living_increments
        safety = reserve / left if reserve < left else 1.0
        shrinkage = params.clock_horizon_shrinkage / UNIT * safety * captured / _ALL_PIECES
        return params.clock_horizon * (1 - shrinkage)

    def _divide_clock(self, clock: float, limits: Limits, piece_count: int) -> None:
        params = self._params
        left = max(clock - limits.overhead, 0.0)
        moves = min(
            limits.moves_to_go or self._horizon(left, limits, piece_count), 2 * params.clock_horizon
        )
        income = limits.increment - limits.overhead
        income = min(income, income * params.clock_increment_share / UNIT)
        share = max(left / moves + income, left / (4 * moves))
        # The hard limit is capped, so that one move never takes the whole clock.
        self.hard = min(share * params.clock_hard_factor, left * params.clock_most_share) / UNIT
        self.soft = min(share * params.clock_soft_share / UNIT, self.hard)

    def adjust(
        self,
        depth: int,
        best: Move,
        score: int,
        node_share: float,
        nodes: int,
        best_move_changes: int,
    ) -> None:
        """Scale the soft limit after a depth.

        The limit grows if the best move changes, if the score falls, or if the best move took only
        a small share of the nodes.
        """
        params = self._params
        trend, instability = self._trend(score), self._instability(best, best_move_changes)
        # The results of the first depths change too much to show how hard the position is, so they
        # leave the soft limit unchanged.
        if depth >= params.clock_review_depth:
            self.soft = self._base * instability * trend * self._node_factor(node_share, nodes)

    def _node_factor(self, node_share: float, nodes: int) -> float:
        """Return a factor that is larger when the best move took a small share of the nodes.

        The best move's share grows as any search gets longer. Without a correction, every move
        would look easy at a slow time control, so the share is first lowered to the value that a
        short search would give.
        """
        params = self._params
        doublings = math.log2(max(nodes / params.clock_share_nodes, 1))
        share = math.pow(node_share, 1 + params.clock_share_growth / UNIT * doublings)
        return 1 + params.clock_node_share / UNIT * (params.clock_usual_node_share / UNIT - share)

    def _trend(self, score: int) -> float:
        """Return a factor that is larger when the score is below that of recent searches."""
        params = self._params
        fall = self._usual_score - score if self._best else 0.0
        self._usual_score = score + params.clock_trend_memory / UNIT * fall
        if self._last_score is not None:
            fall += (self._last_score - score) * params.clock_last_move_fall / UNIT
        trend = max(UNIT + fall * params.clock_falling, params.clock_trend_floor)
        return min(trend, params.clock_trend_limit) / UNIT

    def _instability(self, best: Move, best_move_changes: int) -> float:
        """Return a factor that is larger when the best move has changed recently.

        `best_move_changes` counts all changes of the best move in this search, even those that
        were reversed within one depth.
        """
        params, changes = self._params, best_move_changes - self._best_move_changes
        self._stable_depths = self._stable_depths + 1 if best == self._best else 0
        self._best, self._best_move_changes = best, best_move_changes
        decay = (params.clock_stability_decay / UNIT) ** self._stable_depths
        extra = params.clock_unstable * decay + params.clock_leader_change * changes
        return (params.clock_stable + extra) / UNIT
