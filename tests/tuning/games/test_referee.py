import os
import re
import shlex
import subprocess
import sys
import time

import chess
import chess.engine
import pytest

from engine.driver.limits import Limits
from engine.errors import PlumblineError
from engine.files.skipped import Skipped
from engine.native import machine
from engine.notation.pgn import read_games
from engine.weights import load_weights, material_only, save_weights
from tests.clients import COMMAND, ROOT, environment, faulty_engine, plumbline
from tests.positions import KIWIPETE
from tuning.games.openings import Opening
from tuning.games.parameter_file import read_parameters, save_parameters
from tuning.games.players import parse_player
from tuning.games.referee import Adjudication, Pairing, play_pairing
from tuning.games.slots import OwnPlayer
from tuning.games.time_control import TimeControl, parse_time_control
from tuning.runs import jobs
from uci.client import engine as client
from uci.client.engine import Client
from uci.client.process import split_command

needs_full_disk = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")


def play(first, control=None, fen=chess.STARTING_FEN, second="material", tablebases=""):
    players = (parse_player(first, []), parse_player(second, []))
    controls, opening = (
        (control or TimeControl(nodes=9), TimeControl(nodes=200)),
        Opening.of(chess.Board(fen)),
    )
    return play_pairing(Pairing(0, players, opening, controls, Adjudication(), tablebases)).record


def own_player(*settings):
    player = OwnPlayer()
    player.configure(parse_player("self", list(settings)))
    return player


