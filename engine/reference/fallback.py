"""Play by the reference search, for the seconds in which the real one is being compiled."""

import math
from collections.abc import Callable

import chess

from engine.board.pieces import BLACK, WHITE
from engine.clock import Budget
from engine.evaluation import terms
from engine.evaluation.placement import view_of
from engine.limits import Control, Limits
from engine.reference.chess_state import ChessState
from engine.reference.minimax import alphabeta
from engine.report import Listener, Report, Variation, game_over_report
from engine.search.parameters import default_parameters
from engine.search.scores import EXACT, LOWER, MAX_DEPTH, is_mate
from engine.wdl import phase_of
from engine.weights import WeightSet

# The compiler competes for the processor, so keep further from the deadline than usual.
_SHARE_OF_HARD_LIMIT = 0.8


def piece_square_score(weights: WeightSet, board: chess.Board) -> int:
    """Material and piece-square weights alone, for the side to move."""
    middlegame = endgame = 0
    for color in chess.COLORS:
        view = view_of(WHITE if color == chess.WHITE else BLACK, board.king(color) or 0)
        sign = 1 if color == board.turn else -1
        for index, piece_type in enumerate(chess.PIECE_TYPES):
            tables, squares = terms.PIECE_SQUARE[index, 0], board.pieces_mask(piece_type, color)
            slots = [tables + (square ^ view) for square in chess.scan_forward(squares)]
            if piece_type != chess.KING:
                slots += [terms.MATERIAL[index]] * len(slots)
            middlegame += sign * sum(map(weights.middlegame.__getitem__, slots))
            endgame += sign * sum(map(weights.endgame.__getitem__, slots))
    phase = phase_of(board)
    return round(middlegame * phase + endgame * (1 - phase))


class _Interrupted(Exception):
    pass


class Fallback:
    """One timed search. It ends early once `is_relieved`, to let the real search take over."""

    def __init__(
        self, weights: WeightSet, limits: Limits, control: Control, is_relieved: Callable[[], bool]
    ) -> None:
        self._weights, self._limits, self._control = weights, limits, control
        self._is_relieved = is_relieved
        self._budget = Budget(limits, default_parameters())
        self._best = Variation([], 0)

    def search(self, board: chess.Board, listener: Listener) -> Report:
        moves = [move for move in self._limits.root_moves if board.is_legal(move)]
        report = game_over_report(board)
        if moves := moves or list(board.legal_moves):
            root = ChessState.at_root(board, self._evaluate)
            self._deepen(root, moves)
            report = Report([self._best], root.moves_made, self._control.elapsed())
        listener.report(report)
        return report

    def _deepen(self, root: ChessState, moves: list[chess.Move]) -> None:
        moves = root.in_order(moves)
        self._best = Variation(moves[:1], piece_square_score(self._weights, root.board))
        try:
            for depth in range(1, min(self._limits.depth or MAX_DEPTH, MAX_DEPTH) + 1):
                self._search_root(root, moves, depth)
                moves.sort(key=lambda move: move != self._best.moves[0])
                spent = self._control.on_the_clock() >= self._budget.soft
                if spent or len(moves) == 1 or is_mate(self._best.score):
                    break
        except _Interrupted:
            pass

    def _search_root(self, root: ChessState, moves: list[chess.Move], depth: int) -> None:
        alpha = -math.inf
        for move in moves:
            score = -alphabeta(root.after(move), depth - 1, -math.inf, -alpha, quiescence=True)
            if score > alpha:
                bound = LOWER if is_mate(round(score)) else EXACT  # until its line is known
                alpha, self._best = score, Variation([move], round(score), depth, depth, bound)
        self._best = self._best._replace(moves=_mating_line(root, self._best), bound=EXACT)

    def _evaluate(self, board: chess.Board) -> int:
        late = self._control.on_the_clock() >= self._budget.hard * _SHARE_OF_HARD_LIMIT
        if late or self._control.stopped or self._is_relieved():
            raise _Interrupted
        return piece_square_score(self._weights, board)


def _mating_line(root: ChessState, best: Variation) -> list[chess.Move]:
    """The reference search keeps no line, so that of a mate is found again ply by ply."""
    line, state = best.moves[:1], root.after(best.moves[0])
    score = -best.score
    while is_mate(score) and not state.board.is_checkmate():
        depth = max(best.depth - len(line) - 1, 0)
        for move in state.board.legal_moves:
            reply = alphabeta(state.after(move), depth, -score - 1, 1 - score, quiescence=True)
            if -reply == score:
                break
        line.append(move)
        state, score = state.after(move), -score
    return line
