"""Why one move is better than another."""

from collections import defaultdict
from typing import NamedTuple

import chess

from engine.core import Engine
from engine.driver.report import Variation
from plumbline.explain import Reason, explain
from plumbline.explain.material import Trade, settle
from plumbline.explain.wording import side

# Far enough to see material won; and, for the rest, so near that little else differs.
_TACTICAL_PLIES, _POSITIONAL_PLIES = 6, 1
# Material is the point only if the score differs by this much for each pawn of it.
_CENTIPAWNS_A_PAWN = 30
_LEAST_CHANGE, _MOST_CHANGES = 5, 6


class Change(NamedTuple):
    text: str
    first: int
    second: int


class Comparison(NamedTuple):
    verdicts: list[str]  # of mate or material, which leave nothing else worth saying
    changes: list[Change]  # in centipawns for White


def compare(engine: Engine, board: chess.Board, first: Variation, second: Variation) -> Comparison:
    lines = (first, second)
    if verdicts := [x for line in lines if (x := _mate(board, line))] or _material(board, *lines):
        return Comparison(verdicts, [])
    ends = (settle(board, line.moves, _POSITIONAL_PLIES) for line in lines)
    return Comparison([], _changes(*(explain(engine, end).reasons for end in ends)))


def _mate(board: chess.Board, line: Variation) -> str:
    san = board.san(line.moves[0])
    if not line.mate:
        return ""
    return (
        f"{san} mates in {line.mate}." if line.mate > 0 else f"{san} allows mate in {-line.mate}."
    )


def _material(board: chess.Board, *lines: Variation) -> list[str]:
    trades = [
        Trade.between(board, settle(board, x.moves, _TACTICAL_PLIES), board.turn) for x in lines
    ]
    gap = trades[0].balance - trades[1].balance
    if gap == 0 or (lines[0].score - lines[1].score) / gap < _CENTIPAWNS_A_PAWN:
        return []
    return [
        f"With {board.san(line.moves[0])}, {side(board.turn)} "
        + (f"wins {trade.gain()}." if trade.balance > 0 else f"loses {trade.loss()}.")
        for line, trade in zip(lines, trades, strict=True)
        if trade.balance
    ]


def _changes(*both: list[Reason]) -> list[Change]:
    values: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for column, reasons in enumerate(both):
        for reason in reasons:
            values[reason.text][column] += reason.cp
    values.pop("everything else", None)
    changes = [Change(text, x, y) for text, (x, y) in values.items() if abs(x - y) >= _LEAST_CHANGE]
    return sorted(changes, key=lambda change: -abs(change.first - change.second))[:_MOST_CHANGES]