def test_self_and_the_command_are_the_same_player(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    settings = {"Contempt": "60", "MultiPV": "2", "Hash": "1", "null_move": "off"}

    def choice(player):
        return player.play(chess.Board(KIWIPETE), chess.engine.Limit(nodes=20_000))[:3]

    player = own_player(*map("=".join, settings.items()))
    with Client([*COMMAND, "--dev"], settings) as outside:
        assert choice(outside) == (first := choice(player))
    player.configure(parse_player("self", []))
    player.new_game()
    assert choice(player) == choice(own_player()) != first


def test_self_allows_for_move_overhead_as_the_command_does(monkeypatch):
    overheads, search = [], type(own_player().engine).search

    def spy(engine, board, limits, *rest, **named):
        overheads.append(limits.overhead)
        return search(engine, board, limits._replace(depth=1), *rest, **named)

    monkeypatch.setattr("engine.core.EngineCore.search", spy)
    for settings in ([], ["move overhead=0"]):
        own_player(*settings).play(chess.Board(), chess.engine.Limit(white_clock=1))
    assert overheads == [0.01, 0]


def test_self_takes_a_level_and_refuses_what_would_be_ignored(tmp_path):
    weak = own_player("UCI_LimitStrength=True", "UCI_Elo=600")
    assert weak.play(chess.Board(), chess.engine.Limit(depth=12)).depth < 5
    for setting in ("UCI_Elo=1", "Hash=1.5", "Swindle=perhaps", f"SyzygyPath={tmp_path}"):
        with pytest.raises(PlumblineError):
            own_player(setting)


def test_values_are_read_by_the_declared_type(tmp_path):
    command = [*split_command(faulty_engine("options")), str(log := tmp_path / "log")]
    with Client(command, {"style": "all out", "clear hash": ""}) as engine:
        for text in ("False", "yes", "0", "ON", "off"):
            engine.configure({"use nnue": text})
        refused = ["Use NNUE=nope", "Blunder Rate=101", "Blunder Rate=1.5", "Style=Wild", "Hash=1"]
        for setting in refused:
            with pytest.raises(PlumblineError, match=setting.split("=")[0]):
                engine.configure(dict([setting.split("=")]))
    heard = [x[len("setoption name ") :] for x in log.read_text().splitlines() if "name" in x]
    truths = [f"Use NNUE value {x}" for x in "false true false true false".split()]
    assert heard == ["Style value All Out", "Clear Hash", *truths]


@pytest.mark.parametrize(
    ("owner", "step", "fault"),
    [
        (Client, "new_game", ""),
        (Client, "set_up", ""),
        (client, "last_score", ""),
        (Client, "think", "time loss"),
    ],
)
def test_only_thinking_is_on_the_clock(monkeypatch, owner, step, fault):
    """Only this step advances the clock, so a busy machine cannot change the result."""
    now, quick_step = [0.0], getattr(owner, step)

    def slow_step(*arguments):
        now[0] += 5
        return quick_step(*arguments)

    monkeypatch.setattr("time.perf_counter", lambda: now[0])
    monkeypatch.setattr(owner, step, slow_step)
    assert play(faulty_engine("none"), parse_time_control("1")).fault == fault and now[0] >= 5


def test_the_position_is_taken_in_before_the_clock_starts(tmp_path):
    with Client([*split_command(faulty_engine("none")), str(tmp_path / "log")]) as engine:
        engine.play(chess.Board(), chess.engine.Limit(time=1))
        heard = (tmp_path / "log").read_text().splitlines()
    assert heard[-3:] == ["position startpos", "isready", "go movetime 1000"]


def test_an_engine_is_told_when_it_analyses(tmp_path):
    with Client([*split_command(faulty_engine("options")), str(tmp_path / "log")]) as engine:
        engine.configure({"Blunder Rate": "0"})
        engine.search(chess.Board(), Limits(depth=1))
        engine.play(chess.Board(), chess.engine.Limit(depth=1))
    heard = re.findall(r"AnalyseMode value \w+|go", (tmp_path / "log").read_text())
    assert heard == ["AnalyseMode value true", "go", "AnalyseMode value false", "go"]


def test_a_new_game_is_waited_for(tmp_path):
    with Client([*split_command(faulty_engine("none")), str(tmp_path / "log")]) as engine:
        engine.new_game()
        assert (tmp_path / "log").read_text().split()[-2:] == ["ucinewgame", "isready"]


def test_an_engine_is_asked_to_quit_and_ended_if_it_will_not(tmp_path, monkeypatch):
    for fault, seconds in (("none", 60), ("hang-at-quit", 0.1)):
        monkeypatch.setattr("uci.client.process._QUIT_SECONDS", seconds)
        Client([*split_command(faulty_engine(fault)), str(tmp_path / fault)]).close()
    assert (tmp_path / "none").read_text().endswith("quit\n")


def test_a_command_may_end_in_the_name_of_a_weights_file():
    assert parse_player(f"{sys.executable} --net big.weights", []).command
    with pytest.raises(PlumblineError, match="cannot read"):
        parse_player("my own.weights", [])


@pytest.mark.parametrize("name", ["own.weights.gz", "own.JSON.xz"])
def test_a_compressed_weights_file_can_play(tmp_path, name):
    save_weights(material_only(), tmp_path / name)
    assert parse_player(str(tmp_path / name), []).weights == material_only()


def test_the_shipped_weights_can_play_from_text_though_it_is_large(tmp_path):
    save_weights(load_weights(), path := tmp_path / "own.json")
    assert parse_player(str(path), []).weights == load_weights()


def test_a_compressed_parameter_file_can_play_or_be_set(tmp_path):
    save_parameters({"futility_margin": 77}, "", path := tmp_path / "tuned.json.gz")
    for player in parse_player(str(path), []), parse_player("self", [str(path)]):
        assert player.options == {"futility_margin": "77"}


@pytest.mark.skipif(os.name == "nt", reason="needs a shell")
def test_a_hung_engine_forfeits_even_behind_a_script(monkeypatch):
    monkeypatch.setattr(client, "UNTIMED_SECONDS", 0.2)
    record = play(shlex.join(["sh", "-c", faulty_engine("hang") + "; true"]))
    assert (record.half_points, record.fault, record.culprit) == (0, "hang", 0)


def test_time_in_which_we_were_suspended_is_no_hang(monkeypatch):
    with Client(split_command(faulty_engine("slow"))) as engine:
        clock, wake = time.monotonic, time.monotonic() + 0.15
        monkeypatch.setattr(time, "monotonic", lambda: clock() + 1000 * (clock() > wake))
        assert engine.play(chess.Board(), chess.engine.Limit(depth=1)).move


def test_an_engine_that_never_greets_is_named():
    with pytest.raises(PlumblineError, match=r"hung for 0\.3 s on: uci"):
        Client(split_command(faulty_engine("hang-at-uci")), start_seconds=0.3)


def test_a_bad_ponder_move_costs_nothing(capfd):
    assert play(faulty_engine("bad-ponder")).fault == "" and capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("fen", "half_points", "plies"),
    [
        ("8/8/8/3k4/8/8/8/KQ6 w - - 0 1", 2, 0),
        ("8/8/8/3K4/8/8/8/kq6 w - - 0 1", 0, 0),
        ("k7/8/K7/P7/8/8/8/8 w - - 0 1", 1, 0),
        ("8/8/8/3k4/8/8/8/KQ6 w - - 97 80", 1, None),
    ],
)
def test_tablebases_adjudicate(public_data, fen, half_points, plies):
    record = play("material", fen=fen, tablebases=str(public_data / "syzygy"))
    assert record.half_points == half_points
    assert plies is None or (
        '"tablebases"' in record.pgn and "1." not in record.pgn.split("\n\n")[1]
    )


