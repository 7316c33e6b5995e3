import gzip
import random

import chess
import chess.pgn
import numpy as np
import pytest

import plumbline as interface
from engine.driver.conversion import encode
from engine.files.skipped import Skipped
from engine.native.build import build_of
from engine.notation.pgn import games_in
from tests.clients import plumbline
from tests.engine.player.test_prediction import after, random_game
from tuning.people import kernels
from tuning.people.examples import choose_plies
from tuning.people.games import rated_games


def pgn(board, **tags):
    game = chess.pgn.Game.from_board(board)
    game.headers.update(tags)
    return f"{game}\n\n"


def read(text, player=None):
    build_of(kernels.PROGRAM).wait()
    parsed = games_in(iter(text.splitlines()), "games.pgn", Skipped())
    return rated_games((game for _, game in parsed), player)


@pytest.fixture(scope="module")
def games(tmp_path_factory):
    """Anna opens with the h-pawn and then moves her king whenever she can."""
    rng, texts = random.Random(1), []
    for _ in range(60):
        board = after("h4")
        while board.ply() < 40 and (moves := sorted(board.legal_moves, key=chess.Move.uci)):
            hers = [x for x in moves if board.turn and x.from_square == board.king(chess.WHITE)]
            board.push(rng.choice(hers or moves))
        texts.append(pgn(board, White="Smith, Anna", Black="Other", WhiteElo="1300"))
    path = tmp_path_factory.mktemp("people") / "games.pgn.gz"
    path.write_bytes(gzip.compress("".join(texts).encode()))
    return path


def test_a_model_of_one_player_learns_her_habits_whatever_the_threads(games, tmp_path):
    for threads in (1, 2):
        out = tmp_path / f"{threads}.people"
        arguments = ["--people", "--player", "smith anna", "--threads", threads, "--out", out]
        assert "57 games" in plumbline("tune", games, *arguments).stdout
    assert out.read_bytes() == (tmp_path / "1.people").read_bytes()
    usual, anna = interface.Engine(), interface.Engine(options={"PeopleFile": str(out)})
    assert next(iter(anna.predict(chess.Board(), elo=1300))).uci() == "h2h4"
    board = after("h4 a6 e3 b6 d3 c6")
    king_moves = [move for move in board.legal_moves if move.from_square == chess.E1]
    before, learnt = (sum(map(x.predict(board, elo=1300).get, king_moves)) for x in (usual, anna))
    assert learnt > 10 * before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--people", "--player", "Nobody"], "no game has a player 'Nobody'; the commonest names"),
        (["--people", "--epochs", "3"], "--epochs does not go with --people"),
        (["--player", "Other"], "--player needs --people"),
    ],
)
def test_a_fit_that_cannot_be_done_says_why(games, tmp_path, arguments, cause):
    done = plumbline("tune", games, *arguments, "--out", tmp_path / "out", succeeds=False)
    assert cause in done.stderr and not (tmp_path / "out").exists()


def test_moves_are_encoded_as_the_engine_encodes_them():
    rng = random.Random(4)
    boards = [after("e4 a6 e5 d5 exd6 Bg4 Be2 Nc6 Nf3 Qd7 O-O O-O-O dxe7 h6 exd8=N")]
    castling = chess.Board("1r2k1r1/8/8/8/8/8/8/R4KR1 w GAgb - 0 1", chess960=True)
    castling.push_san("O-O-O")
    boards += [castling, *filter(lambda x: x.move_stack, (random_game(rng) for _ in range(20)))]
    for board, game in zip(boards, read("".join(map(pgn, boards))), strict=True):
        codes = []
        while board.move_stack:
            move = board.pop()
            codes.append(encode(board, move))
        assert list(game.moves) == codes[::-1]


def test_ratings_belong_to_the_side_that_moves():
    board = after("Kd7 Kd2 -- Kd3", "4k3/p7/8/8/8/8/P7/4K3 b - - 0 1")
    text = pgn(board, White="A", Black="B", WhiteElo="1850?", BlackElo="?")
    (game,) = read(text)
    assert (len(game.moves), game.ratings, game.unrated_sides) == (2, (1500, 1850), 1)
    (game,) = read(text, "a")
    assert (game.ratings, game.unrated_sides) == ((None, 1850), 0)


def test_a_player_is_named_by_words_that_fit_nobody_else():
    names = ("Tal, M.", "Keres, P."), ("Keres, P.", "TAL,M"), ("Keres, H.", "Keres")
    text = "".join(pgn(after("e4 e5"), White=white, Black=black) for white, black in names)
    assert [x.ratings for x in read(text, "tal")] == [(1500, None), (None, 1500)]
    assert [x.ratings for x in read(text, "Keres")] == [(None, 1500)]
    with pytest.raises(interface.PlumblineError, match="could be any of"):
        read(text.replace('"Keres"', '"?"'), "Keres")


def test_common_ratings_are_thinned_out_first():
    board = after("Nf3 Nf6 Ng1 Ng8 " * 20)
    common, rare = (read(pgn(board, WhiteElo=x, BlackElo=x)) for x in ("1500", "2400"))
    plies = choose_plies(common * 100 + rare * 5, 2000, np.random.default_rng(1))
    assert sum(map(len, plies)) == pytest.approx(2000, rel=0.1)
    assert all(set(range(8, 80)) <= set(chosen) for chosen in plies[100:])
