"""Converts between python-chess's boards and moves and those of compiled code."""

import struct
from collections.abc import Iterable
from typing import Any

import chess

from engine.board import moves as codes
from engine.board.bitboards import NO_SQUARE
from engine.board.draws import FIFTY_MOVES
from engine.board.pieces import BLACK, WHITE
from engine.board.play import complete_position
from engine.board.position import Position
from engine.errors import PlumblineError
from engine.notation.fen import possible_en_passant, why_unplayable
from engine.search.game import advance_root, set_root
from engine.search.state import Worker

_RAW_BOARD, _TURN_BYTE = struct.Struct("9Q4q"), 9 * 8


def position_of(board: chess.Board) -> Position:
    # Compiled code does not validate its input, so a position that could crash it must be refused
    # here.
    if cause := why_unplayable(board):
        raise PlumblineError(f"{board.fen()} cannot be played: {cause}")
    pos = Position()
    types = (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings)
    for piece_type, squares in enumerate(types):
        pos.by_type[piece_type] = squares
    pos.by_color[WHITE] = board.occupied_co[chess.WHITE]
    pos.by_color[BLACK] = board.occupied_co[chess.BLACK]
    pos.side = WHITE if board.turn == chess.WHITE else BLACK
    pos.castling_rooks = board.clean_castling_rights()
    pos.halfmove_clock = min(board.halfmove_clock, FIFTY_MOVES)
    pos.en_passant = possible_en_passant(board) or NO_SQUARE
    complete_position(pos)
    return pos


class RawBoards:
    """Copies many boards into an array of `RawBoard` records. Compiled code validates them."""

    def __init__(self, boards: Iterable[chess.Board]) -> None:
        pack = _RAW_BOARD.pack
        rows = [
            pack(
                x.pawns, x.knights, x.bishops, x.rooks, x.queens, x.kings,
                x.occupied_co[False], x.occupied_co[True],
                x.clean_castling_rights() if x.chess960 else x.castling_rights,
                x.turn, x.ep_square or 0, x.halfmove_clock, x.chess960,
            )
            for x in boards
        ]  # fmt: skip
        self.array: Any = b"".join(rows)
        # Each byte is 1 if White is to move.
        self.turns: bytes = self.array[_TURN_BYTE :: _RAW_BOARD.size]


def encode(board: chess.Board, move: chess.Move) -> codes.Move:
    """Return the compiled code's form of a move, which must be legal on `board`."""
    origin, target, kind = move.from_square, move.to_square, codes.NORMAL
    if move.promotion:
        kind = codes.promotion_kind(move.promotion - chess.PAWN)
    elif board.is_en_passant(move):
        kind = codes.EN_PASSANT
    elif board.is_castling(move):
        kind = codes.CASTLING
        if not board.rooks >> target & 1:
            target = target | 7 if target > origin else target & 56
    return codes.encode_move(origin, target, kind)


def decode(code: codes.Move, chess960: bool) -> chess.Move:
    # The fields are unpacked inline, because this runs for every move of every reported line.
    origin, target, kind = code & 63, code >> 6 & 63, code >> 12
    if kind == codes.CASTLING and not chess960:
        target = codes.castled_squares(origin, target)[0]
    promotion = chess.PIECE_TYPES[codes.promoted_type(code)] if kind >= codes.PROMOTION else None
    return chess.Move(origin, target, promotion)


def load_game(worker: Worker, board: chess.Board) -> None:
    """Set the worker's root position, with the earlier positions that count for repetition."""
    replay = board.copy(stack=min(board.halfmove_clock, FIFTY_MOVES))
    recent = []
    while replay.move_stack and replay.peek():  # Stop going back at a null move.
        move = replay.pop()
        recent.append(encode(replay, move))
    set_root(worker, position_of(replay))
    for code in reversed(recent):
        advance_root(worker, code)
