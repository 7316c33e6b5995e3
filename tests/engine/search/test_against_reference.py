import random

import chess
import pytest

from engine.board.moves import MoveList
from engine.core import EngineCore
from engine.driver.conversion import encode, load_game
from engine.driver.limits import Limits
from engine.reference.chess_state import ChessState
from engine.reference.minimax import alphabeta, minimax
from engine.search.game import begin_search
from engine.search.parameters import PARAMETERS
from engine.search.scores import MATE_THRESHOLD
from engine.weights import material_only
from tests.positions import MATE_IN_ONE, game_positions, scattered

SWITCHES = [name for name, x in PARAMETERS.items() if x.high == 1]
INEXACT = [name for name in SWITCHES if not PARAMETERS[name].exact]


def exact_engine(weights=None, **parameters):
    engine = EngineCore(weights, hash_megabytes=1)
    for name, value in (dict.fromkeys(INEXACT, 0) | parameters).items():
        engine.set_parameter(name, value)
    return engine


def small_positions(count):
    rng = random.Random(7)
    for _ in range(count):
        board = scattered(rng, ["K", "k", *rng.choices("PPpprRNnBbQq", k=rng.randint(1, 5))])
        board.halfmove_clock = rng.choice([0, 0, 97])
        yield board


def reference_value(engine, board, depth, search=alphabeta, quiescence=True):
    return search(ChessState.at_root(board, engine.evaluate), depth, quiescence=quiescence)


def score_at(engine, board, depth):
    return engine.search(board, Limits(depth=depth)).best.score


@pytest.mark.parametrize("quiescence", [0, 1])
def test_the_compiled_search_returns_the_minimax_value(quiescence):
    engine = exact_engine(quiescence=quiescence, aspiration_depth=2)
    late = [board for board in game_positions(6, every=11) if board.occupied.bit_count() < 9]
    cases = [(board, 2, minimax) for board in small_positions(15)]
    cases += [(board, 4, alphabeta) for board in [*small_positions(20), *late[:10]]]
    cases.append((chess.Board("8/8/8/3k4/8/3P4/2P5/3K4 w - - 0 1"), 6, alphabeta))
    for board, depth, search in cases:
        wanted = reference_value(engine, board, depth, search, bool(quiescence))
        assert score_at(engine, board, depth) == wanted, board.fen()


def test_both_searches_see_a_perpetual_check_at_the_same_depth():
    engine, board = exact_engine(quiescence=0), chess.Board("7k/6p1/8/7Q/8/q7/r7/6K1 b - - 0 1")
    wanted = [reference_value(engine, board, depth, quiescence=False) for depth in (5, 6)]
    assert [score_at(engine, board, depth) for depth in (5, 6)] == wanted
    assert wanted[0] > 0 == wanted[1]


@pytest.mark.parametrize("name", [x for x in SWITCHES if x not in (*INEXACT, "quiescence")])
def test_an_exact_technique_changes_the_work_but_not_the_value(name):
    boards, nodes = [*small_positions(6), chess.Board(MATE_IN_ONE)], []
    for value in (0, 1):
        engine = exact_engine(aspiration_depth=2, **{name: value})
        reports = [engine.search(board, Limits(depth=3)) for board in boards]
        assert [x.best.score for x in reports] == [reference_value(engine, x, 3) for x in boards]
        nodes.append([report.nodes for report in reports])
    assert nodes[0] != nodes[1]


def test_both_searches_see_a_mate_at_the_horizon_without_quiescence():
    engine, board = exact_engine(quiescence=0), chess.Board(MATE_IN_ONE)
    wanted = reference_value(engine, board, 1, minimax, quiescence=False)
    assert score_at(engine, board, 1) == wanted > MATE_THRESHOLD


def test_quiescence_sees_past_the_horizon():
    board = chess.Board("4k3/8/4p3/3p4/8/8/8/3QK3 w - - 0 1")
    blind = exact_engine(material_only(), quiescence=0).search(board, Limits(depth=1))
    sighted = exact_engine(material_only()).search(board, Limits(depth=1))
    assert (blind.move.uci(), blind.best.score) == ("d1d5", 875)
    assert sighted.move.uci() != "d1d5" and sighted.best.score == 775


def test_the_singular_extension_finds_a_forced_win_at_a_lower_depth():
    """Philidor's smothered mate takes seven plies, and each of Black's replies is forced."""
    board = chess.Board("r6k/6pp/8/6N1/2Q5/8/6PP/7K w - - 0 1")
    # Other first moves reach the same position on their last ply and overwrite its table entry.
    limits = Limits(root_moves=(chess.Move.from_uci("g5f7"),))
    pinned = {"principal_variation_search": 0, "aspiration": 0, "history": 0}
    pinned |= {"singular_depth": 2, "singular_table_slack": 3, "singular_margin": 1000}

    def depth_of_mate(singular):
        engine = exact_engine(material_only(), singular_extension=singular, **pinned)
        for depth in range(1, 9):
            engine.new_game()
            if engine.search(board, limits._replace(depth=depth)).best.mate == 4:
                return depth
        return None

    assert depth_of_mate(1) < depth_of_mate(0) == 7


def search_excluding(probes, fen, move, bar):
    engine, board = EngineCore(material_only(), hash_megabytes=1), chess.Board(fen)
    load_game(worker := engine._leader, board)
    begin_search(worker, 1)
    code = encode(board, chess.Move.from_uci(move)) if move else 0
    return (
        probes.search_excluding(worker, code, 3, bar),
        worker.nodes,
        probes.root_is_in_table(worker),
    )


def test_the_excluded_move_is_never_searched_and_nothing_is_stored(probes):
    score, _, stored = search_excluding(probes, MATE_IN_ONE, None, MATE_THRESHOLD)
    assert score > MATE_THRESHOLD and stored
    score, nodes, stored = search_excluding(probes, MATE_IN_ONE, "a1a8", MATE_THRESHOLD)
    assert score < MATE_THRESHOLD and nodes > 0 and not stored
    score, _, stored = search_excluding(probes, MATE_IN_ONE, "a1a8", -500)
    assert score >= -500 and not stored
    only_move = "7k/8/8/8/8/8/4q3/K7 w - - 0 1"
    assert search_excluding(probes, only_move, "a1b1", 0) == (-1, 0, 0)


def test_the_picker_gives_each_legal_move_once_whatever_it_is_told(engine, probes):
    rng = random.Random(3)
    for board in game_positions(10):
        legal = [encode(board, move) for move in board.legal_moves]
        hints = [rng.choice([rng.choice(legal), rng.randrange(1 << 16), legal[0]]) for _ in "tk"]
        load_game(engine._leader, board)
        probes.picked_moves(engine._leader, *hints, picked := MoveList())
        assert sorted(picked.moves[: picked.count]) == sorted(legal), board.fen()
