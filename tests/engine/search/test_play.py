import gc
import random
import subprocess
import sys
import threading

import chess
import chess.syzygy
import pytest

from benchmarks.endings import WON, perfect_move, random_position
from engine.core import EngineCore
from engine.driver.conversion import position_of
from engine.driver.limits import Limits
from engine.driver.report import Listener
from engine.measuring.bench import run_bench
from engine.player.outcome import ending_of
from engine.search.scores import EXACT
from tests.clients import PATIENCE, environment
from tests.positions import KIWIPETE, game_positions, scattered
from tests.tablebases import write_random_table

BENCH_SIGNATURE = 758793


def test_the_bench_signature_twice():
    engine = EngineCore()
    assert [sum(x.nodes for x in run_bench(engine)) for _ in range(2)] == [BENCH_SIGNATURE] * 2


CHECKED_RUN = """
import sys
from engine.measuring.bench import run_bench
from engine.core import EngineCore
from engine.measuring.perft_counter import PerftCounter
from engine.driver.limits import Limits
from engine.driver.tablebases import Tablebases
from tests.positions import *
from tuning.datagen import rules

engine = EngineCore()
print(sum(report.nodes for report in run_bench(engine)))
engine.set_threads(2)
for board in [*game_positions(8), *freakish_positions(150), chess.Board(MOST_MOVES)]:
    engine.search(board, Limits(nodes=6000, lines=1 + board.ply() % 3))
    engine.trace(board)
    PerftCounter(hash_megabytes=1).total(board, 3)
engine.search(chess.Board("k7/8/8/p1p1p1p1/P1P1P1P1/8/8/K7 w - - 0 1"), Limits(depth=120, nodes=10**6))
engine.play_itself(chess.Board(), 500, 1000, rules.adjudicator())
engine.set_tablebases(Tablebases(sys.argv[1]))
rng = random.Random(1)
for symbols in ["KPPPkpp", "KPPPkppn", "KNNkq", "KRNkbn", "KRNkbnp", "KQQQQkp"] * 5:
    engine.search(scattered(rng, symbols), Limits(nodes=20_000, lines=2, mate=60))
"""


def test_a_bounds_checked_build_for_a_plain_processor_is_clean_and_has_the_same_signature(tmp_path):
    for name in ("KPPPvKPP", "KNNvK", "KRNvKBN"):
        write_random_table(tmp_path, name, random.Random(1))
    plain = {"PLUMBLINE_CPU": "generic"}
    done = subprocess.run(
        [sys.executable, "-P", "-c", CHECKED_RUN, tmp_path],
        env=environment(PLUMBLINE_CHECKED=1, **plain),
        capture_output=True,
        text=True,
        timeout=2 * PATIENCE,
    )
    assert (done.stderr, done.stdout.strip()) == ("", str(BENCH_SIGNATURE))


class LineChecker(Listener):
    def __init__(self, board):
        self.board, self.mates, self.last = board, 0, None

    def report(self, report):
        self.last = report
        assert len({line.moves[0] for line in report.lines}) == len(report.lines)
        for line in report.lines:
            board = self.board.copy()
            for number, move in enumerate(line.moves):
                assert board.is_legal(move) and not (number and ending_of(board))
                board.push(move)
            if line.mate is not None and line.bound == EXACT:
                self.mates += 1
                assert board.is_checkmate() and len(line.moves) == 2 * abs(line.mate) - (
                    line.mate > 0
                )


@pytest.mark.parametrize(("threads", "lines"), [(1, 1), (1, 3), (4, 1)])
def test_lines_are_legal_and_complete_and_end_with_the_game(engine, threads, lines):
    engine.set_threads(threads)
    mates = 0
    for board in game_positions(12):
        checker = LineChecker(board)
        report = engine.search(board, Limits(nodes=8000, lines=lines), listener=checker)
        assert report.move == checker.last.move
        mates += checker.mates
    assert mates > 20


def test_a_node_limit_is_kept(engine):
    for limit in range(5000, 30_000, 499):
        assert engine.search(chess.Board(KIWIPETE), Limits(nodes=limit)).nodes == limit


