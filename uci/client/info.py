"""Reads the `info` lines that another engine prints while it searches."""

import contextlib
import re

import chess

from engine.driver.report import Report, Variation
from engine.search.scores import EXACT, LOWER, MATE, MATE_THRESHOLD, UPPER

_SCORE = re.compile(r"\sscore\s+(cp|mate)\s+([+-]?[0-9]{1,12})")
_COUNT = re.compile(r"\s(depth|seldepth|multipv|nodes|hashfull|tbhits)\s+([0-9]{1,19})")
_DEPTH = re.compile(r"\sdepth\s+([0-9]{1,9})")
_NODES = re.compile(r"\snodes\s+([0-9]{1,19})")
_NOT_MAIN_EXACT_SCORE = re.compile(r"\s(multipv\s+(?![01]\b)|string\s|(lower|upper)bound\b)")
_TEXT = re.compile(r"\sstring\s")
_PV = re.compile(r"\spv\s")
# Some engines show a tablebase win as a huge centipawn score, which must not be read as a mate.
_MAX_CENTIPAWNS = 20_000
_LONGEST_MATE = (MATE - MATE_THRESHOLD) // 2


def score_in(line: str) -> int | None:
    """Return the line's score on Plumbline's scale, where a mate is counted in plies."""
    if not (found := _SCORE.search(line)):
        return None
    number = int(found[2])
    if found[1] == "cp":
        return max(-_MAX_CENTIPAWNS, min(number, _MAX_CENTIPAWNS))
    plies = 2 * min(abs(number), _LONGEST_MATE)
    return MATE - plies + 1 if number > 0 else plies - MATE


def last_score(lines: list[str]) -> tuple[int | None, int]:
    """Return the last exact score of the best line, with its depth.

    An interrupted search may end with a lower or upper bound, which can be far from the true score.
    The lines are read from the end, since parsing them all would slow down a fast game.
    """
    for line in reversed(lines):
        if (score := score_in(line)) is not None and not _NOT_MAIN_EXACT_SCORE.search(line):
            depth = _DEPTH.search(line)
            return score, int(depth[1]) if depth else 0
    return None, 0


def last_nodes(lines: list[str]) -> int:
    counts = (_NODES.search(line) for line in reversed(lines) if not _TEXT.search(line))
    return next((int(found[1]) for found in counts if found), 0)


class InfoReader:
    """Parses `info` lines, and keeps the latest PV for each of the first `wanted` MultiPV ranks."""

    def __init__(self, board: chess.Board, wanted: int) -> None:
        self._board, self._wanted = board, wanted
        self._lines: dict[int, Variation] = {}
        self._counts: dict[str, int] = {}

    def read(self, line: str) -> bool:
        """Read one line of output. Return whether it is the last exact PV of a depth."""
        facts, *pv = _PV.split(_TEXT.split(line)[0], maxsplit=1)
        # UCI allows the fields in any order, so some may come after the moves of the PV.
        facts = " ".join([facts, *pv])
        counts = {name: int(number) for name, number in _COUNT.findall(facts)}
        self._counts |= counts
        rank = counts.get("multipv") or 1
        if (score := score_in(facts)) is None or rank > self._wanted:
            return False
        bound = LOWER if "lowerbound" in facts else UPPER if "upperbound" in facts else EXACT
        moves = self._legal_prefix("".join(pv).split())
        found = Variation(moves, score, self._counts.get("depth", 0), counts.get("seldepth", 0))
        if bound == EXACT or self._changes_move(rank, moves):
            self._lines[rank] = found._replace(bound=bound)
        return bool(moves) and bound == EXACT and rank == self._wanted

    def _changes_move(self, rank: int, moves: list[chess.Move]) -> bool:
        """Return whether this PV starts with a different move than the stored PV of its rank.

        Only in that case may a bound replace the previous depth's exact score.
        """
        return rank not in self._lines or self._lines[rank].moves[:1] != moves[:1]

    def _legal_prefix(self, words: list[str]) -> list[chess.Move]:
        board = self._board.copy(stack=False)
        with contextlib.suppress(ValueError):
            for word in words:
                if not (move := board.parse_uci(word.lower())):
                    break
                board.push(move)
        return board.move_stack

    def report(self, seconds: float, best: chess.Move | None = None) -> Report | None:
        """Return the results so far, or `None` if there is no score yet.

        `best` is the engine's `bestmove`, if it is known.
        """
        if not (lines := [line for _, line in sorted(self._lines.items())]):
            return None
        # After an interrupted iteration, a move may be listed twice: at its new MultiPV rank and at
        # its old one. Keep only the first of the two lines.
        by_move = {line.moves[0]: line for line in reversed(lines) if line.moves}
        first = by_move.get(best, lines[0]._replace(moves=[best])) if best else lines[0]
        others = [x for x in lines if x.moves[:1] not in ([], first.moves[:1])]
        kept = [first, *(x for x in others if by_move[x.moves[0]] is x)][: self._wanted]
        nodes, full, hits = (self._counts.get(x, 0) for x in ("nodes", "hashfull", "tbhits"))
        return Report(kept, nodes, seconds, full, hits)
