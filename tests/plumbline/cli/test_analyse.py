import csv
import io
import json
import shlex
import subprocess
import sys
from xml.etree import ElementTree

import chess
import chess.pgn
import pytest

from engine.errors import PlumblineError
from engine.files import read_lines
from plumbline.cli.analyse import analyse
from tests.clients import COMMAND, environment, plumbline
from tests.positions import MATE_IN_ONE

MARKUP = "</script><img src=x onerror=alert(1)> <b>&amp; $x$ 丁立人"
GAMES = f"""[White "{MARKUP}"]
[Event "<!-- {MARKUP}"]

1. e4 {{{MARKUP}}} e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0

Round 2 was in hall b4

[White "Broken"]

1. e4 e4 2. d4 *

[White "Third"]

1. d4 -- 2. c4 *
"""


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    """All of the outputs of one run, from standard input."""
    folder = tmp_path_factory.mktemp("review")
    outputs = ["--out", "games.pgn.gz", "--graph", "graph.svg", "--html", "page.html", "--json"]
    done = subprocess.run(
        [*COMMAND, "analyse", "-", "--depth", "6", *outputs],
        input=GAMES.encode(),
        capture_output=True,
        cwd=folder,
        env=environment(),
        check=True,
    )
    assert b"-:10: game 2: 'e4'" in done.stderr and b"Warning" not in done.stderr
    return folder, json.loads(done.stdout)


def test_the_pgn_the_graph_and_the_json_agree(review):
    folder, said = review
    text = "\n".join(read_lines(folder / "games.pgn.gz"))
    assert "% Round 2 was in hall b4" in text and "1. e4 e4 2. d4 *" in text
    game, moves = chess.pgn.read_game(io.StringIO(text)), said["games"][0]["moves"]
    for node, move in zip(game.mainline(), moves, strict=True):
        assert (node.san(), node.board().fen(), bool(node.nags)) == (
            move["san"],
            move["fen"],
            bool(move["mark"]),
        )
        score = node.eval().white() if node.eval() else chess.engine.Mate(0)
        assert (score.score(), score.mate()) == (move["score"], move["mate"])
    assert moves[5]["why"] == "allows mate in 1 with Qxf7#"
    assert said["games"][0]["players"]["black"]["blunders"] == 1 and len(said["games"]) == 2
    cause = "'e4' is not a legal move"
    assert said["unread"] == [
        {"game": 2, "line": 10, "white": "Broken", "black": "?", "cause": cause, "partial": False}
    ]
    assert MARKUP in "".join(ElementTree.parse(folder / "graph.svg").getroot().itertext())


@pytest.mark.parametrize(
    ("contents", "outputs", "cause"),
    [
        (b"1. e4 *", {"out": "in"}, "also an input"),
        (b"1. e4 *", {"html": "in"}, "also an input"),
        (b"1. e4 *", {"out": "in", "as_json": True}, "also an input"),
        (b"1. e4 *", {"out": "a.svg", "graph": "a.svg"}, "another output"),
        (MATE_IN_ONE.encode(), {"out": "in"}, "also an input"),
    ],
)
def test_nothing_is_overwritten(tmp_path, contents, outputs, cause):
    (path := tmp_path / "in").write_bytes(contents)
    with pytest.raises(PlumblineError, match=cause):
        analyse(str(path), **{k: x is True or tmp_path / x for k, x in outputs.items()})
    assert [x.read_bytes() for x in tmp_path.iterdir()] == [contents]


@pytest.mark.parametrize(
    ("contents", "options", "cause"),
    [
        ("1. e4 *", {"lines": 2}, "--lines is for positions"),
        ("1. e4 *", {"as_csv": True}, "--csv is for positions"),
        (MATE_IN_ONE, {"player": "Anna"}, "are for a file of games"),
    ],
)
def test_an_option_for_another_kind_of_file_is_refused(tmp_path, contents, options, cause):
    (path := tmp_path / "in").write_text(contents)
    with pytest.raises(PlumblineError, match=cause):
        analyse(str(path), **options)


def test_a_file_of_positions_is_scored_by_any_engine(tmp_path):
    black_mates = chess.Board(MATE_IN_ONE).mirror().epd()
    (path := tmp_path / "fens").write_text(
        f'Title\n{MATE_IN_ONE}\n8/8/8/8/8 w\n{black_mates} id "=1+1";\n'
    )
    analyse(str(path), depth=3, out=tmp_path / "scores.csv", hash=1)
    rows = csv.DictReader((tmp_path / "scores.csv").read_text().splitlines())
    assert [(x["line"], x["id"], x["mate"], x["san"]) for x in rows] == [
        ("2", "", "1", "Ra8#"),
        ("4", "'=1+1", "-1", "Ra1#"),
    ]
    done = plumbline(
        "analyse", path, "--depth", 3, "--lines", 2, "--engine", subprocess.list2cmdline(COMMAND)
    )
    said = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(x["mate"], x["move"], len(x["lines"])) for x in said] == [
        (1, "a1a8", 2),
        (-1, "a8a1", 2),
    ]
    assert "fens:3" in done.stderr


def test_tablebases_show_a_win_given_away(tmp_path, public_data):
    (path := tmp_path / "game").write_text('[FEN "8/8/4k3/8/8/4K3/4P3/8 w - - 0 1"]\n1. Kd3')
    analyse(
        str(path),
        depth=2,
        out=(out := tmp_path / "out"),
        syzygy=str(public_data / "syzygy"),
        hash=1,
    )
    assert "Blunder: gives away a won ending" in " ".join(out.read_text().split())
    with pytest.raises(PlumblineError, match="not a folder of Syzygy"):
        analyse(str(path), syzygy=str(tmp_path))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_closed_standard_streams_bring_no_traceback():
    command = shlex.join(map(str, [*COMMAND, "analyse", "startpos", "--depth", 1]))
    run = {"shell": True, "capture_output": True, "text": True, "env": environment()}
    done = subprocess.run(f"{command} <&- >&-", **run)
    assert (
        done.returncode and done.stderr.startswith("plumbline: ") and done.stderr.count("\n") == 1
    )
    assert "depth 1" in subprocess.run(f"{command} 2>&-", **run).stdout
