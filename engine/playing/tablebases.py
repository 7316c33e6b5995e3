"""Syzygy tablebases, used at the root to leave the search only the moves that keep the result."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import chess

from engine.board.draws import FIFTY_MOVES
from engine.errors import PlumblineError, describe

WIN, DRAW, LOSS = 1, 0, -1
# Any winning move will do while it leaves this many plies in hand, so that the search can look
# for a natural mate. Otherwise only the quickest will.
_SPARE_PLIES = 50


class Verdict(NamedTuple):
    result: int  # for the side to move
    moves: tuple[chess.Move, ...]
    probes: int


class _Prospect(NamedTuple):
    move: chess.Move
    result: int  # were there no fifty-move rule
    plies: int  # until the next capture or pawn move; over 100 if the rule will intervene


class Tablebases:
    """`paths` lists folders, as the system's PATH does; `;` also serves everywhere."""

    def __init__(self, paths: str) -> None:
        import chess.syzygy

        self._tables = chess.syzygy.Tablebase()
        self.complaints: list[str] = []
        self.most_pieces = 0
        for folder in filter(None, map(str.strip, re.split(f"[;{os.pathsep}]", paths))):
            try:
                self._add(Path(folder.strip('"')).expanduser())
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", None) or error
                self.complaints.append(f"cannot use the tablebase folder {folder}: {cause}")

    def _add(self, folder: Path) -> None:
        if not self._tables.add_directory(str(folder)):
            raise ValueError("it holds no Syzygy tables")
        sizes = [len(path.stem) - len("v") for path in folder.glob("K*vK*.rtbw")]
        self.most_pieces = max([self.most_pieces, *sizes])

    def judge(
        self,
        board: chess.Board,
        moves: list[chess.Move],
        fifty_move_rule: bool,
        is_late: Callable[[], bool],
    ) -> Verdict | None:
        """`None` if the position is beyond the tables, or time ran out."""
        if board.occupied.bit_count() > self.most_pieces or board.castling_rights or not moves:
            return None
        scratch, prospects = board.copy(stack=min(board.halfmove_clock, FIFTY_MOVES)), []
        for move in moves:
            if is_late():
                return None
            prospects.append(self._prospect(scratch, move))
        allowance = FIFTY_MOVES if fifty_move_rule else 1 << 20
        result, kept = _best_prospects(prospects, allowance, _has_repeated(scratch))
        return Verdict(result, tuple(prospect.move for prospect in kept), len(prospects))

    def _prospect(self, board: chess.Board, move: chess.Move) -> _Prospect:
        """Its plies are counted from the last capture or pawn move, as the rule counts them."""
        board.push(move)
        try:
            if board.is_checkmate():
                return _Prospect(move, WIN, 0)
            if board.is_repetition(3) or board.is_stalemate():
                return _Prospect(move, DRAW, 0)
            if board.halfmove_clock == 0:
                wdl = -self._tables.probe_wdl(board)
                return _Prospect(move, _sign(wdl), FIFTY_MOVES + 1 if abs(wdl) == 1 else 1)
            dtz = -self._tables.probe_dtz(board)
            return _Prospect(move, _sign(dtz), abs(dtz) + board.halfmove_clock)
        except Exception as error:  # A damaged table can fail in any way at all.
            raise PlumblineError(f"a tablebase is missing or damaged ({describe(error)})") from None
        finally:
            board.pop()


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


def _has_repeated(board: chess.Board) -> bool:
    """Takes back all of `board`'s moves."""
    while board.move_stack:
        if board.is_repetition(2):
            return True
        board.pop()
    return False


def _best_prospects(
    prospects: list[_Prospect], allowance: int, has_repeated: bool
) -> tuple[int, list[_Prospect]]:
    best = max(prospect.result for prospect in prospects)
    rivals = [prospect for prospect in prospects if prospect.result == best]
    if best == WIN:
        quickest = min(prospect.plies for prospect in rivals)
        limit = quickest if has_repeated else max(quickest, FIFTY_MOVES - _SPARE_PLIES)
        return WIN if quickest <= allowance else DRAW, [x for x in rivals if x.plies <= limit]
    saved = [prospect for prospect in rivals if prospect.plies > allowance]
    if best == LOSS and saved:
        slowest = max(prospect.plies for prospect in saved)
        return DRAW, [prospect for prospect in saved if prospect.plies == slowest]
    return best, rivals
