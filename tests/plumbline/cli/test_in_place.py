"""Reviewing a file in place, and resuming: repeating is harmless and nothing is lost."""

import gzip
import os
import sys
import time
import zipfile

import chess.pgn
import pytest

from engine.core import EngineCore
from engine.errors import PlumblineError
from plumbline.cli.analyse import analyse
from plumbline.cli.searcher import Choice
from tuning.runs.journal import Journal

GAMES = "1. e4 e5 *\n\n1. d4 {mine} d5 *\n"


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "games.pgn").write_text(GAMES)
    return path


@pytest.fixture
def searches(monkeypatch):
    """Counts the searches of a game's own positions. `searches.at[n]` is called before the nth."""

    class Searches:
        count, at = 0, {}

    def counted(engine, board, limits, search=EngineCore.search):
        if not limits.root_moves:
            Searches.count += 1
            Searches.at.get(Searches.count, lambda: None)()
        return search(engine, board, limits)

    monkeypatch.setattr(EngineCore, "search", counted)
    return Searches


def review(path, **options):
    analyse(str(path), **{"nodes": 300, "out": path, "hash": 1} | options)


def interrupt():
    raise KeyboardInterrupt


def append(path, text):
    with open(path, "a") as file:
        file.write(text)


def folder(path):
    return {x.name: x.read_bytes() for x in path.parent.iterdir()}


@pytest.mark.parametrize(
    ("name", "encoding", "is_given"),
    [
        ("Смирнова, Анна", "cp1251", True),
        ("Смирнова, Анна", "cp1251", False),
        ("Śliwka, Łucja", "cp1250", False),
        ("丁立人", "gbk", False),
        ("Hübner", "latin-1", False),
        ("Hübner", "utf-8-sig", False),
        ("Таль", "utf-16", False),
    ],
)
def test_a_file_keeps_its_encoding_whether_or_not_it_was_misread(path, name, encoding, is_given):
    path.write_bytes(original := f'[White "{name}"]\n\n1. e4 {{{name}}} e5 *\n'.encode(encoding))
    review(path, encoding=encoding if is_given else None)
    once, text = folder(path), path.read_text(encoding)
    assert " ".join(text.split()).count(name) == text.count("%eval") == 2
    assert once == {"games.pgn": path.read_bytes(), "games.pgn.1.bak": original}
    review(path, encoding=encoding if is_given else None)
    assert folder(path) == once


@pytest.mark.parametrize(("pieces", "rook"), [("fr", "T"), ("de", "T"), ("pl", "W"), (None, "T")])
def test_a_game_that_is_now_in_english_is_not_translated_again(path, pieces, rook):
    game = f'[FEN "3r2k1/5ppp/8/8/8/8/5PPP/3R2K1 w - - 0 1"]\n\n1. {rook}f1 {rook}f8 *\n\n'
    path.write_text(game)
    review(path, pieces=pieces)
    append(path, game)
    review(path, pieces=pieces or "fr")
    with open(path) as file:
        games = list(iter(lambda: chess.pgn.read_game(file), None))
    assert [[node.san() for node in x.mainline()] for x in games] == [["Rf1", "Rf8"]] * 2


def test_every_earlier_state_can_be_recovered(path, monkeypatch):
    review(path)
    append(path, "1. c4 *\n")
    second = path.read_text()
    monkeypatch.setattr(os, "link", lambda *_: os.stat(path / "a file system without links"))
    review(path)
    assert [x.read_text() for x in sorted(path.parent.glob("*.bak"))] == [GAMES, second]


def test_a_packed_file_is_reviewed_in_place_but_an_archive_is_not(tmp_path):
    (path := tmp_path / "games.pgn.gz").write_bytes(gzip.compress(GAMES.encode()))
    review(path)
    once = folder(path)
    review(path)
    assert folder(path) == once and b"%eval" in gzip.decompress(path.read_bytes())
    with zipfile.ZipFile(path := tmp_path / "week.pgn", "w") as archive:
        archive.writestr("games.pgn", GAMES)
    with pytest.raises(PlumblineError, match="also an input"):
        review(path)


def test_a_change_during_the_run_is_reviewed_too(path, searches):
    searches.at[5] = lambda: path.write_text("1. c4 *\n\n" + GAMES.replace("mine", "edited"))
    review(path)
    assert path.read_text().count("%eval") == 5 and "edited" in path.read_text()
    assert searches.count == 6 + 2


def test_a_file_that_keeps_changing_is_left_alone(path, searches):
    moves = iter(chess.Board().legal_moves)
    searches.at = dict.fromkeys(range(2, 99, 2), lambda: append(path, f"\n1. {next(moves)} *\n"))
    with pytest.raises(PlumblineError, match="left as it is"):
        review(path)
    assert list(folder(path)) == [path.name] and "%eval" not in path.read_text()


def test_an_interrupted_run_keeps_its_games_and_resumes(path, searches, capsys):
    searches.at[4] = interrupt
    with pytest.raises(KeyboardInterrupt):
        review(path)
    assert path.read_text().count("%eval") == 2 and "1. d4 {mine} d5 *" in path.read_text()
    review(path)
    assert searches.count == 4 + 3 and path.read_text().count("%eval") == 4
    assert "Resuming after 1 game" in capsys.readouterr().err
    assert [x.read_text() for x in path.parent.glob("*.bak")] == [GAMES]


@pytest.mark.parametrize("change", [{"fresh": True}, {"nodes": 301}])
def test_a_run_starts_afresh_when_told_or_when_it_is_another(path, searches, change):
    searches.at[4] = interrupt
    with pytest.raises(KeyboardInterrupt):
        review(path)
    review(path, **change)
    assert searches.count == 4 + 6


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_a_rebuilt_engine_or_network_is_another_search(tmp_path, monkeypatch):
    """The program is found on the PATH, and each new build has the size and date of the last."""
    monkeypatch.setenv("PATH", str(tmp_path))
    program, network = tmp_path / "mine", tmp_path / "net.bin"
    choice, identities = Choice("mine", [f"EvalFile={network}"], None, None, 1, 1), []
    for build, weights in "aa", "ba", "bb", "aa":
        for file, text in (program, f"#!/bin/sh\n# {build}"), (network, weights):
            file.write_text(text)
            file.chmod(0o755)
            os.utime(file, (0, 0))
        identities.append(choice.identity())
        time.sleep(0.02)  # The file system's clock ticks coarsely.
    assert len(set(identities)) == 3 and identities[0] == identities[-1]


def test_a_full_cache_does_not_stop_a_review(path, monkeypatch, capsys):
    def refuse(journal, entry):
        raise PlumblineError("No space left on device")

    monkeypatch.setattr(Journal, "add", refuse)
    review(path)
    assert path.read_text().count("%eval") == 4
    assert capsys.readouterr().err.count("No space left") == 1
