import os
import random
import shutil

import chess
import chess.syzygy
import pytest

from engine.driver.limits import Limits
from engine.driver.tablebases import Tablebases
from engine.player.outcome import ending_of
from engine.search.deepening import advance
from tests.notebook import Notebook
from tests.positions import scattered
from tests.tablebases import write_constant_table

ROOK_TAKES_KNIGHT = "8/8/8/4k3/8/8/1n6/KR6 w - - 0 1"
ROOK_ALONE = "8/8/8/4k3/8/8/8/KR6 w - - 0 1"


def made_up(folder, **results):
    for name, wdl in results.items():
        write_constant_table(folder, name, wdl, random.Random(1))
    return Tablebases(str(folder))


def search(engine, fen, **limits):
    return engine.search(chess.Board(fen), Limits(**limits))


@pytest.fixture(scope="module")
def real(public_data):
    return Tablebases(str(public_data / "syzygy"))


@pytest.fixture(scope="module")
def oracle(public_data):
    with chess.syzygy.open_tablebase(public_data / "syzygy") as tables:
        yield tables


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("wdl", "rule", "score"),
    [(2, True, 19999), (1, False, 19999), (1, True, None), (0, True, None)],
)
def test_the_search_believes_the_tables(engine, tmp_path, threads, wdl, rule, score):
    engine.set_threads(threads)
    engine.set_tablebase_use(tables=made_up(tmp_path, KRvK=wdl, KNvK=0), fifty_move_rule=rule)
    report = search(engine, ROOK_TAKES_KNIGHT, depth=7)
    assert report.tbhits > 0 and report.best.mate is None
    assert report.best.score == score if score else abs(report.best.score) < 1000


def test_a_loss_is_seen_and_a_mate_is_better_than_a_tablebase_win(engine, tmp_path):
    engine.set_tablebases(made_up(tmp_path, KRvK=2, KNvK=0))
    for depth in (1, 6):
        assert search(engine, "1n5k/8/6K1/8/8/8/8/1R6 w - - 0 1", depth=depth).best.mate == 1
    assert search(engine, "7k/8/5K2/8/8/8/n7/R7 w - - 0 1", depth=20).best.mate == 3
    assert search(engine, "n7/8/2K5/8/8/7k/8/R7 b - - 0 1", depth=8).best.score < -19900


def test_the_limit_and_the_depth_ration_the_probes(engine, tmp_path):
    plain = search(engine, ROOK_TAKES_KNIGHT, depth=7)
    engine.set_tablebases(made_up(tmp_path, KRvK=0, KNvK=0))
    hits = []
    for use in ({}, {"least_depth": 4}, {"least_depth": 100}, {"least_depth": 1, "piece_limit": 2}):
        engine.set_tablebase_use(**use)
        engine.new_game()
        hits.append((report := search(engine, ROOK_TAKES_KNIGHT, depth=7)).tbhits)
    assert hits[0] > hits[1] > hits[2] == hits[3] == plain.tbhits == 0
    assert (report.nodes, report.lines) == (plain.nodes, plain.lines)


def test_what_was_searched_without_the_tables_does_not_outrank_them(engine, tmp_path):
    engine.set_tablebases(made_up(tmp_path, KRvK=2, KNvK=0))
    engine.search(chess.Board(ROOK_TAKES_KNIGHT), Limits(depth=9), unaided=True)
    assert search(engine, ROOK_TAKES_KNIGHT, depth=3).best.score == 19999


def test_castling_rights_keep_a_position_out_of_the_tables(engine, tmp_path):
    engine.set_tablebases(made_up(tmp_path, KRvK=0))
    assert search(engine, "4k3/8/8/8/8/8/8/R3K3 w - - 0 1", depth=3).best.score == 0
    assert search(engine, "4k3/8/8/8/8/8/8/R3K3 w Q - 0 1", depth=3).best.score > 300


def test_wdl_files_alone_rank_the_root(engine, tmp_path):
    engine.set_tablebases(made_up(tmp_path, KRvK=2))
    board, notebook = chess.Board("8/8/8/8/2k5/8/8/KR6 w - - 0 1"), Notebook()
    lines = engine.search(board, Limits(depth=3, lines=99), listener=notebook).lines
    drawing = {"b1b3", "b1b4", "b1b5"}
    assert [x.score for x in lines] == [20000] * (board.legal_moves.count() - 3) + [0] * 3
    assert {x.moves[0].uci() for x in lines[-3:]} == drawing and not notebook.remarks
    assert search(engine, ROOK_ALONE.replace("0 1", "96 1"), depth=8).best.score == 0


