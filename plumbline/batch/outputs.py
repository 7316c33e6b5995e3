"""The outputs of a review besides the PGN: the JSON, the graph, the page and the puzzles."""

import json
from pathlib import Path
from typing import NamedTuple

from engine.files import replace_file, replacing
from plumbline.review.export import Chapter, study_text
from plumbline.review.findings import Played
from plumbline.review.graph import draw_graph
from plumbline.review.page import Page
from plumbline.review.page.content import PageGame
from plumbline.review.record import GameRecord
from plumbline.review.report import PlayerReport, played_by, report_on
from plumbline.review.summary import Summary

_MAX_GRAPHED_GAMES = 20


class Outputs(NamedTuple):
    pgn: Path | None = None
    json: Path | None = None
    graph: Path | None = None
    html: Path | None = None
    puzzles: Path | None = None

    @property
    def has_puzzles(self) -> bool:
        return bool(self.html or self.puzzles)


class ReviewedGame(NamedTuple):
    """A game's review, and its contribution to each output file that the user asked for."""

    record: GameRecord
    json: str | None
    page: PageGame | None
    chapters: list[Chapter]


class UnreadGame(NamedTuple):
    game: int  # This is the game's position in the file, from 1.
    line: int  # This is the line number of the error.
    white: str
    black: str
    cause: str
    # This is true if the game was still reviewed, with the unreadable part kept as a comment.
    partial: bool

    def __str__(self) -> str:
        names = [name for name in (self.white, self.black) if name.strip("? ")]
        who = f" ({' - '.join(names)})" if names else ""
        fate = "That part is kept as a comment" if self.partial else "The game is left out"
        return f"Game {self.game}{who}, line {self.line}: {self.cause}. {fate}."


class ReviewWriter:
    """Collects what the output files need from each reviewed game. `finish` writes the files."""

    def __init__(self, outputs: Outputs, player: str | None) -> None:
        self.outputs, self.summary = outputs, Summary()
        self.report: PlayerReport | None = None  # `finish` makes this, if there is a player.
        self._player, self._page = player, Page()
        self._unread: list[UnreadGame] = []
        self._played: list[Played] = []
        self._graphed: list[GameRecord] = []
        self._json: list[str] = []
        self._chapters: list[Chapter] = []

    def add(self, game: ReviewedGame | None, unread: list[UnreadGame]) -> None:
        self._unread += unread
        if game is None:
            return
        self.summary.add(game.record)
        self._chapters += game.chapters
        if self._player:
            self._played += played_by(self._player, game.record)
        if len(self._graphed) < _MAX_GRAPHED_GAMES:
            self._graphed.append(game.record)
        if game.json:
            self._json.append(game.json)
        if game.page:
            self._page.add(game.page)

    def finish(self) -> None:
        outputs = self.outputs
        self.report = report_on(self._player, self._played) if self._player else None
        if outputs.json:
            self._write_json(outputs.json)
        if outputs.graph:
            with replacing(outputs.graph) as file:
                draw_graph(self._graphed, file, outputs.graph.suffix[1:].lower())
        if outputs.html:
            html = self._page.html(self.summary, self.report, list(map(str, self._unread)))
            replace_file(outputs.html, html.encode())
        if outputs.puzzles:
            replace_file(outputs.puzzles, study_text(self._chapters).encode())

    def _write_json(self, path: Path) -> None:
        """Write the whole review as one JSON object, with each game on a line of its own."""
        head = {
            "players": [player.as_json() for player in self.summary.players],
            "report": self.report.as_json() if self.report else None,
            "unread": [game._asdict() for game in self._unread],
        }
        with replacing(path) as file:
            file.write(f'{json.dumps(head)[:-1]}, "games": ['.encode())
            for number, game in enumerate(self._json):
                file.write(f"{',' * bool(number)}\n{game}".encode())
            file.write(b"\n]}\n")
