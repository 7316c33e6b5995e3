import io
import re

import chess.pgn
import pytest

from engine.errors import PlumblineError
from plumbline.cli import play as command
from tests.clients import plumbline
from tests.positions import MATE_IN_ONE


def saved(path):
    with path.open(encoding="utf-8") as file:
        game = chess.pgn.read_game(file)
    assert not game.errors
    return game, [node.san() for node in game.mainline()]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.pgn"


@pytest.fixture
def play(path, monkeypatch, capsys):
    def run(typed, **flags):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        command.play(**{"pgn": path, "movetime": 30, "seed": 1} | flags)
        return capsys.readouterr().out

    return run


def test_a_game_survives_bad_input_and_take_backs_and_is_saved(path):
    typed = (
        "\ufeffback\r\ne5\n\nlevel 9\nreview\nd4\nBACK\n1. e4\nhint\nwhy\nwhy h4\nlevel full\nnc3\n"
    )
    said = plumbline("play", "--pgn", path, "--movetime", 30, "--seed", 1, typed=typed).stdout
    for words in ("no move to take back", "not a legal move", "A level is", "no moves to review"):
        assert words in said
    assert "Try " in said and "A search gives" in said and "h4 scores" in said
    game, moves = saved(path)
    assert moves[::2] == ["e4", "Nc3"] and len(moves) == 4 and game.headers["Result"] == "*"


def test_mate_ends_the_game(play, path):
    said = play("Ra8\nKe2\n", fen=MATE_IN_ONE)
    assert "Black is checkmated. 1-0" in said and "game is over" in said
    assert saved(path)[0].headers["Result"] == "1-0"


def test_an_earlier_game_is_never_overwritten(play, path):
    path.write_text(text := "1. e4 {mine} e5 *")
    for flags in {}, {"resume": path}:
        with pytest.raises(PlumblineError, match="exists already"):
            play("", **flags)
    play("Nf3\n", resume=path, pgn=path.with_name("new.pgn"))
    assert saved(path.with_name("new.pgn"))[1][:3] == ["e4", "e5", "Nf3"]
    assert path.read_text() == text


def test_why_and_hint_give_one_score_and_the_board_turns(play):
    said = play("e4\nhint\nwhy\nflip\n")
    hinted, searched = re.findall(r"(?:It scores|A search gives) ([-+]?\d+\.\d\d)", said)
    assert hinted == searched and said.index("a  b  c  d") < said.index("h  g  f  e")


def test_a_saved_game_is_resumed_with_its_colour_and_level(play, path):
    play("a6\nresign\n", colour="Black", level="1200")
    first, before = saved(path)
    assert (first.headers["Result"], first.headers["WhiteElo"]) == ("1-0", "1200")
    assert "Black resigns" in play("back\nh6\n", resume=path, pgn=None)
    game, moves = saved(path)
    assert moves[:4] == [*before, "h6"]
    assert dict(game.headers) == dict(first.headers) | {"Result": "*"}


def test_the_end_of_a_game_offers_its_review(play, path):
    path.with_suffix(".html").write_text("mine")
    said = play("Nd5\nresign\nreview\n", fen="3r2k1/pp3pp1/7p/8/8/2N5/PP3PPP/2R3K1 w - - 0 30")
    assert "Type review" in said and "30. Nd5  Blunder: loses the knight" in said
    assert path.with_suffix(".html").read_text() == "mine"
    assert "Nd5" in path.with_name("game-2.html").read_text()


def test_a_file_that_is_edited_during_the_game_is_left_to_its_editor(play, path, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda _: path.write_text("mine") and "quit")
    play("", colour="black")
    assert path.read_text() == "mine" and len(saved(path.with_name("game-2.pgn"))[1]) == 1


def test_a_folder_for_the_game_is_refused_before_the_first_move(play, tmp_path):
    with pytest.raises(PlumblineError, match="it is a folder"):
        play("e4\n", pgn=tmp_path)
