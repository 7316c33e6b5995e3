"""Test an engine on elementary endings: `endings.py ENGINE SYZYGY_FOLDER`.

The engine plays without tablebases, and its opponent plays perfectly by using them. The engine must
win each won position within the fifty-move rule, and hold each drawn position of king and pawn
against king.
"""

import argparse
import random

import chess
import chess.engine
import chess.syzygy

from benchmarks.random_endings import with_white_to_move

WON, DRAWN = 2, 0
# Each entry has White's pieces, White's result with best play, and the engine's colour.
ENDINGS = (
    ("KQ", WON, chess.WHITE),
    ("KR", WON, chess.WHITE),
    ("KBB", WON, chess.WHITE),
    ("KBN", WON, chess.WHITE),
    ("KP", WON, chess.WHITE),
    ("KP", DRAWN, chess.BLACK),
)


def random_position(
    rng: random.Random, pieces: str, worth: int, tables: chess.syzygy.Tablebase
) -> chess.Board:
    """Return a random position with White to move and the tablebase result `worth`."""
    boards = with_white_to_move(rng, pieces + "k")
    return next(x for x in boards if not x.is_game_over() and tables.probe_wdl(x) == worth)


def perfect_move(
    rng: random.Random, board: chess.Board, tables: chess.syzygy.Tablebase
) -> chess.Move:
    """Return a move with the best result, preferring the fastest win or the slowest loss."""

    def merit(move: chess.Move) -> tuple[int, int, float]:
        after = board.copy(stack=False)
        after.push(move)
        return -tables.probe_wdl(after), tables.probe_dtz(after), rng.random()

    return max(board.legal_moves, key=merit)


def is_over(board: chess.Board) -> bool:
    return board.is_game_over() or board.is_fifty_moves() or board.is_repetition()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine")
    parser.add_argument("syzygy")
    parser.add_argument("--games", type=int, default=20, help="of each ending")
    parser.add_argument("--seconds", type=float, default=0.1, help="for each move")
    options = parser.parse_args()
    rng, limit = random.Random(1), chess.engine.Limit(time=options.seconds)
    tables = chess.syzygy.open_tablebase(options.syzygy)
    with chess.engine.SimpleEngine.popen_uci(options.engine) as engine:
        for pieces, worth, side in ENDINGS:
            right = longest = 0
            for game in range(options.games):
                board = random_position(rng, pieces, worth, tables)
                while not is_over(board):
                    move = None
                    if board.turn == side:
                        move = engine.play(board, limit, game=(pieces, worth, game)).move
                    board.push(move or perfect_move(rng, board, tables))
                right += board.is_checkmate() == (worth == WON)
                longest = max(longest, board.fullmove_number)
            aim = "won" if worth == WON else "held"
            print(f"{pieces} v K: {right} of {options.games} {aim}, in at most {longest} moves")


if __name__ == "__main__":
    main()
