import random
import statistics
import threading
from collections import Counter
from itertools import pairwise

import chess
import pytest

from engine.driver.limits import Control, Limits
from engine.player import human_pace
from engine.player.chooser import Chooser, Style
from engine.player.levels import MAX_ELO, MIN_ELO, elo_of_skill, level_for
from engine.player.outcome import ending_of
from engine.player.prediction import predict
from tests.clients import best, field
from tests.engine.player.test_chooser import choose
from tests.engine.player.test_prediction import after
from tests.notebook import Notebook
from tests.positions import KIWIPETE

AMPLE = Limits(move_time=1000)


def test_levels_rise_steadily_and_do_not_depend_on_the_time_allowed(engine):
    for low, high in pairwise(map(level_for, range(MIN_ELO, MAX_ELO + 1, 100))):
        assert low.nodes <= high.nodes and low.strictness <= high.strictness
        assert low.sharpness <= high.sharpness and low.patience >= high.patience
    outcomes = set()
    for seconds in (100, 1000):
        engine.new_game()
        report = choose(engine, chess.Board(KIWIPETE), Limits(move_time=seconds), elo=2700)
        outcomes.add((report.move, report.nodes))
    assert len(outcomes) == 1


def test_the_top_level_stays_quick_where_one_depth_takes_many_nodes(engine):
    board = chess.Board("rnbqkbnr/qqqqqqqq/8/8/8/8/QQQQQQQQ/RNBQKBNR w - - 0 1")
    looked = predict(engine, board, MAX_ELO).nodes
    assert choose(engine, board, AMPLE, elo=MAX_ELO).nodes - looked < 27_000


def test_the_lowest_level_can_miss_a_mate_and_a_strong_one_does_not(engine):
    board = chess.Board("6k1/5ppp/8/8/8/8/5PPP/R5K1 w")

    def moves(elo):
        chooser = Chooser(engine, rng=random.Random(1))
        style = Style(elo=elo)
        return {chooser.choose(board, AMPLE, style, Control(), Notebook()).move for _ in range(40)}

    assert moves(600) > moves(3000) == {board.parse_san("Ra8#")}


def test_skill_levels_span_600_to_3000():
    assert [elo_of_skill(skill) for skill in (0, 10, 19)] == [600, 1863, 3000]


def test_a_level_plays_each_move_about_as_often_as_the_model_predicts(engine):
    board = after("e4")
    played = Counter(choose(engine, board, AMPLE, seed, elo=1200).move for seed in range(400))
    for move, probability in predict(engine, board, 1200).probabilities.items():
        assert played[move] / 400 == pytest.approx(probability, abs=0.08)


@pytest.mark.parametrize("elo", [600, 2500, 3200])
def test_a_level_keeps_to_the_moves_and_lines_asked_for(engine, elo):
    board = chess.Board(KIWIPETE)
    allowed = tuple(map(board.parse_san, ["a3", "Qxf6", "Kd1"]))
    for seed in range(10):
        assert (
            choose(engine, board, AMPLE._replace(root_moves=allowed), seed, elo=elo).move in allowed
        )
        lines = choose(engine, board, AMPLE._replace(lines=3), seed, elo=elo).lines
        assert len({line.moves[0] for line in lines}) == 3
    assert choose(engine, after("f3 e5 g4 Qh4#"), AMPLE, elo=elo).move is None


@pytest.mark.parametrize(("piece", "elo"), [("Q", 1200), ("R", 1500), ("R", 2400)])
def test_a_level_knows_the_basic_mates(engine, piece, elo):
    mates = 0
    for game in range(6):
        board = chess.Board(f"8/8/8/4k3/8/8/8/3{piece}K3 w - - 0 1")
        while not ending_of(board):
            level = choose(engine, board, AMPLE, 1000 * game + board.ply(), elo=elo).move
            board.push(level if board.turn else engine.search(board, Limits(depth=6)).move)
        mates += board.is_checkmate()
    assert mates >= 5


def test_a_level_never_weakens_analysis(client):
    client.send("setoption name UCI_LimitStrength value true\nsetoption name UCI_Elo value 600")
    client.send(f"position fen {KIWIPETE}")
    assert int(field(client.ask("go depth 9", "bestmove"), "depth")) < 9
    client.ask("go infinite", "info depth 9")
    client.ask("stop", "bestmove")
    client.send("position fen kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1")
    assert best(client.ask("go mate 2", "bestmove")) == "a1a6"
    client.send(f"setoption name UCI_AnalyseMode value true\nposition fen {KIWIPETE}")
    assert field(client.ask("go depth 9", "bestmove"), "depth") == "9"


def thinking_times(engine, board, san, limits, count=300):
    prediction, move, rng = predict(engine, board, 1500), board.parse_san(san), random.Random(1)
    return [human_pace.thinking_seconds(board, move, prediction, limits, rng) for _ in range(count)]


def test_human_pace_is_quick_in_the_opening_and_on_recaptures(engine):
    middlegame = "r1bq1rk1/pp2bppp/2n1pn2/3p4/3P4/2NBPN2/PP3PPP/R1BQ1RK1 w - - 0 16"
    cases = [
        (after("e4"), "e5"),
        (after("Ne5 Nxe5", middlegame), "dxe5"),
        (after("", middlegame), "a3"),
    ]
    opening, recapture, choice = (
        statistics.median(thinking_times(engine, *case, Limits(clock=300))) for case in cases
    )
    assert opening < choice / 3 and recapture < choice / 2 and 4 < choice < 20


@pytest.mark.parametrize(
    ("moves", "san", "wanted"), [("e4 d5", "exd5", 0), ("e4 d5 exd5", "Qxd5", 1)]
)
def test_only_the_answer_to_a_capture_is_a_recapture(engine, moves, san, wanted):
    board = after(moves)
    prediction = predict(engine, board, 1500)
    assert human_pace.difficulty(board, board.parse_san(san), prediction)[2] == wanted


@pytest.mark.parametrize("limits", [Limits(60, overhead=0.01), Limits(3, 30), Limits(60, 0, 1)])
def test_human_pace_never_runs_out_of_time(engine, limits):
    board = chess.Board(KIWIPETE)
    prediction, move, rng = predict(engine, board, 1500), board.parse_san("a3"), random.Random(1)
    for _ in range(150):
        seconds = human_pace.thinking_seconds(board, move, prediction, limits, rng)
        limits = limits._replace(clock=limits.clock - seconds - limits.overhead)
    assert limits.clock > 0
    assert max(thinking_times(engine, board, "a3", Limits(move_time=2))) < 2
    assert max(thinking_times(engine, board, "a3", Limits(depth=5))) == 0


def test_human_pace_waits_until_it_is_stopped(engine):
    board, control, style = chess.Board(KIWIPETE), Control(), Style(elo=1500, human_pace=True)
    threading.Timer(0.2, control.stop).start()
    report = Chooser(engine).choose(board, Limits(clock=1e7), style, control, Notebook())
    assert control.stopped and report.move in board.legal_moves
