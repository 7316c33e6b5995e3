"""Puzzles as PGN, in the form that a Lichess study gives its interactive lessons."""

from collections.abc import Iterable

import chess
import chess.pgn

from engine.notation.pgn import game_text, set_comments
from plumbline.explain.words import side
from plumbline.review.record import LINE_PLIES
from plumbline.review.retry import Puzzle
from plumbline.review.scale import NAGS

STUDY_CHAPTERS = 64
_KEPT_TAGS = ("Site", "Date", "Round")


def costliest_first(puzzles: Iterable[Puzzle]) -> list[Puzzle]:
    """A study takes only the first games of a long file, so those should matter most."""
    return sorted(puzzles, key=lambda puzzle: -puzzle.error.points)


def puzzle_text(puzzle: Puzzle) -> str:
    """The solution is the main line. The other good moves and the game's move are variations."""
    board, error = puzzle.board, puzzle.error
    played = puzzle.game.moves[puzzle.ply - 1].played
    chapter = _chapter(puzzle)
    set_comments(chapter, [f"{side(board.turn)} played {played.san} here. Find a better move."])
    for move, answer in puzzle.answers.items():
        if not answer.cause:
            praise = "Best" if move == puzzle.solution else "As good"
            line = board.variation_san(answer.line.moves[:LINE_PLIES])
            set_comments(chapter.add_variation(move), [f"{praise}: {line}"])
    node = chapter.add_variation(played.move, nags=[NAGS[error.mark]])
    set_comments(node, [f"The move of the game, which {error.cause.text}."])
    node.add_line(step.move for step in error.refutation)
    return game_text(chapter) + "\n\n"


def _chapter(puzzle: Puzzle) -> chess.pgn.Game:
    game, board, chapter = puzzle.game, puzzle.board, chess.pgn.Game()
    chapter.setup(board)
    white, black = map(game.name_of, chess.COLORS)
    name = f"{white} - {black}, move {board.fullmove_number}"
    chapter.headers.update({tag: game.tags[tag] for tag in _KEPT_TAGS})
    chapter.headers.update(Event=name, White=white, Black=black, SetUp="1", FEN=board.fen())
    orientation = chess.COLOR_NAMES[board.turn]
    chapter.headers.update(ChapterName=name, ChapterMode="gamebook", Orientation=orientation)
    return chapter
