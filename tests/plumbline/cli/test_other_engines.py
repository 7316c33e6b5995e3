"""The commands that work on anybody's engine."""

import json

import chess
import pytest

from engine.driver.limits import Limits
from engine.errors import PlumblineError
from tests.clients import faulty_engine, plumbline
from tests.positions import MATE_IN_ONE
from uci.client.engine import Client
from uci.client.info import InfoReader
from uci.client.process import split_command


def test_a_test_suite_goes_on_past_an_engine_that_fails(tmp_path):
    (suite := tmp_path / "suite.epd").write_text("7k/8/8/8/8/8/6q1/7K w - - bm Kxg2;\n" * 2)
    for fault, solved in (("none", 2), ("crash", 0)):
        said = plumbline("suite", suite, "--engine", faulty_engine(fault), "--json").stdout
        assert [json.loads(said)[x] for x in ("positions", "solved")] == [2, solved]


def test_an_empty_number_of_threads_is_a_plain_error():
    words = ["analyse", "-", "--engine", faulty_engine("none"), "--set", "Threads="]
    assert "Threads" in plumbline(*words, typed=MATE_IN_ONE, succeeds=False).stderr


def test_another_engines_lines_are_read_as_far_as_they_are_legal():
    with Client(split_command(faulty_engine("bad-ponder"))) as engine:
        (line,) = engine.search(chess.Board(), Limits(depth=1)).lines
        with pytest.raises(PlumblineError, match="no option 'MultiPV'"):
            engine.search(chess.Board(), Limits(depth=1, lines=2))
    assert (len(line.moves), line.score, line.depth) == (1, 17, 1)
    analysis = InfoReader(chess.Board(MATE_IN_ONE), 2)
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
