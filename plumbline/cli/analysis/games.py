"""Reviewing a file of games."""

from engine.core import EngineCore
from engine.errors import PlumblineError
from engine.files.in_place import FileChanged
from engine.notation.pgn_game import ParsedGame
from engine.notation.pgn_writer import game_text, passage_text
from engine.weights import load_weights
from plumbline.cli.analysis.game_file import GameFile, unread_parts
from plumbline.cli.analysis.outputs import Outputs, ReviewWriter
from plumbline.cli.analysis.pgn_output import PgnOutput
from plumbline.cli.analysis.resuming import ResumingSearcher, SearchPlan, finished_work, key_of
from plumbline.cli.progress import Advance, await_build, note, progress
from plumbline.explain.explainer import Explainer
from plumbline.review.annotation import annotate
from plumbline.review.player import colors_of
from plumbline.review.retry import PuzzleSetter
from plumbline.review.reviewer import Reviewer
from plumbline.review.searching import Searcher
from plumbline.review.stale import forget_analysis

_MOST_PASSES = 3  # over a file that keeps changing


def review_games(games: GameFile, plan: SearchPlan, outputs: Outputs, wanted: str | None) -> None:
    """A file that changes while it is reviewed in place is read again; old games need no search.

    `wanted` names the player to report on.
    """
    positions, roster = games.survey()
    player = roster.usual() if wanted is None else roster.find(wanted)
    with (
        plan.choice.searcher() as engine,
        finished_work(plan, games.text.path, "game", outputs.has_puzzles and [player]) as finished,
    ):
        explainer = _explainer(engine, plan)
        searcher = ResumingSearcher(engine, finished)
        for passes_left in reversed(range(_MOST_PASSES)):
            writer = ReviewWriter(outputs, explainer, player)
            try:
                with progress("Analysing", positions) as advance:
                    review = _Pass(searcher, plan, explainer, writer, advance)
                    review.write(games, PgnOutput(outputs.pgn, games.text, finished))
                break
            except FileChanged:
                if not passes_left or review.is_stopped:
                    raise
                note(f"{games.text.path} has changed, so it is read again.")
                positions, _ = games.survey()
        writer.finish()


def _explainer(engine: Searcher, plan: SearchPlan) -> Explainer:
    """No other engine can account for a score, so the reasons are always Plumbline's."""
    if isinstance(engine, EngineCore):
        return Explainer(engine.weights)
    await_build()
    return Explainer(load_weights(plan.choice.weights or ""))


class _Pass:
    """Once through the file."""

    def __init__(
        self,
        searcher: ResumingSearcher,
        plan: SearchPlan,
        explainer: Explainer,
        writer: ReviewWriter,
        advance: Advance,
    ) -> None:
        self._searcher, self._writer, self._advance = searcher, writer, advance
        self._reviewer = Reviewer(searcher, plan.limits, explainer)
        self._setter = PuzzleSetter(searcher, plan.limits, explainer)
        self._games = self._positions = 0
        self.is_stopped = False

    def write(self, games: GameFile, output: PgnOutput) -> None:
        """If it is stopped, a PGN file gets the finished games, and the rest as they came."""
        stop = None
        with output.writing() as write:
            for reading in games.read():
                self._writer.unread += unread_parts(reading)
                text = None
                try:
                    if reading.parsed and not stop:
                        text = self._annotated(reading.parsed, reading.number)
                except (KeyboardInterrupt, PlumblineError) as error:
                    if not self._games or not output.is_file:
                        raise
                    stop, self.is_stopped = error, True
                write(text or passage_text(reading.passage))
        if stop:
            output.note_interruption()
            raise stop

    def _annotated(self, parsed: ParsedGame, number: int) -> str:
        def on_position() -> None:
            self._positions += 1
            self._advance(self._positions, f"game {number}")

        game, key = parsed.game, key_of(parsed.end)
        colors = (
            colors_of(self._writer.player, game.headers) if self._writer.outputs.has_puzzles else []
        )
        forget_analysis(game)
        with self._searcher.job(f"{key}{colors}"):
            record = self._reviewer.review(game, number, on_position)
            puzzles = list(self._setter.puzzles(record, colors))
        annotate(game, record)
        self._writer.add(record, puzzles)
        self._games += 1
        return game_text(game)
