"""Reading positions from users. What passes here is safe for compiled code."""

import re

import chess

from engine.errors import PlumblineError, quoted

_DEFAULT_FIELDS = ("", "w", "-", "-", "0", "1")
_MAX_COUNTER_DIGITS = 9


def parse_fen(fen: str, chess960: bool = False) -> chess.Board:
    """Missing fields take defaults, and impossible castling and en passant are dropped.

    Castling rights written as file letters turn Chess960 on if they need it.
    """
    fields = fen.split()
    if fields == ["startpos"]:
        return chess.Board(chess960=chess960)
    try:
        board = _board_from(fields, chess960)
    except ValueError as error:
        cause = str(error).partition(": ")[0]
        raise PlumblineError(f"bad FEN {quoted(fen, 100)}: {cause}") from None
    return board


def _board_from(fields: list[str], chess960: bool) -> chess.Board:
    if not 0 < len(fields) <= len(_DEFAULT_FIELDS):
        raise ValueError(f"it has {len(fields)} fields, not 1 to {len(_DEFAULT_FIELDS)}")
    placement, turn, castling, en_passant, *counters = *fields, *_DEFAULT_FIELDS[len(fields) :]
    if not re.fullmatch("[1-8pnbrqkPNBRQK/]+", placement):
        raise ValueError("the placement may hold only pieces, digits and slashes")
    if not re.fullmatch("-|[KQkqA-Ha-h]{1,4}", castling):
        raise ValueError("the castling rights are unreadable")
    counters = [default if x == "-" else x for x, default in zip(counters, "01", strict=True)]
    if not all(re.fullmatch(f"[0-9]{{1,{_MAX_COUNTER_DIGITS}}}", x) for x in counters):
        raise ValueError("the move counters must be whole numbers")
    castling = "".join(sorted(set(castling), key=str.islower))
    board = chess.Board(
        " ".join([placement, turn.lower(), castling, en_passant.lower(), *counters]), chess960=True
    )
    by_file = bool(set(castling) - set("KQkq-"))
    board.chess960 = chess960 or (by_file and board.has_chess960_castling_rights())
    if cause := why_unplayable(board):
        raise ValueError(cause)
    board.castling_rights = board.clean_castling_rights()
    board.ep_square = possible_en_passant(board)
    return board


def why_unplayable(board: chess.Board) -> str | None:
    """A position that no game could reach is still fine, so long as the rules make sense in it."""
    for color in chess.COLORS:
        if (kings := board.pieces_mask(chess.KING, color).bit_count()) != 1:
            return f"{chess.COLOR_NAMES[color]} has {kings} kings"
    if board.pawns & chess.BB_BACKRANKS:
        return "a pawn stands on the first or last rank"
    return "the side that is not to move is in check" if board.was_into_check() else None


def possible_en_passant(board: chess.Board) -> chess.Square | None:
    if board.ep_square is None or board.status() & chess.STATUS_INVALID_EP_SQUARE:
        return None
    return board.ep_square
