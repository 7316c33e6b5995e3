"""What the side that has just moved would do with another move."""

from typing import NamedTuple

import chess

from engine.core import EngineCore
from engine.driver.limits import Limits
from engine.driver.report import Variation
from plumbline.explain.lines import Play
from plumbline.explain.material import after
from plumbline.explain.mates import mating_in
from plumbline.explain.tactics import Win, win_in

_SHALLOWEST, _DEEPEST, _MOST_NODES = 3, 9, 30_000
# A pass is searched less deeply than the position was, since a deep threat teaches little.
_PLIES_SAVED = 4
_LONGEST_MATE, _LONGEST_PRELUDE, _MOST_AT_STAKE = 4, 2, 5
# A win of material is a threat only if it would move the score this much for each pawn, up to
# three.
_CENTIPAWNS_A_PAWN = 50
# With a score beyond this either way, a pawn more or less is beside the point.
_DECIDED = 400


class Threat(NamedTuple):
    words: str  # they follow "threatens"
    move: chess.Move
    is_mate: bool
    offers: str  # "queens", if the two attack each other and it is really a trade that is offered
    pawns: int  # what is at stake, up to a rook, which a mate counts as too
    squares: tuple[chess.Square, ...]  # in the position as it stands

    @property
    def told(self) -> str:
        """It follows the side, or the move, that makes it."""
        return f"offers a trade of {self.offers}" if self.offers else f"threatens {self.words}"


def threat_in(engine: EngineCore, board: chess.Board, line: Variation) -> Threat | None:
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
            "",
            _MOST_AT_STAKE,
            squares,
        )
    if not (win := win_in(play, passed.turn)) or not _matters(win, found, line):
        return None
    now = (play.square_at(x, win.pattern.shown, 0) for x in win.pattern.squares)
    squares = tuple(dict.fromkeys((*squares, *(x for x in now if x is not None))))
    kind = board.piece_type_at(move.from_square) or chess.PAWN
    is_mutual = kind == board.piece_type_at(move.to_square) != chess.PAWN and win.pattern.last == 0
    offers = f"{chess.piece_name(kind)}s" * is_mutual
    return Threat(
        f"to {win.to_win()}", move, False, offers, min(win.pawns, _MOST_AT_STAKE), squares
    )


def _matters(win: Win, found: Variation, line: Variation) -> bool:
    if win.pawns == 1 and (win.pattern.last > 0 or abs(line.score) > _DECIDED):
        return False
    is_felt = found.score + line.score >= _CENTIPAWNS_A_PAWN * min(win.pawns, 3)
    return is_felt and win.pattern.last <= _LONGEST_PRELUDE
