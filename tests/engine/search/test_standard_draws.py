import random

import chess
import chess.syzygy
import pytest

from engine.driver.conversion import position_of
from engine.driver.limits import Limits
from tests.positions import scattered

DRAWN = {
    "Philidor": "2k5/7R/6r1/1KP5/8/8/8/8 w - - 0 1",
    "Vancura": "7R/1k6/2r4P/8/8/5K2/8/8 w - - 0 1",
    "bishop's pawn against queen": "1K6/8/8/Q7/8/8/5pk1/8 w - - 0 1",
    "rook's fortress": "8/5pk1/4r3/8/8/4K3/3Q4/8 w - - 0 1",
    "blockaded bishop ending": "8/4k3/8/3KP3/1b6/8/6B1/8 w - - 0 1",
}
WON = {
    "Lucena": "1K1k4/1P6/8/8/8/8/r7/2R5 w - - 0 1",
    "centre pawn against queen": "1K6/8/8/Q7/8/8/4pk2/8 w - - 0 1",
}


@pytest.mark.parametrize("name", DRAWN | WON)
def test_the_books_draws_score_as_draws_for_either_colour_and_their_wins_as_wins(engine, name):
    board = chess.Board((DRAWN | WON)[name])
    for either in (board, board.mirror()):
        score = engine.search(either, Limits(nodes=150_000)).best.score
        assert abs(score) <= 50 if name in DRAWN else score > 200


@pytest.mark.parametrize("pieces", ["KQkp", "KRkp", "KPkq", "KPkr"])
def test_what_is_called_drawn_nearly_always_is(probes, public_data, pieces):
    rng, results = random.Random(1), []
    with chess.syzygy.open_tablebase(public_data / "syzygy") as tables:
        while len(results) < 60:
            board = scattered(rng, pieces)
            is_called = probes.is_drawn_by_the_books(position_of(board))
            if is_called and not (board.is_check() or any(board.generate_legal_captures())):
                results.append(tables.probe_wdl(board))
    assert results.count(0) >= 48


@pytest.mark.parametrize("pieces", "KBkn KNkn KBkb KNNk KNNkb KNNkn KRkr KQkq".split())
def test_an_ending_that_cannot_be_won_by_force_scores_nothing(engine, pieces):
    rng = random.Random(pieces)
    boards = [scattered(rng, pieces) for _ in range(20)]
    scores = [engine.search(board, Limits(depth=9)).best.score for board in boards]
    # A rook or a queen is sometimes lost to a tactic at once.
    assert all(score == 0 or abs(score) > 1000 for score in scores) and scores.count(0) >= 8


@pytest.mark.parametrize(
    ("fen", "mate"),
    [
        ("k7/8/8/P1K5/3B4/8/8/8 b - - 0 1", None),
        ("k7/8/8/P1K1B1B1/3B1B1B/4B1B1/3B4/8 b - - 0 1", None),
        ("kn6/8/1K6/8/8/8/8/5B2 w - - 0 1", None),
        ("kb6/8/1K6/8/8/8/8/5B2 w - - 0 1", 1),
        ("7k/4N3/6K1/4N3/8/8/8/8 w - - 0 1", 1),
    ],
)
def test_a_dead_draw_is_zero_and_a_mate_in_one_is_still_seen(engine, fen, mate):
    for board in (chess.Board(fen), chess.Board(fen).mirror()):
        best = engine.search(board, Limits(depth=12)).best
        assert best.mate == mate and (mate or best.score == 0)


@pytest.mark.parametrize(
    "fen", ["k7/7p/8/2K1B1B1/3B4/8/8/8 w", "8/3k4/4b3/3p4/3P1P2/2B1B3/3K4/8 w"]
)
def test_bishops_on_one_colour_are_as_drawish_as_one(engine, fen):
    many, one = chess.Board(fen), chess.Board(fen)
    for square in list(many.pieces(chess.BISHOP, chess.WHITE))[1:]:
        one.remove_piece_at(square)
    assert engine.trace(many).scale == engine.trace(one).scale < 40
