"""A board showing what each piece is worth, and the course of a game's score."""

from collections.abc import Sequence
from typing import BinaryIO, NamedTuple
from xml.sax.saxutils import escape

import chess
import chess.svg

from engine.advice.annotation import winning_chances
from engine.advice.explanation import Explanation

_SQUARE, _BORDER, _CAPTION = 45, 15, 36
_BOARD = 8 * _SQUARE + 2 * _BORDER
_FONT = 'font-family="sans-serif" text-anchor="middle"'
_GRAPH_TICKS = (-600, -300, -100, 0, 100, 300, 600)


def board_svg(board: chess.Board, explanation: Explanation) -> str:
    """Each piece is labelled with what it and the threats to it add for its own side."""
    nets = {
        at: white - black for at, (white, black) in explanation.sums(lambda x: x.square).items()
    }
    unplaced = nets.pop(None, 0.0)
    labels = [
        _label(square, net if board.color_at(square) == chess.WHITE else -net)
        for square, net in nets.items()
        if square is not None
    ]
    captions = (
        f"Score {explanation.score / 100:+.2f} for White, {chess.COLOR_NAMES[board.turn]} to move",
        f"White's pieces less Black's {sum(nets.values()) / 100:+.2f}, "
        f"terms of a whole side {unplaced / 100:+.2f}",
    )
    height = _BOARD + _CAPTION
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_BOARD} {height}" '
            f'width="{_BOARD * 3 // 2}" height="{height * 3 // 2}">',
            f'<rect width="{_BOARD}" height="{height}" fill="#212121"/>',
            chess.svg.board(board, size=_BOARD),
            *labels,
            *(
                f'<text x="{_BOARD / 2}" y="{_BOARD + 12 + 15 * row}" {_FONT} font-size="11" '
                f'fill="#eee">{escape(caption)}</text>'
                for row, caption in enumerate(captions)
            ),
            "</svg>\n",
        ]
    )


def _label(square: chess.Square, centipawns: float) -> str:
    x = _BORDER + _SQUARE * (chess.square_file(square) + 0.5)
    y = _BORDER + _SQUARE * (8 - chess.square_rank(square))
    return (
        f'<rect x="{x - 14}" y="{y - 11}" width="28" height="10.5" rx="3" fill="#fff"/>'
        f'<text x="{x}" y="{y - 2.5}" {_FONT} font-size="8.5" '
        f'fill="{"#b00" if centipawns < 0 else "#000"}">{centipawns / 100:.2f}</text>'
    )


class Course(NamedTuple):
    title: str
    first_ply: int
    white_scores: list[int]


def draw_courses(courses: Sequence[Course], file: BinaryIO, kind: str) -> None:
    """A panel for each game, on a scale of winning chances so that a rout does not flatten it."""
    from matplotlib.figure import Figure

    figure = Figure((8, 2.4 * len(courses)), layout="constrained")
    for number, (title, first_ply, scores) in enumerate(courses, 1):
        axes = figure.add_subplot(len(courses), 1, number)
        moves = [(first_ply + ply + 1) / 2 for ply in range(len(scores))]
        chances = [winning_chances(score) for score in scores]
        axes.fill_between(moves, chances, 0, color="white")
        axes.plot(moves, chances, color="tab:orange")
        axes.axhline(0.5, color="grey", linewidth=0.7)
        ticks = [winning_chances(score) for score in _GRAPH_TICKS]
        axes.set_yticks(ticks, [f"{score // 100:+}" if score else "0" for score in _GRAPH_TICKS])
        axes.set(ylim=(0, 1), xlabel="move", ylabel="pawns, for White", facecolor="#444", xmargin=0)
        axes.set_title(title, parse_math=False, fontsize=10)
    figure.savefig(file, format=kind, dpi=110)
