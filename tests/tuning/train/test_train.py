import os
import signal

import chess
import pytest

from engine.core import EngineCore
from engine.weights import load_weights
from tests.clients import faulty_engine, interrupt, plumbline
from tuning.train.trainer import round_size


def command(out, *more, fault="none"):
    """The teacher's `eval` gives ten centipawns for each piece, whatever its type."""
    words = ["train", "--engine", faulty_engine(fault), "--start", "material", "--positions", 4000]
    return [*words, "--sample", 300, "--sample-plies", 30, "--rate", 4, "--out", out, *more]


def loss_table(*words):
    rows = [row.split() for row in plumbline(*words).stdout.splitlines()[1:]]
    return {int(row[0].replace(",", "")): float(row[1]) for row in rows}


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_it_learns_the_teacher_and_gives_the_same_file_across_a_kill(tmp_path):
    table = loss_table(*command(tmp_path / "a.weights"))
    assert [*table] == [*range(0, 4001, 400)] and table[4000] < table[0]

    out, checkpoint = tmp_path / "b.weights", tmp_path / "b.weights.checkpoint"
    interrupt(command(out), checkpoint.exists, signal.SIGKILL)
    assert "--resume" in plumbline(*command(out), succeeds=False).stderr
    assert "other data" in plumbline(*command(out, "--resume", "--seed", 2), succeeds=False).stderr
    resumed = loss_table(*command(out, "--resume", "--concurrency", 1))
    assert 0 < len(resumed) < len(table) and not checkpoint.exists()
    assert out.read_bytes() == (tmp_path / "a.weights").read_bytes()
    assert "no checkpoint" in plumbline(*command(out, "--resume"), succeeds=False).stderr

    weights = load_weights(out)
    assert weights.origin["positions"] == 4000 and str(tmp_path) not in str(weights.origin)
    (board := chess.Board()).remove_piece_at(chess.C7)
    pawn = EngineCore(weights).evaluate(board) - EngineCore(weights).evaluate(chess.Board())
    assert pawn == pytest.approx(100, abs=35)


def test_skip_continues_a_run_from_its_weights_alone(tmp_path):
    half, out = tmp_path / "half.weights", tmp_path / "whole.weights"
    first = loss_table(*command(half, "--positions", 2000))
    second = loss_table(*command(out, "--start", half, "--skip", 2000))
    assert [*second] == [*range(2000, 4001, 400)]
    assert max(second.values()) < first[0]
    origin = load_weights(out).origin
    assert origin["positions"] == 4000 and "--skip 2000" in origin["command"]
    assert origin["head_start"] == load_weights(half).origin["head_start"] == 0


def test_skip_cannot_pass_the_end_of_the_run(tmp_path):
    said = plumbline(*command(tmp_path / "w.json", "--skip", 4000), succeeds=False).stderr
    assert "--skip must be less than --positions" in said


def test_a_teacher_without_eval_is_named_and_nothing_is_written(tmp_path):
    said = plumbline(*command(tmp_path / "w.json", fault="no-eval"), succeeds=False).stderr
    assert "does not answer `eval`" in said and not (tmp_path / "w.json").exists()


@pytest.mark.parametrize("positions", [1000, 1001, 39_999_999, 40_000_001, 10**9])
def test_a_round_fits_in_bounded_memory(positions):
    assert positions / 251 < round_size(positions) <= min(4_000_000, positions / 9)
