"""How often each level takes a queen that is left hanging: `levels.py`."""

import itertools
import random
from collections.abc import Iterator

import chess

from engine.core import EngineCore
from engine.driver.limits import Control, Limits
from engine.driver.report import Listener
from engine.player.chooser import Chooser, Style
from engine.player.openings import random_opening

_POSITIONS, _RATINGS = 300, (600, 800, 1000, 1200, 1600)


def free_queens(
    engine: EngineCore, rng: random.Random
) -> Iterator[tuple[chess.Board, chess.Square]]:
    """Positions where taking the queen is best, and five pawns better than anything else."""
    while True:
        board = random_opening(rng, rng.randint(10, 30), chess960=False)
        queens = board.pieces_mask(chess.QUEEN, not board.turn)
        if takes := list(board.generate_legal_moves(to_mask=queens)):
            lines = engine.search(board, Limits(depth=8, lines=len(takes) + 1)).lines
            if lines[0].moves[0] in takes and lines[0].score - lines[-1].score > 500:
                yield board, lines[0].moves[0].to_square


def main() -> None:
    engine, rng = EngineCore(hash_megabytes=1), random.Random(1)
    cases = list(itertools.islice(free_queens(engine, rng), _POSITIONS))
    for elo in _RATINGS:
        taken = 0
        for board, queen in cases:
            engine.new_game()
            chooser, style = Chooser(engine, rng), Style(elo=elo)
            report = chooser.choose(board, Limits(move_time=10), style, Control(), Listener())
            taken += report.best.moves[0].to_square == queen
        print(f"{elo}: {taken} of {len(cases)}")


if __name__ == "__main__":
    main()
