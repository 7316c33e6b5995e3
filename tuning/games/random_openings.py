"""Starting positions made by playing random moves."""

import random

import chess

CHESS960_SETUPS = 960


def random_opening(rng: random.Random, plies: int, chess960: bool) -> chess.Board:
    """A position after `plies` random moves in which the game goes on."""
    while True:
        board = _double_chess960(rng) if chess960 else chess.Board()
        while board.ply() < plies and (moves := sorted(board.legal_moves, key=chess.Move.uci)):
            board.push(rng.choice(moves))
        if any(board.legal_moves):
            return board.copy(stack=False)


def _double_chess960(rng: random.Random) -> chess.Board:
    white, black = (chess.Board.from_chess960_pos(rng.randrange(CHESS960_SETUPS)) for _ in "wb")
    ranks = black.board_fen().split("/")[:4] + white.board_fen().split("/")[4:]
    return chess.Board("/".join(ranks) + " w KQkq - 0 1", chess960=True)
