"""How often people play each move in the positions of the opening, by their rating."""

import bisect
import math
import struct
from collections.abc import Mapping, Sequence

import chess
import chess.polyglot

from engine.board.moves import Move

# The games are counted in bands of rating. Each of these ratings begins a new band.
BAND_EDGES = (1100, 1350, 1600, 1850, 2100)
_BAND_MIDDLES = (950, 1250, 1475, 1725, 1975, 2350)
# Games count for less the further their rating band is from the player's rating. Their weight falls
# by a factor of e for every `_BAND_REACH` rating points of distance.
_BAND_REACH, _LEAST_BAND_WEIGHT = 120, 0.01
# A move counts as common if it was played in at least `_COMMON_GAMES` games, and in at least
# `_COMMON_SHARE` of the games that reached the position.
_COMMON_GAMES, _COMMON_SHARE = 10, 0.02
# An entry is a position's Polyglot key, a move, and its number of games in each band.
_ENTRY = struct.Struct(f"<QH{len(_BAND_MIDDLES)}I")

key_of = chess.polyglot.zobrist_hash


class OpeningStatistics:
    """Counts of the moves played in opening positions. `packed` holds them, sorted by key."""

    def __init__(self, packed: bytes = b"") -> None:
        if len(packed) % _ENTRY.size:
            raise ValueError("its openings are cut short")
        self.packed = packed

    @classmethod
    def from_counts(cls, counts: Mapping[tuple[int, Move], Sequence[int]]) -> "OpeningStatistics":
        """`counts` maps a position's key and a move to the number of games in each rating band."""
        return cls(b"".join(_ENTRY.pack(*entry, *counts[entry]) for entry in sorted(counts)))

    def games_by_move(self, board: chess.Board, elo: int) -> dict[Move, float]:
        """Count the games with each move. A game weighs less if its rating is far from `elo`."""
        misses = [abs(elo - middle) for middle in _BAND_MIDDLES]
        weights = [math.exp((min(misses) - x) / _BAND_REACH) + _LEAST_BAND_WEIGHT for x in misses]
        return {
            move: sum(games * weight for games, weight in zip(counts, weights, strict=True))
            for move, counts in self._counts(board).items()
        }

    def is_common(self, board: chess.Board, move: Move) -> bool:
        games = {each: sum(counts) for each, counts in self._counts(board).items()}
        return games.get(move, 0) >= max(_COMMON_GAMES, _COMMON_SHARE * sum(games.values()))

    def _counts(self, board: chess.Board) -> dict[Move, list[int]]:
        key, offsets = key_of(board), range(0, len(self.packed), _ENTRY.size)

        def key_at(offset: int) -> int:
            return int(_ENTRY.unpack_from(self.packed, offset)[0])

        first = bisect.bisect_left(offsets, key, key=key_at)
        end = bisect.bisect_right(offsets, key, first, key=key_at)
        entries = (_ENTRY.unpack_from(self.packed, offset) for offset in offsets[first:end])
        return {move: counts for _, move, *counts in entries}
