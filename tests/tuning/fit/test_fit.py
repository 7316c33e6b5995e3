import gzip
import os
import random
import signal

import chess
import numpy as np
import pytest

from engine.core import EngineCore
from engine.errors import PlumblineError
from engine.evaluation.contexts import LANES, STAGE_COUNT
from engine.files.skipped import Skipped
from engine.weights import load_weights, material_only
from engine.weights.sets import PHASES, from_centipawns
from engine.weights.wdl import WdlModel
from tests.clients import FIXTURES, interrupt, plumbline
from tests.engine.evaluation.weights import random_weights
from tests.positions import random_game
from tuning.data import samples, store
from tuning.data.sources import Source
from tuning.fit import checkpoint, kernels
from tuning.fit.dataset import load_dataset
from tuning.fit.fitter import Fitter, shuffled
from tuning.fit.model import Model
from tuning.fit.rows import as_rows
from tuning.fit.scale import expected
from tuning.fit.settings import Settings
from tuning.fit.wdl import fit_wdl
from tuning.runs.resuming import Start

PIECE_VALUES, PER_RESTRICTED = [120, 280, 350, 560, 900], 6


def known_weights():
    fixed = [
        (name, phase, [x / 2 for x in steps]) for name, phase, steps in material_only().columns()
    ]
    tables = {"material": PIECE_VALUES, "restricted": [PER_RESTRICTED]}
    return from_centipawns(fixed + [(x, phase, tables[x]) for x in tables for phase in PHASES], {})


