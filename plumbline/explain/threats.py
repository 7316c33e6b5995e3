"""What the side that has just moved would do with another move."""

from typing import NamedTuple

import chess

from engine.core import Engine
from engine.driver.limits import Limits
from engine.driver.report import Variation
from plumbline.explain.lines import Play
from plumbline.explain.material import after
from plumbline.explain.mates import mating_in
from plumbline.explain.tactics import win_in

_SHALLOWEST, _DEEPEST, _MOST_NODES = 3, 9, 30_000
# A pass is searched less deeply than the position was, since a deep threat teaches little.
_PLIES_SAVED = 4
_LONGEST_MATE, _LONGEST_PRELUDE, _MOST_AT_STAKE = 4, 4, 5
# A win of material is a threat only if it would move the score this much for each pawn, up to
# three.
_CENTIPAWNS_A_PAWN = 50


class Threat(NamedTuple):
    words: str  # they follow "threatens"
    move: chess.Move
    is_mate: bool
    pawns: int  # what is at stake, up to a rook, which a mate counts as too
    squares: tuple[chess.Square, ...]  # in the position as it stands


def threat_in(engine: Engine, board: chess.Board, line: Variation) -> Threat | None:
    """`line` is the search of `board`, against which the search after a pass is measured."""
    if board.is_check() or not line.moves:
        return None
    passed = after(board, chess.Move.null()).copy(stack=False)
    engine.new_game()
    depth = max(_SHALLOWEST, min(line.depth - _PLIES_SAVED, _DEEPEST))
    found = engine.search(passed, Limits(depth=depth, nodes=_MOST_NODES)).best
    if not found.moves:
        return None
    play, move = Play(passed, found.moves), found.moves[0]
    squares: tuple[chess.Square, ...] = (move.from_square, move.to_square)
    if found.mate and 0 < found.mate <= _LONGEST_MATE:
        length = f" in {found.mate}" * (found.mate > 1)
        return Threat(
            f"mate{length}{mating_in(play, passed.turn, 0).how}",
            move,
            True,
            _MOST_AT_STAKE,
            squares,
        )
    win = win_in(play, passed.turn)
    if not win or win.pattern.last > (_LONGEST_PRELUDE if win.pawns > 1 else 2):
        return None
    if found.score + line.score < _CENTIPAWNS_A_PAWN * min(win.pawns, 3):
        return None
    now = (play.square_at(x, win.pattern.shown, 0) for x in win.pattern.squares)
    squares = tuple(dict.fromkeys((*squares, *(x for x in now if x is not None))))
    return Threat(f"to {win.to_win()}", move, False, min(win.pawns, _MOST_AT_STAKE), squares)
