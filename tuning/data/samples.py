"""A labelled position in 32 bytes. `docs/formats.md` describes the layout."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

import chess

from engine.search.adjudication import UNDECIDED

LAYOUT = struct.Struct("<Q16shBBBBH")
SAMPLE_BYTES = LAYOUT.size
MAX_PIECES = 32

# A result is White's half points, as in `engine.search.adjudication`.
NO_RESULT = UNDECIDED
NO_SCORE = -32768
MAX_SCORE = 30000
NO_EN_PASSANT = 64

# A piece's nibble is its type (pawn 0 to king 5) plus 8 for Black. A rook that may still castle
# has a code of its own, which serves Chess960 without another field.
CASTLING_ROOK = 6
BLACK_BIT = 8


class Sample(NamedTuple):
    """A position with its search score and game result, both from White's side."""

    board: chess.Board
    score: int = NO_SCORE
    result: int = NO_RESULT


def pack(board: chess.Board, score: int = NO_SCORE, result: int = NO_RESULT) -> bytes:
    castling = board.clean_castling_rights()
    nibbles = 0
    for square in chess.scan_reversed(board.occupied):
        mask = 1 << square
        kind = CASTLING_ROOK if mask & castling else (board.piece_type_at(square) or 0) - 1
        nibbles = nibbles << 4 | kind | (BLACK_BIT if mask & board.occupied_co[chess.BLACK] else 0)
    en_passant = board.ep_square if board.has_legal_en_passant() else NO_EN_PASSANT
    return LAYOUT.pack(
        board.occupied,
        nibbles.to_bytes(16, "little"),
        score if score == NO_SCORE else max(-MAX_SCORE, min(score, MAX_SCORE)),
        result,
        board.turn == chess.BLACK,
        min(board.halfmove_clock, 255),
        en_passant,
        min(board.fullmove_number, 65535),
    )


def unpack(record: bytes) -> Sample:
    occupied, pieces, score, result, black, halfmoves, en_passant, fullmoves = LAYOUT.unpack(record)
    board = chess.Board(None, chess960=True)
    nibbles = int.from_bytes(pieces, "little")
    for square in chess.scan_forward(occupied):
        kind, white = nibbles & 7, not nibbles & BLACK_BIT
        if kind == CASTLING_ROOK:
            board.castling_rights |= 1 << square
        piece_type = chess.ROOK if kind == CASTLING_ROOK else chess.PIECE_TYPES[kind]
        board.set_piece_at(square, chess.Piece(piece_type, white))
        nibbles >>= 4
    board.chess960 = board.has_chess960_castling_rights()
    board.turn = not black
    board.ep_square = None if en_passant == NO_EN_PASSANT else en_passant
    board.halfmove_clock, board.fullmove_number = halfmoves, fullmoves
    return Sample(board, score, result)


def split(records: bytes) -> Iterator[Sample]:
    return (unpack(records[at : at + SAMPLE_BYTES]) for at in range(0, len(records), SAMPLE_BYTES))


def is_quiet(board: chess.Board, best: chess.Move) -> bool:
    """Whether a static evaluation can be expected to match the position's score."""
    return not (board.is_check() or board.is_capture(best) or best.promotion)
