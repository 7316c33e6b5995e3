"""The games whose search trees can be shown, and how their moves and values are written."""

import math
from abc import ABC, abstractmethod
from typing import Generic, TypeVar

import chess

from engine.core import EngineCore
from engine.driver.report import Variation
from engine.errors import PlumblineError, quoted
from engine.reference.chess_state import ChessState
from engine.reference.minimax import State
from engine.reference.tic_tac_toe import CELLS, WIN, TicTacToe, has_line

GameState = TypeVar("GameState", bound=State)
_EMPTY_CELLS = ".-_"


class Game(ABC, Generic[GameState]):
    """The rules of a game, together with the position to search.

    Values are shown from the point of view of `sides[0]`. That side is therefore the maximising
    player, and the other side is the minimising player.
    """

    sides: tuple[str, str]
    first_mover: int  # This is the index in `sides` of the side to move at the root.
    position: str
    unit: str
    default_depth: int
    default_node_limit: int

    @abstractmethod
    def root(self, is_ordered: bool) -> GameState: ...

    @abstractmethod
    def move_name(self, before: GameState, after: GameState) -> str: ...

    @abstractmethod
    def cells(self, state: GameState) -> str:
        """Return a letter for each square in reading order, with a dot for an empty one."""

    @abstractmethod
    def _finite_text(self, value: int) -> str: ...

    def sign_at(self, ply: int) -> int:
        """Return the sign that converts a negamax value at this ply to a value for `sides[0]`."""
        return -1 if (self.first_mover + ply) % 2 else 1

    def value_text(self, value: float) -> str:
        """Format a value that is from the point of view of `sides[0]`."""
        if math.isinf(value):
            return "+∞" if value > 0 else "-∞"
        return self._finite_text(int(value))


class Chess(Game[ChessState]):
    sides, unit = ("White", "Black"), "pawns"
    # This node limit lets plain minimax search four plies from the start position, which takes a
    # few seconds.
    default_depth, default_node_limit = 3, 250_000

    def __init__(self, board: chess.Board, engine: EngineCore) -> None:
        if not any(board.legal_moves):
            ending = "checkmate" if board.is_check() else "stalemate"
            raise PlumblineError(f"there is nothing to search, because the position is {ending}")
        self.board, self.engine = board, engine
        self.first_mover, self.position = int(board.turn == chess.BLACK), board.fen()

    def root(self, is_ordered: bool) -> ChessState:
        return ChessState.at_root(self.board, self.engine.evaluate, is_ordered)

    def move_name(self, before: ChessState, after: ChessState) -> str:
        return before.board.san(after.board.peek())

    def cells(self, state: ChessState) -> str:
        letters = ["."] * 64
        for square, piece in state.board.piece_map().items():
            letters[chess.square_mirror(square)] = piece.symbol()
        return "".join(letters)

    def _finite_text(self, value: int) -> str:
        # Mate distance is counted from the root. Converting it to full moves therefore needs the
        # score from the point of view of the side to move at the root.
        sign = self.sign_at(0)
        if (mate := Variation([], sign * value).mate) is not None:
            return f"#{sign * mate}"
        return f"{value / 100:+.2f}" if value else "0.00"


class TicTacToeGame(Game[TicTacToe]):
    sides, unit = ("X", "O"), "open lines"
    # The whole game tree has 549,945 nodes, so this node limit lets plain minimax search all of it.
    default_depth, default_node_limit = CELLS, 600_000

    def __init__(self, text: str) -> None:
        """`text` lists the rows from the top, as in `X.O/.X./...`. "" means an empty board."""
        cells = "".join(text.upper().replace("/", " ").split()) or "." * CELLS
        if len(cells) != CELLS or set(cells) - set("XO" + _EMPTY_CELLS):
            raise PlumblineError(
                f"{quoted(text)} is not a tic-tac-toe position: "
                "give its three rows of X, O and dots, as in X.O/.X./..."
            )
        self.first_mover = cells.count("X") - cells.count("O")
        if self.first_mover not in (0, 1):
            raise PlumblineError("X moves first, so X must have as many marks as O, or one more")
        self._marks = [sum(1 << n for n, x in enumerate(cells) if x == side) for side in self.sides]
        if any(map(has_line, self._marks)) or not set(cells) & set(_EMPTY_CELLS):
            raise PlumblineError("there is nothing to search, because the game is over")
        shown = self.cells(self.root(is_ordered=False))
        self.position = "/".join((shown[:3], shown[3:6], shown[6:]))

    def root(self, is_ordered: bool) -> TicTacToe:
        mover = self.first_mover
        return TicTacToe(self._marks[mover], self._marks[1 - mover], is_ordered)

    def move_name(self, before: TicTacToe, after: TicTacToe) -> str:
        """Cells are named like the squares of a chessboard, so a3 is at the top left."""
        row, column = divmod((after.theirs ^ before.ours).bit_length() - 1, 3)
        return f"{'abc'[column]}{3 - row}"

    def cells(self, state: TicTacToe) -> str:
        crosses, noughts = (state.ours, state.theirs)[:: self.sign_at(state.ply)]
        return "".join(
            "X" if crosses >> n & 1 else "O" if noughts >> n & 1 else "." for n in range(CELLS)
        )

    def _finite_text(self, value: int) -> str:
        if (plies := WIN - abs(value)) <= CELLS:
            return f"#{'-' * (value < 0)}{(plies + 1) // 2}"
        return f"{value:+}" if value else "0"
