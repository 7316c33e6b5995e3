"""Small searches that verify a claim before an explanation makes it."""

import functools

import chess

from engine.core import EngineCore
from engine.driver.limits import Limits
from engine.driver.report import Variation
from engine.weights import WeightSet, material_only
from plumbline.explain.material import after

# A review asks about a position several times, so about one game's worth of answers is kept.
_KEPT_ANSWERS = 512
SHORT_SEARCH = Limits(depth=7, nodes=3_000)
# Only the first `depth // _DEPTH_A_PLY` plies of a principal variation are trusted. After those,
# and up to `_LAST_PLY`, a short search finds a new continuation every `_PLIES_A_SEARCH` plies.
_DEPTH_A_PLY, _LAST_PLY, _PLIES_A_SEARCH = 3, 8, 3
# If a short search scores more than this many centipawns below the original line, it has missed
# something that the deeper search found. The original moves are then kept.
_OVERSIGHT = 100


class Probes:
    """Runs and caches searches.

    Each search starts with an empty transposition table, so the results are deterministic.
    """

    def __init__(self, weights: WeightSet) -> None:
        self.engine = EngineCore(weights, hash_megabytes=1)
        self._answers: dict[tuple[object, ...], Variation] = {}

    @functools.cached_property
    def _materialist(self) -> EngineCore:
        return EngineCore(material_only(), hash_megabytes=1)

    def white_score(self, board: chess.Board) -> int:
        """Return the static score, for White."""
        return self.engine.evaluate(board) * (1 if board.turn == chess.WHITE else -1)

    def line(self, board: chess.Board, limits: Limits) -> Variation:
        """Return the best line in the position, without regard to the moves that led to it."""
        return self._search(self.engine, board, limits)

    def with_sound_tail(self, board: chess.Board, line: Variation) -> Variation:
        """Return the line with its last moves searched again, and extended if it is short.

        The last moves of a principal variation get almost no search, so they can be blunders.
        """
        moves, ply = line.moves, max(min(line.depth // _DEPTH_A_PLY, len(line.moves)), 2)
        is_open = line.depth > (SHORT_SEARCH.depth or 0) and line.score and line.mate is None
        while is_open and ply <= min(_LAST_PLY, len(moves)):
            found = self.line(after(board, *moves[:ply]), SHORT_SEARCH)
            if found.score >= line.score * (-1) ** ply - _OVERSIGHT or len(moves) < ply + 2:
                moves = moves[:ply] + found.moves
            ply += _PLIES_A_SEARCH
        return line._replace(moves=moves)

    def material_line(self, board: chess.Board, limits: Limits) -> Variation:
        """Return the best line when both sides care for nothing but material and mate."""
        return self._search(self._materialist, board, limits)

    def _search(self, engine: EngineCore, board: chess.Board, limits: Limits) -> Variation:
        if (key := (engine, board.fen(), board.chess960, limits)) not in self._answers:
            if len(self._answers) >= _KEPT_ANSWERS:
                del self._answers[next(iter(self._answers))]
            engine.new_game()
            self._answers[key] = engine.search(board.copy(stack=False), limits).best
        return self._answers[key]
