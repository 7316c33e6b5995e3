import math
import random
import statistics

import chess
import pytest

from engine.core import Engine
from engine.search.forecast import LOG_ODDS_UNIT
from engine.search.game import begin_search, set_root
from engine.search.parameters import PARAMETERS
from engine.thinking.conversion import encode, position_of

SCOTCH = "r1bqkbnr/pppp1ppp/2n5/4p3/3PP3/5N2/PPP2PPP/RNBQKB1R w KQkq - 0 4"
RATES = [name for name in PARAMETERS if "history_rate" in name]


def at_root(engine, fen, san):
    board = chess.Board(fen)
    set_root(engine._leader, position_of(board))
    begin_search(engine._leader, 1)
    return engine._leader, encode(board, board.parse_san(san))


@pytest.mark.parametrize(("san", "base"), [("Bb5", "forecast_quiet"), ("Nxe5", "forecast_noisy")])
@pytest.mark.parametrize("share", [0.15, 0.5, 0.85])
def test_a_history_settles_at_the_log_odds_of_the_move(probes, san, base, share):
    engine, rng, chances = Engine(), random.Random(1), []
    engine.set_parameter(base, 0)
    worker, move = at_root(engine, SCOTCH, san)
    for _ in range(3000):
        probes.teach(worker, move, 1, rng.random() < share)
        chances.append(1 / (1 + math.exp(-probes.root_history(worker, move) / LOG_ODDS_UNIT)))
    assert statistics.mean(chances) == pytest.approx(share, abs=0.05)


def test_a_surprise_teaches_more_than_what_was_foreseen(probes):
    worker, move = at_root(engine := Engine(), SCOTCH, "Bb5")
    probes.teach(worker, move, 3, False)
    loss = -probes.root_history(worker, move)
    engine.new_game()
    worker, move = at_root(engine, SCOTCH, "Bb5")
    probes.teach(worker, move, 3, True)
    assert probes.root_history(worker, move) > 4 * loss > 0


def test_a_lesson_carries_further_the_more_alike_the_position(probes):
    engine = Engine()
    probes.teach(*at_root(engine, SCOTCH, "Bb5"), 3, True)
    a_far_pawn_moved = SCOTCH.replace("PPP2PPP", "PPP2PP1").replace("5N2", "5N1P")
    an_ending = "6k1/8/8/8/8/8/8/4KB2 w - - 0 1"
    same, alike, unlike = (
        probes.root_history(*at_root(engine, fen, "Bb5"))
        for fen in (SCOTCH, a_far_pawn_moved, an_ending)
    )
    assert same > alike > unlike > 0
    assert probes.root_history(*at_root(engine, SCOTCH, "Bc4")) == 0
    a_capture = "6k1/8/8/1n6/8/8/8/4KB2 w - - 0 1"
    assert probes.root_history(*at_root(engine, a_capture, "Bxb5")) == 0


@pytest.mark.parametrize("san", ["Bb5", "Nxe5"])
def test_no_entry_wraps_round_at_the_highest_rates(probes, san):
    engine = Engine()
    for name in RATES:
        engine.set_parameter(name, PARAMETERS[name].high)
    worker, move = at_root(engine, SCOTCH, san)
    for raised_alpha in [True] * 50 + [False] * 50 + [True] * 50:
        before = probes.root_history(worker, move)
        probes.teach(worker, move, 60, raised_alpha)
        change = probes.root_history(worker, move) - before
        assert change >= 0 if raised_alpha else change <= 0


def test_the_singular_search_leaves_the_record_of_the_move_that_it_tests(probes):
    assert probes.history_after_singular_search(*at_root(Engine(), SCOTCH, "Bb5"), 12345) == 12345
