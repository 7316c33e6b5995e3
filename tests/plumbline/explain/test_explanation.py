import json

import chess
import pytest

from engine.driver.report import Variation
from engine.weights import load_weights, material_only
from plumbline.explain import REST, fitting
from plumbline.explain.explainer import Explainer
from plumbline.explain.facts import facts_of
from tests.positions import MATE_IN_ONE, freakish_positions, game_positions

SCHOLAR = "r1bqkbnr/pppp1ppp/2n5/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR b KQkq - 3 3"


def test_reasons_and_themes_add_up_to_the_static_score(engine, explainer):
    for board in [*game_positions(3, every=9), *freakish_positions(30)]:
        found, white = explainer.static(board), engine.evaluate(board) * (1 if board.turn else -1)
        assert sum(x.cp for x in found.reasons) == sum(found.themes.values()) == white
        assert found.score == white
        assert all(reason.squares or reason.kind == REST for reason in found.reasons)


def test_the_colours_may_be_swapped(explainer):
    for board in game_positions(2, every=11):
        board.clear_stack()
        ours, theirs = (explainer.reasons(x) for x in (board, board.mirror()))
        assert sorted((x.kind, x.cp) for x in ours) == sorted((x.kind, -x.cp) for x in theirs)


def test_the_shipped_prices_are_those_of_the_shipped_weights_and_this_catalogue():
    """If not, `python -m plumbline.explain.fitting` writes them anew."""
    [(key, shipped)] = json.loads(fitting.SHIPPED.read_bytes()).items()
    assert key == fitting.key_of(load_weights())
    for kind, price in fitting.fit(load_weights()).whole.items():
        assert shipped["whole"][kind] == pytest.approx(price, abs=0.1), kind


def test_other_weights_get_their_own_prices(monkeypatch, tmp_path):
    monkeypatch.setattr(fitting, "cache_folder", lambda: tmp_path)
    board = chess.Board("r1bqkb1r/pppp1ppp/2n5/4p3/4P3/2N2N2/PPPP1PPP/R1BQKB1R w KQkq - 0 4")
    found = Explainer(material_only()).static(board)
    assert [(x.text, x.cp) for x in found.reasons] == [("White is a knight up", 325)]
    worths = [found.pieces[at] for at in (chess.A2, chess.C6, chess.A8, chess.D1)]
    assert worths == [100, 325, 500, 975]
    [kept] = tmp_path.glob("prices-*.json")
    assert list(json.loads(kept.read_bytes())) == [fitting.key_of(material_only())]


def test_the_start_has_no_reason_and_every_piece_has_a_worth(explainer):
    found = explainer.explain(board := chess.Board())
    assert [reason.kind for reason in found.reasons] == [REST] and not found.tactics
    assert all(found.pieces[at] > 0 for at in board.piece_map(mask=~board.kings))


@pytest.mark.parametrize(
    ("fen", "remark"),
    [
        ("R5k1/5ppp/8/8/8/8/8/4K3 b - - 0 1", "Black is checkmated."),
        ("7k/5Q2/8/8/8/8/8/4K3 b - - 0 1", "Black is stalemated"),
        ("k7/2K5/8/8/8/8/8/1R6 b - - 0 1", "White mates in 1 after ...Ka7 Ra1#."),
        (MATE_IN_ONE, "White mates in 1 on the back rank with Ra8#."),
        (
            "rnb1kbnr/ppp1pppp/8/3q4/4P3/8/PPP2PPP/RNBQKBNR w KQkq - 0 3",
            "White wins the queen with",
        ),
        ("2r3k1/pp3ppp/8/3N4/8/8/PP3PPP/4K3 w - - 0 1", "White wins the rook with the fork Ne7+."),
    ],
)
def test_a_position_that_is_not_quiet_says_so(explainer, fen, remark):
    found, board = explainer.explain(chess.Board(fen)), chess.Board(fen)
    assert found.remark.startswith(remark) and sum(x.cp for x in found.reasons) == found.score
    assert found.score == 0 if "stale" in remark else found.score > 300
    assert found.is_final or board.variation_san(found.line) in found.remark
    for move in found.line:
        board.push(move)
    assert board == found.board