def test_missing_and_damaged_tables_are_reported_and_play_goes_on(engine, tmp_path):
    made_up(tmp_path, KRvK=2)
    (tmp_path / "KRvK.rtbz").write_bytes(b"\1" * 80)
    engine.set_tablebases(tables := Tablebases(f"{tmp_path / 'nowhere'};{tmp_path}"))
    assert "nowhere" in tables.complaints[0]
    for fen, cause, hits in (
        (ROOK_ALONE, "damaged", True),
        (ROOK_ALONE.replace("R", "Q"), "missing", False),
    ):
        report = engine.search(chess.Board(fen), Limits(depth=3), listener=(notebook := Notebook()))
        assert report.move and bool(report.tbhits) == hits and cause in notebook.remarks[0]


@pytest.mark.skipif(os.name == "nt", reason="a mapped file cannot be cut short")
def test_a_file_cut_short_between_searches_is_dropped(engine, tmp_path):
    engine.set_tablebases(made_up(tmp_path, KRvK=2))
    assert search(engine, ROOK_ALONE, depth=3).tbhits
    (tmp_path / "KRvK.rtbw").write_bytes(b"")
    report = engine.search(
        chess.Board(ROOK_ALONE), Limits(depth=3), listener=(notebook := Notebook())
    )
    assert report.tbhits == 0 and "KRvK.rtbw" in notebook.remarks[0]


def test_tablebases_keep_the_result_and_convert_with_no_search_to_speak_of(engine, real, oracle):
    engine.set_tablebases(real)
    rng, wins = random.Random(2), 0
    for pieces in ["KBNk", "KQkr", "KRkp", "KPkp", "KRkb", "KPk"] * 2:
        board = scattered(rng, pieces)
        white = oracle.probe_wdl(board) * (1 if board.turn else -1)
        while not ending_of(board) and (white or board.ply() < 6):
            report = engine.search(board, Limits(depth=1))
            board.push(report.move)
            assert report.tbhits and oracle.probe_wdl(board) * (1 if board.turn else -1) == white
        assert board.is_checkmate() == bool(white)
        wins += bool(white)
    assert wins >= 4


def test_every_line_is_shown_in_order_with_its_true_result(engine, real, oracle):
    engine.set_tablebases(real)
    rng, mixed = random.Random(3), 0
    for pieces in ["KPkr", "KQkr", "KPkp", "KRkb"] * 3:
        board, results = scattered(rng, pieces), []
        for line in engine.search(board, Limits(depth=4, lines=99)).lines:
            board.push(line.moves[0])
            results.append(-oracle.probe_wdl(board) // 2)
            board.pop()
            assert line.score == 20000 * results[-1] or line.mate * results[-1] > 0
        assert (
            results == sorted(results, reverse=True) and len(results) == board.legal_moves.count()
        )
        mixed += len(set(results)) > 1
    assert mixed > 3


def test_the_fifty_move_rule_can_spoil_a_tablebase_win(engine, real):
    for rule, score in ((True, 0), (False, 20000)):
        engine.set_tablebase_use(tables=real, fifty_move_rule=rule)
        assert search(engine, "8/8/8/4k3/8/8/8/KBN5 w - - 80 1", depth=3).best.score == score


@pytest.mark.parametrize(("clock", "score"), [(46, -20000), (47, 0)])
def test_the_slowest_loss_is_played_and_is_a_draw_if_the_rule_saves_it(engine, real, clock, score):
    """Mate takes 54 plies, which the table rounds to 53."""
    engine.set_tablebases(real)
    board = chess.Board(f"8/2K5/4B3/3N4/8/8/4k3/8 b - - {clock} 80")
    assert real.result(board) == (None if clock == 47 else -1)
    assert engine.search(board, Limits(depth=2)).best.score == score
    while not board.is_checkmate() and board.halfmove_clock < 100:
        board.push(engine.search(board, Limits(depth=1)).move)
    assert board.is_checkmate() == bool(score)


def test_the_search_reaches_real_tables_from_outside(engine, public_data, tmp_path):
    for path in (public_data / "syzygy").glob("*.rtbw"):
        shutil.copy(path, tmp_path)
    engine.set_tablebases(Tablebases(str(tmp_path)))
    drawn = search(engine, "8/8/8/6K1/7Q/8/p6p/1k6 w - - 0 1", nodes=300_000)
    assert drawn.tbhits and abs(drawn.best.score) < 100
    assert search(engine, "8/8/8/3k4/8/2p5/1R3p2/5K2 w - - 0 1", nodes=100_000).best.score > 19900


def test_a_tablebase_draw_holds_when_the_node_is_visited_again(engine, real):
    engine.set_tablebases(real)
    board = chess.Board("8/8/8/3k4/8/2n5/P7/4K2R b")
    engine.search(board, Limits(depth=1, root_moves=(board.parse_san("Nxa2"),)))
    progress, scores = engine._leader.progress, []
    engine._shared.stop = False
    for _ in range(3):  # This null window makes the draw a fail low at an expected cut node.
        progress.depth, progress.window_is_open, progress.fail_highs = 4, True, 0
        progress.alpha, progress.beta = -6, -5
        advance(engine._leader)
        scores.append(progress.score)
    assert scores == [0, 0, 0]
