"""Runs the exhaustive mate search of `go mate`, alternating with the ordinary search.

The ordinary search finds most mates sooner, and has a move to play when there is no mate. Only the
exhaustive search finds every mate, and can prove that there is none.
"""

import ctypes
from typing import Any

from engine.driver.conversion import decode
from engine.driver.report import Variation
from engine.native.allocation import allocate
from engine.search.mate import HALTED, MATE_PROVEN, MateEntry, Prover, prove_mate, trace_mate
from engine.search.scores import EXACT, LOWER, MAX_DEPTH, UPPER, mate_in, mated_in
from engine.search.state import Worker

_NODES_PER_ORDINARY_NODE = 3
_MOST_TABLE_BYTES = 256 << 20
# Once it is proven that the side to move cannot force mate, this many more nodes may be spent on
# finding out whether the opponent can.
_NODES_AFTER_NO_MATE = 1_000_000
# These name the two cases: the side to move gives mate (in an odd number of plies), or is mated (in
# an even number).
_MATING, _MATED = 1, 0


class MateProof:
    """An exhaustive mate search that can be paused and resumed.

    It tries mates of increasing length for both sides, so the first mate found is the shortest.
    """

    def __init__(self, worker: Worker, moves: int, table_bytes: int, chess960: bool) -> None:
        self._worker, self.moves, self._chess960 = worker, moves, chess960
        count = min(table_bytes, _MOST_TABLE_BYTES) // ctypes.sizeof(MateEntry)
        self._entries: Any = allocate(MateEntry * count)
        self._prover = Prover(entries=ctypes.addressof(self._entries), entry_count=count)
        self._next_plies = {_MATING: 1, _MATED: 2}
        self._nodes = 0
        self._last_node: int | None = None
        self.line: Variation | None = None

    @property
    def shows_no_mate(self) -> bool:
        """Whether the side to move is proven to have no mate within the limit."""
        return self._next_plies[_MATING] > 2 * self.moves

    @property
    def is_over(self) -> bool:
        if self.line or self._last_node is None:
            return self.line is not None
        return not self._open_sides() or self._worker.nodes >= self._last_node

    def take_turn(self, score: int, is_last: bool) -> None:
        """Continue the mate search, with a node budget in proportion to the ordinary search's.

        `score` comes from the ordinary search. The side that it favours is more likely to mate, so
        that side's mate search is kept one move ahead of the other's. `is_last` says that the
        ordinary search has ended, so the mate search may use all remaining nodes.
        """
        worker, favoured = self._worker, _MATING if score >= 0 else _MATED
        share = _NODES_PER_ORDINARY_NODE * (worker.nodes - self._nodes) - self._nodes
        start, end = worker.nodes, worker.node_limit if is_last else worker.nodes + share
        while not self.is_over and (sides := self._open_sides()):
            side = min(sides, key=lambda x: self._next_plies[x] - 2 * (x == favoured))
            if not self._try(side, min(end, worker.node_limit, self._last_node or end)):
                break
        self._nodes += worker.nodes - start

    def _open_sides(self) -> list[int]:
        longest = min(2 * self.moves, MAX_DEPTH)
        return [side for side, plies in self._next_plies.items() if plies <= longest]

    def _try(self, side: int, node_limit: int) -> bool:
        """Search for a mate of the next untried length for `side`.

        Return whether the search reached an answer within the node limit.
        """
        plies = self._next_plies[side]
        outcome = prove_mate(self._worker, self._prover, plies, node_limit)
        if outcome == MATE_PROVEN:
            self.line = self._trace(plies)
            return self.line is not None
        if outcome != HALTED:
            self._next_plies[side] += 2
            if side == _MATING and self.shows_no_mate:
                self._last_node = self._worker.nodes + _NODES_AFTER_NO_MATE
        return outcome != HALTED

    def _trace(self, plies: int) -> Variation | None:
        trace_mate(self._worker, self._prover, plies, self._worker.node_limit)
        line = self._prover.line
        moves = [decode(line.moves[ply], self._chess960) for ply in range(line.length)]
        score, bound = (mate_in(plies), LOWER) if plies % 2 else (mated_in(plies), UPPER)
        # If a limit was reached before the whole mating line was found, the score is only a bound.
        bound = EXACT if len(moves) == plies else bound
        return Variation(moves, score, plies, plies, bound) if moves else None
