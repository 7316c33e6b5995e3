"""Draw a board as SVG, with each piece's worth and placement, and the main reasons below it."""

import textwrap
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any
from xml.sax.saxutils import escape

import chess
import chess.svg

from plumbline.explain import REST, Assessment, with_remainder
from plumbline.explain.words import capitalised, in_pawns, side

_SQUARE, _BORDER, _LINE = 45, 15, 14
_BOARD = 8 * _SQUARE + 2 * _BORDER
# The colours are blue and orange, which people who confuse red with green can tell apart.
_GOOD, _BAD, _THREAT = "#1a78d6", "#e8590c", "#b0102099"
_PLAIN_BOARD = {"square light": "#f2f0ea", "square dark": "#cfcabd"}
# A piece's square gets the strongest colour if the piece is worth this many centipawns more, or
# less, than usual.
_FULL_TINT, _DEEPEST = 60, 0.75
_REASONS, _LETTERS, _NUMBER_LETTERS = 5, 68, 8
_LEGEND = "Numbers are pawns. Blue pieces stand better than usual, orange worse."


def board_svg(found: Assessment) -> str:
    tints = {square: _tint(placement) for square, placement in found.placement.items()}
    # A threat belongs to the position that was asked about. If the picture shows a later position
    # (after `found.line`), the arrow would be wrong, so it is not drawn.
    threats = () if found.line else found.tactics
    arrows = [_arrow(*x.squares[:2], color=_THREAT) for x in threats]
    board = chess.svg.board(
        found.board, size=_BOARD, fill=tints, arrows=arrows, colors=_PLAIN_BOARD
    )
    labels = [_label(found.board, square, worth) for square, worth in found.pieces.items()]
    return _framed([board, *labels], list(_captions(found)))


def comparison_svg(
    board: chess.Board, moves: list[chess.Move], better: chess.Move, text: str
) -> str:
    arrows = [
        _arrow(x.from_square, x.to_square, color=f"{_GOOD if x == better else _BAD}cc")
        for x in moves
    ]
    drawn = chess.svg.board(board, size=_BOARD, arrows=arrows, colors=_PLAIN_BOARD)
    return _framed([drawn], [(line, "") for line in textwrap.wrap(text, _LETTERS)])


def _arrow(*squares: chess.Square, color: str) -> Any:
    """Return an arrow that both python-chess 1 and 2 accept.

    The two versions define the `Arrow` class in different modules.
    """
    return SimpleNamespace(tail=squares[0], head=squares[1], color=color)


def _framed(drawing: list[str], captions: list[tuple[str, str]]) -> str:
    height = _BOARD + _LINE * len(captions) + 8
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_BOARD} {height}" '
            f'width="{_BOARD * 3 // 2}" height="{height * 3 // 2}" font-family="sans-serif">',
            f'<rect width="{_BOARD}" height="{height}" fill="#212121"/>',
            *drawing,
            *(_caption(row, *caption) for row, caption in enumerate(captions)),
            "</svg>\n",
        ]
    )


def _captions(found: Assessment) -> Iterator[tuple[str, str]]:
    """Yield each line of text with the score to print at its right, which may be empty."""
    sentences = [*(f"{x.text}." for x in found.tactics), found.remark]
    yield from ((line, "") for line in textwrap.wrap(" ".join(sentences), _LETTERS))
    if not found.is_final:
        yield f"Score for White, with {side(found.board.turn)} to move", in_pawns(found.score)
        named = [x for x in found.reasons if x.kind != REST]
        for reason in with_remainder(named[:_REASONS], found.score):
            first, *rest = textwrap.wrap(capitalised(reason.text), _LETTERS - _NUMBER_LETTERS)
            yield f"• {first}", in_pawns(reason.cp)
            yield from ((line, "") for line in rest)
    yield _LEGEND, ""


def _caption(row: int, text: str, number: str) -> str:
    style = f'y="{_BOARD + _LINE * (row + 1) - 2}" font-size="10" fill="#eee"'
    figure = f'<text x="{_BOARD - _BORDER}" {style} text-anchor="end">{number}</text>'
    return f'<text x="{_BORDER}" {style}>{escape(text)}</text>' + figure * bool(number)


def _tint(placement: int) -> str:
    opacity = round(255 * _DEEPEST * min(abs(placement) / _FULL_TINT, 1))
    return f"{_GOOD if placement > 0 else _BAD}{opacity:02x}"


def _label(board: chess.Board, square: chess.Square, centipawns: int) -> str:
    """Draw a piece's worth. A king has no material value, so its number is only its placement."""
    x = _BORDER + _SQUARE * (chess.square_file(square) + 0.5)
    y = _BORDER + _SQUARE * (8 - chess.square_rank(square))
    sign = "+" * (board.piece_type_at(square) == chess.KING)
    return (
        f'<rect x="{x - 14}" y="{y - 11}" width="28" height="10.5" rx="3" fill="#fff"/>'
        f'<text x="{x}" y="{y - 2.5}" text-anchor="middle" font-size="8.5">'
        f"{centipawns / 100:{sign}.2f}</text>"
    )
