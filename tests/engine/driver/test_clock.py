import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.driver.clock import Budget
from engine.driver.conversion import encode
from engine.driver.limits import Limits
from engine.search.parameters import default_parameters

E4, D4 = (encode(chess.Board(), chess.Move.from_uci(move)) for move in ("e2e4", "d2d4"))


@given(st.floats(-10, 1e4), st.floats(0, 100), st.none() | st.integers(1, 200), st.floats(0, 5))
def test_a_move_never_needs_more_than_is_on_the_clock(clock, increment, moves, overhead):
    budget = Budget(Limits(clock, increment, moves, overhead=overhead), default_parameters())
    assert 0 <= budget.soft <= budget.hard <= max(clock - overhead, 0)


@pytest.mark.parametrize(
    ("base", "increment", "period"), [(60, 0, None), (1, 0.01, None), (8, 0.08, None), (10, 0, 40)]
)
def test_a_long_game_is_finished_with_time_left(base, increment, period):
    clock = base
    for move in range(150):
        limits = Limits(clock, increment, period and period - move % period, overhead=0.01)
        budget = Budget(limits, default_parameters(), piece_count=max(32 - move, 3))
        clock -= min(2 * budget.soft, budget.hard) + 0.002
        assert clock > 0
        clock += increment + base * (limits.moves_to_go == 1)


def test_an_ending_gets_more_of_the_clock_only_with_an_increment_to_live_on():
    def gain(*clock):
        ending, opening = (
            Budget(Limits(*clock), default_parameters(), piece_count) for piece_count in (10, 32)
        )
        return ending.soft / opening.soft

    assert gain(60, 1) > 1.1
    assert gain(60, 0.001) == pytest.approx(1, abs=0.01)
    assert gain(60, 0) == gain(60, 1, 20) == 1


def test_an_increment_below_the_overhead_counts_as_sudden_death():
    plain = Budget(Limits(60, overhead=0.5), default_parameters())
    lagging = Budget(Limits(60.5, 0.5, overhead=1), default_parameters())
    assert lagging.soft == pytest.approx(plain.soft)


def test_an_unclear_position_gets_more_time():
    def soft(moves=(E4,) * 8, scores=(20,) * 8, share=0.8, last=None, changes=0, nodes=5000):
        budget = Budget(Limits(60), default_parameters(), last_score=last)
        for depth, (move, score) in enumerate(zip(moves, scores, strict=True), 1):
            budget.adjust(depth, move, score, share, nodes, changes * depth)
        return budget.soft

    assert soft() < min(
        soft(moves=(E4,) * 7 + (D4,)), soft(scores=(20,) * 7 + (-40,)), soft(share=0.3)
    )
    assert soft() < min(soft(last=60), soft(changes=2))
    # A share that is large for a short search is small for a long one, but all is always all.
    assert soft() < soft(nodes=10**5) < soft(nodes=10**7) < soft(share=0)
    assert soft(share=1) == soft(share=1, nodes=10**7)


def test_a_wrong_ponder_search_does_not_hide_the_score_of_the_last_move(engine):
    def soft(board):
        (budget := engine.budget(board, Limits(60))).adjust(20, 1, -100, 0.5, 1000, 0)
        return budget.soft

    (real := chess.Board()).push_san("e4")
    pondered = real.copy()
    real.push_san("c5"), pondered.push_san("e5")
    unknown = soft(real)
    for board in (chess.Board(), pondered):
        engine.search(board, Limits(depth=4))
    assert soft(real) > unknown


def test_an_increment_that_covers_the_overhead_never_shortens_a_move():
    plain = Budget(Limits(0.07, 0.001), default_parameters())
    covered = Budget(Limits(0.08, 0.011, overhead=0.01), default_parameters())
    assert covered.soft == pytest.approx(plain.soft)


@pytest.mark.parametrize(
    "fen", ["7k/8/8/8/8/8/4q3/K7 w - - 0 1", "6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"]
)
def test_an_only_move_or_a_mate_does_not_use_the_clock(engine, fen):
    assert engine.search(chess.Board(fen), Limits(clock=3600)).best.depth < 10
