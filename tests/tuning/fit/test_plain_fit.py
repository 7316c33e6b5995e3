import random
import re
import runpy
import shutil
import subprocess

import chess
import numpy as np
import pytest

from engine.core import EngineCore
from engine.weights import load_weights
from tests.clients import ROOT, plumbline
from tests.engine.evaluation.test_plain import ENDINGS, textbook_score
from tests.positions import game_positions, random_game

ALL_TERMS = "material,piece_square,tempo,imbalance,mobility"


def true_tables():
    """Pieces like the a-file in the middlegame, which a mirrored table could not express."""
    by_file = [12 * (3.5 - square % 8) for _ in range(6) for square in range(64)]
    return {
        ("material", "middlegame"): [100, 380, 400, 520, 1000],
        ("material", "endgame"): [130, 300, 330, 600, 950],
        ("piece_square", "middlegame"): by_file,
        ("piece_square", "endgame"): [0] * 384,
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, tables, lines = tmp_path_factory.mktemp("plain"), true_tables(), []
    for board in (x for seed in range(250) for x in random_game(seed, 160) if x.ply() % 3 == 0):
        score = textbook_score(board, tables) * (1 if board.turn else -1)
        if abs(score) < 500 and not board.is_check():
            lines.append(f"{board.fen()} | {score:.0f}")
    random.Random(1).shuffle(lines)
    (folder / "data.txt").write_text("\n".join(lines))
    fit = ["tune", folder / "data.txt", "--pawn", 0, "--regularisation", 0.02, "--terms"]
    plumbline(*fit, "Material, piece-square", "--out", folder / "w.json")
    plumbline(*fit, ALL_TERMS, "--epochs", 1, "--out", folder / "more.h")
    plumbline(*fit, ALL_TERMS, "--epochs", 1, "--out", folder / "more.rs")
    plumbline("weights", folder / "w.json", "--out", folder / "w.py")
    return folder


def test_only_the_named_terms_are_fitted_and_they_approach_the_truth(folder):
    weights, truth = load_weights(folder / "w.json"), true_tables()
    assert {(name, context) for name, context, _ in weights.columns()} == truth.keys()
    rooks = np.array(weights.column("piece_square", "middlegame")).reshape(6, 8, 8)[3] / 2
    assert rooks[:, 0].mean() - rooks[:, 7].mean() == pytest.approx(84, abs=35)
    engine, boards = EngineCore(weights), game_positions(4, every=9)
    errors = [abs(engine.evaluate(board) - textbook_score(board, truth)) for board in boards]
    assert np.median(errors) < 30
    assert (folder / "w.json").stat().st_size < 10_000


def test_the_manual_s_evaluator_gives_the_engine_s_scores(folder):
    manual = (ROOT / "docs" / "tuning.md").read_text(encoding="utf-8")
    source = re.search(r"(?s)```python\n(.*?)```", manual)[1]
    evaluator = runpy.run_path(folder / "w.py")
    exec(re.sub(r"from tables import .*", "", source), evaluator)
    engine = EngineCore(load_weights(folder / "w.json"))
    for board in [*game_positions(4, every=5), *map(chess.Board, ENDINGS)]:
        assert engine.evaluate(board) == evaluator["evaluate"](board)


@pytest.mark.parametrize(
    "command",
    [
        ["cc", "-fsyntax-only", "-pedantic-errors", "-x", "c", "more.h"],
        ["rustc", "--crate-type", "lib", "--emit", "metadata", "-D", "warnings", "more.rs"],
    ],
)
def test_the_source_compiles(folder, command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    subprocess.run(command, cwd=folder, check=True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--out", "w.h"], "--terms"),
        (["--terms", "material,psqt", "--out", "w.json"], "cannot fit 'psqt'"),
        (["--terms", "", "--out", "w.json"], "the terms are material"),
        (["--held-out", "0", "--out", "w.json"], "must be above 0"),
    ],
)
def test_a_request_that_cannot_work_is_refused_before_the_data_is_read(tmp_path, words, cause):
    words[-1] = tmp_path / words[-1]
    assert cause in plumbline("tune", tmp_path / "missing", *words, succeeds=False).stderr
