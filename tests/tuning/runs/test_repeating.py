"""Running a command twice, or killing it and running it again, gives what one run gives."""

import os
import random
import re
import shlex
import signal
from pathlib import Path

import pytest

from tests.clients import faulty_engine, interrupt, plumbline
from tuning.runs.journal import Journal

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and a shell")

# Each with the file that grows as it runs.
COMMANDS = {
    "match self material --nodes 500 --games 24 --pgn out": "out",
    "spsa futility_margin --nodes 400 --games 60 --rate 0.5 --checkpoint j --out out": "j",
    "datagen --games 60 --nodes 400 --out out": "out",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def outcome(words):
    """All but the date and the times."""
    done = plumbline(*words)
    written = Path("out").read_bytes()
    if words[0] == "match":
        written = re.sub(rb'\[Date "[^"]*"\]|[0-9.]+s,|\s', b"", written)
    return re.sub(r", \d+ nps", "", done.stdout), written


def has_size(name, size):
    return lambda: os.path.exists(name) and os.path.getsize(name) >= size


@pytest.mark.parametrize(("command", "growing"), COMMANDS.items())
def test_twice_or_killed_is_as_once(command, growing):
    words, rng = [*shlex.split(command), "--concurrency", 2], random.Random(command)
    once = outcome(words)
    header, _, rest = Path(growing).read_bytes().partition(b"\n")
    assert outcome(words) == once
    for path in Path().iterdir():
        path.unlink()
    shares = sorted(rng.uniform(0.1, 0.7) for _ in range(2))
    for share, how in zip(shares, rng.sample([signal.SIGKILL, signal.SIGINT], 2), strict=True):
        interrupt(words, has_size(growing, len(header) + share * len(rest)), how)
    os.truncate(growing, os.path.getsize(growing) - rng.randrange(1, 20))  # A torn last write.
    assert outcome(words) == once


def test_sigterm_stops_the_workers_and_releases_the_lock():
    words = ["datagen", "--games", 10**6, "--nodes", 100, "--concurrency", 1, "--out", "out"]
    assert "leaked" not in interrupt(words, has_size("out", 1000), signal.SIGTERM)
    assert os.listdir() == ["out"]


def build(version):
    Path("mine").write_text(f"#!/bin/sh\n# {version}\nexec {faulty_engine('none')}\n")
    Path("mine").chmod(0o755)


def test_a_run_with_an_outside_engine_resumes_only_when_told_to():
    words = ["match", "./mine", "material", "--depth", 1, "--concurrency", 1, "--pgn", "out"]
    words += ["--seed", os.getpid()]
    build(1)
    said = interrupt([*words, "--fresh", "--games", 1000], has_size("out", 1), signal.SIGINT)
    advised = shlex.split(said.splitlines()[-1])
    assert advised == ["plumbline", *map(str, words), "--games", "1000", "--resume"]
    words += ["--games", 2]
    refusal = plumbline(*words, succeeds=False).stderr
    assert "pass --resume" in refusal and "--fresh" in refusal
    build(2)
    change = f"another version of {Path('mine').absolute()}"
    assert change in plumbline(*words, "--resume", succeeds=False).stderr
    said = plumbline(*words).stderr
    assert "Resuming" not in said and change in said
    build(1)
    assert "Resuming after" in plumbline(*words, "--resume").stderr


def test_a_named_checkpoint_of_another_build_is_refused_and_then_set_aside():
    words = ["match", "./mine", "material", "--depth", 1, "--games", 2, "--concurrency", 1]
    build(1)
    plumbline(*words, "--checkpoint", "j")
    before = Path("j").read_bytes()
    build(2)
    assert "mine; --fresh" in plumbline(*words, "--checkpoint", "j", succeeds=False).stderr
    assert "Resuming" not in plumbline(*words, "--checkpoint", "j", "--fresh").stderr
    assert Path("j.1.old").read_bytes() == before and len(Journal(Path("j")).entries) == 2
    refused = plumbline(*words, "--checkpoint", "j", "--depth", 2, succeeds=False)
    assert "(player A's time control, player B's time control)" in refused.stderr


def test_datagen_adds_no_position_again_whatever_was_changed():
    words = ["datagen", "--engine", "./mine", "--depth", 1, "--chess960-share", 0, "--games", 2]
    words += ["--concurrency", 1, "--out", "out"]
    build(1)
    positions = int(plumbline(*words).stdout.split()[2])
    assert "pass --resume" in plumbline(*words, "--games", 3, succeeds=False).stderr
    build(2)
    assert "other settings, programs" in plumbline(*words, "--resume", succeeds=False).stderr
    again = plumbline(*words)
    assert positions > 20 and again.stdout == "2 games, 0 positions\n"
    assert f"Left out {positions} positions" in again.stderr and "Resuming" not in again.stderr
    before = Path("out").read_bytes()
    assert plumbline(*words, "--fresh").stdout == f"2 games, {positions} positions\n"
    assert Path("out.1.old").read_bytes() == before
