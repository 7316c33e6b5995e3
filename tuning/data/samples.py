"""A labelled position in 32 bytes. `docs/formats.md` describes the layout."""

import ctypes
from collections.abc import Iterator
from typing import NamedTuple

import chess

from engine.native import Array, Int16, Record, UInt8, UInt16, UInt64, array, record
from engine.search.adjudication import UNDECIDED


@record
class PackedSample(Record):
    occupied: UInt64
    nibbles: Array[UInt8] = array(16)
    score: Int16
    result: UInt8
    black_to_move: UInt8
    halfmove_clock: UInt8
    en_passant: UInt8
    fullmove_number: UInt16


SAMPLE_BYTES = ctypes.sizeof(PackedSample)
MAX_PIECES = 32

# A game result is stored as White's half points: 0 for a loss, 1 for a draw and 2 for a win.
# `engine.search.adjudication` uses the same values.
NO_RESULT = UNDECIDED
UNSCORED = -32768
MAX_SCORE = 30000
NO_EN_PASSANT = 64

# A piece's nibble is its type (pawn 0 to king 5) plus 8 for Black. A rook that may still castle has
# a separate type code, so Chess960 castling rights need no extra field.
CASTLING_ROOK = 6
BLACK_BIT = 8


class Sample(NamedTuple):
    """A position with its search score and game result, both from White's side."""

    board: chess.Board
    score: int = UNSCORED
    result: int = NO_RESULT


def pack(board: chess.Board, score: int = UNSCORED, result: int = NO_RESULT) -> bytes:
    castling = board.clean_castling_rights()
    nibbles = 0
    for square in chess.scan_reversed(board.occupied):
        mask = 1 << square
        kind = CASTLING_ROOK if mask & castling else (board.piece_type_at(square) or 0) - 1
        nibbles = nibbles << 4 | kind | (BLACK_BIT if mask & board.occupied_co[chess.BLACK] else 0)
    en_passant = board.ep_square if board.has_legal_en_passant() else NO_EN_PASSANT
    packed = PackedSample(
        board.occupied,
        tuple(nibbles.to_bytes(16, "little")),
        score if score == UNSCORED else max(-MAX_SCORE, min(score, MAX_SCORE)),
        result,
        board.turn == chess.BLACK,
        min(board.halfmove_clock, 255),
        en_passant,
        min(board.fullmove_number, 65535),
    )
    return bytes(packed)


def unpack(data: bytes) -> Sample:
    packed = PackedSample.from_buffer_copy(data)
    board = chess.Board(None, chess960=True)
    nibbles = int.from_bytes(packed.nibbles, "little")
    for square in chess.scan_forward(packed.occupied):
        kind, white = nibbles & 7, not nibbles & BLACK_BIT
        if kind == CASTLING_ROOK:
            board.castling_rights |= 1 << square
        piece_type = chess.ROOK if kind == CASTLING_ROOK else chess.PIECE_TYPES[kind]
        board.set_piece_at(square, chess.Piece(piece_type, white))
        nibbles >>= 4
    board.chess960 = board.has_chess960_castling_rights()
    board.turn = not packed.black_to_move
    board.ep_square = None if packed.en_passant == NO_EN_PASSANT else packed.en_passant
    board.halfmove_clock, board.fullmove_number = packed.halfmove_clock, packed.fullmove_number
    return Sample(board, packed.score, packed.result)


def split(records: bytes) -> Iterator[Sample]:
    return (unpack(records[at : at + SAMPLE_BYTES]) for at in range(0, len(records), SAMPLE_BYTES))


def is_quiet(board: chess.Board, best: chess.Move) -> bool:
    """Return whether a static evaluation can be expected to match the position's search score."""
    return not (board.is_check() or board.is_capture(best) or best.promotion)
