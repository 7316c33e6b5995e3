"""Drawing a graph of each game's scores."""

import logging
import warnings
from collections.abc import Sequence
from typing import Any, BinaryIO

from plumbline.review.record import GameRecord
from plumbline.review.scale import Mark, winning_chances

_TICKS = (-600, -300, -100, 0, 100, 300, 600)
_COLORS = {Mark.INACCURACY: "#56b4e9", Mark.MISTAKE: "#e69f00", Mark.BLUNDER: "#df5353"}
_LONGEST_TITLE = 100
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def draw_graph(games: Sequence[GameRecord], file: BinaryIO, kind: str) -> None:
    """Draw a panel for each game. The y-axis is linear in winning chances, to show small scores."""
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    # Text in an SVG is not converted to outlines, so that the viewer chooses the fonts. The file
    # gets no date and no random identifiers, so that the same games always give the same file.
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "plumbline"}
    with rc_context(settings), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # A letter that no font has is drawn as a box.
        figure = Figure((8, 2.4 * len(games)), layout="constrained")
        for number, game in enumerate(games, 1):
            _draw_game(figure.add_subplot(len(games), 1, number), game)
        figure.savefig(file, format=kind, dpi=110, metadata=_UNDATED.get(kind))


def _draw_game(axes: Any, game: GameRecord) -> None:
    chances = [score.chances for score in game.scores] if game.moves else []
    moves = [(game.start.ply() + ply + 1) / 2 for ply in range(len(chances))]
    axes.fill_between(moves, chances, 0, color="white")
    axes.plot(moves, chances, color="grey", linewidth=1)
    axes.axhline(0.5, color="grey", linewidth=0.7)
    for ply, move in enumerate(game.moves, 1):
        if move.mark:
            axes.plot(moves[ply], chances[ply], "o", color=_COLORS[move.mark], clip_on=False)
    labels = [f"{score // 100:+}" if score else "0" for score in _TICKS]
    axes.set_yticks(list(map(winning_chances, _TICKS)), labels)
    axes.set(ylim=(0, 1), xlabel="move", ylabel="pawns, for White", facecolor="#444", xmargin=0)
    title = "".join(filter(str.isprintable, game.title[:_LONGEST_TITLE]))
    axes.set_title(title, parse_math=False, fontsize=10, family=_fonts_for(title))


def _fonts_for(text: str) -> list[str]:
    """Return the default font, followed by installed fonts that have the letters it lacks."""
    from matplotlib import font_manager

    families, lacking = ["DejaVu Sans"], {letter for letter in text if not letter.isascii()}
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda x: x.name not in families):
        if not lacking:
            break
        try:
            font = font_manager.get_font(entry.fname)
        except (OSError, RuntimeError):
            continue
        if "Last Resort" not in entry.name and (
            has := {x for x in lacking if font.get_char_index(ord(x))}
        ):
            families, lacking = [*families, entry.name], lacking - has
    return list(dict.fromkeys(families))
