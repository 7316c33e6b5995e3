"""Reading moves: strictly from a program, and loosely from a person."""

import re
from collections.abc import Iterable

import chess

from engine.errors import PlumblineError, quoted


def parse_move(board: chess.Board, text: str) -> chess.Move:
    """A legal move in UCI notation, in either letter case."""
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
    """In SAN or UCI notation, with or without marks such as x, + and !."""
    bare = re.sub("[x:]", "", text.rstrip("+#!?"))
    for spelling in (bare, bare.lower(), bare.capitalize(), bare.upper()):
        try:
            if move := board.parse_san(spelling):
                return move
        except chess.AmbiguousMoveError:
            raise PlumblineError(f"{quoted(text)} could be more than one move") from None
        except ValueError:
            continue
    raise PlumblineError(f"{quoted(text)} is not a legal move")
