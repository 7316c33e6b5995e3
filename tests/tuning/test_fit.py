import os
import random
import signal

import chess
import numpy as np
import pytest

from engine.core import Engine
from engine.errors import PlumblineError
from engine.evaluation import terms
from engine.notation.epd import Skipped
from engine.wdl import WdlModel
from engine.weights import load_weights, material_only
from tests.clients import FIXTURES, interrupt, plumbline
from tests.positions import random_game
from tuning.data import samples, store
from tuning.data.sources import Source
from tuning.fit import checkpoint
from tuning.fit.dataset import load_dataset
from tuning.fit.fitter import Fitter, as_array
from tuning.fit.model import Model
from tuning.fit.settings import Settings
from tuning.fit.wdl import fit_wdl

PLANTED = {0: 120, 1: 280, 2: 350, 3: 560, 4: 900, terms.RESTRICTED: 6}


def known_weights():
    weights = material_only()
    for slot, value in PLANTED.items():
        weights.middlegame[slot] = weights.endgame[slot] = value
    return weights


@pytest.fixture(scope="module")
def synthetic(tmp_path_factory):
    """Positions from random games, labelled with the static score under the known weights."""
    path, engine, games = (
        tmp_path_factory.mktemp("fit") / "synthetic.data",
        Engine(known_weights()),
        {},
    )
    for seed in range(700):
        scored = (
            (x, engine.evaluate(x) * (1 if x.turn else -1))
            for x in random_game(seed, 130)
            if x.ply() % 3 == 0
        )
        games[seed] = b"".join(
            samples.pack(board, score) for board, score in scored if abs(score) < 700
        )
    store.Appender(path, 1, "synthetic").add(games)
    return path


def dataset(path, seed=1):
    return load_dataset([Source(path, Skipped())], 0.1, seed)


def test_the_fitter_recovers_known_weights(synthetic, tmp_path):
    settings = Settings(pawn=0, epochs=60, patience=60, regularisation=0.3, rate=1)
    fitter = Fitter(dataset(synthetic), material_only(), settings, threads=2)
    for _ in fitter.run(tmp_path / "checkpoint"):
        pass
    fitted = np.array(fitter.result({})[:2]).mean(axis=0)
    assert {slot: fitted[slot] for slot in PLANTED} == pytest.approx(PLANTED, rel=0.05, abs=2)
    others = np.abs(fitted - known_weights().endgame)[5:]
    assert others.mean() < 0.5 and fitter.state.losses[-1][1] < fitter.state.losses[0][1] / 100


def test_the_model_scores_as_the_engine_does_and_its_gradient_is_the_losss(synthetic, engine):
    data, model, weights = dataset(synthetic), Model(2), as_array(engine.weights)
    chosen = data.validation[:600].copy()
    boards = [samples.unpack(data.samples[index].tobytes()).board for index in chosen]
    wanted = [engine.evaluate(board) * (1 if board.turn else -1) for board in boards]
    assert model.scores(data.samples, chosen, weights) == pytest.approx(wanted, abs=0.51)
    targets, step = np.full(len(data.samples), 0.3, np.float32), np.zeros_like(weights)
    step[terms.TEMPO, 0] = step[0, 1] = 0.5
    (up, _), (down, _), (_, gradient) = (
        model.gradient(data.samples, chosen, weights + k * step, targets, 1 / 130)
        for k in (1, -1, 0)
    )
    assert (up - down) / 2 == pytest.approx((gradient * step).sum(), rel=0.01)


def test_whole_games_are_held_out(synthetic):
    sizes = [len(game) // samples.SAMPLE_BYTES for game in Source(synthetic, Skipped())]
    game_of, data = np.repeat(np.arange(len(sizes)), sizes), dataset(synthetic)
    assert len(set(game_of[data.validation])) == 70
    assert not set(game_of[data.validation]) & set(game_of[data.training])


def test_it_stops_early_and_keeps_the_best_weights(synthetic, tmp_path):
    fitter = Fitter(dataset(synthetic), known_weights(), Settings(pawn=0, patience=2, rate=20), 2)
    assert len(list(fitter.run(tmp_path / "checkpoint"))) == 2
    assert fitter.result({})[:2] == known_weights()[:2]


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_the_same_seed_gives_the_same_file_even_across_a_kill(synthetic, tmp_path):
    def command(name, *more):
        return ["tune", synthetic, "--out", tmp_path / name, "--epochs", 12, *more]

    plumbline(*command("a.json", "--report", tmp_path / "report"))
    interrupt(command("b.json"), (tmp_path / "b.json.checkpoint").exists, signal.SIGKILL)
    assert (
        "other data or settings"
        in plumbline(*command("b.json", "--seed", 2), succeeds=False).stderr
    )
    plumbline(*command("b.json", "--threads", 1))
    assert (tmp_path / "a.json").read_bytes() == (tmp_path / "b.json").read_bytes()
    assert [x.read_bytes()[1:4] for x in (tmp_path / "report").iterdir()] == [b"PNG"] * 3
    # The labels put a pawn at 120; the file must bring it back to 100.
    weights = load_weights(tmp_path / "a.json")
    a_pawn_up = chess.Board("r1bqk2r/ppp2ppp/8/8/8/8/PPP1PPPP/R1BQK2R w - - 0 1")
    level = chess.Board("r1bqk2r/ppp2ppp/8/8/8/8/PPP2PPP/R1BQK2R w - - 0 1")
    assert Engine(weights).evaluate(a_pawn_up) - Engine(weights).evaluate(level) == pytest.approx(
        100, abs=12
    )
    assert weights.origin["data"][0]["commands"] == ["synthetic"]


def test_a_record_that_is_not_a_position_never_reaches_compiled_code(tmp_path):
    for number, fen in enumerate(["8/8/8/8/8/8/8/K7", "kP6/8/8/8/8/8/8/K7", "k7/8/8/8/8/8/8/KK6"]):
        record = samples.pack(chess.Board(f"{fen} w - - 0 1"), 0, 1)
        store.Appender(tmp_path / str(number), 1, "").add({0: record, 1: record})
        with pytest.raises(PlumblineError, match="not a chess position"):
            dataset(tmp_path / str(number))


def test_the_wdl_fit_recovers_a_known_model(tmp_path):
    rng, truth, games = random.Random(1), WdlModel(90, 140, 70, 40), {}
    for number in range(8000):
        board, phase = rng.choice([(chess.Board(), 1), (chess.Board("k7/p7/8/8/8/8/P7/K7 w"), 0)])
        score = rng.randint(-300, 300)
        games[number] = samples.pack(
            board, score, rng.choices((2, 1, 0), truth.permille(score, phase))[0]
        )
    store.Appender(tmp_path / "data", 1, "").add(games)
    assert fit_wdl(dataset(tmp_path / "data")) == pytest.approx(truth, rel=0.08)


def test_a_checkpoint_of_the_first_format_opens():
    state = checkpoint.load_state("fixture", FIXTURES / "fit-1.checkpoint")
    assert (state.steps, state.best_epoch, state.best.tolist()) == (9, 1, [[1, 2], [3, 4]])
