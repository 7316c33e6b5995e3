"""Validates the arguments of the Python API. The compiled code does not check them again."""

import math
import numbers
import operator
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import chess
import chess.pgn

from engine.board.draws import FIFTY_MOVES
from engine.core import MAX_HASH_MEGABYTES, MAX_THREADS
from engine.driver.limits import Limits
from engine.errors import PlumblineError
from engine.notation.fen import possible_en_passant, why_unplayable
from engine.people.recent import RECENT_PLIES
from engine.search.scores import MAX_DEPTH
from uci.declaration import Option
from uci.options import find_option
from uci.setup import Setup

_MOST_NODES = 10**15


def whole(name: str, value: int, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {type(value).__name__}")
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {value}")
    return operator.index(value)


def seconds(name: str, value: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number of seconds, not {type(value).__name__}")
    if not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a positive number of seconds, not {value}")
    return float(value)


def settings(
    hash_megabytes: int,
    threads: int,
    weights: str | os.PathLike[str] | None,
    syzygy: str | os.PathLike[str] | None,
    options: Mapping[str, str | int | bool],
) -> list[tuple[Option, Any]]:
    """Return the UCI options and values for the arguments of `Engine`, in the order to set them."""
    named = {
        "Hash": whole("hash_megabytes", hash_megabytes, 1, MAX_HASH_MEGABYTES),
        "Threads": whole("threads", threads, 1, MAX_THREADS),
        "WeightsFile": "" if weights is None else os.fspath(weights),
        "SyzygyPath": "" if syzygy is None else os.fspath(syzygy),
        "Move Overhead": 0,
    }
    values = [(find_option(name), value) for name, value in named.items()]
    try:
        for name, value in dict(options).items():
            option = find_option(str(name))
            values.append((option, option.parse_exactly(str(value))))
    except PlumblineError as error:
        raise ValueError(str(error)) from None
    return values


def limits(
    setup: Setup,
    board: chess.Board,
    time: float | None,
    depth: int | None,
    nodes: int | None,
    mate: int | None = None,
    lines: int | None = 1,
    moves: Iterable[chess.Move] | None = None,
) -> Limits:
    """Return the limits of a search. If `lines` is `None`, the option MultiPV applies."""
    checked = setup.complete(
        Limits(
            move_time=None if time is None else seconds("time", time),
            depth=None if depth is None else whole("depth", depth, 1, MAX_DEPTH),
            nodes=None if nodes is None else whole("nodes", nodes, 1, _MOST_NODES),
            mate=None if mate is None else whole("mate", mate, 1, MAX_DEPTH // 2),
            root_moves=() if moves is None else legal_moves(board, moves),
        )
    )
    if lines is None:
        return checked
    return checked._replace(lines=whole("lines", lines, 1, find_option("MultiPV").high))


def check_board_type(kind: type) -> None:
    if not issubclass(kind, chess.Board):
        raise TypeError(f"a board must be a chess.Board, not {kind.__name__}")
    if kind.uci_variant != "chess":
        raise ValueError(f"Plumbline plays chess and Chess960, not {kind.uci_variant}")


def boards_in(boards: Iterable[chess.Board]) -> Iterator[chess.Board]:
    for board in boards:
        if type(board) is not chess.Board:
            check_board_type(type(board))
        yield board


def playable(board: chess.Board) -> chess.Board:
    check_board_type(type(board))
    if cause := why_unplayable(board):
        raise ValueError(f"{board.fen()} cannot be played: {cause}")
    whole("the halfmove clock", board.halfmove_clock, 0, 1 << 62)
    return board


def with_sound_history(board: chess.Board) -> chess.Board:
    """Return a copy of the board, without a history that the position cannot have had.

    That means an impossible en passant square, or a move stack whose recent moves are invalid.
    """
    copy = playable(board).copy(stack=_has_sound_stack(board))
    copy.ep_square = possible_en_passant(copy)
    return copy


def _has_sound_stack(board: chess.Board) -> bool:
    """Return whether the board's recent moves are valid.

    The recent moves must be legal and must lead to the current position. python-chess does not
    ensure this: it can push an illegal move, and a board can be edited after its moves were made.
    Only the moves that the engine replays are checked. The engine needs those moves to detect
    repetitions and to predict human moves.
    """
    replayed = max(min(board.halfmove_clock, FIFTY_MOVES), RECENT_PLIES)
    replay = board.copy(stack=replayed)
    for move in reversed([replay.pop() for _ in range(len(replay.move_stack))]):
        if why_unplayable(replay) or (move and not replay.is_legal(move)):
            return False
        replay.push(move)
    return replay == board


def sound_game(game: chess.pgn.Game | chess.Board) -> chess.pgn.Game:
    """Return the game, after checking that it was parsed completely and its moves are legal.

    python-chess ensures neither: it stops parsing at a bad move, and it lets a caller add any move.
    """
    if isinstance(game, chess.Board):
        game = chess.pgn.Game.from_board(playable(game))
    if not isinstance(game, chess.pgn.Game):
        raise TypeError(f"a game must be a chess.pgn.Game or a board, not {type(game).__name__}")
    if game.errors:
        raise ValueError(f"the game was not read whole: {game.errors[0]}")
    board = playable(game.board())
    for move in game.mainline_moves():
        if not (board.is_legal(move) if move else not board.is_check()):
            raise ValueError(f"{move} is not legal in {board.fen()}")
        board.push(move)
    return game


def legal_moves(board: chess.Board, moves: Iterable[chess.Move]) -> tuple[chess.Move, ...]:
    if not (chosen := tuple(moves)):
        raise ValueError("moves must hold at least one move")
    for move in chosen:
        if not isinstance(move, chess.Move):
            raise TypeError(f"a move must be a chess.Move, not {type(move).__name__}")
        if not board.is_legal(move):
            raise ValueError(f"{move} is not legal in {board.fen()}")
    # python-chess accepts castling as e1g1 and as e1h1. Parsing gives the board's own form.
    return tuple(board.parse_uci(move.uci()) for move in chosen)
