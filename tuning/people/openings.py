"""Counting the moves that people play in the positions of the opening."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import chess

from engine.board.moves import Move
from engine.driver.conversion import decode
from engine.player.opening_statistics import BAND_EDGES, OpeningStatistics, key_of
from tuning.people.games import RatedGame

_MOST_PLIES = 30
# A position is kept if it occurred in at least two games, and in at least 1 / `_RAREST` of the
# games.
_RAREST = 10_000


def count_openings(games: Sequence[RatedGame]) -> OpeningStatistics:
    counts: dict[tuple[int, Move], list[int]] = defaultdict(lambda: [0] * (len(BAND_EDGES) + 1))
    totals: Counter[int] = Counter()
    usual = [game for game in games if game.is_from_the_usual_start]
    for key, move, rating in _moves_played(chess.Board(), usual):
        counts[key, move][bisect.bisect_right(BAND_EDGES, rating)] += 1
        totals[key] += 1
    least = max(2, len(usual) // _RAREST)
    return OpeningStatistics.from_counts({x: counts[x] for x in counts if totals[x[0]] >= least})


def _moves_played(board: chess.Board, games: list[RatedGame]) -> Iterator[tuple[int, Move, int]]:
    """Yield the position's key, the move and the player's rating for each opening move.

    A line is followed only as long as at least two games share it.
    """
    ply, key, by_move = board.ply(), key_of(board), defaultdict(list)
    for game in games:
        if ply < len(game.moves):
            by_move[game.moves[ply]].append(game)
            if rating := game.ratings[ply % 2]:
                yield key, game.moves[ply], rating
    for move, following in by_move.items():
        if len(following) > 1 and ply + 1 < _MOST_PLIES:
            board.push(decode(move, chess960=False))
            yield from _moves_played(board, following)
            board.pop()
