"""Parsing and validating FEN. Compiled code can safely use any position that is accepted."""

import re

import chess

from engine.errors import PlumblineError, quoted

_DEFAULT_FIELDS = ("", "w", "-", "-", "0", "1")
_MAX_COUNTER_DIGITS = 9
_PLACEMENT = "[1-8pnbrqkPNBRQK/]+"
_START = chess.BaseBoard()


class AmbiguousCastling(PlumblineError):
    """An error for a FEN whose castling rights do not show whether it is Chess960.

    The rights are written as `KQkq`, but a king or rook is not on its standard square. The FEN
    could be a Chess960 position, or a standard position whose rights are out of date.
    """


def looks_like_fen(text: str) -> bool:
    """Return whether the text is meant as a FEN rather than as a file path.

    The FEN may contain a typing error, and the file does not have to exist.
    """
    first = "".join(text.split()[:1])
    strays = len(re.sub(_PLACEMENT, "", first))
    is_path = "." in first or first.startswith(("/", "~"))
    return first == "startpos" or (first.count("/") >= 2 and strays <= 2 and not is_path)


def parse_fen(fen: str, chess960: bool = False, by_file_only: bool = False) -> chess.Board:
    """Read a FEN. Missing fields take defaults; impossible castling and en passant are dropped.

    Castling rights that are possible only in Chess960 make the board a Chess960 board if they are
    written as file letters, or if no piece has moved yet. Otherwise they raise `AmbiguousCastling`,
    because a standard FEN may still say `KQkq` after a king or rook has moved.

    With `by_file_only`, `KQkq` never means Chess960. This is for a caller that knows the variant.
    """
    fields = fen.split()
    if fields == ["startpos"]:
        return chess.Board(chess960=chess960)
    try:
        board = _board_from(fields, chess960, by_file_only)
    except ValueError as error:
        cause = str(error).partition(": ")[0]
        raise PlumblineError(f"bad FEN {quoted(fen, 100)}: {cause}") from None
    return board


def _board_from(fields: list[str], chess960: bool, by_file_only: bool) -> chess.Board:
    if not 0 < len(fields) <= len(_DEFAULT_FIELDS):
        raise ValueError(f"it has {len(fields)} fields, not 1 to {len(_DEFAULT_FIELDS)}")
    placement, turn, castling, en_passant, *counters = *fields, *_DEFAULT_FIELDS[len(fields) :]
    if not re.fullmatch(_PLACEMENT, placement):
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
    if cause := why_unplayable(board):
        raise ValueError(cause)
    by_file = bool(set(castling) - set("KQkq-"))
    board.chess960 = chess960 or (
        board.has_chess960_castling_rights()
        and (by_file or not by_file_only and _letters_mean_chess960(board, castling))
    )
    board.castling_rights = board.clean_castling_rights()
    board.ep_square = possible_en_passant(board)
    return board


def _letters_mean_chess960(board: chess.Board, castling: str) -> bool:
    """Return whether `KQkq` means Chess960 when a king or rook is not on its standard square."""
    if board.clean_castling_rights().bit_count() < len(castling):
        # One of the castling rights has no matching rook. The rights are then out of date in both
        # variants, so they are no evidence of Chess960.
        return False
    if (board.occupied, board.pawns) == (_START.occupied, _START.pawns):
        return True
    raise AmbiguousCastling(
        f"the castling rights {castling} are possible only in Chess960; "
        "write them as file letters, remove them, or give --chess960 if the command has that option"
    )


def why_unplayable(board: chess.Board) -> str | None:
    """Return why the rules of chess cannot apply to a position, or None if they can.

    A position that no game could reach is still playable.
    """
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
