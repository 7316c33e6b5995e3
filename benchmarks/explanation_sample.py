"""Pick the positions for `plumbline.explain.fitting` from a file of real games.

    python -m benchmarks.explanation_sample GAMES.pgn

That fit estimates the usual value of each positional feature that an explanation can name, such as
an outpost. The shipped positions are from the master games of GNU Chess's book, which is in the
public domain.
"""

import gzip
import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import chess

from engine.files.skipped import Skipped
from engine.notation.pgn import read_games
from plumbline.explain.facts import facts_of
from plumbline.explain.facts.declaration import Role
from plumbline.explain.fitting import POSITIONS
from plumbline.explain.material import move_gain

_ORDINARY, _OF_EACH_KIND, _LOPSIDED = 2200, 80, 500
_FIRST_PLY, _ONE_IN = 6, 12


def quiet_positions(path: Path, rng: random.Random) -> Iterator[chess.Board]:
    for game in read_games(path, Skipped()):
        board = game.board()
        for move in game.mainline_moves():
            if (
                board.ply() >= _FIRST_PLY
                and rng.randrange(_ONE_IN) == 0
                and not board.is_capture(move)
                and _is_quiet(board)
            ):
                yield board.copy(stack=False)
            board.push(move)


def _is_quiet(board: chess.Board) -> bool:
    if board.is_check() or board.was_into_check():
        return False
    return all(move_gain(board, x) < 2 for x in board.generate_legal_captures())


def _lopsided(board: chess.Board, rng: random.Random) -> chess.Board:
    """Return a copy of the board with up to three pieces of one side removed.

    Masters resign before they are far behind, so their games lack such unbalanced positions.
    """
    board, color = board.copy(), rng.random() < 0.5
    pieces = list(chess.SquareSet(board.occupied_co[color] & ~board.kings & ~board.pawns))
    for square in rng.sample(pieces, min(rng.choice((1, 1, 2, 3)), len(pieces))):
        board.remove_piece_at(square)
    return board


def main() -> None:
    rng, seen, chosen = random.Random(1), Counter[str](), list[chess.Board]()
    rng.shuffle(boards := list(quiet_positions(Path(sys.argv[1]), rng)))
    for index, board in enumerate(boards):
        if _ORDINARY <= index < _ORDINARY + _LOPSIDED:
            board = _lopsided(board, rng)
        is_bare = min(x.bit_count() for x in board.occupied_co) == 1
        facts = [x.definition for x in facts_of(board)] if _is_quiet(board) else []
        if is_bare or not facts or any(x.role in (Role.KNOWN_RESULT, Role.DRAWISH) for x in facts):
            continue
        if index < _ORDINARY + _LOPSIDED or min(seen[x.kind] for x in facts) < _OF_EACH_KIND:
            seen.update(x.kind for x in facts)
            chosen.append(board)
    POSITIONS.write_bytes(gzip.compress("".join(f"{x.fen()}\n" for x in chosen).encode(), mtime=0))
    print(f"{len(chosen)} positions; now run python -m plumbline.explain.fitting")


if __name__ == "__main__":
    main()
