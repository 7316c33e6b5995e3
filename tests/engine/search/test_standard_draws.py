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
