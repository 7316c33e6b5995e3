import io

import chess
import chess.pgn
import pytest

from engine.driver.limits import Limits
from engine.driver.report import Variation
from engine.search.scores import MATE
from plumbline.explain.explainer import Explainer
from plumbline.review.page.encoding import Sentences
from plumbline.review.page.puzzle_content import puzzle_content
from plumbline.review.retry import PuzzleSetter, is_accepted
from plumbline.review.scale import winning_chances
from tests.plumbline.review.reviewing import analysed, parsed, record_of

SCHOLAR = "1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0\n"


def last_puzzle(engine, text, color, depth=8):
    setter = PuzzleSetter(engine, Limits(depth=depth), Explainer(engine.weights))
    return list(setter.puzzles(record_of(engine, parsed(text), depth), [color]))[-1]


def test_every_legal_move_is_answered_as_a_search_of_its_own_would(engine):
    puzzle = last_puzzle(engine, SCHOLAR, chess.BLACK)
    board, chances = puzzle.board, {}
    assert puzzle.answers.keys() == set(board.legal_moves)
    for move in puzzle.answers:
        line = engine.search(board, Limits(depth=8, root_moves=(move,))).best
        chances[move] = winning_chances(line.score)
    for move, answer in puzzle.answers.items():
        loss = max(chances.values()) - chances[move]
        assert loss > 0.02 if answer.cause else loss < 0.09, board.san(move)
    assert {"g6", "Qe7"} <= {
        board.san(x) for x, answer in puzzle.answers.items() if not answer.cause
    }
    assert "Qxf7#" in puzzle.answers[board.parse_san("a6")].cause.text


def test_a_wrong_answer_does_not_give_the_solution_away(engine):
    puzzle = last_puzzle(
        engine, '[FEN "r3k3/pp3ppp/8/3N4/8/8/PP3PPP/4K3 w - - 0 1"]\na3', chess.WHITE
    )
    said = [x.cause.text for x in puzzle.answers.values() if x.cause]
    assert puzzle.board.san(puzzle.solution) == "Nc7+" and len(said) > 15
    assert not any("c7" in text for text in said) and any("misses" in text for text in said)


@pytest.mark.parametrize(
    ("best", "tried", "accepted"),
    [
        (20, 0, True),
        (20, -60, False),
        (1500, 1400, True),
        (1500, 1000, False),
        (-1000, -1500, False),
        (MATE - 7, MATE - 11, True),
        (MATE - 7, MATE - 13, False),
        (MATE - 7, 2000, False),
    ],
)
def test_a_move_must_keep_the_score_even_where_the_result_is_clear(best, tried, accepted):
    e4, d4 = map(chess.Move.from_uci, ("e2e4", "d2d4"))
    assert is_accepted(chess.Board(), Variation([e4], best), Variation([d4], tried)) == accepted


def test_a_move_that_beats_the_reviews_choice_becomes_the_solution(engine):
    """The record is changed so that its best move takes a pawn, although a rook hangs."""
    game = parsed('[FEN "8/6pk/8/2r3p1/8/4B2P/1P3PP1/6K1 w - - 0 1"]\nKh2')
    record, lesser = record_of(engine, game), chess.Move.from_uci("e3g5")
    record.lines[0] = engine.search(game.board(), Limits(depth=7, root_moves=(lesser,))).best
    setter = PuzzleSetter(engine, Limits(depth=7), Explainer(engine.weights))
    [puzzle] = setter.puzzles(record, [chess.WHITE])
    assert puzzle.board.san(puzzle.solution) == "Bxc5" and puzzle.answers[lesser].cause
    scores = [answer.line.score for answer in puzzle.answers.values()]
    assert scores[0] == max(scores) and len(scores) == puzzle.board.legal_moves.count()


def test_puzzles_are_exported_as_chapters_of_a_study(tmp_path):
    games = f'[White "A \\"B\\""]\n[Black "Ada"]\n\n{SCHOLAR}\n[White "Ada"]\n\n1. e4 e5 2. Ba6 *'
    said = analysed(tmp_path, games, depth=5, puzzles=tmp_path / "puzzles.pgn")
    text = io.StringIO((tmp_path / "puzzles.pgn").read_text())
    chapters = list(iter(lambda: chess.pgn.read_game(text), None))
    assert len(chapters) == said["report"]["errors"] == 2
    chapters.sort(key=lambda chapter: chapter.headers["Orientation"])
    for chapter, game, ply in zip(chapters, said["games"], (5, 2), strict=True):
        error, tags = game["moves"][ply], chapter.headers
        assert not chapter.errors and (tags["SetUp"], tags["ChapterMode"]) == ("1", "gamebook")
        assert (tags["FEN"], tags["Orientation"]) == (game["moves"][ply - 1]["fen"], error["side"])
        solution, played = chapter.variations
        assert (solution.san(), played.san(), played.nags) == (error["best"], error["san"], {4})
        assert "good too" in str(chapter).replace("\n", " ")


def answers_on_the_page(engine, text, color):
    """Map each move to its score and its reason."""
    puzzle, sentences = last_puzzle(engine, text, color), Sentences()
    rows = puzzle_content(puzzle, Explainer(engine.weights), sentences)["answers"]
    return {line.split()[1]: (score, sentences.as_list()[at]) for _, line, score, at, *_ in rows}


def test_an_answers_score_and_its_reason_count_a_mate_alike(engine):
    game = '[FEN "7k/8/5K2/8/8/8/8/R7 w - - 0 60"]\n\n60. Ra8+ Kh7 61. Rh8+ *'
    score, reason = answers_on_the_page(engine, game, chess.WHITE)["Rb8"]
    assert score == "#2" and reason.startswith("mates in 2")


def test_an_answer_takes_back_only_if_something_was_taken(engine):
    game = '[FEN "r5k1/pp3ppp/2n5/8/3P4/5N2/1P3PPP/4B1K1 b - - 0 20"]\n\n20... Ne5 21. Kf1 *'
    answers = answers_on_the_page(engine, game, chess.WHITE)
    assert all(answers[san][1].startswith("wins the knight") for san in ("Nxe5", "dxe5"))
