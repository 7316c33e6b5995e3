"""Whether a move is an error, and why."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import chess

from engine.driver.report import Variation
from plumbline.explain.material import Trade, settle
from plumbline.review.scale import Mark, Score, mark_for

_TACTICAL_PLIES, _POSITIONAL_PLIES = 6, 2
# Material is the reason only if the score falls by this much for each pawn of it.
_CENTIPAWNS_A_PAWN = 30
_QUEEN_FOR_LITTLE, _FELT_WHEN_DECIDED = 5, 150
_SHORT_MATE, _SLOWER_MATE = 2, 3
# Engines give the wins of tablebases various scores, but all beyond this.
_PROVEN = 5000
_LEAST_CHANGE, _REMAINDER = 8, "everything else"


class Reason(Protocol):
    @property
    def text(self) -> str: ...

    @property
    def cp(self) -> int: ...

    @property
    def squares(self) -> Sequence[chess.Square]: ...


# The reasons for a position's static score, in centipawns for White.
Explainer = Callable[[chess.Board], Sequence[Reason]]


class Verdict(NamedTuple):
    mark: Mark
    why: str  # follows the move as its subject: "allows mate in 2"


def judge(
    board: chess.Board, move: chess.Move, best: Variation, reply: Variation, explain: Explainer
) -> Verdict | None:
    """`best` is the search of `board`, and `reply` that of the position after `move`."""
    if not move or best.moves[:1] == [move]:
        return None
    case = _Case(board, move, best, reply)
    if not (mark := mark_for(case.before, case.after) or case.mark_when_decided()):
        return None
    why = case.mate() or case.draw() or case.material() or case.ending() or case.slower_mate()
    return Verdict(mark, why or case.position(explain))


class _Case:
    """A move beside the best one. Scores are the mover's."""

    def __init__(
        self, board: chess.Board, move: chess.Move, best: Variation, reply: Variation
    ) -> None:
        self._board, self._best, self._played = board, best.moves, [move, *reply.moves]
        self.before, self.after = Score.found(best, chess.WHITE), Score.found(reply, chess.BLACK)
        self._drop = self.before.centipawns - self.after.centipawns
        self._trade, self._best_trade = (
            Trade.between(board, settle(board, line, _TACTICAL_PLIES), board.turn)
            for line in (self._played, self._best)
        )
        self._cost = self._best_trade.balance - self._trade.balance

    def mark_when_decided(self) -> Mark | None:
        """Winning chances hardly move in a lopsided game, but these are errors all the same."""
        is_felt = self._drop >= _FELT_WHEN_DECIDED or self.after.mates and self._drop > 1
        gives_queen = chess.QUEEN in self._trade.lost and not self._trade.is_promotion
        if is_felt and gives_queen and min(self._cost, -self._trade.balance) >= _QUEEN_FOR_LITTLE:
            return Mark.MISTAKE
        return Mark.INACCURACY if self.slower_mate() or self._hastens_mate() else None

    def _hastens_mate(self) -> bool:
        longest, now = -(self.before.mate or 0), -(self.after.mate or 0)
        return 0 < now <= _SHORT_MATE and longest - now >= _SLOWER_MATE

    def slower_mate(self) -> str | None:
        quickest, now = self.before.mate or 0, self.after.mate or 0
        return f"misses mate in {quickest}" if 0 < quickest <= min(now, _SHORT_MATE) else None

    def mate(self) -> str | None:
        if self.after.is_mated and self.after.mate:
            return f"allows mate in {-self.after.mate} with {self._reply()}"
        if self.before.mates and not self.after.mates:
            also = self.draw() or self._loss()
            return f"misses mate in {self.before.mate}" + (f" and {also}" if also else "")
        return None

    def draw(self) -> str | None:
        board = self._board.copy()
        for ply, move in enumerate(self._played if abs(self.after.centipawns) <= 2 else []):
            board.push(move)
            if board.is_stalemate():
                return f"allows stalemate after {self._reply()}" if ply else "gives stalemate"
            if board.is_repetition(2):
                return "allows a draw by repetition" + (f" after {self._reply()}" if ply else "")
        return None

    def material(self) -> str | None:
        is_loss = self._trade.balance < 0
        pawns = min(self._cost, -self._trade.balance if is_loss else self._cost)
        if pawns <= 0 or not self.after.mates and self._drop < _CENTIPAWNS_A_PAWN * pawns:
            return None
        if loss := self._loss():
            return loss
        if self._best_trade.balance <= 0 or self.after.mates:
            return None
        if any(move.promotion for move in self._best[:_TACTICAL_PLIES]):
            return "misses the chance to promote"
        if self._trade.balance > 0:
            return f"wins less than it could: {self._best_trade.gain()} was there to be had"
        return f"misses the chance to win {self._best_trade.gain()}"

    def ending(self) -> str | None:
        before, after = self.before.centipawns, self.after.centipawns
        if after <= -_PROVEN < before:
            return f"allows {self._reply()}, and the ending is lost"
        return "gives away a won ending" if before >= _PROVEN and after == 0 else None

    def _loss(self) -> str | None:
        if self._trade.balance >= 0 or self._cost <= 0:
            return None
        if self._trade.is_promotion:
            return f"lets a pawn promote after {self._reply()}"
        return f"loses {self._trade.loss()} to {self._reply()}"

    def position(self, explain: Explainer) -> str:
        """Both moves are followed only to the first quiet position, where little else differs."""
        played, best = (
            _by_text(explain(settle(self._board, line, _POSITIONAL_PLIES)))
            for line in (self._played, self._best)
        )
        sign = 1 if self._board.turn == chess.WHITE else -1
        words = f"allows {self._reply()}" if self._played[1:] else "ends the game"
        if drawback := _greatest_gain(played, best, -sign):
            words += f", when {drawback}"
        if merit := _greatest_gain(best, played, sign):
            words += f"; after {self._board.san(self._best[0])}, {merit}"
        return words

    def _reply(self) -> str:
        board = self._board.copy(stack=False)
        board.push(self._played[0])
        if not self._played[1:]:
            return "the reply"
        return "..." * (board.turn == chess.BLACK) + board.san(self._played[1])


def _by_text(reasons: Sequence[Reason]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for reason in reasons:
        totals[reason.text] += reason.cp
    del totals[_REMAINDER]
    return totals


def _greatest_gain(here: Counter[str], there: Counter[str], sign: int) -> str | None:
    """Of the reasons that favour a side here, the one that it most lacks there."""
    gains = {text: sign * (cp - there[text]) for text, cp in here.items() if sign * cp > 0}
    text = max(gains, key=gains.__getitem__, default="")
    return (
        f"{text} ({sign * gains[text] / 100:+.2f})" if gains.get(text, 0) >= _LEAST_CHANGE else None
    )
