"""Put sides, pieces, squares and moves into a player's words."""

from collections.abc import Iterable, Sequence

import chess

from engine.driver.report import Variation

_NUMBERS = "no one two three four five six seven eight".split()


def side(color: chess.Color) -> str:
    return chess.COLOR_NAMES[color].capitalize()


def number(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def counted(count: int, noun: str) -> str:
    """Return words such as "a pawn" or "two pawns"."""
    return f"a {noun}" if count == 1 else f"{number(count)} {noun}s"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def piece_name(board: chess.Board, square: chess.Square) -> str:
    return chess.piece_name(board.piece_type_at(square) or chess.PAWN)


def piece_on(board: chess.Board, square: chess.Square) -> str:
    """Return words such as "knight on d5"."""
    return f"{piece_name(board, square)} on {chess.square_name(square)}"


def spoken(board: chess.Board, moves: Sequence[chess.Move]) -> str:
    """Write moves without their numbers, as in "...Rxd1+ Rxd1 Ne2+"."""
    dots, board = "..." * (board.turn == chess.BLACK), board.copy(stack=False)
    return dots + " ".join(board.san_and_push(move) for move in moves)


def in_pawns(centipawns: int) -> str:
    """Write a score with its sign, as in "+0.25"."""
    return f"{centipawns / 100:+.2f}"


def scored(line: Variation, turn: chess.Color = chess.WHITE) -> str:
    """Write White's score, as in "+0.25" or "#-3". The line's own score is for `turn`."""
    sign = 1 if turn == chess.WHITE else -1
    return in_pawns(sign * line.score) if line.mate is None else f"#{sign * line.mate}"


def score_as_json(line: Variation, turn: chess.Color = chess.WHITE) -> dict[str, int | None]:
    sign = 1 if turn == chess.WHITE else -1
    if line.mate is None:
        return {"score": sign * line.score, "mate": None}
    return {"score": None, "mate": sign * line.mate}


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
