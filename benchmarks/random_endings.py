"""Random endgame positions, which several benchmarks start from."""

import random
from collections.abc import Iterator

import chess


def placed_at_random(rng: random.Random, symbols: str) -> chess.Board:
    """Put the pieces, such as "KRkp", on random squares. The position may be illegal."""
    board = chess.Board(None)
    for symbol, square in zip(symbols, rng.sample(chess.SQUARES, len(symbols)), strict=True):
        board.set_piece_at(square, chess.Piece.from_symbol(symbol))
    return board


def with_white_to_move(rng: random.Random, symbols: str) -> Iterator[chess.Board]:
    """Yield legal positions with these pieces, without end."""
    while True:
        board = placed_at_random(rng, symbols)
        if board.is_valid():
            yield board


def of_table(rng: random.Random, name: str) -> Iterator[chess.Board]:
    """Yield legal positions of a tablebase ending, such as "KRvKP", without end.

    The colours are chosen at random once, and the side to move for each position.
    """
    white, black = rng.sample(name.split("v"), 2)
    while True:
        board = placed_at_random(rng, white + black.lower())
        board.turn = rng.random() < 0.5
        if board.is_valid():
            yield board


def is_quiet(board: chess.Board) -> bool:
    """Return whether the position is legal and has moves, but no check and no capture."""
    is_live = board.is_valid() and not board.is_check() and any(board.legal_moves)
    return is_live and not any(board.generate_legal_captures())
