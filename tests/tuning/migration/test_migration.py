"""Each fixture was written by the release in its name, with the command that is given here."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from engine.errors import PlumblineError
from tests.clients import FIXTURES, faulty_engine, plumbline
from tuning.games import parameter_file
from tuning.games.parameter_file import FORMER_NAMES, read_parameters
from tuning.games.players import parse_player
from tuning.games.slots import own_player
from tuning.runs.journal import Journal


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("book.pgn").write_text("1. e4 e5 *\n\n1. d4 d5 *\n\n1. c4 c5 *\n")
    Path("engine").write_text(f"#!/bin/sh\nexec {faulty_engine('options')}\n")
    Path("engine").chmod(0o755)
    shutil.copyfile(FIXTURES / "parameters-1.3.json", "parameters-1.3.json")


def run(command, *more, **how):
    return plumbline(*shlex.split(command), "--concurrency", 1, *more, **how)


def test_a_match_of_1_2_goes_on_and_its_torn_games_are_mended():
    shutil.copyfile(FIXTURES / "match-1.jsonl", "journal")
    command = "match material material --set-a Hash=2 --nodes 50 --games 2 --checkpoint journal"
    pgn = Path("games.pgn")
    assert "Resuming after 2" in run(command, "--pgn", pgn, "--resume").stderr
    pgn.write_bytes((whole := pgn.read_bytes())[:-100])
    run(command, "--pgn", pgn)
    assert pgn.read_bytes() == whole and whole.count(b"[Event ") == 2
    assert Journal(Path("journal")).header["version"] == 2


def test_a_match_that_1_2_began_with_its_shipped_weights_goes_on():
    shutil.copyfile(FIXTURES / "match-self-1.jsonl", "journal")
    said = run("match self material --nodes 50 --games 4 --checkpoint journal --resume").stdout
    assert "Games: 4" in said and "earlier release of Plumbline: 2" in said


@pytest.mark.skipif(os.name == "nt", reason="needs a shell")
def test_a_match_of_1_3_goes_on_unless_its_engine_is_newer():
    shutil.copyfile(FIXTURES / "match-1.3.jsonl", "journal")
    command = 'match self ./engine --set-b "Blunder Rate=20" --nodes-a 50 --depth-b 1 '
    command += "--openings book.pgn --games 4 --checkpoint journal"
    assert "pass --resume" in run(command, succeeds=False).stderr
    command += " --resume"
    refusal = run("spsa --out o.json --checkpoint journal --resume", succeeds=False).stderr
    assert "another command" in refusal
    os.utime("journal", (0, 0))
    assert "is newer than journal" in run(command, succeeds=False).stderr
    assert Path("journal").read_bytes() == (FIXTURES / "match-1.3.jsonl").read_bytes()
    os.utime("journal")
    result = json.loads(run(command, "--json").stdout)
    assert (result["games"], result["inherited_games"]) == (4, 2)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("spsa-1.2", "--nodes 50 --begun-by 1.2"),
        ("spsa-1.4", "--nodes 50"),
        ("spsa-1.3", "--nodes 50 --stride 2 --hasty --begun-by 1.3"),
        (
            "spsa-named-1.3",
            "mate_threat_margin reverse_futility_margin --start parameters-1.3.json "
            "--nodes 300 --step reverse_futility_margin=30 --begun-by 1.3",
        ),
    ],
)
def test_an_spsa_run_gives_the_values_that_its_release_gave(name, words):
    """The last pair is left out once, so that it has to be played with the old parameters."""
    command = f"spsa {words} --games 12 --rate 0.5 --checkpoint journal --out out.json"
    shutil.copyfile(FIXTURES / f"{name}.jsonl", journal := Path("journal"))
    run(command, "--resume")
    then = read_parameters(FIXTURES / f"{name}.json").items()
    renamed = {FORMER_NAMES.get(key, key): value for key, value in then}
    assert read_parameters(Path("out.json")) == {key: x for key, x in renamed.items() if key}
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-1]))
    assert "Resuming after 10" in run(command).stderr


def test_files_of_a_build_before_the_first_release_open_and_are_left_as_they_are():
    own_player(0, parse_player(str(FIXTURES / "spsa-1.json"), []))
    shutil.copyfile(FIXTURES / "spsa-1.jsonl", journal := Path("journal"))
    assert len(Journal(journal).entries) == 6
    command = "spsa --start material --games 12 --nodes 100 --rate 0.5 --checkpoint journal"
    assert "--begun-by" in run(command, "--out", "out.json", "--resume", succeeds=False).stderr
    assert journal.read_bytes() == (FIXTURES / "spsa-1.jsonl").read_bytes()


def test_a_match_of_1_4_goes_on_when_told_to_unless_its_settings_differ():
    shutil.copyfile(FIXTURES / "match-1.4.jsonl", "journal")
    command = "match self material --nodes 50 --games 4 --max-moves 20 --openings book.pgn "
    command += "--checkpoint journal --json"
    assert "pass --resume" in run(command, succeeds=False).stderr
    assert "other settings (seed)" in run(command, "--resume", "--seed", 2, succeeds=False).stderr
    result = json.loads(run(command, "--resume").stdout)
    assert (result["games"], result["inherited_games"]) == (4, 2)


@pytest.mark.parametrize("name", ["data-1.3", "data-1.4"])
def test_a_data_file_is_read_whole_and_can_be_added_to(name):
    shutil.copyfile(FIXTURES / f"{name}.data", "old.data")
    run("datagen --games 2 --nodes 50 --seed 2 --out old.data")
    lines = plumbline("datagen", "--export", "old.data", "--out", "-").stdout.splitlines()
    assert set((FIXTURES / f"{name}.txt").read_text().splitlines()) < set(lines)


def test_a_parameter_file_may_name_what_was_dropped_or_renamed(monkeypatch):
    assert read_parameters(FIXTURES / "parameters-1.json") == {"futility_margin": 120}
    own_player(0, parse_player("parameters-1.3.json", []))
    monkeypatch.setitem(FORMER_NAMES, "old_name", "new_name")
    values = {"old_name": 1, "mating_attacks": 0, "other": 2}
    assert parameter_file.with_current_names(values) == {"new_name": 1, "other": 2}
    assert parameter_file.with_current_names(values, declared=values) == values


def test_every_parameter_of_an_earlier_release_is_present_or_listed_as_former():
    tables = Path(parameter_file.__file__).parents[1].glob("migration/parameters-*.json")
    ranges = [x for table in tables for x in json.loads(table.read_bytes()).items()]
    assert len(ranges) > 250
    for name, (default, *_) in ranges:
        if now := FORMER_NAMES.get(name, name):
            parse_player("material", [f"{now}={default}"])


def test_a_renamed_parameter_may_be_typed_as_a_stored_run_had_it():
    assert parse_player("self", ["spare_doubt=10"]).options == {"spare_doubt": "10"}
    for setting in ("spare_doubt=31", "mating_attacks=0"):
        with pytest.raises(PlumblineError):
            parse_player("self", [setting])
