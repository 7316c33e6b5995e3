import json
from xml.etree import ElementTree

import chess
import pytest

from tests.clients import plumbline
from tests.positions import KIWIPETE

OUTPOST = "r2q1rk1/pp2bppp/3p4/3Np3/4P3/8/PPP2PPP/R2Q1RK1 w - - 0 14"


def test_the_default_is_one_screen_and_the_picture_labels_each_piece(tmp_path):
    lines = plumbline("explain", OUTPOST, "--svg", tmp_path / "board.svg").stdout.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    reasons = lines[lines.index("The main reasons") + 1 :]
    score = float(lines[0].split()[1].rstrip(","))
    assert sum(float(line.split()[-1]) for line in reasons) == pytest.approx(score)
    texts = ElementTree.parse(tmp_path / "board.svg").findall("{http://www.w3.org/2000/svg}text")
    assert len(texts) == len(chess.Board(OUTPOST).piece_map()) + 3


def test_json_adds_up_to_the_static_score(engine):
    found, board = json.loads(plumbline("explain", OUTPOST, "--json").stdout), chess.Board(OUTPOST)
    assert found["score"] == engine.evaluate(board) == sum(x["cp"] for x in found["reasons"])
    assert set(found["pieces"]) == set(map(chess.square_name, board.piece_map()))
    assert ["d5"] in [reason["squares"] for reason in found["reasons"]]


def test_the_full_table_adds_up(engine):
    lines = plumbline("explain", KIWIPETE, "--all").stdout.splitlines()
    families = [float(x.split()[-1]) for x in lines if x[:4].isupper() or x.startswith("Rounding")]
    score = engine.evaluate(chess.Board(KIWIPETE))
    assert int(lines[-1].split()[-1]) == score == pytest.approx(sum(families), abs=0.6)


def test_a_comparison_leads_with_mate_or_material():
    scholar = "r1bqkbnr/pppp1ppp/2n5/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR b KQkq - 3 3"
    compared = plumbline("explain", scholar, "--moves", "Nf6", "g6", "--depth", 6).stdout
    assert compared.startswith("Nf6 allows mate in 1.") and "What differs" not in compared
    compared = plumbline("explain", OUTPOST, "--moves", "Qd3", "Nf6", "--depth", 8).stdout
    assert compared.startswith("With Nf6+, White loses the knight")
