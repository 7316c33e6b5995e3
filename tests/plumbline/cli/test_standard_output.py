"""An output that is sent to `-` has standard output to itself."""

import json
import subprocess
from xml.etree import ElementTree

import pytest

from engine.player.model import load_model
from tests.clients import COMMAND, FIXTURES, PATIENCE, environment, plumbline


@pytest.mark.parametrize("flags", [["--wdl"], ["--terms", "material", "--epochs", 1, "--pawn", 0]])
def test_a_fit_writes_only_its_json(flags):
    done = plumbline("tune", FIXTURES / "data-1.data", "--out", "-", *flags)
    assert json.loads(done.stdout)["format"].startswith("plumbline") and done.stderr


def test_a_fit_of_people_writes_only_its_model(tmp_path):
    (games := tmp_path / "games.pgn").write_text("1. e4 e5 2. Nf3 Nc6 *\n")
    with open(out := tmp_path / "o.people", "wb") as file:
        words = [*COMMAND, "tune", games, "--people", "--out", "-"]
        done = subprocess.run(
            words, stdout=file, stderr=subprocess.PIPE, env=environment(), timeout=PATIENCE
        )
    assert load_model(out).origin["games"] == 1 and b"1 games" in done.stderr


def test_a_match_writes_only_its_games():
    done = plumbline("match", "self", "material", "--games", 2, "--nodes", 50, "--pgn", "-")
    assert done.stdout.split()[-1] in ("1-0", "0-1", "1/2-1/2") and "Elo" in done.stderr


def test_an_explanation_writes_only_its_picture():
    assert ElementTree.fromstring(plumbline("explain", "e4", "--svg", "-").stdout).tag.endswith(
        "svg"
    )
    assert "--svg -" in plumbline("explain", "--svg", "-", "--json", succeeds=False).stderr
