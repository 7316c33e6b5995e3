"""Where a training game starts: a function of its number, so that any worker may play it."""

import random

import chess

from engine.player.openings import after_random_moves, random_opening

OPENING_PLIES, PLIES_AFTER_BOOK = (4, 10), (1, 3)
_POINTS = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
_PIECES = (chess.KNIGHT, chess.BISHOP, chess.ROOK, chess.ROOK, chess.QUEEN)
_PIECE_COUNTS, _PAWN_COUNTS = (0, 1, 1, 1, 2), (0, 0, 1, 1, 1, 2, 2, 3, 4, 5)
# An ending further from level than this is seldom in doubt, so few such are played.
_CLOSE_POINTS, _LOPSIDED_SHARE = 2, 0.1


def start_of(
    seed: int, game: int, chess960_share: float, ending_share: float, book_fen: str
) -> chess.Board:
    rng = random.Random(f"{seed}/{game}")
    if (chance := rng.random()) >= 1 - ending_share:
        return _random_ending(rng)
    if book_fen and chance >= chess960_share:
        return _after_book(rng, book_fen)
    return random_opening(rng, rng.randint(*OPENING_PLIES), chance < chess960_share)


def _after_book(rng: random.Random, fen: str) -> chess.Board:
    """A few random moves, so that an opening can serve many games."""
    board = chess.Board(fen, chess960=True)
    board.chess960 = board.has_chess960_castling_rights()
    for _ in range(rng.randint(*PLIES_AFTER_BOOK)):
        if any((after := after_random_moves(board, 1, rng)).legal_moves):
            board = after
    return board


def _random_ending(rng: random.Random) -> chess.Board:
    while True:
        white, black = _random_army(rng), _random_army(rng)
        lead = sum(map(_POINTS.__getitem__, white)) - sum(map(_POINTS.__getitem__, black))
        if abs(lead) > _CLOSE_POINTS and rng.random() > _LOPSIDED_SHARE:
            continue
        board = chess.Board(None)
        for color, army in ((chess.WHITE, white), (chess.BLACK, black)):
            for piece_type in (chess.KING, *army):
                _drop(rng, board, chess.Piece(piece_type, color))
        board.turn = rng.choice(chess.COLORS)
        if board.is_valid() and not board.is_game_over():
            return board


def _random_army(rng: random.Random) -> list[chess.PieceType]:
    pieces = rng.choices(_PIECES, k=rng.choice(_PIECE_COUNTS))
    return pieces + [chess.PAWN] * rng.choice(_PAWN_COUNTS)


def _drop(rng: random.Random, board: chess.Board, piece: chess.Piece) -> None:
    """Pawns are likelier near home, as in a game."""
    while True:
        is_pawn = piece.piece_type == chess.PAWN
        rank = int(rng.triangular(1, 7, 2)) if is_pawn else rng.randrange(8)
        square = chess.square(rng.randrange(8), rank if piece.color == chess.WHITE else 7 - rank)
        if not board.piece_at(square):
            board.set_piece_at(square, piece)
            return
