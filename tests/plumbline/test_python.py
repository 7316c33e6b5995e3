"""`import plumbline`."""

import doctest
import io
import pickle
import random
import subprocess
import sys
import threading
from xml.etree import ElementTree

import chess
import chess.pgn
import chess.variant
import pytest

import plumbline
from engine.weights import load_weights
from plumbline.explain.explainer import Explainer
from tests.clients import ROOT, environment
from tests.positions import KIWIPETE, MATE_IN_ONE, freakish_positions, game_positions


@pytest.fixture(scope="module")
def player():
    return plumbline.Engine(hash_megabytes=2)


def python(*arguments, cwd=None, **changes):
    return subprocess.run(
        [sys.executable, *arguments],
        cwd=cwd,
        env=environment(**changes),
        capture_output=True,
        text=True,
    )


def test_the_manuals_examples():
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8").replace("```", "")
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(page, {}, "", "", 0))
    assert results.failed == 0 and results.attempted > 10


@pytest.mark.parametrize(
    ("error", "arguments"),
    [
        (ValueError, {"hash_megabytes": 0}),
        (ValueError, {"threads": -1}),
        (TypeError, {"threads": 1.5}),
        (TypeError, {"hash_megabytes": True}),
        (TypeError, {"weights": 3}),
        (ValueError, {"options": {"Hash": 0}}),
        (ValueError, {"options": {"nonesuch": 1}}),
        (plumbline.PlumblineError, {"weights": "no such file"}),
        (plumbline.PlumblineError, {"syzygy": "no such folder"}),
    ],
)
def test_an_engine_checks_its_arguments(error, arguments):
    with pytest.raises(error):
        plumbline.Engine(**arguments)


def test_calls_check_their_arguments(player):
    limits = [{}, {"depth": 0}, {"time": float("nan")}, {"nodes": -1}, {"depth": 1, "lines": 0}]
    for named in [*limits, {"depth": 1, "moves": [chess.Move.from_uci("e2e5")]}]:
        with pytest.raises(ValueError):
            player.search(chess.Board(), **named)
    calls = (lambda x: player.search(x, depth=1), player.evaluate, lambda x: plumbline.perft(x, 1))
    for call in (*calls, lambda x: player.evaluate_many([x])):
        with pytest.raises(TypeError):
            call(KIWIPETE)
        for board in (chess.Board(None), chess.variant.AtomicBoard()):
            with pytest.raises(ValueError):
                call(board)


def test_evaluate_many_agrees_with_evaluate(player):
    boards = [*game_positions(6, every=2), *freakish_positions(100)]
    boards += [
        chess.Board(f"r3k3/8/8/3pP3/8/8/8/4K2R w KQkq {x} 200 9") for x in ("d6", "f6", "d3")
    ]
    assert player.evaluate_many(boards * 9) == [player.evaluate(x) for x in boards] * 9
    assert player.evaluate_many([]) == []


def test_evaluate_many_refuses_exactly_what_evaluate_does(player):
    rng, refused = random.Random(1), 0
    for _ in range(400):
        board = chess.Board(None)
        for symbol in "Kk" + "".join(rng.choices("KQRBNPPqrbnpp", k=rng.randrange(4))):
            board.set_piece_at(rng.randrange(64), chess.Piece.from_symbol(symbol))
        board.turn = rng.random() < 0.5
        try:
            alone = player.evaluate(board)
        except ValueError:
            refused += 1
            with pytest.raises(ValueError, match="index 1"):
                player.evaluate_many([chess.Board(), board])
        else:
            assert player.evaluate_many([board]) == [alone]
    assert 50 < refused < 350


def test_the_board_is_searched_as_it_stands_whatever_its_history(player):
    teleported, flipped = chess.Board(), chess.Board()
    teleported.push(chess.Move.from_uci("d1d5"))
    flipped.push_san("Nf3")
    flipped.turn = chess.WHITE
    for board in (teleported, flipped):
        before = board.copy()
        assert player.search(board, depth=3).move in board.legal_moves
        assert (board, board.move_stack) == (before, before.move_stack)


def test_history_counts_for_repetition_and_a_finished_game_has_no_move(player):
    board = chess.Board("6nk/8/8/8/8/8/q7/6NK w - - 0 1")
    for move in ("Nf3 Nf6 Ng1 Ng8 " * 2).split():
        board.push_san(move)
    assert player.search(board, depth=4).score.white().score() == 0
    (mated := chess.Board(MATE_IN_ONE)).push_san("Ra8")
    result = player.search(mated, depth=1)
    assert result.move is None and result.score.white() > chess.engine.Mate(1)


def test_divide_agrees_with_python_chess():
    for board in [chess.Board(KIWIPETE), *game_positions(2, every=30)]:
        expected = {}
        for move in board.legal_moves:
            board.push(move)
            expected[move] = board.legal_moves.count()
            board.pop()
        assert plumbline.divide(board, 2, threads=2) == expected
    with pytest.raises(ValueError):
        plumbline.divide(chess.Board(), 0)


@pytest.mark.parametrize("limit", [{"depth": 7, "lines": 2}, {"nodes": 7000}, {"mate": 1}])
def test_an_analysis_yields_each_depth_and_ends_as_a_search_does(player, limit):
    board = chess.Board(KIWIPETE)
    player.new_game()
    results = list(analysis := player.analysis(board, **limit))
    assert [x.depth for x in results[:-1]] == list(range(1, len(results)))
    player.new_game()
    assert results[-1].lines == analysis.stop().lines == player.search(board, **limit).lines
    assert list(analysis) == []


def test_an_endless_analysis_can_be_stopped_in_every_way(player):
    board = chess.Board(KIWIPETE)
    analysis = player.analysis(board)
    threading.Timer(0.05, analysis.stop).start()
    assert list(analysis)[-1].move in board.legal_moves
    assert player.analysis(board).stop().move in board.legal_moves
    analysis = player.analysis(board)
    assert player.search(board, depth=2).depth == 2 and list(analysis)
    for _ in player.analysis(board):
        break
    other = threading.Thread(target=player.new_game, daemon=True)
    other.start()
    other.join(30)
    assert not other.is_alive()
    left_running = "import chess, plumbline; next(a := plumbline.Engine().analysis(chess.Board()))"
    done = python("-c", left_running)
    assert (done.returncode, done.stderr) == (0, "")


def test_evaluating_does_not_end_an_analysis(player):
    board = chess.Board(KIWIPETE)
    static = player.evaluate(board)
    with player.analysis(board) as analysis:
        for depth in range(1, 11):
            assert next(analysis).depth == depth and player.evaluate(board) == static


def test_features_times_weights_is_the_score(player):
    boards = game_positions(40, every=1)
    boards += freakish_positions(10_000 - len(boards))
    for start in range(0, len(boards), 1000):
        batch = boards[start : start + 1000]
        matrix = player.features_many(batch)
        assert matrix.has_canonical_format and matrix.indices.dtype == "int32"
        products = (matrix @ player.weights.vector).clip(-20000, 20000)
        scores = [x.white().score() for x in player.evaluate_many(batch)]
        assert abs(products - scores).max() < 0.51


def test_features_are_named_and_can_be_chosen_by_term(player):
    weights = player.weights
    for board in game_positions(2, every=40):
        features, row = player.features(board), player.features_many([board])
        assert list(map(weights.column, features)) == list(row.indices)
        assert list(features.values()) == pytest.approx(row.data)
        mirrored = player.features(board.mirror())
        assert {name: -value for name, value in mirrored.items()} == features
        chosen = {x: y for x, y in features.items() if x.startswith(("mobility[", "own_pair["))}
        assert player.features(board, terms=["mobility", "own_pair"]) == chosen
    textbook = plumbline.Engine(weights="material").weights
    assert textbook["material[pawn] early/middlegame"] == 100 and "material" not in textbook
    assert player.features_many([]).shape == (0, len(weights))
    with pytest.raises(ValueError, match="no term 'speed'"):
        player.features(chess.Board(), terms=["speed"])


HOST = """
import gc, logging, os, signal, sys, threading, warnings, chess, chess.engine
def state():
    threading.stack_size(stack := threading.stack_size())
    handlers = [signal.getsignal(x) for x in (signal.SIGINT, signal.SIGTERM)]
    return (stack, handlers, gc.isenabled(), gc.get_freeze_count(), dict(os.environ), list(sys.path),
        sys.getrecursionlimit(), sys.getswitchinterval(), list(logging.root.handlers), list(warnings.filters))
before = state()
import plumbline
plumbline.Engine(threads=2).search(chess.Board(), depth=3), plumbline.perft(chess.Board(), 2)
assert state() == before, [pair for pair in zip(state(), before) if pair[0] != pair[1]]
assert not {"numba", "typer"} & sys.modules.keys()
"""


def test_the_host_process_is_left_as_it_was():
    done = python("-c", HOST)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_users_own_engine_module_stops_the_import_but_not_the_command(tmp_path):
    (tmp_path / "engine.py").write_text("raise SystemExit('the wrong engine')")
    path = {"PYTHONPATH": f"{tmp_path}{';' if sys.platform == 'win32' else ':'}{ROOT}"}
    match = ["match", "self", "self", "--nodes", "9", "--games", "2", "--concurrency", "1"]
    assert "Games: 2" in python("-m", "plumbline", *match, cwd=tmp_path, **path).stdout
    said = python("-c", "from plumbline import Engine", cwd=tmp_path).stderr.splitlines()[-1]
    assert said.startswith("ImportError") and "engine.py hides Plumbline's own package" in said


def test_an_explanation_settles_as_the_command_does_and_draws_itself():
    fen = "rnb1kbnr/ppp1pppp/8/3q4/4P3/8/PPP2PPP/RNBQKBNR w KQkq - 0 3"
    engine, board = plumbline.Engine(), chess.Board(fen)
    found, told = engine.explain(board), Explainer(load_weights()).explain(board)
    assert found.board == board and found.score.white() == engine.evaluate(board).white()
    assert found.settled.board == told.board != board and found.line == list(told.line)
    assert [(x.text, x.cp) for x in found.settled.reasons] == [x[:2] for x in told.reasons]
    assert pickle.loads(pickle.dumps(engine.explain(board))).remark == told.remark
    moves = [board.parse_san(x) for x in ("a3", "exd5")]
    for result in (found, found.settled, engine.compare(board, *moves, depth=4)):
        assert ElementTree.fromstring(result._repr_svg_()).tag.endswith("svg")
    with pytest.raises(ValueError, match="must differ"):
        engine.compare(board, moves[0], moves[0])


def test_a_review_agrees_with_its_json_and_leaves_the_game_alone():
    engine, text = plumbline.Engine(), "1. e4 { mine } 1... e5 2. Ba6 bxa6 *"
    game = chess.pgn.read_game(io.StringIO(text))
    review = engine.review(game, depth=5)
    assert str(game).endswith(text) and "mine" in review.pgn and "Blunder: loses" in review.pgn
    assert [(x.san, x.cause) for x in review.errors] == [("Ba6", "hanging_piece")]
    assert [x.score.white().score() for x in review.moves] == [
        x["score"] for x in review.json["moves"]
    ]
    assert review.accuracy[chess.WHITE] < review.accuracy[chess.BLACK]
    assert engine.review(chess.Board(), depth=1).moves == []
    game.end().add_variation(chess.Move.from_uci("a1a8"))
    for bad in (game, chess.pgn.read_game(io.StringIO("1. e4 e5 2. Ke3 *"))):
        with pytest.raises(ValueError, match=r"not legal|not read whole"):
            engine.review(bad, depth=1)


def test_a_capture_on_an_impossible_en_passant_square_is_refused(player):
    board = chess.Board("4k3/3p4/8/3pP3/8/8/7P/4K3 w - d6 0 1")
    with pytest.raises(ValueError, match="e5d6 is not legal"):
        player.search(board, depth=1, moves=[chess.Move.from_uci("e5d6")])


def test_castling_may_be_given_as_king_takes_rook():
    board = chess.Board("r3k2r/pppq1ppp/8/8/8/8/PPPQ1PPP/R3K2R w KQkq - 0 1")
    onto_rook, usual = map(chess.Move.from_uci, ("e1h1", "e1g1"))
    level = plumbline.Engine(options={"Skill Level": 5})
    assert level.search(board, depth=3, moves=[onto_rook]).move == usual
    with pytest.raises(ValueError):
        level.compare(board, onto_rook, usual)
