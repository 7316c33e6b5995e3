"""What is usual in positions like a given one.

Terms that go together share their weight arbitrarily, so one alone may have any size and either
sign. What means something is how far it is from its usual value.
"""

import functools
import statistics
from collections import defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import NamedTuple

import chess

from engine.board.exchange import TEXTBOOK_VALUES
from engine.core import Engine
from engine.evaluation.material import MAX_PHASE
from engine.features import itemise
from engine.weights import WeightSet
from engine.weights.wdl import phase_of
from plumbline.explain.ledger import Heading, book, sort_of

# Quiet, level positions from Plumbline's own games; `benchmarks/explanations.py` makes them.
POSITIONS = Path(__file__).with_name("usual.epd")
_NEIGHBOURS = 40
_PAWNS_PER_PHASE, _MISSING_TYPE = 2, 4
_TRADED_FOR = {chess.ROOK: (chess.KNIGHT, chess.BISHOP), chess.QUEEN: (chess.ROOK,)}


class Usual(NamedTuple):
    balances: dict[Hashable, float]  # by the kind of account
    piece_values: dict[chess.PieceType, float]  # what taking one off the board costs


class _Example(NamedTuple):
    balances: list[tuple[Hashable, float]]
    losses: list[tuple[chess.PieceType, float]]


@functools.cache
def _boards() -> list[chess.Board]:
    return [chess.Board(line) for line in POSITIONS.read_text(encoding="ascii").splitlines()]


@functools.lru_cache(maxsize=2)
def _examples(weights: WeightSet) -> dict[int, _Example]:
    """Filled as they are needed, since each takes some milliseconds."""
    return {}


def _makeup(board: chess.Board) -> tuple[float, int, set[chess.PieceType]]:
    types = {x for x in chess.PIECE_TYPES if any(board.pieces_mask(x, y) for y in chess.COLORS)}
    return MAX_PHASE * phase_of(board), board.pawns.bit_count(), types


@functools.cache
def _makeups() -> list[tuple[float, int, set[chess.PieceType]]]:
    return list(map(_makeup, _boards()))


def _nearest(board: chess.Board) -> list[int]:
    phase, pawns, types = _makeup(board)
    distances = [
        abs(phase - x) + abs(pawns - y) / _PAWNS_PER_PHASE + _MISSING_TYPE * len(types - z)
        for x, y, z in _makeups()
    ]
    return sorted(range(len(distances)), key=distances.__getitem__)[:_NEIGHBOURS]


def _study(engine: Engine, board: chess.Board) -> _Example:
    balances = []
    for account, balance in book(board, itemise(engine, board)).items():
        kind = account.kind(board)
        # Of two like pieces on opposite sides, neither is usually the better for the other.
        is_even = account.heading is Heading.PAIR and _are_counterparts(board, *account[2:])
        balances.append((kind, 0.0 if is_even else balance))
    return _Example(balances, _losses(engine, board))


def _are_counterparts(board: chess.Board, *squares: chess.Square | None) -> bool:
    one, other = (square or 0 for square in squares)
    are_alike = sort_of(board, one) == sort_of(board, other)
    return are_alike and board.color_at(one) != board.color_at(other)


def _without(board: chess.Board, squares: Iterable[chess.Square]) -> chess.Board:
    board = board.copy(stack=False)
    for square in squares:
        board.remove_piece_at(square)
    return board


def _losses(engine: Engine, board: chess.Board) -> list[tuple[chess.PieceType, float]]:
    """Scores flatten once a game is decided, so a heavy piece is priced by trading it down."""
    whole, pieces = engine.evaluate(board), board.piece_map(mask=~board.kings)
    prices: dict[chess.Square, float] = {}
    for square, piece in sorted(pieces.items(), key=lambda x: x[1].piece_type):
        lesser = _TRADED_FOR.get(piece.piece_type, ())
        enemies = [x for x in prices if pieces[x].color != piece.color]
        traded = [x for x in enemies if pieces[x].piece_type in lesser][:1]
        after = _without(board, [square, *traded])
        if not (after.is_check() or after.was_into_check()):
            loss = (whole - engine.evaluate(after)) * (1 if piece.color == board.turn else -1)
            prices[square] = loss + sum(prices[x] for x in traded)
    return [(pieces[square].piece_type, price) for square, price in prices.items()]


def usual_for(engine: Engine, board: chess.Board) -> Usual:
    known, balances, losses = _examples(engine.weights), defaultdict(list), defaultdict(list)
    for number in _nearest(board):
        example = known[number] = known.get(number) or _study(engine, _boards()[number])
        for kind, balance in example.balances:
            balances[kind].append(balance)
        for piece_type, loss in example.losses:
            losses[piece_type].append(loss)
    values = {
        piece_type: float(statistics.median(losses[piece_type] or [textbook]))
        for piece_type, textbook in zip(chess.PIECE_TYPES, TEXTBOOK_VALUES, strict=False)
    }
    return Usual({x: sum(y) / len(y) for x, y in balances.items()} | {None: 0.0}, values)
