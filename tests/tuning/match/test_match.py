import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import chess.pgn
import pytest

from engine.errors import PlumblineError
from tests.clients import COMMAND, PATIENCE, environment, faulty_engine, plumbline
from tuning.games.players import parse_player
from tuning.games.slots import start_engine
from tuning.runs.identity import content_digest
from uci.client.engine import Client

needs_posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and a shell")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def match(*words):
    return plumbline("match", *words, "--concurrency", 1, "--faults", "faults", "--pgn", "out.pgn")


def games():
    with open("out.pgn") as file:
        return list(iter(lambda: chess.pgn.read_game(file), None))


def test_a_book_that_runs_out_adds_no_evidence():
    Path("book.pgn").write_text("1. c4 e5 2. g3 *\n\n1. d4 d5 *\n\n1. g3 e5 2. c4 *\n\n1. e4 *\n")
    words = ["self", "material", "--nodes", 100, "--openings", "book.pgn", "--in-order", "--json"]
    result = json.loads(match(*words, "--sprt", 0, 5, "--max-moves", 10).stdout)
    assert (result["games"], sum(result["pairs"]), result["repeated_games"]) == (6, 3, 22)
    assert result["sprt"]["verdict"] == "undecided"
    assert [game.next().san() for game in games()] == ["c4", "c4", "d4", "d4", "e4", "e4"]
    for game in games():
        own_moves = re.findall(r"/\d+\s[\d.]+s,\sn=\d+", str(game))
        assert len(own_moves) == 20 or game.headers["TerminationDetails"] != "move limit"
    assert "move limit" in Path("out.pgn").read_text()


@needs_posix
def test_a_crash_is_shown_and_its_saved_commands_crash_the_engine_again():
    said = match(faulty_engine("crash-later"), "material", "--depth", 1, "--games", 2).stdout
    assert ": crash 2" in said and "> go depth 1" in said and "< bestmove" in said
    assert "\\x1b[2Jassertion failed: ply < MAX_PLY" in said and "\x1b" not in said
    command = said.partition("To repeat it: ")[2]
    again = subprocess.run(command, shell=True, input="", capture_output=True, text=True)
    assert again.returncode == 1 and "assertion failed" in again.stderr


@pytest.mark.parametrize(("fault", "shown"), [("illegal", "illegal move"), ("slow", "time loss")])
def test_forfeits_are_counted(fault, shown):
    control = ["--movetime-a", 100, "--depth-b", 1] if fault == "slow" else ["--nodes", 100]
    said = match(faulty_engine(fault), faulty_engine("none"), *control, "--games", 2).stdout
    assert "+0 =0 -2" in said and f" A: {shown} 2" in said
    assert ("< bestmove a1a1q" in said) == (fault == "illegal")


def test_bad_info_is_counted_and_the_log_holds_the_whole_dialogue():
    players = [f"{faulty_engine('bad-info')} heard", faulty_engine("none"), "--name-a", "mine"]
    said = match(*players, "--depth", 1, "--games", 2, "--max-moves", 3, "--log", "log").stdout
    assert "mine: illegal move in a PV 6" in said and "mine: malformed info line 6" in said
    assert said.count("Warnings") == 2
    logged = re.findall(r"(?m)^[\d:.]+ 1\.[12] mine > (.*)", Path("log").read_text())
    assert "\n".join(logged) in Path("heard").read_text()
    assert logged[0] == "uci" and logged.count("go depth 1") == 6


@pytest.mark.skipif(sys.platform != "linux", reason="pins to cores")
def test_an_engine_runs_in_its_folder_on_its_own_core():
    Path("build").mkdir()
    script = "grep Cpus_allowed_list /proc/self/status > cores"
    Path("build/mine").write_text(f"#!/bin/sh\n{script}\nexec {faulty_engine('none')}\n")
    Path("build/mine").chmod(0o755)
    match("./mine", "material", "--dir-a", "build", "--affinity", "--depth", 1, "--games", 2)
    assert Path("build/cores").read_text().split()[1:] == [str(min(os.sched_getaffinity(0)))]


@needs_posix
def test_a_game_in_which_the_referee_was_stopped_is_replayed():
    words = ["match", f"{faulty_engine('slow')} heard", "material", "--movetime-a", 1500]
    words += ["--depth-b", 1, "--games", 2, "--max-moves", 1, "--concurrency", 1, "--json"]
    process = subprocess.Popen(
        [*COMMAND, *map(str, words)], env=environment(), stdout=subprocess.PIPE, process_group=0
    )
    while not (os.path.exists("heard") and "go " in Path("heard").read_text()):
        assert process.poll() is None
        time.sleep(0.005)
    os.killpg(process.pid, signal.SIGSTOP)
    time.sleep(2)
    os.killpg(process.pid, signal.SIGCONT)
    result = json.loads(process.communicate(timeout=PATIENCE)[0])
    assert result["draws"] == 2 and result["players"][0]["forfeits"] == {}


def test_an_engine_that_was_rebuilt_during_the_run_is_not_started():
    (script := Path("mine.py").absolute()).write_text("")
    spec = parse_player(faulty_engine("none"), [])
    spec = spec._replace(files={str(script): (content_digest(script),)})
    start_engine(spec, Client).close()
    script.write_text("DEPTH = 2\n")
    with pytest.raises(PlumblineError, match=r"mine\.py has changed since the run began"):
        start_engine(spec, Client)


@pytest.mark.parametrize(
    ("command", "name"),
    [("./mine-1.2", "mine-1.2"), ("./mine-1.2.exe", "mine-1.2"), ("./mine.py --fast", "mine")],
)
def test_an_engines_name_keeps_its_version(command, name):
    assert parse_player(command, []).name == name


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_shorter_run_leaves_the_games_of_a_longer_one():
    words = ["match", "self", "material", "--nodes", "30", "--seed", str(time.time_ns())]
    with open("/dev/full", "w") as full:  # The run fails at its end, so its checkpoint stays.
        subprocess.run([*COMMAND, *words, "--games", "6"], stdout=full, env=environment())
    assert "shorter than the earlier one" in plumbline(*words, "--games", 2).stderr
    assert "Resuming after 6 games" in plumbline(*words, "--games", 6).stderr


def test_spsa_reports_forfeits():
    words = ["--engine", faulty_engine("options"), "--depth", 1, "--games", 4, "--out", "p.json"]
    said = plumbline("spsa", "Blunder Rate", *words).stderr
    assert said.count("A game was forfeited (illegal move") == 1 and "illegal move 4." in said
