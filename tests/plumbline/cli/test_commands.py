import io
import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import chess
import chess.pgn
import pytest

from engine.files.skipped import Skipped
from engine.measuring.suite import read_problem
from engine.notation.epd import parse_line, read_records
from engine.notation.pgn import read_games
from engine.notation.pgn_game import comments_of
from tests.clients import COMMAND, environment, plumbline
from tests.positions import MATE_IN_ONE


def test_compile_gives_a_path_that_a_gui_can_start():
    path = plumbline("compile").stdout.strip()
    answer = subprocess.run([path], input="uci\nquit\n", capture_output=True, text=True, timeout=60)
    assert "uciok" in answer.stdout.split()


@pytest.mark.parametrize(
    "arguments",
    [
        ["perft", 2, "rubbish"],
        ["perft", 99],
        ["suite", "no such file"],
        ["analyse", "no such file"],
        ["explain", "--moves", "e4", "e5"],
        ["match", "self", "no-such-engine"],
        ["match", "self", "self", "--set-a", "nonesuch=1"],
        ["tune", "no such file", "--out", "no such folder/w.json"],
    ],
)
def test_a_failure_is_one_sentence(arguments):
    assert re.fullmatch(r"plumbline: .+\n", plumbline(*arguments, succeeds=False).stderr)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_and_a_closed_pipe_are_one_sentence():
    done = plumbline("explain", "--svg", "/dev/full", succeeds=False)
    assert done.stderr == "plumbline: cannot write /dev/full: No space left on device\n"
    reader, closed_pipe = os.pipe()
    os.close(reader)
    for output, cause in (os.open("/dev/full", os.O_WRONLY), "No space"), (closed_pipe, "Broken"):
        done = subprocess.run(
            [*COMMAND, "explain"], stdout=output, stderr=subprocess.PIPE, env=environment()
        )
        os.close(output)
        assert done.returncode and re.fullmatch(f"plumbline: .*{cause}.*\n", done.stderr.decode())


def test_bench_ends_with_nodes_and_speed():
    assert re.fullmatch(
        r"\d+ nodes \d+ nps", plumbline("bench", "--depth", 3).stdout.splitlines()[-1]
    )


GAMES = """[Event "Café"]
[White "A $x$ <b>"]

1. e4 {my note} e5 (1... c5 {sharp}) 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0

[Event "Broken"]

1. e4 e4 2. d4 *

[Event "Third"]

1. f3 e5 2. g4!! *
"""


def test_analyse_marks_blunders_and_keeps_what_was_there(tmp_path):
    (path := tmp_path / "games.pgn").write_bytes(GAMES.encode("latin-1"))
    done = plumbline("analyse", path, "--depth", 6, "--graph", tmp_path / "graph.svg")
    assert "game 2" in done.stderr and "1. e4 e4 2. d4 *" in done.stdout
    game = chess.pgn.read_game(io.StringIO(done.stdout))
    nodes = list(game.mainline())
    assert game.headers["Event"] == "Café" and "my note" in " ".join(comments_of(nodes[0]))
    assert comments_of(nodes[0].variations[1]) == ["sharp"]
    assert [node.eval() is None for node in nodes] == [x.board().is_checkmate() for x in nodes]
    assert set(nodes[5].nags) == {chess.pgn.NAG_BLUNDER} and len(nodes[4].variations) == 2
    assert nodes[5].eval().white().mate() == 1 and re.search(r"g4\s\$3", done.stdout)
    assert ElementTree.parse(tmp_path / "graph.svg").getroot().tag.endswith("svg")
    assert "#1  1. Ra8#" in plumbline("analyse", MATE_IN_ONE, "--depth", 3).stdout


def test_a_suite_in_all_its_loose_forms(tmp_path):
    p = "6k1/5ppp/8/8/8/8/8/R3K3 w - -"
    solved = [
        'bm Ra8 Ra7; id "x;y";',
        "; bm Ra8 + ; id X.01",
        "am Rb1",
        "0 1 bm a1a8",
        "bm #1;",
        "dm 2;",
    ]
    solved += ['hmvc 0; fmvn 3; BM ra8; c0 "Ra8#=10, Kf2=7"']
    others = ["bm Ra7;", "am Ra8", "bm #-3;", "bm Qh5;", "id nothing"]
    (tmp_path / "s.epd").write_text("".join(f"{p} {x}\n" for x in solved + others))
    said = json.loads(plumbline("suite", tmp_path / "s.epd", "--depth", 4, "--json").stdout)
    assert [said[x] for x in ("positions", "solved", "skipped", "points")] == [10, 7, 2, 10]
    assert said["results"][0]["id"] == "x;y" and "s.epd:11" in said["skipped_lines"][0]
    assert parse_line(f"{p} {solved[-1]}").board.fullmove_number == 3


def suite_results(tmp_path, lines, *options, succeeds=True):
    (path := tmp_path / "s.epd").write_text("\n".join(lines))
    done = plumbline("suite", path, "--json", *options, succeeds=succeeds)
    return json.loads(done.stdout)["results"] if succeeds else done.stderr


def test_suite_uses_the_mate_search_when_the_side_to_move_is_mated(tmp_path):
    problem = "1NR2B2/5p2/5p2/1p1kpp2/1P2rp2/2P1pB2/2P1P1K1/8 b - - dm -2;"
    assert suite_results(tmp_path, [problem], "--nodes", 3000)[0]["mate"] == -2


def test_suite_plays_at_a_level_that_is_set(tmp_path):
    level = "--set", "UCI_LimitStrength=true", "--set", "UCI_Elo=600"
    [result] = suite_results(tmp_path, [f"{chess.Board().epd()} bm e4;"], "--depth", 9, *level)
    assert result["depth"] < 9


def test_suite_takes_dtz_files_from_their_own_folder_and_stops_at_damage(tmp_path, public_data):
    for ending in ("rtbw", "rtbz"):
        (tmp_path / ending).mkdir()
        table = (public_data / "syzygy" / f"KRvK.{ending}").read_bytes()
        (tmp_path / ending / f"KRvK.{ending}").write_bytes(table)
    problem = ["8/8/8/4k3/8/8/8/KR6 w - - bm Rb4;"]
    options = "--depth", 3, "--syzygy", f"{tmp_path / 'rtbw'};{tmp_path / 'rtbz'}"
    assert suite_results(tmp_path, problem, *options)[0]["score"] == 20000
    damaged = tmp_path / "rtbw" / "KRvK.rtbw"
    damaged.write_bytes(bytes(4) + damaged.read_bytes()[4:])
    assert "KRvK.rtbw" in suite_results(tmp_path, problem, *options, succeeds=False)


def test_the_public_suites_and_games_are_read(public_data):
    skipped = Skipped()
    problems = [
        x
        for path in (public_data / "suites").iterdir()
        for x in read_records(path, read_problem, skipped)
    ]
    games = [x for path in (public_data / "pgn").iterdir() for x in read_games(path, skipped)]
    assert len(problems) == 2093 and len(games) > 10
    assert skipped.count == 1 and "more than one move" in skipped.causes[0]


def test_tune_says_why_a_file_gave_it_nothing(tmp_path):
    (games := tmp_path / "games.pgn").write_text('[White "A"]\n\n1. e4 e5 *\n')
    said = plumbline("tune", games, "--out", tmp_path / "out.json", succeeds=False).stderr
    assert "games.pgn:1: the game has no quiet position with a label" in said
