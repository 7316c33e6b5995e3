import contextlib
import random

import chess
import chess.syzygy
import pytest

from engine.driver.limits import Limits
from engine.driver.tablebases import Tablebases
from engine.errors import PlumblineError
from tests import rook_ending
from tests.engine.syzygy.test_probing import en_passant_boards, random_board, without_captures
from tests.positions import scattered
from tests.tablebases import write_constant_table, write_random_dtz


def agreed_distances(folder, boards):
    tables, distances = Tablebases(str(folder)), set()
    with chess.syzygy.open_tablebase(folder) as oracle:
        for board in boards:
            distances.add(plies := abs(oracle.probe_dtz(board)))
            assert tables.plies_to_zero(board) == plies, board.fen()
    return distances


@pytest.fixture(scope="module")
def solved(tmp_path_factory):
    rook_ending.write_rook_ending(folder := tmp_path_factory.mktemp("solved"))
    return folder


@pytest.mark.parametrize("flags", [0, 1, 2 | 4, 1 | 2 | 8, 2 | 16, 1 | 2 | 4 | 8 | 16])
@pytest.mark.parametrize(
    ("name", "wdl"), [("KNNvK", 2), ("KBNvK", 1), ("KNPPvK", 2), ("KRvKR", 2), ("KPvKP", -1)]
)
def test_every_form_of_file_is_read_as_python_chess_reads_it(tmp_path, name, wdl, flags):
    rng, is_symmetric = random.Random(flags), len(set(name.split("v"))) == 1
    for ending in chess.syzygy.all_dependencies([name]):
        write_constant_table(tmp_path, ending, wdl, rng)
    write_random_dtz(tmp_path, name, rng, flags & ~is_symmetric)
    boards = [x for x in without_captures(rng, name, 40) if not x.is_game_over()]
    assert len(agreed_distances(tmp_path, boards)) > 1


def test_real_tables_are_read_as_python_chess_reads_them(public_data):
    folder, rng = public_data / "syzygy", random.Random(3)
    boards = [random_board(rng, path.stem) for path in sorted(folder.glob("*.rtbz")) * 20]
    assert len(agreed_distances(folder, [*boards, *en_passant_boards(rng, 20)])) > 30


def test_distances_are_those_of_a_retrograde_analysis(solved):
    rng, tables = random.Random(1), Tablebases(str(solved))
    boards = [scattered(rng, "KRk") for _ in range(300)]
    assert max(agreed_distances(solved, boards)) >= 30
    for board in boards:
        plies = rook_ending.plies_of(board)
        assert tables.plies_to_zero(board.mirror()) == (0 if plies is None else max(plies, 1))


@pytest.mark.parametrize(("spare", "score"), [(0, 20000), (-1, 0)])
def test_the_root_wins_with_no_ply_to_spare_and_knows_when_it_cannot(engine, solved, spare, score):
    engine.set_tablebases(Tablebases(str(solved)))
    board = chess.Board("8/8/8/4k3/8/8/8/KR6 w - - 0 1")
    board.halfmove_clock = 100 - rook_ending.plies_of(board) - spare
    assert engine.search(board, Limits(depth=1)).best.score == score
    while not board.is_checkmate() and board.halfmove_clock < 100:
        board.push(engine.search(board, Limits(depth=1)).move)
    assert board.is_checkmate() == bool(score)


def test_the_referee_knows_a_result_under_the_fifty_move_rule(solved):
    tables, results = Tablebases(str(solved)), []
    for fen in (
        "4k3/8/8/8/8/8/8/KR6 w - - 10",
        "4k3/8/8/8/8/8/8/KR6 b - - 10",
        "4k3/8/8/8/8/8/8/KR6 w - - 95",
        "3Rk3/8/8/8/8/8/8/K7 b - - 1",
    ):
        results.append(tables.result(chess.Board(f"{fen} 90")))
    assert results == [1, -1, 0, 0]


def test_no_damage_leads_a_probe_astray(tmp_path):
    rng, outcomes = random.Random(5), set()
    write_constant_table(tmp_path, "KNNvK", 2, rng)
    write_constant_table(tmp_path, "KNvK", 2, rng)
    whole = write_random_dtz(tmp_path, "KNNvK", rng, 2).read_bytes()
    (tmp_path / "KNNvK.rtbz").unlink()
    boards = list(without_captures(rng, "KNNvK", 10))
    for number in range(80):
        damaged = bytearray(whole)
        for _ in range(rng.choice([1, 20])):
            damaged[rng.randrange(rng.choice([60, len(whole)]))] = rng.randrange(256)
        (folder := tmp_path / str(number)).mkdir()
        (folder / "KNNvK.rtbz").write_bytes(damaged)
        tables = Tablebases(f"{tmp_path};{folder}")
        for board in boards:
            plies = "damaged"
            with contextlib.suppress(PlumblineError):
                plies = tables.plies_to_zero(board)
            outcomes.add(type(plies))
    assert outcomes == {int, str, type(None)}
