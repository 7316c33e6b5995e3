"""Play by the reference search, for the seconds in which the real one is being compiled."""

import math
from collections.abc import Callable

import chess

from engine.board.exchange import TEXTBOOK_VALUES
from engine.driver.clock import Budget
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener, Report, Variation, game_over_report
from engine.reference.chess_state import ChessState
from engine.reference.minimax import alphabeta
from engine.search.scores import EXACT, LOWER, MAX_DEPTH, is_mate
from engine.weights.wdl import phase_of

# The compiler competes for the processor, so keep further from the deadline than usual.
_SHARE_OF_HARD_LIMIT = 0.8
_PER_STEP = 6


def piece_square_score(board: chess.Board) -> int:
    """For the side to move: textbook material, central pieces and advanced pawns.

    The real weights would not do, since their tables mean little apart from each other.
    """
    score, phase = 0.0, phase_of(board)
    for square, piece in board.piece_map().items():
        worth = TEXTBOOK_VALUES[piece.piece_type - chess.PAWN] + _placing(piece, square, phase)
        score += worth if piece.color == board.turn else -worth
    return round(score)


def _placing(piece: chess.Piece, square: chess.Square, phase: float) -> float:
    file, rank = chess.square_file(square), chess.square_rank(square)
    centrality = min(file, 7 - file) + min(rank, 7 - rank)
    if piece.piece_type == chess.PAWN:
        advance = rank if piece.color == chess.WHITE else 7 - rank
        return _PER_STEP * (phase * centrality + 2 * (1 - phase) * advance)
    # The king hides while the pieces are on, and comes out when they are gone.
    return _PER_STEP * centrality * (1 - 3 * phase if piece.piece_type == chess.KING else 1)


class _Interrupted(Exception):
    pass


class Fallback:
    """One timed search. It ends early once `is_relieved`, to let the real search take over."""

    def __init__(
        self, limits: Limits, budget: Budget, control: Control, is_relieved: Callable[[], bool]
    ) -> None:
        self._limits, self._control = limits, control
        self._is_relieved = is_relieved
        self._budget = budget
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
        self._best = Variation(moves[:1], piece_square_score(root.board))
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
        return piece_square_score(board)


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
