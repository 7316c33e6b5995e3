"""Parsing moves: strict UCI notation from programs, and tolerant notation from people."""

import re
from collections.abc import Iterable

import chess

from engine.errors import PlumblineError, quoted


def parse_move(board: chess.Board, text: str) -> chess.Move:
    """Parse a legal move in UCI notation, in either letter case."""
    try:
        if move := board.parse_uci(text.lower()):
            return move
    except ValueError:
        pass
    raise PlumblineError(f"illegal move {quoted(text)} in {board.fen()}")


def push_moves(board: chess.Board, moves: Iterable[str]) -> None:
    for text in moves:
        board.push(parse_move(board, text))


def read_move(board: chess.Board, text: str) -> chess.Move:
    """Parse a move in SAN or UCI notation. A move number and the signs x, + and ! are optional.

    Letter case is respected where possible, so `bxc3` is a pawn's move if a pawn can make it.
    """
    from engine.notation import san  # UCI mode does not need this module.

    cause = "is not a legal move"
    if spelling := san.spelling_of(re.sub(r"^\s*[0-9]*\s*[.…]+|[\s!?x]", "", text)):
        for alphabet in (san.ENGLISH, san.ENGLISH._replace(is_caseless=True)):
            try:
                if move := san.move_spelt(board, spelling, alphabet):
                    return move
            except san.Ambiguous as error:
                cause = str(error)
                break
            except ValueError:
                continue
    raise PlumblineError(f"{quoted(text)} {cause}")
