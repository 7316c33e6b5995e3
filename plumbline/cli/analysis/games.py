"""Reviewing a file of games."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import chess

from engine.core import Engine
from engine.driver.limits import Limits
from engine.driver.report import Variation
from engine.errors import PlumblineError
from engine.files import replace_file, replacing
from engine.files.in_place import FileChanged
from engine.files.places import is_standard_output
from engine.notation.pgn_game import ParsedGame
from engine.notation.pgn_writer import game_text, passage_text
from engine.weights import load_weights
from plumbline.cli.analysis.game_file import GameFile, UnreadGame, unread_parts
from plumbline.cli.analysis.pgn_output import PgnOutput
from plumbline.cli.analysis.resuming import KEPT_PLIES, Finished, SearchPlan, finished_work, key_of
from plumbline.cli.progress import Advance, await_build, note, progress
from plumbline.cli.searcher import Choice
from plumbline.review.annotation import annotate
from plumbline.review.graph import draw_graph
from plumbline.review.page import page_for
from plumbline.review.reasons import explainer
from plumbline.review.record import GameRecord, record_game, search_backwards
from plumbline.review.stale import forget_analysis
from plumbline.review.summary import PLURALS, Summary, game_as_json
from plumbline.review.verdict import Explainer
from uci.client.engine import Client

MOST_GRAPHED = 20
_MOST_PASSES = 3  # over a file that keeps changing
_NAME_WIDTH = 36


class Outputs(NamedTuple):
    pgn: Path | None
    json: Path | None
    graph: Path | None
    html: Path | None


def review_games(games: GameFile, plan: SearchPlan, outputs: Outputs) -> None:
    """A file that changes while it is reviewed in place is read again; old games need no search."""
    positions = games.survey()
    with (
        plan.choice.searcher() as searcher,
        finished_work(plan, games.text.path, "game") as finished,
    ):
        explain = _explainer(searcher, plan.choice)
        for passes_left in reversed(range(_MOST_PASSES)):
            try:
                with progress("Analysing", positions) as advance:
                    review = _Review(searcher, plan.limits, explain, finished, advance, outputs)
                    review.write(games, PgnOutput(outputs.pgn, games.text, finished))
                break
            except FileChanged:
                if not passes_left or review.is_stopped:
                    raise
                note(f"{games.text.path} has changed, so it is read again.")
                positions = games.survey()
        if outputs.json:
            _write_json(review.kept, review.summary, review.unread, outputs.json)
        if outputs.graph:
            with replacing(outputs.graph) as file:
                draw_graph(review.kept[:MOST_GRAPHED], file, outputs.graph.suffix[1:].lower())
        if outputs.html:
            replace_file(outputs.html, page_for(review.kept, review.summary, explain).encode())
        is_screen_taken = any(map(is_standard_output, filter(None, outputs)))
        for row in _table(review.summary):
            (note if is_screen_taken else print)(row)


def _explainer(searcher: Engine | Client, choice: Choice) -> Explainer:
    """No other engine can account for a score, so the reasons are always Plumbline's."""
    if isinstance(searcher, Engine):
        return explainer(searcher)
    await_build()
    return explainer(Engine(load_weights(choice.weights or ""), hash_megabytes=1))


class _Review:
    def __init__(
        self,
        searcher: Engine | Client,
        limits: Limits,
        explain: Explainer,
        finished: Finished,
        advance: Advance,
        outputs: Outputs,
    ) -> None:
        self._searcher, self._limits, self._explain = searcher, limits, explain
        self._finished, self._advance, self._outputs = finished, advance, outputs
        self._games = self._positions = 0
        self.summary = Summary()
        self.kept: list[GameRecord] = []  # for the graph, the page and the JSON
        self.unread: list[UnreadGame] = []
        self.is_stopped = False

    def write(self, games: GameFile, output: PgnOutput) -> None:
        """If it is stopped, a PGN file gets the finished games, and the rest as they came."""
        stop = None
        with output.writing() as write:
            for reading in games.read():
                self.unread += unread_parts(reading)
                text = None
                try:
                    if reading.parsed and not stop:
                        text = self._annotated(reading.parsed)
                except (KeyboardInterrupt, PlumblineError) as error:
                    if not self._games or not output.is_file:
                        raise
                    stop, self.is_stopped = error, True
                write(text or passage_text(reading.passage))
        if stop:
            output.note_interruption()
            raise stop

    def _annotated(self, parsed: ParsedGame) -> str:
        number, positions = self._games, self._positions + len(parsed.end.move_stack) + 1
        if (lines := self._finished.get(key := key_of(parsed.end))) is None:
            self._searcher.new_game()
            lines = list(search_backwards(parsed.end, self._search))[::-1]
            self._finished.add(key, lines)
        forget_analysis(parsed.game)
        record = record_game(parsed.game, lines, self._explain)
        annotate(parsed.game, record)
        self.summary.add(record)
        if self._outputs.html or self._outputs.json or number < MOST_GRAPHED:
            self.kept.append(record)
        self._games, self._positions = number + 1, positions
        return game_text(parsed.game)

    def _search(self, board: chess.Board) -> Variation:
        if not all(board.move_stack):  # Few engines take a null move.
            board = board.copy(stack=board.move_stack[::-1].index(chess.Move.null()))
        best = self._searcher.search(board, self._limits).best
        self._positions += 1
        self._advance(self._positions, f"game {self._games + 1}")
        return best._replace(moves=best.moves[:KEPT_PLIES])


def _write_json(
    games: list[GameRecord], summary: Summary, unread: list[UnreadGame], path: Path
) -> None:
    """A game on each line, so that the whole never has to be in memory as text."""
    with replacing(path) as file:
        players = json.dumps([player.as_json() for player in summary.players])
        faults = json.dumps([game._asdict() for game in unread])
        file.write(f'{{"players": {players}, "unread": {faults}, "games": ['.encode())
        for number, game in enumerate(games):
            file.write(f"{',' * bool(number)}\n{json.dumps(game_as_json(game))}".encode())
        file.write(b"\n]}\n")


def _table(summary: Summary) -> Iterator[str]:
    headings = ("Games", "Accuracy", "Avg. loss", *(x.capitalize() for x in PLURALS.values()))
    rows = [("Player", *headings)] * bool(summary.players)
    for player in summary.players:
        figures = (player.games, f"{player.accuracy:.0f}%", f"{player.average_loss:.0f}")
        rows.append((player.name, *map(str, (*figures, *(player.marks[x] for x in PLURALS)))))
    names = ["".join(filter(str.isprintable, row[0]))[:_NAME_WIDTH] for row in rows]
    for name, (_, *cells) in zip(names, rows, strict=True):
        shown = name.ljust(max(map(len, names)))
        yield shown + "".join(f"{x:>{len(h) + 2}}" for x, h in zip(cells, headings, strict=True))
