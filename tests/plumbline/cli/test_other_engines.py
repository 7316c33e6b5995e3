"""The commands that work on anybody's engine."""

import json
import sys

import chess
import pytest

from engine.driver.limits import Limits
from engine.errors import PlumblineError
from engine.measuring.counting import Counter
from tests.clients import faulty_engine, plumbline
from tests.positions import KIWIPETE, MATE_IN_ONE
from uci.client.descent import find_difference
from uci.client.engine import Client
from uci.client.info import Analysis
from uci.client.perft import meet_rival
from uci.client.process import split_command

EN_PASSANT = "4k3/8/8/8/3p4/8/4P3/4K3 w - -"

# It knows one perft command, and prints what its two arguments make of each move and the total.
DIALECT = """
import sys
command, each, end, greets = sys.argv[1:]
for line in sys.stdin:
    if line.startswith(command):
        depth = int(line.split()[-1])
        for move in [f"{file}2{file}{rank}" for file in "abcdefgh" for rank in "34"] + "b1a3 b1c3 g1f3 g1h3".split():
            print(each.format(move=move, count=20 ** (depth - 1)))
        print(end.format(total=20**depth, depth=depth, less=depth - 1, part=20 ** (depth - 1)))
    elif greets and line.strip() in ("uci", "isready"):
        print("id name Mock 400\\nuciok" if line.strip() == "uci" else "readyok")
    sys.stdout.flush()
"""


@pytest.mark.parametrize(
    ("command", "each", "end", "greets"),
    [
        ("go perft", "{move}: {count}", "\nNodes searched: {total}\n", ""),
        ("go perft", "info string {move} {count}", "info depth {depth} nodes {total} time 3", "y"),
        ("perft", "", "{total}", "y"),
        ("perft", "", "perft({depth}) = {total:>9,} in 0.{depth} s\n12345", "y"),
        ("perft", "", "depth {less} nodes {part}\ndepth {depth} nodes {total}", "y"),
        ("divide", "1. {move} - {count}", "", "y"),
    ],
)
def test_a_perft_dialect_is_learnt_from_one_answer(monkeypatch, command, each, end, greets):
    monkeypatch.setattr("uci.client.perft._TRIAL_SECONDS", 0.05)
    monkeypatch.setattr("uci.client.perft._GLANCE_SECONDS", 0.05)
    with meet_rival([sys.executable, "-Sc", DIALECT, command, each, end, greets], 60) as rival:
        counts = [rival.count(chess.Board(), depth) for depth in (4, 1, 3)]
    assert [x.total for x in counts] == [160_000, 20, 8000]
    assert len(counts[0].moves) == (20 if each else 0)


def test_an_engine_with_no_perft_is_not_called_hung(monkeypatch):
    monkeypatch.setattr("uci.client.perft._TRIAL_SECONDS", 0.05)
    with pytest.raises(PlumblineError, match="has no perft"):
        meet_rival(split_command(faulty_engine("no-perft")), 60)


def test_totals_alone_lead_to_the_fault():
    with meet_rival(split_command(faulty_engine("no-en-passant-total-only")), 60) as rival:
        found = find_difference(Counter(), rival, chess.Board(EN_PASSANT), 3, print)
    assert found.board.has_legal_en_passant()
    assert found.their_count == found.board.legal_moves.count() - 1


def test_a_suite_is_run_on_their_engine_down_to_the_first_fault(tmp_path):
    (suite := tmp_path / "suite.epd").write_text(f"{KIWIPETE} ;D1 49\n{EN_PASSANT} ;D1 6 ;D2 38\n")
    against = ["--suite", suite, "--against", faulty_engine("no-en-passant")]
    said = plumbline("perft", *against, succeeds=False).stdout.splitlines()
    assert "suspect the file" in said[1] and said[2].startswith("line 2: depth 2 gives 37")
    assert said[-1] == "Missing: d4e3"


def test_stats_has_a_row_for_each_depth():
    rows = [x.split() for x in plumbline("perft", 2, KIWIPETE, "--stats").stdout.splitlines()]
    assert rows[1:] == ["1 48 8 0 2 0 0 0 0 0".split(), "2 2039 351 1 91 0 3 0 0 0".split()]


def test_a_test_suite_goes_on_past_an_engine_that_fails(tmp_path):
    (suite := tmp_path / "suite.epd").write_text("7k/8/8/8/8/8/6q1/7K w - - bm Kxg2;\n" * 2)
    for fault, solved in (("none", 2), ("crash", 0)):
        said = plumbline("suite", suite, "--engine", faulty_engine(fault), "--json").stdout
        assert [json.loads(said)[x] for x in ("positions", "solved")] == [2, solved]


def test_another_engines_lines_are_read_as_far_as_they_are_legal():
    with Client(split_command(faulty_engine("bad-ponder"))) as engine:
        (line,) = engine.search(chess.Board(), Limits(depth=1)).lines
        with pytest.raises(PlumblineError, match="no option 'MultiPV'"):
            engine.search(chess.Board(), Limits(depth=1, lines=2))
    assert (len(line.moves), line.score, line.depth) == (1, 17, 1)
    analysis = Analysis(chess.Board(MATE_IN_ONE), 2)
    for text in (
        "info depth 3 multipv 1 score cp 31990 pv a1a7 g8f8",
        "info depth 3 multipv 2 pv a1a8 score mate 1 nodes 77",
        "info depth 4 multipv 1 score mate 1 pv a1a8",
        "info string score cp 5 pv e1e2",
    ):
        analysis.read(text)
        assert analysis.report(0).best.mate == (1 if "4" in text or "string" in text else None)
    report = analysis.report(0, chess.Move.from_uci("a1a8"))
    assert (len(report.lines), report.best.depth, report.nodes) == (1, 4, 77)
