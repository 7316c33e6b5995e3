import gzip

import chess
import pytest

from engine.errors import PlumblineError
from engine.files.skipped import Skipped
from tests.clients import FIXTURES
from tests.positions import game_positions
from tuning.data import samples, store, text
from tuning.data.samples import NO_RESULT, UNSCORED
from tuning.data.sources import Source

P = "4k3/8/8/8/8/8/4P3/4K3"


def read(path, side_to_move=False):
    skipped = Skipped()
    groups = [list(samples.split(group)) for group in Source(path, skipped, side_to_move)]
    return groups, skipped


def test_samples_survive_packing_and_export(tmp_path):
    boards = game_positions(20, every=3)
    labels = [
        (n - 500 if n % 5 else UNSCORED, n % 4 if n % 5 else n % 3) for n in range(len(boards))
    ]
    unpacked = [samples.unpack(samples.pack(b, *x)) for b, x in zip(boards, labels, strict=True)]
    (tmp_path / "text").write_text("\n".join(map(text.format_sample, unpacked)))
    wanted = [(board.shredder_fen(), *label) for board, label in zip(boards, labels, strict=True)]
    for found in (unpacked, [sample for (sample,) in read(tmp_path / "text")[0]]):
        assert [(x.board.shredder_fen(), x.score, x.result) for x in found] == wanted


@pytest.mark.parametrize(
    ("line", "labels"),
    [
        (f'{P} w - - c9 "1-0";', (UNSCORED, 2)),
        (f'{P} w - - C9 "1/2-1/2"', (UNSCORED, 1)),
        (f"{P} w - - 0 1 [0.5]", (UNSCORED, 1)),
        (f"{P} w - - 0 1; [1-0]", (UNSCORED, 2)),
        (f"{P} w - - 0-1", (UNSCORED, 0)),
        (f"{P} b - - 0 1 | 135 | 1.0", (135, 2)),
        (f"{P} b - - 0 1|-135|0,5", (-135, 1)),
        (f"{P} b - - 0 1 | 12", (12, NO_RESULT)),
        (f"{P} b - - 0 1\t135\t0.0", (135, 0)),
        (f'"{P} b - - 0 1",135,1', (135, 2)),
    ],
)
def test_text_forms(tmp_path, line, labels):
    (tmp_path / "f.gz").write_bytes(
        gzip.compress(f"fen,score,result\r\n{line}\r\n".encode("utf-8-sig"))
    )
    [[sample]], skipped = read(tmp_path / "f.gz")
    assert (sample.board.board_fen(), sample[1:], skipped.count) == (P, labels, 0)


def test_labels_for_the_side_to_move_and_skipped_lines(tmp_path):
    bad = [
        f"{P} w - - 0 1 | 1x5 | 1.0",
        f"{P} w - - 0 1 1 2 3",
        f"{P} w - -",
        "8/8/8/8/8/8/8/8 w - - [1.0]",
    ]
    (tmp_path / "f").write_text("\n".join([f"{P} b - - 0 1 | 135 | 1.0", *bad * 2]))
    [[sample]], skipped = read(tmp_path / "f", side_to_move=True)
    assert (sample[1:], skipped.count, len(skipped.causes)) == ((-135, 0), 8, 5)
    assert "f:2: '1x5'" in skipped.causes[0] and "a result or both" in skipped.causes[1]


def test_games_give_quiet_positions_with_the_movers_scores_turned_to_white(tmp_path):
    moves = "1. e4 {book} d5 {-0.20/12 0.31s} 2. exd5 {+0.30/9 0.1s} Nf6 {+M3/9 0.1s}"
    tags = ['[Result "1-0"]', '[Result "0-1"]\n[Termination "time forfeit"]', '[Result "*"]']
    (tmp_path / "f").write_text(
        "".join(f"{x}\n\n{moves}\n\n" for x in tags) + '[Result "*"]\n1. e5'
    )
    groups, skipped = read(tmp_path / "f")
    assert [[x[1:] for x in game] for game in groups] == [
        [(20, 2), (UNSCORED, 2)],
        [(20, NO_RESULT)],
        [(20, NO_RESULT)],
    ]
    assert skipped.count == 1


def test_a_file_cut_anywhere_keeps_its_whole_games_and_can_be_added_to(tmp_path):
    path, game = tmp_path / "data", samples.pack(chess.Board(), 5, 1) * 2
    store.Appender(path, 7, "command").add({0: game})
    first = path.read_bytes()
    store.Appender(path, 7, "command").add({1: game})
    both = path.read_bytes()
    for size in range(len(first) + 1, len(both)):
        path.write_bytes(both[:size])
        assert (len(read(path)[0]), read(path)[1].count) == (1, 1)
        file = store.Appender(path, 7, "command")
        assert file.positions_by_game == {0: 2}
        file.add({1: game})
        assert path.read_bytes() == both


def test_damage_and_other_files_are_refused_and_left_alone(tmp_path):
    good, path = (FIXTURES / "data-1.data").read_bytes(), tmp_path / "data"
    for at in [*range(40), *range(40, len(good), 97)]:
        path.write_bytes(damaged := good[:at] + bytes([good[at] ^ 0x10]) + good[at + 1 :])
        with pytest.raises(PlumblineError):
            store.Appender(path, 1, "command")
        assert path.read_bytes() == damaged


def test_a_file_of_the_first_format_opens_whole():
    games, skipped = read(FIXTURES / "data-1.data")
    lines = [text.format_sample(sample) for game in games for sample in game]
    assert (
        sorted(lines) == sorted((FIXTURES / "data-1.txt").read_text().splitlines())
        and not skipped.count
    )
