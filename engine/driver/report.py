"""The results that a search reports while it runs and when it ends."""

from typing import NamedTuple

import chess

from engine.search.scores import EXACT, MATE, is_decisive, is_mate, plies_to_result

# A tablebase win is shown as this score, minus one for each ply until the tables are reached.
TABLEBASE_WIN_CENTIPAWNS = 20_000


class Variation(NamedTuple):
    """A line of play, with its score for the side to move. It is empty if the game is over."""

    moves: list[chess.Move]
    score: int
    depth: int = 0
    seldepth: int = 0
    bound: int = EXACT

    @property
    def mate(self) -> int | None:
        """The number of moves to mate, which is zero or negative if the side to move is mated."""
        if not is_mate(self.score):
            return None
        plies = MATE - abs(self.score)
        return (plies + 1) // 2 if self.score > 0 else -(plies // 2)


def shown_score(score: int) -> int:
    """Convert a tablebase score to about 20,000 for display. Other scores are unchanged."""
    if is_mate(score) or not is_decisive(score):
        return score
    return (TABLEBASE_WIN_CENTIPAWNS - plies_to_result(score)) * (1 if score > 0 else -1)


class Report(NamedTuple):
    lines: list[Variation]  # There is at least one line, and the best comes first.
    nodes: int = 0
    seconds: float = 0.0
    hashfull: int = 0
    tbhits: int = 0

    @property
    def best(self) -> Variation:
        return self.lines[0]

    @property
    def move(self) -> chess.Move | None:
        return self.best.moves[0] if self.best.moves else None


def game_over_report(board: chess.Board) -> Report:
    return Report([Variation([], -MATE if board.is_check() else 0)])


class Listener:
    """Receives a search's progress, on the search's threads. This base class ignores it."""

    def report(self, report: Report) -> None:
        pass

    def current_move(self, depth: int, move: chess.Move, number: int) -> None:
        pass

    def remark(self, text: str) -> None:
        pass

    def damaged_tablebase(self, complaint: str) -> None:
        self.remark(complaint)
