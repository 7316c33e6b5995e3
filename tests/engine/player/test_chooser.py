import random
import struct

import chess
import chess.polyglot
import chess.syzygy
import pytest

from engine.core import TOKEN_DEPTH
from engine.driver.limits import Control, Limits
from engine.driver.tablebases import Tablebases
from engine.errors import PlumblineError
from engine.player import swindle
from engine.player.book import Book
from engine.player.chooser import Chooser, Style
from engine.weights.wdl import shipped_model
from tests.notebook import Notebook
from tests.positions import scattered
from tests.tablebases import write_constant_table


def choose(engine, board, limits, seed=0, notebook=None, **style):
    notebook = notebook or Notebook()
    report = Chooser(engine, random.Random(seed)).choose(
        board, limits, Style(**style), Control(), notebook
    )
    assert notebook.last.move == report.move
    return report


def test_book_moves_follow_their_weights_and_are_not_used_for_analysis(engine, tmp_path):
    board, key = chess.Board(), chess.polyglot.zobrist_hash(chess.Board())
    entries = [
        (chess.A2 << 6 | chess.A3, 3),
        (chess.H2 << 6 | chess.H4, 1),
        (chess.B2 << 6 | chess.B3, 0),
    ]
    (path := tmp_path / "my book.bin").write_bytes(
        b"".join(struct.pack(">QHHI", key, *x, 0) for x in entries)
    )
    book = Book(path)
    played = [
        choose(engine, board, Limits(clock=60), seed, book=book).move.uci() for seed in range(60)
    ]
    assert set(played) == {"a2a3", "h2h4"} and played.count("a2a3") > 35
    assert choose(engine, board, Limits(move_time=60), book=book).move.uci() in played
    some = tuple(map(board.parse_san, ["a3", "e4"]))
    for limits, analysing in [
        (Limits(soft_nodes=9000), False),
        (Limits(depth=7), False),
        (Limits(nodes=9000), False),
        (Limits(move_time=60, depth=7), False),
        (Limits(move_time=60, soft_nodes=9000, root_moves=some), False),
        (Limits(clock=600, depth=7, lines=3), False),
        (Limits(move_time=60, soft_nodes=9000), True),
    ]:
        report = choose(engine, board, limits, book=book, analysing=analysing)
        assert report.move.uci() not in played and len(report.lines) == limits.lines
        assert report.best.depth > TOKEN_DEPTH
    for damaged in (b"", path.read_bytes()[:-1], random.Random(1).randbytes(1600)):
        (tmp_path / "damaged").write_bytes(damaged)
        with pytest.raises(PlumblineError, match="not a Polyglot book"):
            Book(tmp_path / "damaged")


def test_a_damaged_book_leaves_the_tablebases_in_use(engine, tmp_path):
    class Damaged:
        def choose(self, *_):
            raise PlumblineError("the opening book has a damaged entry")

    write_constant_table(tmp_path, "KRvK", 2, random.Random(1))
    engine.set_tablebases(Tablebases(str(tmp_path)))
    board, notebook = chess.Board("8/8/8/4k3/8/8/8/KR6 w - - 0 1"), Notebook()
    report = choose(engine, board, Limits(clock=60, depth=3), notebook=notebook, book=Damaged())
    assert report.best.score == 20000 and "damaged" in notebook.remarks[0]
    assert choose(engine, board, Limits(depth=3), elo=1800).tbhits == 0


def test_analysis_does_not_help_the_next_move_of_a_level(engine):
    fine_70, style = chess.Board("8/k7/3p4/p2P1p2/P2P1P2/8/8/K7 w"), Style(elo=3200)
    alone = choose(engine, fine_70, Limits(clock=60), elo=3200)
    chooser = Chooser(engine, random.Random(0))
    chooser.choose(fine_70, Limits(depth=30), style._replace(analysing=True), Control(), Notebook())
    assert (
        chooser.choose(fine_70, Limits(clock=60), style, Control(), Notebook()).best == alone.best
    )


def test_contempt_stays_on_the_engines_side_in_a_search_of_the_replies(engine):
    fifty_moves_next = chess.Board("8/8/8/4k3/8/8/8/KR6 b - - 99 80")
    engine.set_contempt(30)
    with engine.searching_for_opponent():
        assert engine.search(fifty_moves_next, Limits(depth=3)).best.score == 30
    engine.new_game()
    assert engine.search(fifty_moves_next, Limits(depth=3)).best.score == -30


def test_a_swindle_prefers_the_move_with_a_tempting_losing_reply():
    solid = swindle._ChanceNode([(1.0, 0.2)])
    trap = swindle._ChanceNode([(0.6, 0.1), (0.4, 0.9)])
    assert [swindle.minimax(x, 1) for x in (solid, trap)] == pytest.approx([0.2, 0.42])


@pytest.mark.parametrize("limits", [Limits(nodes=20_000), Limits(nodes=1), Limits(depth=6)])
def test_swindles_are_tried_only_when_lost_and_keep_to_their_nodes(engine, limits):
    rng, differed = random.Random(3), 0
    for _ in range(12):
        board = scattered(rng, "KRNPPPPkqrnpppp")
        engine.new_game()
        plain = choose(engine, board, limits)
        engine.new_game()
        report = choose(engine, board, limits, swindles=True, opponent_rating=1400)
        assert report.move in board.legal_moves
        assert report.nodes < 3000 + (limits.nodes or plain.nodes) * (1.2 + swindle.EXTRA_SHARE)
        assert report.move == plain.move or plain.best.score < 0
        differed += report.move != plain.move
    assert differed or limits.nodes != 20_000


def test_a_swindle_keeps_to_the_moves_allowed_and_to_a_stop(engine):
    board = chess.Board("r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNB1KB1R w KQkq - 0 3")
    allowed = tuple(map(board.parse_san, ["a3", "h3"]))
    for limits in (Limits(clock=4), Limits(move_time=0.05), Limits(clock=0.001, overhead=0.01)):
        limits = limits._replace(root_moves=allowed)
        assert choose(engine, board, limits, swindles=True).move in allowed
    (control := Control()).stop()
    report = Chooser(engine).choose(
        board, Limits(clock=1e6), Style(swindles=True), control, Notebook()
    )
    assert report.move in board.legal_moves and report.nodes < 20_000


def test_swindles_differ_from_best_play_but_keep_a_draw(engine, public_data):
    oracle, rng, differed = (
        chess.syzygy.open_tablebase(str(public_data / "syzygy")),
        random.Random(5),
        0,
    )
    boards = [scattered(rng, pieces) for pieces in ["KRkr", "KPk", "KQkq"] * 12]
    for board in (board for board in boards if oracle.probe_wdl(board) == 0):
        plain = choose(engine, board, Limits(nodes=40_000))
        report = choose(engine, board, Limits(nodes=40_000), swindles=True)
        assert report.nodes < 40_000 * (1.1 + swindle.EXTRA_SHARE)
        differed += report.move != plain.move
        board.push(report.move)
        assert oracle.probe_wdl(board) == 0, board.fen()
    assert differed


@pytest.mark.parametrize("phase", [0, 0.5, 1])
def test_chances_sum_to_one_and_rise_with_the_score(phase):
    rows = [shipped_model().permille(score, phase) for score in range(-32000, 32001, 25)]
    assert all(sum(row) == 1000 and min(row) >= 0 for row in rows)
    assert rows == sorted(rows, key=lambda row: (row[0], -row[2])) and rows[0] == rows[-1][
        ::-1
    ] == (0, 0, 1000)
