import math
import random
import zlib

import chess
import pytest

from engine.driver.conversion import decode, encode, position_of
from engine.driver.limits import Limits
from engine.errors import PlumblineError
from engine.people.choice import Choice
from engine.people.move_scores import MoveScores
from engine.people.predicting import predict_moves, set_recent_moves
from engine.people.softmax import Probabilities
from engine.player.model import MAGIC, SHIPPED_MODEL, load_model, save_model, shipped_model
from engine.player.openings import random_opening
from engine.player.prediction import is_common_opening_move, move_probabilities, predict
from engine.search.scores import MATE
from tests.clients import FIXTURES
from tests.positions import KIWIPETE, scattered

CROWDED = "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1"  # 218 legal moves
QUEENS = "qqqqkqqq/qqqqqqqq/8/8/8/8/QQQQQQQQ/QQQQKQQQ w - - 0 1"


def after(moves, fen=chess.STARTING_FEN):
    board = chess.Board(fen)
    for san in moves.split():
        board.push_san(san)
    return board


def random_game(rng):
    board = random_opening(rng, 0, chess960=rng.random() < 0.3)
    for _ in range(rng.randrange(150)):
        if moves := sorted(board.legal_moves, key=chess.Move.uci):
            board.push(rng.choice(moves))
    return board


def test_every_legal_move_has_a_probability_and_they_add_up_to_one(engine):
    rng = random.Random(1)
    boards = [*map(chess.Board, (KIWIPETE, CROWDED, QUEENS)), after("e4 -- d4 e5")]
    for board in boards + [random_game(rng) for _ in range(60)]:
        odds = move_probabilities(engine, board, rng.randrange(4000))
        assert set(odds) == set(board.legal_moves), board.fen()
        assert not odds or sum(odds.values()) == pytest.approx(1) and min(odds.values()) > 0
    assert move_probabilities(engine, after("f3 e5 g4 Qh4#"), 1500) == {}


def test_a_prediction_does_not_depend_on_earlier_searches_or_disturb_later_ones(engine):
    board = chess.Board(KIWIPETE)
    plain = engine.search(board, Limits(depth=7))
    odds = move_probabilities(engine, board, 1500)
    engine.new_game()
    assert move_probabilities(engine, board, 1500) == odds
    assert engine.search(board, Limits(depth=7))[:2] == plain[:2]


def test_white_and_black_are_predicted_alike(engine):
    def flipped(move):
        return chess.Move(move.from_square ^ 56, move.to_square ^ 56)

    board = after("O-O hxg2 Qxg2 O-O-O", KIWIPETE)
    mirror = board.root().mirror()
    for move in board.move_stack:
        mirror.push(flipped(move))
    odds = {flipped(move): p for move, p in move_probabilities(engine, mirror, 1400).items()}
    assert odds == pytest.approx(move_probabilities(engine, board, 1400), abs=0.01)


def test_the_look_ahead_finds_exactly_the_mates_in_one_that_python_chess_does(engine):
    rng, scores, found = random.Random(2), (MoveScores * 513)(), 0
    boards = [scattered(rng, "KQRRNkpp") for _ in range(150)]
    for board in boards + [random_game(rng) for _ in range(20)]:
        count, _ = engine.look_ahead(board, scores)
        mates = 0
        for move in board.legal_moves:
            board.push(move)
            mates += board.is_checkmate()
            board.pop()
        assert [x.tactics for x in scores[1 : count + 1]].count(MATE - 1) == mates
        found += mates
    assert found


def test_the_look_ahead_sees_a_fork_that_captures_alone_do_not(engine):
    board = chess.Board("r3k3/pp3ppp/8/3N4/8/8/PP3PPP/4K3 w - - 0 1")
    assert engine.evaluate(board) < 0 < predict(engine, board, 1500).score


