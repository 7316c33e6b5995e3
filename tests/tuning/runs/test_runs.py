import shutil
import socket
import subprocess
import sys
import time

import pytest

from engine.files.skipped import Skipped
from engine.notation.pgn import read_games
from tests.clients import COMMAND, FIXTURES, ROOT, environment, faulty_engine, plumbline
from tuning.data import samples, store
from tuning.data.sources import Source
from tuning.games.openings import OpeningBook
from tuning.games.players import parse_player
from tuning.games.referee import Adjudication, Pairing
from tuning.games.time_control import TimeControl
from tuning.spsa.pairs import play_hasty_pair


def games_in(path):
    games = read_games(path, Skipped())
    return sorted((x.headers["Round"], x.headers["Result"], x.end().board().fen()) for x in games)


def blocks_in(path):
    with path.open("rb") as file:
        return sorted(block for block in store.Reader(file, path) if block.kind == store.GAME)


def size_of(path):
    return path.stat().st_size if path.exists() else 0


def test_equal_players_split_every_pair_and_names_stay_text(tmp_path):
    pgn, weights = tmp_path / "games.pgn", tmp_path / "a]'b{.json"
    shutil.copyfile(FIXTURES / "weights-1.json", weights)
    said = plumbline(
        "match", weights, weights, "--nodes", 300, "--games", 6, "--chess960", "--pgn", pgn
    )
    assert "[0, 0, 3, 0, 0]" in said.stdout and "Elo: +0.0" in said.stdout
    games = list(read_games(pgn, Skipped()))
    assert {game.headers["White"] for game in games} == {"a]'b{ A", "a]'b{ B"}
    assert len({game.headers["FEN"] for game in games}) == 3 and all(
        x.board().chess960 for x in games
    )


def test_sprt_ends_a_lopsided_match_from_pgn_openings_against_a_uci_engine(tmp_path):
    # Enough of them that no game is repeated, since a repeated one would not count.
    games = (f"1. {x} {file}{rank} *" for x in ("e4", "d4") for file in "abcdefgh" for rank in "56")
    (tmp_path / "book.pgn").write_text("\n\n".join(games))
    arguments = [
        "--tc",
        "5+0",
        "--sprt",
        0,
        200,
        "--openings",
        tmp_path / "book.pgn",
        "--pgn",
        tmp_path / "p",
    ]
    said = plumbline("match", "self", faulty_engine("none"), *arguments, "--margin", 60000).stdout
    assert "passed" in said and "=0 -0" in said
    assert {x.next().san() for x in read_games(tmp_path / "p", Skipped())} == {"e4", "d4"}


def test_datagen_keeps_quiet_positions_with_their_results(tmp_path):
    command = ["datagen", "--nodes", 400, "--chess960-share", 0.5, "--out", tmp_path / "data"]
    plumbline(*command, "--games", 40)
    games = [list(samples.split(game)) for game in Source(tmp_path / "data", Skipped())]
    assert not any(x.board.is_check() for game in games for x in game)
    assert any(game[0].board.chess960 for game in games)
    decided = [game[-1] for game in games if game[-1].result != 1]
    # At so few nodes, a game may still turn after its last quiet position.
    assert sum((last.score > 0) == (last.result == 2) for last in decided) > 0.8 * len(decided)
    plumbline(*command, "--seed", 2, "--games", 3)
    assert len(blocks_in(tmp_path / "data")) == 43


def test_another_engine_can_play_or_score(tmp_path):
    stranger = ["--engine", faulty_engine("none"), "--depth", 1, "--chess960-share", 0]
    plumbline("datagen", *stranger, "--games", 2, "--out", tmp_path / "played")
    plumbline(
        "datagen", *stranger, "--score", FIXTURES / "data-1.data", "--out", tmp_path / "scored"
    )
    for name in ("played", "scored"):
        plumbline("datagen", "--export", tmp_path / name, "--out", tmp_path / "text")
        lines = (tmp_path / "text").read_text().splitlines()
        assert len(lines) > 20 and all(("| 17 |" if " w " in x else "| -17 |") in x for x in lines)
        export = "datagen", "--export", tmp_path / "text", "--out", tmp_path / name
        assert "is a data file" in plumbline(*export, succeeds=False).stderr


