import random
import struct

import chess
import chess.polyglot
import pytest

from engine.errors import PlumblineError
from engine.files.skipped import Skipped
from tests.positions import random_game
from tuning.games.book_files import DEFAULT_PLIES, read_openings
from tuning.games.openings import OpeningBook

CHESS960_WITH_KQKQ = [chess.Board.from_chess960_pos(n).fen() for n in range(960)]


@pytest.fixture
def book(tmp_path):
    def read(contents, name="book", seed=1, in_order=False, **how):
        path, skipped = tmp_path / name, Skipped()
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        given = read_openings(path, False, skipped, **how)
        return OpeningBook(given, False, seed, in_order), skipped

    return read


def lines_of(book, count):
    return [" ".join(book.opening(pair).moves) for pair in range(count)]


def test_a_small_book_names_its_faults_at_once_and_cycles_without_repeats(book):
    openings, skipped = book("1. e4 e5\n1. e5\n1. Sf3 Sf6\n1. e4 e5\n", in_order=True)
    assert skipped.count == 1 and "book:2: " in skipped.causes[0]
    assert lines_of(openings, 3) == ["e2e4 e7e5", "g1f3 g8f6", "e2e4 e7e5"]


def test_a_drawn_opening_parses_no_other_entry(book):
    openings, skipped = book("\n".join([*CHESS960_WITH_KQKQ, "8/8/8/8/8/8/8/8 w"]))
    assert len({openings.drawn_opening(round_ << 32) for round_ in range(5)}) == 5
    assert skipped.count == 0


def test_a_large_book_is_shuffled_whole_and_parsed_only_as_it_is_used(book):
    openings, skipped = book("\n".join([*CHESS960_WITH_KQKQ, "8/8/8/8/8/8/8/8 w"]), seed=5)
    assert skipped.count == 0
    played = [openings.opening(pair) for pair in range(961)]
    order = [n for n in random.Random(5).sample(range(961), 961) if n < 960]
    assert [x.fen for x in played] == [CHESS960_WITH_KQKQ[n] for n in [*order, order[0]]]
    assert all(x.board().clean_castling_rights().bit_count() == 4 for x in played)
    assert skipped.count == 1 and "book:961: " in skipped.causes[0]


def test_a_large_book_is_known_by_its_entries(book):
    def identity(fens, title=""):
        return book(title + "\n".join(fens))[0].identity()

    assert identity(CHESS960_WITH_KQKQ) == identity(CHESS960_WITH_KQKQ, "My book\n\n")
    assert identity(CHESS960_WITH_KQKQ) != identity(CHESS960_WITH_KQKQ[1:])


def test_a_whole_game_is_cut_short(book):
    moves = [*random_game(0, 60)][-1].move_stack
    text = chess.Board().variation_san(moves)
    for plies, how in (DEFAULT_PLIES, {}), (5, {"plies": 5}):
        assert book(text, **how)[0].opening(0).board().move_stack == moves[:plies]


def test_a_polyglot_book_gives_each_of_its_lines_once_before_any_again(book):
    lines, entries = ["e2e4 e7e5 g1f3", "e2e4 c7c5", "d2d4"], set()
    for line in lines:
        board = chess.Board()
        for move in map(chess.Move.from_uci, line.split()):
            code = move.from_square << 6 | move.to_square
            entries.add(struct.pack(">QHHI", chess.polyglot.zobrist_hash(board), code, 1, 0))
            board.push(move)
    contents = b"".join(sorted(entries))
    assert sorted(lines_of(book(contents, "b.bin")[0], 6)) == sorted(2 * lines)
    assert sorted(lines_of(book(contents, "c.BIN", plies=1)[0], 2)) == ["d2d4", "e2e4"]


@pytest.mark.parametrize("lines", [1, 600])
def test_a_book_with_no_usable_opening_is_refused(book, lines):
    with pytest.raises(PlumblineError, match=r"no usable opening .*:1: no game can be played"):
        book("k7/8/8/8/8/8/8/K7 w - -\n" * lines)
