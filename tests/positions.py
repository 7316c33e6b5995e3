"""Seeded positions."""

import random

import chess

from engine.notation.fen import why_unplayable
from engine.player.openings import random_opening

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
MATE_IN_ONE = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"
MOST_MOVES = "3Q4/1Q4Q1/4Q3/2Q4R/Q4Q2/3Q4/1Q4Rp/1K1BBNNk w - - 0 1"


def random_game(seed, plies=240):
    """Yields one board after each move; odd seeds are double Chess960. It likes the rare moves."""
    rng = random.Random(seed)
    board = random_opening(rng, 0, chess960=seed % 2 == 1)
    while board.ply() < plies and (moves := sorted(board.legal_moves, key=chess.Move.uci)):
        rare = [move for move in moves if board.is_castling(move) or board.is_en_passant(move)]
        undo = [chess.Move(x.to_square, x.from_square) for x in board.move_stack[-2:-1]]
        liked = rare or [move for move in undo if move in moves]
        board.push(rng.choice(liked if liked and rng.random() < 0.4 else moves))
        yield board


def game_positions(games, every=7):
    return [
        board.copy()
        for seed in range(games)
        for board in random_game(seed)
        if board.ply() % every == 0 and any(board.legal_moves)
    ]


def scattered(rng, symbols):
    """The pieces on random squares, with a move to make; no game need lead there."""
    while True:
        board = chess.Board(None)
        board.turn = rng.random() < 0.5
        for symbol in symbols:
            room = ~board.occupied & (~chess.BB_BACKRANKS if symbol in "Pp" else chess.BB_ALL)
            if free := list(chess.SquareSet(room & chess.BB_ALL)):
                board.set_piece_at(rng.choice(free), chess.Piece.from_symbol(symbol))
        if not why_unplayable(board) and any(board.legal_moves):
            return board


def freakish_positions(count, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        white, black = rng.choice(["PNBRQ", "P", "N", "PB", "Q"]), rng.choice(["pnbrq", "p", "n"])
        size = rng.choice([1, 3, 8, 20] if len(white) > 1 or white == "Q" else [2, 12, 22])
        yield scattered(rng, ["K", "k", *rng.choices(white, k=size), *rng.choices(black, k=size)])
