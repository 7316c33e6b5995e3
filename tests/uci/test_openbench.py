"""What OpenBench asks of an engine."""

import chess
import pytest

from engine.errors import PlumblineError
from engine.search.parameters import PARAMETERS
from tests.clients import plumbline
from uci.openbench import Genfens


def fens(engine, order, note=pytest.fail):
    lines = Genfens.parse(order).lines(engine, note)
    return [line.removeprefix("info string genfens ") for line in lines]


def test_genfens_gives_playable_openings_that_depend_on_the_seed(engine):
    first = fens(engine, f"6 seed {2**64 - 1} book None")
    assert first == fens(engine, f"6 seed {2**64 - 1} book none") != fens(engine, "6 seed 1")
    boards = list(map(chess.Board, first))
    assert len(set(first)) == 6 and all(x.is_valid() and x.ply() in (8, 9) for x in boards)
    for order in ("", "-1", "3 seed", "3 seed x", "3 colour red", "1 book nowhere.epd"):
        with pytest.raises(PlumblineError):
            fens(engine, order)


@pytest.mark.parametrize("form", ['[Event "x"]\n\n1. {} *\n\n', "{}\n"])
def test_genfens_draws_on_the_whole_of_a_book(engine, tmp_path, form):
    after = {move: chess.Board() for move in ("e4", "d4")}
    for move, board in after.items():
        board.push_san(move)
    entries = [form.format(move if "*" in form else x.fen()) for move, x in after.items()]
    (book := tmp_path / "book").write_text(entries[0] * 250 + entries[1] * 250)
    assert set(fens(engine, f"12 seed 5 book {book} plies 0")) == {x.fen() for x in after.values()}


def test_genfens_uses_each_book_position_once_and_names_a_bad_line(engine, tmp_path):
    wanted, notes = [], []
    for san in ("e4", "d4", "c4", "Nf3", "g3", "b3"):
        (board := chess.Board()).push_san(san)
        wanted.append(board.fen())
    (book := tmp_path / "book").write_text("\n".join([*wanted, "", "8/8/8/8/8/8/8/8 w"]))
    assert sorted(fens(engine, f"6 book {book} plies 0", notes.append)) == sorted(wanted)
    assert len(notes) == 1 and "book:8: " in notes[0]


def test_genfens_as_an_argument_fails_with_a_status():
    assert "nowhere.epd" in plumbline("genfens 2 book nowhere.epd", "quit", succeeds=False).stdout


def test_spsa_parameters_are_printed_in_its_format():
    rows = [line.split(", ") for line in plumbline("spsa", "--openbench").stdout.splitlines()]
    assert [row[0] for row in rows] == [name for name, x in PARAMETERS.items() if x.step]
    for name, kind, *numbers, rate in rows:
        assert (kind, *map(float, numbers)) == ("int", *PARAMETERS[name][:4]) and float(rate) > 0
