import random

import chess
import chess.syzygy
import pytest

from engine.advice.explanation import explain
from engine.core import Engine
from engine.evaluation import terms
from engine.evaluation.declaration import TERMS
from engine.weights import WeightSet, material_only
from tests.positions import game_positions, scattered

ENDINGS = ["KQk", "Krk", "KBNk", "KPk", "Kpk", "KBPkb", "KRkn", "KBPk"]
BOARDS = game_positions(24) + [scattered(random.Random(n), ENDINGS[n % 8]) for n in range(80)]


def random_weights(seed, factor=1):
    rng = random.Random(seed)
    phases = ([factor * rng.randint(-50, 50) for _ in range(terms.SLOT_COUNT)] for _ in "me")
    return WeightSet(*phases, {})


def test_the_score_is_features_times_weights():
    """The features come from an engine with other weights, so they cannot depend on them."""
    weights = random_weights(1)
    scorer, tracer = Engine(weights), Engine(random_weights(2))
    for board in BOARDS * 2:  # The second time, from the pawn cache.
        trace, total = tracer.trace(board)[1], 0
        for entry in trace.entries[: trace.length]:
            blend = weights.middlegame[entry.slot] * trace.phase
            blend += weights.endgame[entry.slot] * (24 - trace.phase)
            total += blend * entry.count * (1 if (entry.color == 0) == board.turn else -1)
        assert scorer.evaluate(board) == pytest.approx(total / 24 * trace.scale / 64, abs=0.501)


def test_the_score_doubles_with_the_weights():
    single, double = Engine(random_weights(3)), Engine(random_weights(3, factor=2))
    assert all(abs(double.evaluate(board) - 2 * single.evaluate(board)) <= 1 for board in BOARDS)
    assert len({single.evaluate(board) for board in BOARDS}) > 100


def test_colours_and_wings_are_interchangeable():
    engine = Engine(random_weights(4))
    for board in BOARDS:
        assert engine.evaluate(board) == engine.evaluate(board.mirror()), board.fen()
        if not board.castling_rights:
            flipped = board.transform(chess.flip_horizontal)
            assert engine.evaluate(board) == engine.evaluate(flipped), board.fen()


def test_every_term_is_counted_somewhere_and_explanations_add_up(engine):
    seen = set()
    for board in BOARDS:
        explanation = explain(engine, board)
        seen |= {feature.term.name for feature in explanation.features}
        total = sum(white - black for white, black in explanation.sums(lambda x: x.square).values())
        assert total == pytest.approx(explanation.score, abs=0.501)
    assert seen == {term.name for term in TERMS}


def test_features_mean_what_they_say(engine):
    board = chess.Board("4k3/p7/8/3P4/2N5/1P6/1P6/4K2R w K - 0 1")
    said = {
        (feature.term.name, chess.square_name(feature.square), feature.term.describe(feature.slot))
        for feature in explain(engine, board).features
        if feature.square is not None
    }
    assert said >= {
        ("passed", "d5", "rank 5, d or e file"),
        ("doubled", "b2", "isolated, b or g file"),
        ("mobility", "c4", "knight, 6 squares"),
        ("own_pawns_around", "c4", "knight, behind left and ahead right"),
        ("piece_square", "a7", "pawn, a2"),
        ("castling_rights", "e1", "1 ways"),
    }


def test_king_and_pawn_agrees_with_the_tablebase(public_data):
    engine, rng = Engine(material_only()), random.Random(1)
    with chess.syzygy.open_tablebase(str(public_data / "syzygy")) as tables:
        for _ in range(4000):
            board = scattered(rng, rng.choice(["KPk", "Kpk"]))
            score = engine.evaluate(board)
            assert 2 * ((score > 0) - (score < 0)) == tables.probe_wdl(board), board.fen()