def test_a_threat_comes_first(explainer):
    [threat] = explainer.explain(chess.Board(SCHOLAR)).tactics
    assert (threat.text, threat.squares) == (
        "White threatens mate with Qxf7#",
        (chess.H5, chess.F7),
    )


@pytest.mark.parametrize(
    ("fen", "told"),
    [
        (
            "r3k2r/pp1b1ppp/2n1p3/3p4/P2Q2P1/B7/2P2P1P/R3KB1R b KQkq",
            "Black takes back with ...Nxd4.",
        ),
        ("rnbqk2r/ppp1bppp/4pB2/8/3PN3/8/PPP2PPP/R2QKBNR b KQkq", "Black takes back with ..."),
        ("r4rk1/p4ppp/1p4q1/2b5/6Q1/6P1/PB2PP1P/R4RK1 w", "Black offers a trade of queens"),
    ],
)
def test_a_trade_is_not_told_as_a_win(explainer, fen, told):
    found = explainer.explain(chess.Board(fen))
    assert " ".join([*(x.text for x in found.tactics), found.remark]).startswith(told)


def test_a_search_that_disagrees_is_reported(explainer):
    line = Variation([chess.Move.from_uci(x) for x in ("e2e4", "e7e5")], -250, 8)
    found = explainer.explain(chess.Board(), line)
    assert found.remark.startswith("A search finds -2.50, where the static score is +0.")
    assert found.remark.endswith("Its line is 1. e4 e5.")


@pytest.mark.parametrize(
    ("fen", "kind"),
    [
        ("1K1k4/1P6/8/8/8/8/r7/2R5 w", "lucena"),
        ("4k3/7R/r7/3KP3/8/8/8/8 w", "philidor"),
        ("4k3/8/4K3/4P3/8/8/8/8 w", "key_square"),
        ("8/8/4k3/8/4K3/4P3/8/8 w", "pawn_draws"),
        ("7k/8/6KP/8/8/3B4/8/8 w", "wrong_bishop"),
        ("8/4k3/4b3/1p2P3/1P1K1P2/4B3/8/8 w", "opposite_bishops"),
        ("r1bq1rk1/pp2bppp/2n1pn2/8/3P4/2NB1N2/PP3PPP/R1BQR1K1 b", "isolated_queens_pawn"),
    ],
)
def test_a_position_with_a_name_leads_with_it(explainer, fen, kind):
    for board in (chess.Board(fen), chess.Board(fen).mirror()):
        assert explainer.explain(board).reasons[0].kind == kind


def test_a_piece_that_can_be_shielded_is_not_trapped():
    def kinds(fen):
        return {x.definition.kind for x in facts_of(chess.Board(fen))}

    assert "trapped_piece" not in kinds(
        "r1bqk1nr/1ppp1ppp/6n1/p1bPp1B1/2P1P3/2N2N2/PP3PPP/R2QKB1R b"
    )
    assert "trapped_piece" in kinds("r1bqkb1r/p2n1ppp/2N1pn2/1pp5/2NP1B2/2PB4/PP3PPP/R2QK2R b")


def test_a_piece_that_has_been_out_is_not_called_undeveloped(explainer):
    def undeveloped(board):
        return [x.squares for x in explainer.reasons(board) if x.kind == "undeveloped"]

    board = chess.Board()
    for san in "Nf3 Nf6 Ng1 Nc6 e3 e5 a3 Bc5 h3 d5 a4 Bf5".split():
        board.push_san(san)
    assert undeveloped(board) == [(chess.B1, chess.C1, chess.F1)]


def test_the_prices_of_other_weights_are_cached_even_in_a_new_folder(tmp_path, monkeypatch):
    prices, fitted = fitting.prices_for(load_weights()), []
    monkeypatch.setattr(fitting, "cache_folder", lambda: tmp_path / "new")
    monkeypatch.setattr(fitting, "fit", lambda weights: fitted.append(weights) or prices)
    for _ in range(2):
        assert fitting.prices_for(material_only()) == prices
    assert len(fitted) == 1