@pytest.mark.parametrize(
    ("fen", "san", "by_captures", "by_tactics", "reply", "follow_up"),
    [
        ("r3k3/1p6/p7/1P1N4/8/8/P7/4K3 b - - 0 1", "axb5", 3, -2, "d5c7", "a8a2"),
        ("r3k3/pp6/8/3N4/8/8/PP6/4K3 w - - 0 1", "Nb6", -5, -5, "a7b6", "b6a8"),
        ("4k3/8/8/2n5/8/8/1P4P1/4K3 w - - 0 1", "b4", -1, -2, "c5d3", "b4c5"),
    ],
)
def test_the_look_ahead_counts_material_and_names_the_reply_and_the_threat(
    engine, fen, san, by_captures, by_tactics, reply, follow_up
):
    board, scores, choice = chess.Board(fen), (MoveScores * 513)(), Choice()
    engine.look_ahead(board, scores)
    set_recent_moves(choice, position_of(board), None, 0)
    predict_moves(choice, scores, 1500, shipped_model().load_weights(), Probabilities())
    found = scores[1 + list(choice.moves.moves).index(encode(board, board.parse_san(san)))]
    assert found.material_by_captures == 100 * by_captures
    assert found.material_by_tactics == 100 * by_tactics
    moves = [decode(x, False).uci() if x else None for x in (found.reply, found.follow_up)]
    assert moves == [reply, follow_up]


def test_stronger_players_are_likelier_to_see_a_threat_of_mate(engine):
    board = after("Qh5", "r1bqkbnr/1ppp1ppp/p1n5/4p3/2B1P3/P7/1PPP1PPP/RNBQK1NR w KQkq - 0 4")
    defences = [board.parse_san(x) for x in ("g6", "Qe7", "Qf6", "Nh6", "d5")]
    weak, strong = (move_probabilities(engine, board, elo) for elo in (700, 2200))
    assert 0.4 < sum(map(weak.get, defences)) < sum(map(strong.get, defences))


def test_openings_follow_the_rating_and_are_known_by_position(engine):
    board = after("e4")
    weak, strong = (move_probabilities(engine, board, elo) for elo in (900, 2300))
    e5, c5 = board.parse_san("e5"), board.parse_san("c5")
    assert weak[e5] > 3 * weak[c5] and strong[c5] > 0.8 * strong[e5]
    assert is_common_opening_move(board, c5)
    assert not is_common_opening_move(board, board.parse_san("Na6"))
    transposed = after("Nf3 Nc6 e4 e5 Bb5 Nf6")
    assert is_common_opening_move(transposed, transposed.parse_san("O-O"))


def test_a_model_is_saved_and_read_back_whole(tmp_path):
    save_model(model := shipped_model(), tmp_path / "copy.people")
    copy = load_model(tmp_path / "copy.people")
    assert (copy.tables, copy.origin) == (model.tables, model.origin)
    assert copy.openings.packed == model.openings.packed


def test_a_model_of_version_1_opens_whole(engine):
    """Its one weight gives 5 to the moves of the king's knight, and its one opening is 1. b4."""
    model, board = load_model(FIXTURES / "model-1.people"), after("e4")
    assert (
        predict(engine, chess.Board(), 1475, model).probabilities[chess.Move.from_uci("b2b4")]
        > 0.98
    )
    odds = predict(engine, board, 1500, model).probabilities
    assert odds[board.parse_san("Nf6")] / odds[board.parse_san("Nc6")] == pytest.approx(math.exp(5))


def test_a_bad_model_file_is_refused_with_its_cause(tmp_path):
    whole, start = SHIPPED_MODEL.read_bytes(), len(MAGIC) + 5
    renamed = zlib.decompress(whole[start:]).replace(b'"origin_age"', b'"origin_new"', 1)
    for contents, cause in [
        (b"", "is not a model"),
        (b'[Event "A game"]\n\n1. e4 e5 *\n', "is not a model"),
        (MAGIC + b"\2" + whole[len(MAGIC) + 1 :], "needs another Plumbline"),
        (whole[:-9], "cut short"),
        (whole[:-3] + b"abc", "damaged"),
        (whole[:start] + zlib.compress(b"[1]"), "damaged"),
        (whole[:start] + zlib.compress(renamed, 1), "'origin_new' is not one of this release"),
    ]:
        (tmp_path / "bad").write_bytes(contents)
        with pytest.raises(PlumblineError, match=cause):
            load_model(tmp_path / "bad")
