"""The page's data for one puzzle: its hint, and what to say about each move that is tried."""

from typing import Any

import chess

from plumbline.explain.explainer import Explainer
from plumbline.review.export import chapter
from plumbline.review.page.encoding import Sentences, line_text, score_text, squares_text
from plumbline.review.retry import Answer, Puzzle
from plumbline.review.reviewer import line_to_show
from plumbline.review.scale import Score

_WRONG_ANSWER_PLIES = 2
# A score of at least _ADVANTAGE centipawns is described as an advantage, and a score of at least
# _WINNING is described as winning.
_ADVANTAGE, _WINNING = 70, 300
_REGIONS = ("on the queenside",) * 3 + ("in the centre",) * 2 + ("on the kingside",) * 3


def puzzle_content(puzzle: Puzzle, explainer: Explainer, sentences: Sentences) -> dict[str, Any]:
    exported = chapter(puzzle)
    return {
        "ply": puzzle.ply,
        "name": str(puzzle.game.moves[puzzle.ply - 1].played),
        "clue": clue_for(puzzle.board, puzzle.solution),
        "answers": [_answer(puzzle, x, explainer, sentences) for x in puzzle.answers.values()],
        "rank": exported.rank,
        "pgn": exported.text,
    }


def clue_for(board: chess.Board, solution: chess.Move) -> str:
    """Return a hint that gives the kind of move to look for, but not the move itself."""
    if solution.promotion:
        return "Look for a promotion."
    if board.is_capture(solution):
        return "Look for a capture."
    if board.gives_check(solution):
        return "Look for a check."
    region = _REGIONS[chess.square_file(solution.to_square)]
    piece = board.piece_type_at(solution.from_square)
    if piece == chess.PAWN:
        return f"Look for a pawn move {region}."
    if piece == chess.KING:
        return "Look for a better place for the king."
    return f"Look for a quiet move that puts a piece {region}."


def _answer(
    puzzle: Puzzle, answer: Answer, explainer: Explainer, sentences: Sentences
) -> list[Any]:
    """Return the page's data for one move that the user may try in the puzzle.

    The list is `[accepted, line, score, reason]`. `accepted` is 1 or 0, `score` is from the
    solver's point of view, and `reason` is an index into `sentences`. If the reason refers to
    squares, two more items are appended: the squares to highlight, and the number of plies of the
    line to play before highlighting them.
    """
    board, line, cause = puzzle.board, answer.line, answer.cause
    # A mate is counted from before the move, as it is in the reason.
    score = "mate" if line.mate == 1 else score_text(Score.found(line, chess.WHITE))
    if not cause:
        shown, reason = _right_answer(puzzle, answer, explainer)
        return [1, shown, score, sentences.index(reason)]
    # If the tried move is wrong because it misses a better one, the cause's line starts with that
    # better move. Omit the cause's line and squares, because they would reveal the solution.
    if cause.moves[:1] != (line.moves[0],):
        shown = line_text(board, line.moves[:_WRONG_ANSWER_PLIES])
        return [0, shown, score, sentences.index(cause.text)]
    shown = line_text(board, cause.moves if cause.moves[1:] else line.moves[:_WRONG_ANSWER_PLIES])
    squares = [squares_text(cause.squares), len(cause.line)] if cause.line else []
    return [0, shown, score, sentences.index(cause.text), *squares]


def _right_answer(puzzle: Puzzle, answer: Answer, explainer: Explainer) -> tuple[str, str]:
    """Return the line to show, and what this move achieves compared with the game's move."""
    board, error, line = puzzle.board, puzzle.error, answer.line
    if line.moves[0] == error.better[0].move and error.purpose:
        return line_text(board, [numbered.move for numbered in error.better]), error.purpose
    purpose = explainer.better_move(board, line, error.line, error.cause)
    shown = line_text(board, line_to_show(line, purpose.moves))
    return shown, purpose.text or _what_it_keeps(line.score)


def _what_it_keeps(score: int) -> str:
    """Describe a move by its score alone. This is used if no specific purpose was found."""
    if abs(score) < _ADVANTAGE:
        return "keeps the game about level"
    if score < 0:
        return "limits the damage"
    return "keeps a winning position" if score >= _WINNING else "keeps the advantage"
