import chess.pgn

from tests.clients import plumbline
from tests.positions import MATE_IN_ONE


def play(tmp_path, typed, *arguments):
    path = tmp_path / "game.pgn"
    done = plumbline("play", "--pgn", path, "--movetime", 30, "--seed", 1, *arguments, typed=typed)
    with path.open(encoding="utf-8") as file:
        game = chess.pgn.read_game(file)
    assert not game.errors
    return done.stdout, game


def test_a_game_survives_bad_input_and_take_backs_and_is_saved(tmp_path):
    typed = "\ufeffback\r\ne5\n\nlevel 9\nd4\nBACK\n1. e4\nhint\nwhy\nwhy h4\nlevel full\nnc3\n"
    said, game = play(tmp_path, typed)
    for words in ("no move to take back", "not a legal move", "A level is", "Try ", "main reasons"):
        assert words in said
    assert "h4 scores" in said
    moves = [node.san() for node in game.mainline()]
    assert moves[::2] == ["e4", "Nc3"] and len(moves) == 4 and game.headers["Result"] == "*"


def test_mate_ends_the_game_and_resigning_loses_it(tmp_path):
    said, game = play(tmp_path, "Ra8\nKe2\n", "--fen", MATE_IN_ONE)
    assert "Black is checkmated. 1-0" in said and "game is over" in said
    assert game.end().board().is_checkmate() and game.headers["Result"] == "1-0"
    (tmp_path / "game.pgn").unlink()
    said, game = play(tmp_path, "resign\n", "--colour", "Black", "--level", 1200)
    assert (game.headers["Result"], game.headers["WhiteElo"]) == ("1-0", "1200")
    assert " 1  R  N  B  K  Q" in said or " 1  R  .  B  K  Q" in said


def test_an_earlier_game_is_never_overwritten(tmp_path):
    (path := tmp_path / "game.pgn").write_text("1. e4 *")
    assert "exists already" in plumbline("play", "--pgn", path, succeeds=False, typed="").stderr
    assert path.read_text() == "1. e4 *"
