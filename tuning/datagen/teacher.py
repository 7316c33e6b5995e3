"""A client for the UCI engine that labels training data, optimised for many short requests."""

import re
from collections.abc import Sequence

import chess
from chess.engine import Limit

from engine.errors import PlumblineError
from uci.client.engine import UNTIMED_SECONDS, Client, go_command
from uci.client.info import last_score, score_in

_STATIC_SCORE = re.compile(rb"Final evaluation:?[ \t]+([+-]?[0-9]{1,6}\.[0-9]+)")
# Some engines play a forced move without a search, and so without a score. That position gets no
# label. An engine that gives no score for more than this many searches in a row is refused.
_MOST_UNSCORED = 20


class Teacher(Client):
    """The external engine that labels positions.

    After `new_game`, the caller must call `play` for each position of the game, in order.
    """

    _fen, _first_ply, _unscored_in_a_row = "", 0, 0

    def new_game(self) -> None:
        self._fen = ""
        super().new_game()

    def set_up(self, board: chess.Board) -> list[str]:
        """Return the commands that set up the position.

        They list only the moves since the last capture or pawn move, because no earlier position
        can be repeated.
        """
        if not (self._fen and board.move_stack and board.halfmove_clock):
            self._fen = board.fen(shredder=board.chess960)
            self._first_ply = len(board.move_stack)
        moves = " ".join(move.uci() for move in board.move_stack[self._first_ply :])
        return [
            *self.rules(board.chess960),
            f"position fen {self._fen}{moves and ' moves '}{moves}",
        ]

    def think(self, request: Sequence[str], seconds: float) -> list[str]:
        lines = super().think(request, seconds)
        is_scored = any(score_in(line) is not None for line in reversed(lines))
        self._unscored_in_a_row = 0 if is_scored else self._unscored_in_a_row + 1
        if self._unscored_in_a_row > _MOST_UNSCORED:
            raise PlumblineError(f"{self.name} gave no score after: {'; '.join(request)}")
        return lines

    def search_fen(self, fen: str, limit: Limit) -> tuple[str, int | None]:
        """Return the best move as text, and the last exact score. No board is built."""
        *infos, closing = self.think([f"position fen {fen}", go_command(limit)], UNTIMED_SECONDS)
        return "".join(closing.split()[1:2]), last_score(infos)[0]

    def evaluate(self, fens: Sequence[str]) -> list[int]:
        """Return the static score of each position, for White. None of them may be in check."""
        request = [*(f"position fen {fen}\neval" for fen in fens), "isready"]
        found = self.talk.skim(request, _STATIC_SCORE, b"readyok", UNTIMED_SECONDS)
        if len(found) != len(fens):
            raise PlumblineError(f"{self.name} does not answer `eval` with `Final evaluation`")
        return [round(100 * float(pawns)) for pawns in found]
