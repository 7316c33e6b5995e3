"""Puzzles as PGN, for import into a Lichess study as interactive lessons."""

from collections.abc import Iterable
from typing import NamedTuple

import chess
import chess.pgn

from engine.notation.pgn_game import set_comments
from engine.notation.pgn_writer import game_text
from plumbline.explain.words import listed, side
from plumbline.review.retry import Puzzle
from plumbline.review.scale import NAGS

# A Lichess study holds this many chapters.
STUDY_CHAPTERS = 64
IMPORT_ADVICE = (
    "To solve the puzzles on Lichess, add a chapter to a study, open the PGN tab, "
    'and choose "Interactive lesson" as the analysis mode.'
)
_KEPT_TAGS = ("Site", "Date", "Round")
_SOLUTION_PLIES = 8


class Chapter(NamedTuple):
    rank: tuple[float, ...]  # Puzzles are sorted by this key, in ascending order.
    text: str


def chapter(puzzle: Puzzle) -> Chapter:
    """Return the puzzle's PGN and its sort key.

    Puzzles that a player of this rating is likely to solve sort before the others. Within each of
    these two groups, the most costly error comes first.
    """
    rank = int(not puzzle.error.is_findable), -puzzle.error.points
    return Chapter(rank, game_text(_lesson(puzzle)) + "\n\n")


def study_text(chapters: Iterable[Chapter]) -> str:
    """Join the chapters, most useful first, since a study imports only the first 64 games."""
    return "".join(each.text for each in sorted(chapters, key=lambda each: each.rank))


def _lesson(puzzle: Puzzle) -> chess.pgn.Game:
    """Return a game whose main line is the solution and whose only variation is the played move.

    Lichess accepts only the main line's move, so equally good moves are listed in a comment.
    """
    board, error, lesson = puzzle.board, puzzle.error, _empty_lesson(puzzle)
    played = puzzle.game.moves[puzzle.ply - 1].played
    accepted = [move for move, answer in puzzle.answers.items() if not answer.cause]
    others = [board.san(move) for move in accepted if move != puzzle.solution]
    task = f"{side(board.turn)} played {played.san} here. Find the best move."
    line = board.variation_san(puzzle.answers[puzzle.solution].line.moves[:_SOLUTION_PLIES])
    praise = f"Best: {line}."
    if others:
        verb = "is" if len(others) == 1 else "are"
        task += f" {listed(others)} {verb} good too, but this lesson asks for another move."
    set_comments(lesson, [task])
    set_comments(lesson.add_variation(puzzle.solution), [praise])
    node = lesson.add_variation(played.move, nags=[NAGS[error.mark]])
    set_comments(node, [f"This is the move of the game, which {error.cause.text}."])
    node.add_line(step.move for step in error.refutation)
    return lesson


def _empty_lesson(puzzle: Puzzle) -> chess.pgn.Game:
    game, board, lesson = puzzle.game, puzzle.board, chess.pgn.Game()
    lesson.setup(board)
    white, black = map(game.name_of, chess.COLORS)
    name = f"{white} - {black}, move {board.fullmove_number}"
    lesson.headers.update({tag: game.tags[tag] for tag in _KEPT_TAGS})
    lesson.headers.update(Event=name, White=white, Black=black, SetUp="1", FEN=board.fen())
    orientation = chess.COLOR_NAMES[board.turn]
    lesson.headers.update(ChapterName=name, ChapterMode="gamebook", Orientation=orientation)
    return lesson
