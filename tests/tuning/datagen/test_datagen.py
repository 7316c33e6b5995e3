import contextlib
import io

import chess
import chess.engine
import pytest

from engine.errors import PlumblineError
from engine.files.skipped import Skipped
from tests.clients import faulty_engine, plumbline
from tests.positions import game_positions
from tuning.data import bulk, samples
from tuning.data.sources import Source
from tuning.datagen import scorer
from tuning.datagen.games import Batch, Recipe, run_batch
from tuning.datagen.labels import label_in_bulk
from tuning.datagen.starts import StartShares
from tuning.datagen.stored import StoredGames
from tuning.datagen.teacher import Teacher
from tuning.games.players import parse_player
from tuning.runs.jobs import workers
from uci.client.process import split_command


def surplus(board):
    """What the faulty engine's `eval` says."""
    return 10 * (
        board.occupied_co[chess.WHITE].bit_count() - board.occupied_co[chess.BLACK].bit_count()
    )


def played(player, ending_share=0.0, depth=None):
    limit = chess.engine.Limit(nodes=None if depth else 100, depth=depth)
    recipe = Recipe(parse_player(player, []), limit, 1, StartShares(ending=ending_share))
    result = run_batch(Batch(recipe, dict.fromkeys(range(3), b""), {}))
    return [x for records in result.games.values() for x in samples.split(records)]


def test_fens_written_in_bulk_are_python_chesss():
    boards = list(game_positions(12, every=2))
    fens = bulk.fens_of(bulk.as_samples(b"".join(samples.pack(x, 0, 1) for x in boards)))
    assert len(fens) == len(boards) and any(x.chess960 and x.castling_rights for x in boards)
    for board, fen in zip(boards, fens, strict=True):
        if board.is_check() or board.is_stalemate():
            assert fen == ""
        else:
            assert chess.Board(fen, chess960=True).epd(shredder=True) == board.epd(shredder=True)


def test_sampled_positions_come_from_the_book_and_get_the_engines_static_score(tmp_path):
    (book := tmp_path / "book.epd").write_text("r3k3/ppp5/8/8/8/8/PPP5/R3K3 w - -\n")
    command = ["datagen", "--games", 4, "--sample", 100, "--static", "--openings", book]
    command += ["--engine", faulty_engine("none"), "--chess960-share", 0, "--concurrency", 1]
    plumbline(*command, "--out", tmp_path / "data")
    found = [x for game in Source(tmp_path / "data", Skipped()) for x in samples.split(game)]
    assert len(found) > 50 and len({x.score for x in found}) > 1
    for board, score, _ in found:
        assert score == surplus(board) and board.occupied.bit_count() <= 10 and not board.is_check()


def test_sampled_games_may_be_cut_short(tmp_path):
    def fewest_pieces(plies):
        command = ["datagen", "--games", 6, "--sample", 100, "--static", "--concurrency", 1]
        command += ["--engine", faulty_engine("none"), "--chess960-share", 0]
        plumbline(*command, "--sample-plies", plies, "--out", out := tmp_path / f"{plies}.data")
        found = (x for game in Source(out, Skipped()) for x in samples.split(game))
        return min(board.occupied.bit_count() for board, _, _ in found)

    assert fewest_pieces(400) < 16 < fewest_pieces(4)


def test_a_flood_of_static_scores_is_read_whole_and_in_order():
    boards = list(game_positions(4, every=2)) * 5
    with Teacher(split_command(faulty_engine("none"))) as teacher:
        fens = [f"{x.board_fen()} w - - 0 1" for x in boards]
        assert teacher.evaluate(fens) == list(map(surplus, boards))
        assert teacher.search_fen(chess.STARTING_FEN, chess.engine.Limit(depth=1))[1] == 17
    with Teacher(split_command(faulty_engine("no-eval"))) as teacher, pytest.raises(PlumblineError):
        teacher.evaluate([chess.STARTING_FEN])


def test_games_may_begin_as_endings():
    assert max(x.board.occupied.bit_count() for x in played("material", 1.0)) <= 16
    assert max(x.board.occupied.bit_count() for x in played("material")) > 16


def test_a_bound_is_never_a_label():
    assert {abs(x.score) for x in played(faulty_engine("bound-last"), depth=1)} == {17}
    assert played(faulty_engine("bound-only"), 1.0, depth=1) == []


def test_a_search_without_a_score_gives_no_label_but_an_engine_must_give_some():
    assert {abs(x.score) for x in played(faulty_engine("some-scores"), depth=1)} == {17}
    with pytest.raises(PlumblineError, match="gave no score"):
        played(faulty_engine("no-score"), depth=1)


def test_an_engine_without_chess960_scores_the_other_positions(tmp_path):
    standard = chess.Board()
    fischer = chess.Board.from_chess960_pos(0)
    records = b"".join(samples.pack(x, 0, samples.NO_RESULT) for x in (fischer, standard))
    with Teacher(split_command(faulty_engine("none"))) as teacher:
        scored = label_in_bulk(teacher, records, None)
    assert [x.board for x in samples.split(scored)] == [standard]


def test_the_default_share_of_chess960_gives_way(tmp_path):
    words = ["--games", 2, "--nodes", 50, "--ending-share", 1, "--out", tmp_path / "endings"]
    assert plumbline("datagen", *words).stdout.startswith("2 games")


def test_an_engine_without_chess960_needs_no_flag(tmp_path):
    command = ["datagen", "--engine", faulty_engine("none"), "--games", 12, "--ending-share", 0.8]
    assert plumbline(*command, "--out", tmp_path / "a").stdout.startswith("12 games")
    refusal = plumbline(*command, "--chess960-share", 0.1, "--out", tmp_path / "b", succeeds=False)
    assert "does not play Chess960" in refusal.stderr


@pytest.mark.parametrize(
    ("fault", "nodes", "outcome"),
    [
        ("none", None, chess.engine.Limit(nodes=5000)),
        ("no-nodes", None, chess.engine.Limit(depth=4)),
        ("no-nodes", 50, "use --depth"),
        ("no-limits", None, "would never end"),
    ],
)
def test_an_engine_that_ignores_a_limit_is_not_waited_for(monkeypatch, fault, nodes, outcome):
    monkeypatch.setattr(scorer, "_TRIAL_SECONDS", 1.5)
    engine, remarks, fails = parse_player(faulty_engine(fault), []), [], isinstance(outcome, str)
    refusal = pytest.raises(PlumblineError, match=outcome) if fails else contextlib.nullcontext()
    with workers(1, None) as pool, refusal:
        assert scorer.choose_limit(engine, nodes, None, pool, remarks.append) == outcome
        assert bool(remarks) == (fault == "no-nodes")


def test_stored_positions_come_back_whole_and_a_large_file_has_few_groups():
    lines = [number.to_bytes(samples.SAMPLE_BYTES) for number in range(200_000)]
    stored = StoredGames(lines, io.BytesIO())
    assert [stored[n] for n in range(1000)] == lines[:1000] and len(stored) < len(lines) / 4
    assert b"".join(stored[n] for n in range(len(stored))) == b"".join(lines)