def test_hasty_games_count_for_the_stronger_player_with_either_colour():
    players = parse_player("self", []), parse_player("material", [])
    paces, book = (TimeControl(nodes=500),) * 2, OpeningBook([], False, 1)
    for seats, sign in ((players, 1), (players[::-1], -1)):
        pairs = [Pairing(2 * n, seats, book.opening(n), paces, Adjudication()) for n in range(4)]
        leads = [sign * play_hasty_pair(pair).lead for pair in pairs]
        assert sum(leads) > 4 and any(lead % 1 for lead in leads) and max(leads) <= 2


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler on loopback, and a function that adds a worker to it."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, processes = f"tcp://127.0.0.1:{port}", []

    def start(*arguments, source=ROOT):
        command = [sys.executable, "-P", "-m", "dask", *arguments, "--host", "127.0.0.1"]
        command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        env = environment(PYTHONPATH=source)
        processes.append(
            subprocess.Popen(command, env=env, cwd=tmp_path, stderr=subprocess.DEVNULL)
        )
        return processes[-1]

    def add_worker(**how):
        return start("worker", address, "--nthreads", "1", "--no-nanny", **how)

    yield address, add_worker, start("scheduler", "--port", str(port))
    for process in processes:
        process.kill()
        process.wait()


def wait_for_workers(address, count):
    import distributed

    with distributed.Client(address, timeout=120) as client:
        client.wait_for_workers(count, timeout=120)


def test_killing_a_cluster_worker_loses_and_repeats_no_game(cluster, tmp_path):
    address, add_worker, _ = cluster
    victim, _ = add_worker(), add_worker()
    wait_for_workers(address, 2)
    command = ["match", "self", "material", "--nodes", "2000", "--games", "20", "--pgn"]
    remote = [*COMMAND, *command, str(tmp_path / "remote.pgn"), "--scheduler", address]
    match = subprocess.Popen(remote, env=environment(), stdout=subprocess.PIPE, text=True)
    while size_of(tmp_path / "remote.pgn") < 5000:
        assert match.poll() is None
        time.sleep(0.01)
    victim.kill()
    assert match.communicate()[0] == plumbline(*command, tmp_path / "local.pgn").stdout
    assert games_in(tmp_path / "remote.pgn") == games_in(tmp_path / "local.pgn")
    assert len(games_in(tmp_path / "remote.pgn")) == 20

    for package in ("engine", "plumbline", "tuning", "uci"):
        shutil.copytree(ROOT / package, tmp_path / "other" / package)
    (tmp_path / "other" / "engine" / "search" / "novelty.py").write_text("x = 1")
    add_worker(source=tmp_path / "other")
    wait_for_workers(address, 2)
    refused = plumbline(
        "datagen", "--out", tmp_path / "data", "--scheduler", address, succeeds=False
    )
    assert "different Plumbline build" in refused.stderr


def test_a_lost_scheduler_is_one_sentence(cluster, tmp_path):
    address, add_worker, scheduler = cluster
    add_worker()
    command = ["match", "self", "material", "--nodes", "300", "--games", "9999", "--scheduler"]
    command += [address, "--pgn", str(tmp_path / "p"), "--checkpoint", str(tmp_path / "journal")]
    match = subprocess.Popen([*COMMAND, *command], env=environment(), stderr=subprocess.PIPE)
    while not size_of(tmp_path / "p"):
        assert match.poll() is None
        time.sleep(0.01)
    scheduler.kill()
    said = match.communicate(timeout=120)[1].decode().splitlines()
    assert [line for line in said if not line.startswith("Playing")] == [
        "plumbline: the scheduler went away; add --resume to the command to continue"
    ]


def test_a_missing_extra_is_named(monkeypatch):
    from engine.errors import PlumblineError
    from tuning.runs.extras import require

    monkeypatch.setitem(sys.modules, "scipy", None)
    with pytest.raises(PlumblineError, match=r'scipy.*pip install "\.\[tuning\]"'):
        require("tuning")
