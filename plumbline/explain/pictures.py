"""A board showing what each piece is worth, how well it stands, and the strongest relations."""

from xml.sax.saxutils import escape

import chess
import chess.svg

from engine.errors import shortened
from plumbline.explain import Explanation, Relation
from plumbline.explain.wording import side

_SQUARE, _BORDER, _CAPTION = 45, 15, 50
_BOARD = 8 * _SQUARE + 2 * _BORDER
_FONT = 'font-family="sans-serif" text-anchor="middle"'
# Blue and orange, which those who confuse red with green can tell apart.
_GOOD, _BAD = "#1a78d6", "#e8590c"
_PLAIN_BOARD = {"square light": "#f2f0ea", "square dark": "#cfcabd"}
# A piece this far from the usual has the deepest colour.
_FULL_TINT, _DEEPEST = 60, 0.75
_RELATIONS, _CAPTION_LETTERS = 4, 70


def board_svg(board: chess.Board, explanation: Explanation, remark: str = "") -> str:
    tints = {square: _tint(standing) for square, standing in explanation.standing.items()}
    score = f"Score {explanation.score / 100:+.2f} for White, {side(board.turn)} to move"
    captions = (
        shortened(remark, _CAPTION_LETTERS) or score,
        "Numbers are pawns. Blue pieces stand better than usual, orange worse.",
        "A line joins two pieces whose placing favours White, or Black.",
    )
    height = _BOARD + _CAPTION
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_BOARD} {height}" '
            f'width="{_BOARD * 3 // 2}" height="{height * 3 // 2}">',
            f'<rect width="{_BOARD}" height="{height}" fill="#212121"/>',
            chess.svg.board(board, size=_BOARD, fill=tints, colors=_PLAIN_BOARD),
            *map(_line, explanation.relations[:_RELATIONS]),
            *(_label(board, square, worth) for square, worth in explanation.pieces.items()),
            *(
                f'<text x="{_BOARD / 2}" y="{_BOARD + 12 + 15 * row}" {_FONT} font-size="10" '
                f'fill="#eee">{escape(caption)}</text>'
                for row, caption in enumerate(captions)
            ),
            "</svg>\n",
        ]
    )


def _tint(standing: int) -> str:
    opacity = round(255 * _DEEPEST * min(abs(standing) / _FULL_TINT, 1))
    return f"{_GOOD if standing > 0 else _BAD}{opacity:02x}"


def _centre(square: chess.Square) -> tuple[float, float]:
    file, rank = chess.square_file(square), chess.square_rank(square)
    return _BORDER + _SQUARE * (file + 0.5), _BORDER + _SQUARE * (7.5 - rank)


def _line(relation: Relation) -> str:
    """In the colour of the side that it favours, edged with the other."""
    (x1, y1), (x2, y2) = map(_centre, relation.squares)
    inner, outer = ("#fff", "#333") if relation.cp > 0 else ("#111", "#eee")
    return "".join(
        f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="{color}" stroke-width="{width}" '
        'stroke-linecap="round" opacity="0.8"/>'
        for color, width in ((outer, 4), (inner, 2.4))
    )


def _label(board: chess.Board, square: chess.Square, centipawns: int) -> str:
    """A king has no price, so its number is only how it stands."""
    (x, y), sign = _centre(square), "+" * (board.piece_type_at(square) == chess.KING)
    y += _SQUARE / 2
    return (
        f'<rect x="{x - 14}" y="{y - 11}" width="28" height="10.5" rx="3" fill="#fff"/>'
        f'<text x="{x}" y="{y - 2.5}" {_FONT} font-size="8.5">{centipawns / 100:{sign}.2f}</text>'
    )