@pytest.fixture(scope="module")
def synthetic(tmp_path_factory):
    """Positions from random games, labelled with the static score under the known weights."""
    path, engine, games = (
        tmp_path_factory.mktemp("fit") / "synthetic.data",
        EngineCore(known_weights()),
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


def fitted(data, start, settings, checkpoint, threads=2):
    fitter = Fitter(data, start, settings, threads)
    for _ in fitter.run(checkpoint):
        pass
    return fitter


def white_scores(weights, rows):
    engine, boards = EngineCore(weights), [x.board for x in samples.split(rows.tobytes())]
    return np.array([engine.evaluate(board) * (1 if board.turn else -1) for board in boards])


def test_the_fitter_recovers_a_known_evaluation(synthetic, tmp_path):
    data = dataset(synthetic)
    fitter = fitted(data, material_only(), Settings(pawn=0, regularisation=0.3), tmp_path / "c")
    held = data.validation.subsample(500)
    before, after = (
        np.abs(white_scores(weights, held) - held["score"]).mean()
        for weights in (material_only(), fitter.result({}))
    )
    assert after < before / 3 and fitter.state.losses[-1][1] < fitter.state.losses[0][1] / 10


def test_five_thousand_noisy_positions_give_sensible_piece_values(synthetic, tmp_path):
    rows, rng = dataset(synthetic).training.subsample(5000), np.random.default_rng(1)
    rows["score"] += rng.normal(0, 50, len(rows)).astype(np.int16)
    store.Appender(tmp_path / "few", 1, "").add({n: x.tobytes() for n, x in enumerate(rows)})
    engine = EngineCore(
        fitted(dataset(tmp_path / "few"), material_only(), Settings(), tmp_path / "c").result({})
    )
    worths = []
    for square in (chess.C7, chess.B8, chess.A8, chess.D8):
        (board := chess.Board()).remove_piece_at(square)
        worths.append(engine.evaluate(board) - engine.evaluate(chess.Board()))
    assert worths == pytest.approx([100, 270, 470, 850], rel=0.2)


def test_the_model_scores_as_the_engine_does(synthetic):
    held, weights = dataset(synthetic).validation.subsample(600), random_weights(7)
    (model := Model(2, held, len(held))).set_weights(as_rows(weights))
    assert model.scores(held) == pytest.approx(white_scores(weights, held), abs=0.52)
    assert model.weights() == pytest.approx(as_rows(weights), abs=0.01)


def test_a_step_goes_down_the_gradient_of_the_loss(synthetic):
    held = dataset(synthetic).validation.subsample(600)
    targets, model = np.full(len(held), 0.3, np.float32), Model(2, held, len(held))
    model.set_weights(as_rows(material_only()))
    start = model.own.copy()
    # With this much variance the step is the gradient itself, times the rate over its root.
    model.learners["rate"], model.learners["variance"] = 1, 1e12
    model.learn(held, targets, 130, rate=1e3)
    step = model.own - start

    def loss(share):
        model.own[:] = start + share * step
        model.merge()
        return np.sum((expected(model.scores(held), 130) - targets) ** 2, dtype=float)

    foretold = np.sum(step.astype(float) ** 2) * 1e3 / (2 * 130)
    assert (loss(-1) - loss(1)) / 2 == pytest.approx(foretold, rel=0.02)


def test_whole_games_are_held_out_and_each_position_is_trained_on_once(synthetic):
    games, data = list(Source(synthetic, Skipped())), dataset(synthetic)
    parts = [b"".join(x.tobytes() for x in y.chunks()) for y in (data.validation, data.training)]
    held = [game for game in games if game in parts[0]]
    assert len(held) == 70
    assert parts == [b"".join(held), b"".join(game for game in games if game not in held)]
    for count in (1, 2, 30, 1000):
        assert sorted(shuffled(np.arange(count), count, 1, 1)) == list(range(count))


def test_it_stops_early_and_keeps_the_best_weights(synthetic, tmp_path):
    settings = Settings(pawn=0, patience=2, rate=20)
    fitter = fitted(dataset(synthetic), known_weights(), settings, tmp_path / "checkpoint")
    assert len(fitter.state.losses) == 3 and fitter.result({}) == known_weights()


def test_a_refit_on_other_noise_beats_its_start_and_itself_unmixed(synthetic, tmp_path):
    true, weights = dataset(synthetic).training.subsample(20000), material_only()
    settings = Settings(pawn=0, epochs=1, regularisation=0.1)
    for seed in (1, 2):
        rows, start, path = true.copy(), weights, tmp_path / str(seed)
        rows["score"] += np.random.default_rng(seed).normal(0, 60, len(rows)).astype(np.int16)
        store.Appender(path, 1, "").add({n: x.tobytes() for n, x in enumerate(rows)})
        fitter = fitted(dataset(path), start, settings, tmp_path / f"{seed}.checkpoint")
        unmixed, weights = fitter.model.scores(true[::10].copy()), fitter.result({})
    mixed, *others = (
        np.mean((expected(scores, 130) - expected(true["score"][::10], 130)) ** 2)
        for scores in (white_scores(weights, true[::10]), white_scores(start, true[::10]), unmixed)
    )
    assert mixed < 0.95 * min(others)


@pytest.mark.skipif(os.name == "nt", reason="needs SIGKILL")
def test_the_same_seed_gives_the_same_file_even_across_a_kill(synthetic, tmp_path):
    def command(name, *more):
        return ["tune", synthetic, "--out", tmp_path / name, "--epochs", 6, *more]

    plumbline(*command("a.weights", "--report", tmp_path / "report"))
    interrupt(command("b.weights"), (tmp_path / "b.weights.checkpoint").exists, signal.SIGKILL)
    assert (
        "other data or settings"
        in plumbline(*command("b.weights", "--seed", 2), succeeds=False).stderr
    )
    plumbline(*command("b.weights", "--threads", 1))
    assert (tmp_path / "a.weights").read_bytes() == (tmp_path / "b.weights").read_bytes()
    assert [x.read_bytes()[1:4] for x in (tmp_path / "report").iterdir()] == [b"PNG"] * 3
    # The labels put a pawn at 120; the file must bring it back to 100.
    weights = load_weights(tmp_path / "a.weights")
    a_pawn_up = chess.Board("r1bqk2r/ppp2ppp/8/8/8/8/PPP1PPPP/R1BQK2R w - - 0 1")
    level = chess.Board("r1bqk2r/ppp2ppp/8/8/8/8/PPP2PPP/R1BQK2R w - - 0 1")
    assert EngineCore(weights).evaluate(a_pawn_up) - EngineCore(weights).evaluate(
        level
    ) == pytest.approx(100, abs=12)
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


def blank_state():
    rows = np.zeros((kernels.ROWS, kernels.WIDTH), np.float32)
    return checkpoint.FitState(
        rows, rows[:, 0].copy(), np.zeros((STAGE_COUNT, LANES, LANES)), as_rows(material_only())
    )


def test_a_checkpoint_of_the_first_format_opens():
    old = checkpoint.load_state(blank_state(), FIXTURES / "fit-1.checkpoint", "", Start.RESUME)
    assert (len(old.losses), old.best.tolist()) == (3, [[1, 2], [3, 4]])


def test_a_checkpoint_of_the_second_format_opens():
    """It was written with only the terms `material` and `tempo`, to be small."""
    state, tempo = blank_state(), checkpoint._SPANS["tempo"]
    assert checkpoint.load_state(state, FIXTURES / "fit-2.checkpoint", "", Start.RESUME) is None
    assert (state.seen, state.error, state.best_epoch) == (640, 4.5, 1)
    assert state.own[tempo].ravel().tolist() == list(range(160))
    assert (state.variance[tempo] == 2).all() and (state.best[tempo] == 3).all()
    assert (state.basis == np.eye(LANES)).all()


def test_a_fit_of_release_1_2_resumes(tmp_path):
    """That release wrote the checkpoint after one epoch of this command."""
    (tmp_path / "w.json.checkpoint").write_bytes(
        gzip.decompress((FIXTURES / "fit-1.2.checkpoint.gz").read_bytes())
    )
    with np.load(tmp_path / "w.json.checkpoint") as saved:
        first_loss = saved["losses"][0][1]
    words = ["tune", FIXTURES / "data-1.data", "--pawn", 0, "--out", tmp_path / "w.json"]
    assert "pass --resume" in plumbline(*words, succeeds=False).stderr
    said = plumbline(*words, "--resume")
    assert f"validation loss {first_loss:.6f} ->" in said.stdout
    assert [x.name for x in tmp_path.iterdir()] == ["w.json"]


def test_a_checkpoint_outlives_the_adding_of_a_term(tmp_path, monkeypatch):
    state, mobility = blank_state(), checkpoint._SPANS["mobility"]
    state.own[:], state.losses = 1, [(1, 2)]
    with monkeypatch.context() as before_the_term:
        before_the_term.delitem(checkpoint._SPANS, "mobility")
        checkpoint.save_state(state, "job", tmp_path / "c")
    checkpoint.load_state(state := blank_state(), tmp_path / "c", "job", Start.UNSPECIFIED)
    with pytest.raises(PlumblineError, match="other data or settings"):
        checkpoint.load_state(state, tmp_path / "c", "another job", Start.RESUME)
    assert not state.own[mobility].any() and state.own[: mobility.start].all()
