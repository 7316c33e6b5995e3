"""A worker's job: reviewing one game, and formatting the result for each output file."""

import functools
import json
from collections.abc import Callable
from typing import NamedTuple

from engine.driver.limits import Limits
from engine.notation.pgn import PassageReading, read_passage
from engine.notation.pgn_split import Passage
from engine.notation.pgn_writer import game_text, passage_text
from engine.notation.players import colors_of
from engine.notation.san import Alphabet
from engine.weights import WeightSet
from plumbline.batch.engine_choice import EngineChoice
from plumbline.batch.outputs import Outputs, ReviewedGame, UnreadGame
from plumbline.batch.saved_searches import RecordingSearcher, SavedLine
from plumbline.explain.explainer import Explainer
from plumbline.review.annotation import annotate
from plumbline.review.earlier_analysis import forget_analysis
from plumbline.review.export import chapter
from plumbline.review.page.content import page_game
from plumbline.review.retry import PuzzleSetter
from plumbline.review.reviewer import Reviewer
from plumbline.review.summary import game_as_json


class ReviewSettings(NamedTuple):
    engine: EngineChoice
    limits: Limits
    # Explanations always use Plumbline's weights, even if another engine searches.
    weights: WeightSet
    alphabet: Alphabet | None
    outputs: Outputs
    player: str | None


class GameTask(NamedTuple):
    settings: ReviewSettings
    passage: Passage  # This is a game, or the text between two games.
    number: int
    key: str
    earlier: list[SavedLine]


class GameResult(NamedTuple):
    number: int
    text: str  # This is the annotated game, or the unchanged input if it is not a readable game.
    complaints: list[tuple[int, str]]
    unread: list[UnreadGame]
    key: str
    searches: list[SavedLine]
    game: ReviewedGame | None


_explainer_for = functools.lru_cache(maxsize=1)(Explainer)


def review_passage(
    task: GameTask, on_progress: Callable[[float], None] = lambda share: None
) -> GameResult:
    """Review one game. `on_progress` receives the fraction of its positions searched so far."""
    settings, outputs = task.settings, task.settings.outputs
    reading = read_passage(task.passage, task.number, settings.alphabet)
    faults = list(reading.complaints()), _unread_parts(reading)
    if reading.parsed is None:
        return GameResult(task.number, passage_text(task.passage), *faults, task.key, [], None)
    game, positions = reading.parsed.game, len(reading.parsed.end.move_stack) + 1
    shares = (done / positions for done in range(1, positions + 1))
    searcher = RecordingSearcher(settings.engine.searcher(), task.earlier)
    explainer = _explainer_for(settings.weights)
    forget_analysis(game)
    reviewer = Reviewer(searcher, settings.limits, explainer)
    record = reviewer.review(game, task.number, lambda: on_progress(next(shares)))
    colors = colors_of(settings.player, game.headers) if outputs.has_puzzles else []
    puzzles = list(PuzzleSetter(searcher, settings.limits, explainer).puzzles(record, colors))
    reviewed = ReviewedGame(
        record,
        json.dumps(game_as_json(record)) if outputs.json else None,
        page_game(record, puzzles, explainer, settings.player) if outputs.html else None,
        list(map(chapter, puzzles)) if outputs.puzzles else [],
    )
    if outputs.pgn:
        annotate(game, record)
    text = game_text(game) if outputs.pgn else ""
    return GameResult(task.number, text, *faults, task.key, searcher.lines, reviewed)


def _unread_parts(reading: PassageReading) -> list[UnreadGame]:
    tags = reading.passage.tags if reading.faults else {}
    names, is_partial = (tags.get("White", "?"), tags.get("Black", "?")), bool(reading.parsed)
    return [
        UnreadGame(reading.number, fault.token.line, *names, str(fault), is_partial)
        for fault in reading.faults
    ]
