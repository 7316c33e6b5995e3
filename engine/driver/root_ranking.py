"""Ranks the root moves by the Syzygy tablebases. The search then chooses among the best-ranked.

WDL tables give each move's result. DTZ tables give the number of plies to the next capture or pawn
move, which decides whether the win is possible within the fifty-move rule.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import chess

from engine.board.draws import FIFTY_MOVES
from engine.driver.report import TABLEBASE_WIN_CENTIPAWNS, Variation
from engine.driver.tablebases import Tablebases
from engine.errors import PlumblineError
from engine.search.scores import EXACT
from engine.syzygy.layout import WIN

# Winning moves rank equally if they reset the halfmove clock at least this many plies before the
# fifty-move limit. The search can then choose among them and look for a natural mate. Closer to the
# limit, the move with the lowest DTZ ranks first. Losing moves rank equally under the same
# condition, so that the search can choose the best defence.
_SPARE_PLIES = 50


class _MoveResult(NamedTuple):
    sign: int  # This is 1, 0 or -1 for the side that moves, ignoring the fifty-move rule.
    is_cursed: bool  # The fifty-move rule turns the win or loss into a draw.
    # This is the number of plies from the last capture or pawn move to the next one, or `None` if
    # the DTZ is not known.
    plies: int | None


class RootRanking:
    """Holds each root move's rank in `ranks`. Rank 0 is the best, and moves may share a rank."""

    def __init__(
        self, board: chess.Board, results: dict[chess.Move, _MoveResult], fifty_move_rule: bool
    ) -> None:
        self._plies_left = FIFTY_MOVES - board.halfmove_clock
        self._results, self._fifty_move_rule = results, fifty_move_rule
        slack = 0 if _has_repeated(board) else FIFTY_MOVES - _SPARE_PLIES
        keys = {move: _sort_key(result, slack) for move, result in results.items()}
        order = sorted(set(keys.values()), reverse=True)
        self.ranks = {move: order.index(key) for move, key in keys.items()}

    @property
    def has_one_best_move(self) -> bool:
        return list(self.ranks.values()).count(0) == 1

    @property
    def is_sure_to_win(self) -> bool:
        """Whether always playing a best-ranked move is certain to win."""
        winning = [result for result in self._results.values() if result.sign > 0]
        return bool(winning) and all(x.plies is not None for x in winning)

    def correct_score(self, line: Variation) -> Variation:
        """Replace the search's score with the tablebase result, unless the line is a mate.

        A mate against the side to move is kept only if all moves rank equally. Otherwise the search
        has left out some moves, and one of those may escape the mate.
        """
        if line.mate is not None and (line.mate > 0 or not any(self.ranks.values())):
            return line
        sign, is_cursed, plies = self._results[line.moves[0]]
        # Without a DTZ value, only the search can detect that the fifty-move rule will draw the
        # game. Assume that it has detected this if its score is 0 and its selective depth reaches
        # the fifty-move limit.
        sees_rule = plies is None and line.score == 0 and line.seldepth >= self._plies_left
        is_drawn = (is_cursed or sees_rule) and self._fifty_move_rule
        return line._replace(score=0 if is_drawn else sign * TABLEBASE_WIN_CENTIPAWNS, bound=EXACT)


def _sort_key(result: _MoveResult, slack: int) -> tuple[int, int]:
    """Return a sort key that is higher for a better result.

    Among wins, fewer plies are better, but all wins with at most `slack` plies are equal. Among
    losses, more plies are better, but only once the fifty-move limit is near.
    """
    plies = result.plies
    if plies is None:
        plies = FIFTY_MOVES + 1 if result.is_cursed else 1
    if result.sign < 0:
        return result.sign, max(plies, FIFTY_MOVES - _SPARE_PLIES)
    return result.sign, -max(plies, slack) * result.sign


class RootProber:
    """Probes the tablebases for the moves of one position.

    If a file is damaged, the callback `remark` receives a message, and the file is not used.
    """

    def __init__(
        self,
        tables: Tablebases,
        board: chess.Board,
        is_late: Callable[[], bool],
        remark: Callable[[str], None],
    ) -> None:
        self._tables, self._is_late, self._remark = tables, is_late, remark
        self._board = board.copy(stack=min(board.halfmove_clock, FIFTY_MOVES))

    def rank(
        self, moves: Sequence[chess.Move], lines: int, fifty_move_rule: bool
    ) -> RootRanking | None:
        """Rank the moves, or return `None` if a WDL table is missing or the time runs out."""
        if (results := self._each(moves, self._by_wdl)) is None:
            return None
        # DTZ files are often on a slow disk. So the winning moves are probed only if one of the
        # best `lines` moves wins, and the losing moves only if one of those moves loses.
        shown = sorted((result.sign for result in results.values()), reverse=True)[:lines]
        for sign in sorted(set(shown) - {0}, reverse=True):
            unsure = [move for move, x in results.items() if x.sign == sign and x.plies is None]
            results |= self._each(unsure, lambda: self._by_dtz(sign)) or {}  # noqa: B023
        return RootRanking(self._board, results, fifty_move_rule)

    def _each(
        self, moves: Sequence[chess.Move], result: Callable[[], _MoveResult | None]
    ) -> dict[chess.Move, _MoveResult] | None:
        """Make each move, call `result` in the new position, and return all the results.

        Return `None` if any result is unknown, because a ranking must compare all the moves.
        """
        results = {}
        for move in moves:
            self._board.push(move)
            try:
                if self._is_late() or (found := result()) is None:
                    return None
                results[move] = found
            except PlumblineError as error:
                self._remark(f"{error}; searching without it")
                return None
            finally:
                self._board.pop()
        return results

    def _by_wdl(self) -> _MoveResult:
        board = self._board
        if board.is_checkmate():
            return _MoveResult(1, False, 0)
        if board.is_repetition(3) or board.is_stalemate() or not (wdl := -self._tables.wdl(board)):
            return _MoveResult(0, False, 0)
        sign, is_cursed = 1 if wdl > 0 else -1, abs(wdl) < WIN
        if board.halfmove_clock == 0:
            return _MoveResult(sign, is_cursed, FIFTY_MOVES + 1 if is_cursed else 1)
        return _MoveResult(sign, is_cursed or board.halfmove_clock >= FIFTY_MOVES, None)

    def _by_dtz(self, sign: int) -> _MoveResult | None:
        if (ahead := self._tables.plies_to_zero(self._board)) is None:
            return None
        plies = self._board.halfmove_clock + ahead
        # Syzygy may round the DTZ down by one ply. The capture or pawn move is normally made by the
        # winner. So if the DTZ implies that the loser makes it, assume that the DTZ was rounded,
        # and add one ply when testing the fifty-move limit.
        is_rounded = ahead % 2 == (sign > 0)
        return _MoveResult(sign, plies + is_rounded > FIFTY_MOVES, plies)


def _has_repeated(board: chess.Board) -> bool:
    board = board.copy()
    while board.move_stack:
        if board.is_repetition(2):
            return True
        board.pop()
    return False