def test_a_zugzwang_that_passing_hides_is_seen_at_depth(engine):
    """The sacrifice works only because White, a piece up, then has to move."""
    board = chess.Board("8/8/1p1r1k2/p1pPN1p1/P3KnP1/1P6/8/3R4 b - - 0 1")
    engine.new_game()
    assert board.san(engine.search(board, Limits(nodes=2_000_000)).best.moves[0]) == "Nxd5"


def test_a_new_game_forgets_what_every_thread_has_learnt():
    board, limits, engine = chess.Board(KIWIPETE), Limits(depth=11), EngineCore()
    fresh = engine.search(board, limits)
    engine.set_threads(3)
    engine.search(board, Limits(nodes=200_000))
    engine.set_threads(1)
    engine.new_game()
    again = engine.search(board, limits)
    assert (again.nodes, again.best.score) == (fresh.nodes, fresh.best.score)


def test_the_most_threads_give_a_legal_move(engine):
    engine.set_threads(256)
    assert engine.search(board := chess.Board(KIWIPETE), Limits(depth=5)).move in board.legal_moves


def test_threads_last_between_searches_and_end_with_the_engine():
    engine, before = EngineCore(hash_megabytes=1), set(threading.enumerate())
    engine.set_threads(2)
    engine.search(chess.Board(), Limits(move_time=0.2))
    started = set(threading.enumerate()) - before
    engine.search(chess.Board(), Limits(move_time=0.2))
    assert started and all(x.is_alive() for x in started)
    assert len(set(threading.enumerate()) - before) <= 3
    del engine
    gc.collect()
    for thread in started:
        thread.join(PATIENCE)
        assert not thread.is_alive()


def test_a_threefold_is_taken_when_lost_and_contempt_prices_it(engine):
    board = chess.Board("6k1/8/8/8/8/2q5/r7/6KN w - - 0 1")
    for move in "h1g3 g8h8 g3h1 h8g8 h1g3 g8h8 g3h1 h8g8".split():
        board.push_uci(move)
    for contempt in (0, 30):
        engine.set_contempt(contempt)
        best = engine.search(board, Limits(depth=8)).best
        assert ([move.uci() for move in best.moves], best.score) == (["h1g3"], -contempt)


def repeats(board, move):
    board.push(move)
    is_repeated = board.is_repetition(2)
    board.pop()
    return is_repeated


def test_a_repetition_one_move_away_is_seen_as_python_chess_sees_it(probes):
    rng, returns = random.Random(5), 0
    for board in game_positions(6):
        for _ in range(5):
            later = board.copy(stack=False)
            for _ in range(3):
                quiet = [x for x in later.legal_moves if not later.is_irreversible(x)]
                same_piece = [x for x in quiet if not board.piece_at(x.from_square)]
                later.push(rng.choice(same_piece or quiet or [chess.Move.null()]))
            if all(later.move_stack):
                wanted = any(repeats(later, move) for move in list(later.legal_moves))
                returns += wanted
                assert probes.one_move_from(position_of(later), position_of(board)) == wanted
    assert returns > 5


def test_mate_beats_the_fifty_move_rule_and_a_drawn_root_is_searched(engine):
    for clock in (99, 140):
        board = chess.Board(f"6k1/5ppp/8/8/8/8/8/R3K3 w - - {clock} 120")
        assert engine.search(board, Limits(depth=5)).best.mate == 1
    assert engine.search(chess.Board("k7/8/8/8/8/8/8/K7 w - - 0 1"), Limits(depth=5)).move


@pytest.mark.parametrize("pieces", ["KQk", "KRk", "KBBk", "KBNk"])
def test_a_bare_king_is_mated(engine, pieces):
    rng = random.Random(pieces)
    while True:
        board = scattered(rng, pieces)
        if board.turn == chess.WHITE and engine.search(board, Limits(depth=6)).best.score > 1000:
            break
    while not ending_of(board):
        board.push(engine.search(board, Limits(nodes=60_000)).move)
    assert board.is_checkmate()


def test_bishop_and_knight_mate_against_the_longest_defence(engine, public_data):
    rng = random.Random(1)
    with chess.syzygy.open_tablebase(public_data / "syzygy") as tables:
        for _ in range(3):
            board = random_position(rng, "KBN", WON, tables)
            while not ending_of(board):
                if board.turn == chess.WHITE:
                    board.push(engine.search(board, Limits(nodes=100_000)).move)
                else:
                    board.push(perfect_move(rng, board, tables))
            assert board.is_checkmate()
