"""Explanations on a screen of 80 columns."""

import textwrap

import chess

from engine.core import Engine
from engine.driver.report import Variation
from plumbline.explain import OTHER, Explanation, closed
from plumbline.explain.comparison import compare
from plumbline.explain.settling import Settled
from plumbline.review.scale import Score

_COLUMNS, _TEXT_WIDTH = 80, 60
_REASONS_SHOWN, _PLIES_SHOWN = 7, 8


def _row(text: str, *centipawns: int) -> None:
    text = textwrap.shorten(text[:1].upper() + text[1:], _TEXT_WIDTH, placeholder="...")
    print(f"  {text:<{_TEXT_WIDTH}}" + "".join(f"{x / 100:+8.2f}" for x in centipawns))


def print_reasons(end: Settled, explanation: Explanation) -> None:
    if end.remark:
        print(textwrap.fill(end.remark, _COLUMNS))
    if end.final_score is not None:
        return
    print(f"Score {explanation.score / 100:+.2f}, in pawns for White\n\nBy theme")
    for theme, cp in explanation.themes.items():
        if cp:
            _row(theme, cp)
    print("\nThe main reasons")
    named = [reason for reason in explanation.reasons if reason.theme != OTHER]
    for reason in closed(named[:_REASONS_SHOWN], explanation.score):
        _row(reason.text, reason.cp)


def print_comparison(engine: Engine, board: chess.Board, *lines: Variation) -> None:
    verdicts, changes = compare(engine, board, *lines)
    names = [board.san(line.moves[0]) for line in lines]
    for verdict in verdicts:
        print(verdict)
    for name, line in zip(names, lines, strict=True):
        print(f"{name} scores {Score.found(line, board.turn)} for White:")
        print(f"  {board.variation_san(line.moves[:_PLIES_SHOWN])}")
    if changes:
        print(f"\n{'What differs':<{_TEXT_WIDTH + 2}}" + "".join(f"{name:>8}" for name in names))
    for change in changes:
        _row(*change)
