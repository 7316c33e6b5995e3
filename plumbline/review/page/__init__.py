"""Writes reviewed games as one web page that needs no network.

The page's JavaScript can move a piece on the board, but has no other chess logic. Every score,
sentence and legal move is computed in Python and embedded as JSON.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import chess.svg

from plumbline.review.export import IMPORT_ADVICE, STUDY_CHAPTERS
from plumbline.review.findings import Group
from plumbline.review.page.content import PageGame
from plumbline.review.report import Habit, PlayerReport
from plumbline.review.summary import HEADINGS, Summary


class Page:
    """Collects the result of `content.page_game` for each game, and then writes the page."""

    def __init__(self) -> None:
        self._games: list[PageGame] = []

    def add(self, game: PageGame) -> None:
        self._games.append(game)

    def html(self, summary: Summary, report: PlayerReport | None, faults: Sequence[str]) -> str:
        """Return the page's HTML. `faults` has a sentence for each unreadable part of the file.

        Text from the PGN reaches the page's script as JSON, and the script never parses it as
        markup, so that text cannot inject HTML.
        """
        import jinja2  # Only the process that writes the page needs it.

        templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
        )
        templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
        review = {
            "games": self._games,
            "chapters": STUDY_CHAPTERS,
            "importAdvice": IMPORT_ADVICE,
            "headings": HEADINGS,
            "players": [[player.name, *player.cells()] for player in summary.players],
            "report": _report(report) if report else None,
            "faults": faults,
        }
        title = self._games[0]["title"] if len(self._games) == 1 else f"{len(self._games)} games"
        return templates.get_template("page.html").render(
            title=f"{report.player}: {title}" if report else title,
            review=review,
            pieces=chess.svg.PIECES.values(),
        )


def _habit(habit: Habit) -> dict[str, Any]:
    sentences = {"tally": habit.tally, "findability": habit.findability}
    return habit.as_json() | sentences | {"details": list(map(_habit, habit.details))}


def _report(report: PlayerReport) -> dict[str, Any]:
    return {
        "player": report.player,
        "headline": report.headline,
        "habits": list(map(_habit, report.habits)),
        "headings": Group.HEADINGS,
        "breakdowns": [
            {
                "key": key,
                "title": table.title,
                "finding": table.finding,
                "rows": [[group.name, *group.cells()] for group in table.groups],
            }
            for key, table in report.breakdowns.items()
        ],
    }
