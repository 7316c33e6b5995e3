import chess
import pytest

from engine.core import Engine
from engine.weights import material_only
from plumbline.explain import explain
from plumbline.explain.settling import explain_settled
from tests.positions import MATE_IN_ONE, game_positions


def test_reasons_and_themes_add_up_to_the_static_score(engine):
    for board in game_positions(3, every=9):
        found, white = explain(engine, board), engine.evaluate(board) * (1 if board.turn else -1)
        assert (
            sum(x.cp for x in found.reasons) == sum(found.themes.values()) == white == found.score
        )
        assert all(board.piece_at(at) for reason in found.reasons for at in reason.squares)


def test_with_material_alone_a_piece_is_worth_its_price_and_nothing_else_is_a_reason():
    board = chess.Board("r1bqkb1r/pppp1ppp/2n5/4p3/4P3/2N2N2/PPPP1PPP/R1BQKB1R w KQkq - 0 4")
    found = explain(Engine(material_only()), board)
    assert [(x.text, x.cp) for x in found.reasons] == [("White is a knight up", 325)]
    assert [found.pieces[at] for at in (chess.A2, chess.C6, chess.A8, chess.D1)] == [
        100,
        325,
        500,
        975,
    ]


def test_the_start_has_no_reason_worth_a_pawn_and_every_piece_has_a_worth(engine):
    found = explain(engine, board := chess.Board())
    assert all(abs(reason.cp) < 60 for reason in found.reasons)
    assert all(found.pieces[at] > 0 for at in board.piece_map(mask=~board.kings))


@pytest.mark.parametrize(
    ("fen", "remark"),
    [
        ("R5k1/5ppp/8/8/8/8/8/4K3 b - - 0 1", "Black is checkmated."),
        ("7k/5Q2/8/8/8/8/8/4K3 b - - 0 1", "Black is stalemated"),
        (MATE_IN_ONE, "White mates in 1"),
        ("rnb1kbnr/ppp1pppp/8/3q4/4P3/8/PPP2PPP/RNBQKBNR w KQkq - 0 3", "Material is being taken"),
    ],
)
def test_a_position_that_is_not_quiet_says_so(engine, fen, remark):
    end, found = explain_settled(engine, chess.Board(fen))
    assert end.remark.startswith(remark) and sum(x.cp for x in found.reasons) == found.score
    assert found.score == 0 if "stale" in remark else found.score > 500
