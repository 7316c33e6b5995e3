"""Checks the published counts of a perft suite, with our move generator or another program's."""

from collections.abc import Callable
from typing import NamedTuple

import chess

from engine.measuring.perft_counter import PerftCounter
from engine.notation.epd import EpdLine, perft_counts
from uci.client.perft_check import GeneratorCheck, Progress

# A case is a position with its expected count for each depth.
Case = tuple[chess.Board, dict[int, int]]


def suite_case(line: EpdLine) -> Case:
    return line.board, perft_counts(line)


class SuiteCheck(NamedTuple):
    counter: PerftCounter
    other: GeneratorCheck | None  # If this is given, its counts are checked instead of ours.
    report: Callable[[str], None]  # This receives a message for each wrong count.

    def run(
        self, cases: list[tuple[int, Case]], max_depth: int | None, progress: Progress
    ) -> list[bool]:
        """Return, for each count that was checked, whether it was right.

        Each case comes with the number of its line in the file.
        """
        are_right: list[bool] = []
        with progress("Checking", len(cases)) as advance:
            for done, (line, (board, counts)) in enumerate(cases, 1):
                for depth, wanted in sorted(counts.items()):
                    if max_depth is None or depth <= max_depth:
                        are_right.append(self._is_right(line, board, depth, wanted))
                advance(done, f"{are_right.count(False)} wrong")
        return are_right

    def _is_right(self, line: int, board: chess.Board, depth: int, wanted: int) -> bool:
        """Check one count. If the other program also disagrees with ours, trace its bug."""
        counter, other = self.counter, self.other
        count = other.total(board, depth) if other else counter.total(board, depth)
        if count == wanted:
            return True
        if other:
            other.verify_position_is_read(board)
        self.report(f"line {line}: depth {depth} gives {count}, not {wanted}: {board.fen()}")
        if other and count != counter.total(board, depth):
            other.compare(board, depth)
        elif other:
            self.report(f"line {line}: Plumbline counts the same, so suspect the file.")
        return False