def test_each_side_has_its_own_name_and_time_control(tmp_path):
    log, pgn = tmp_path / "log", tmp_path / "games.pgn"
    sides = ["--name-a", "Deep", "--depth-a", 2, "--name-b", "Slow", "--tc-b", "40/600+1"]
    rest = ["--games", 2, "--concurrency", 1, "--pgn", pgn, "--sprt", 0, 5]
    said = plumbline("match", "self", f'{faulty_engine("none")} "{log}"', *sides, *rest).stdout
    assert said.startswith("Deep against Slow") and "nElo" in said and "in logistic Elo" in said
    assert "go wtime 600000 btime 600000 winc 1000 binc 1000 movestogo 40" in log.read_text()
    tags = next(x for x in read_games(pgn, Skipped()) if x.headers["White"] == "Deep").headers
    assert (tags["WhiteTimeControl"], tags["BlackTimeControl"]) == ("-", "40/600+1")
    assert "/2 " in pgn.read_text() and "/3 " not in pgn.read_text()


@needs_full_disk
def test_a_result_that_cannot_be_written_keeps_the_checkpoint(tmp_path):
    seed = ["--seed", str(os.getpid()), "--games", "2", "--nodes", "20", "--concurrency", "1"]
    plumbline("spsa", "razoring_depth", *seed, "--out", "/dev/full", succeeds=False)
    resumed = plumbline("spsa", "razoring_depth", *seed, "--out", tmp_path / "out.json")
    assert "Resuming after 2" in resumed.stderr
    with open("/dev/full", "w") as full:
        match = [*COMMAND, "match", "self", "self", *seed]
        assert subprocess.run(match, stdout=full, env=environment()).returncode
    assert "Resuming after 2" in plumbline("match", "self", "self", *seed).stderr


def test_spsa_mends_another_engines_option_and_its_file_can_play(tmp_path):
    engine, out = faulty_engine("options"), tmp_path / "tuned.json"
    command = [
        "spsa",
        "blunder rate",
        "--engine",
        engine,
        "--step",
        "Blunder Rate=30",
        "--depth",
        1,
    ]
    command += ["--rate", 0.1, "--games", 40, "--concurrency", 1]
    said = plumbline(*command, "--out", out).stdout
    assert (tuned := read_parameters(out)["Blunder Rate"]) < 45
    assert said == f"Blunder Rate: 90 -> {tuned}\n"
    assert parse_player(engine, [str(out)]).options == {"Blunder Rate": str(tuned)}


def test_a_container_limits_cores_and_memory(tmp_path, monkeypatch):
    files = {
        "proc/self/cgroup": "0::/pod/box\n",
        "proc/meminfo": "MemTotal: 99999999 kB\nMemAvailable: 64000000 kB\n",
        "groups/pod/cpu.max": "150000 100000\n",
        "groups/pod/memory.max": "1000\n",
        "groups/pod/memory.current": "700\n",
        "groups/pod/memory.stat": "anon 500\ninactive_file 150\nactive_file 50\n",
        "groups/pod/box/cpu.max": "max 100000\n",
        "groups/pod/box/memory.max": "max\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(machine, "_PROC", tmp_path / "proc")
    monkeypatch.setattr(machine, "_GROUPS", tmp_path / "groups")
    assert jobs.worker_count(None) == 1
    assert sys.platform == "win32" or machine.available_bytes() == 500


def test_concurrency_allows_for_threads_and_for_windows(monkeypatch):
    monkeypatch.setattr(jobs, "usable_cores", lambda: 128)
    assert [jobs.worker_count(None, 4), jobs.worker_count(3, 4)] == [32, 3]
    monkeypatch.setattr(sys, "platform", "win32")
    assert jobs.worker_count(None) == jobs.worker_count(100) == 61
