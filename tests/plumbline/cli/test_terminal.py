"""Text from a file stays text in a terminal and in a spreadsheet."""

import csv

import pytest

from plumbline.cli.app import run
from tests.positions import MATE_IN_ONE

HOSTILE = "[red]\x1b]0;title\x07\x9b2J"


@pytest.mark.parametrize(
    ("command", "text"),
    [
        (["suite"], f'{MATE_IN_ONE} bm Ra8; id "{HOSTILE}";\n{MATE_IN_ONE} bm {HOSTILE};'),
        (["analyse", "--csv"], f'{MATE_IN_ONE} id "{HOSTILE}";'),
        (["analyse"], f'{HOSTILE}\n[White "{HOSTILE}"]\n1. e4 {{{HOSTILE}}} *\n1. e4 {HOSTILE} *'),
    ],
)
def test_no_control_character_reaches_the_screen(tmp_path, capfd, command, text):
    (path := tmp_path / "f").write_text(text, encoding="utf-8")
    with pytest.raises(SystemExit, match="0"):
        run([*command, str(path), "--depth", "1", "--hash", "1"])
    out, err = capfd.readouterr()
    assert "[red]\\x1b]0;" in out and "".join((out + err).splitlines()).isprintable()


def test_a_file_s_name_in_a_message_is_text(capfd):
    assert run(["suite", HOSTILE]) == 1
    assert capfd.readouterr().err.strip().isprintable()


def test_no_cell_is_a_formula_whatever_parts_the_cells(tmp_path):
    names = ["=1+1", "\t=1+1", " @SUM(A1)", "\uff1d1", "a;-2", "a\t+2", "Ruy-Lopez"]
    (path := tmp_path / "f").write_text(
        "".join(f'{MATE_IN_ONE} id "{name}";\n' for name in names), encoding="utf-8"
    )
    with pytest.raises(SystemExit, match="0"):
        run(["analyse", str(path), "--depth", "1", "--out", str(out := tmp_path / "o.csv")])
    found = [row["id"] for row in csv.DictReader(out.read_text("utf-8").splitlines())]
    assert found == ["'=1+1", "' =1+1", "' @SUM(A1)", "'\uff1d1", "a;'-2", "a +2", "Ruy-Lopez"]
