import gzip

import chess
import pytest
from hypothesis import given

from engine.core import EngineCore
from engine.driver.limits import Limits
from engine.errors import PlumblineError
from engine.files import MAX_LINE_LENGTH, read_lines, replacing
from engine.files.skipped import Skipped
from engine.notation.epd import parse_line, perft_counts, read_records
from engine.notation.fen import looks_like_fen, parse_fen
from engine.notation.pgn import read_games
from tests.messy import TYPED_AS, mutated
from tests.positions import KIWIPETE, MOST_MOVES

FENS = [
    KIWIPETE,
    MOST_MOVES,
    "rR2K1N1/8/8/3pP3/8/8/8/1r2k2r w hb d6 99 1",
    "4k3/8/8/8/8/8/8/R3K2R b KQ e3",
]


@pytest.fixture(scope="module")
def searcher():
    return EngineCore(hash_megabytes=1)


@given(mutated(FENS, "pnbrqkPNBRQK12368/ -wbaheH~²"))
def test_a_fen_is_refused_or_can_be_searched(searcher, text):
    try:
        board = parse_fen(text)
    except PlumblineError as error:
        assert str(error).startswith("bad FEN")
        return
    assert searcher.search(board, Limits(nodes=300)).move in (list(board.legal_moves) or [None])


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("4k3/8/8/8/8/8/8/R3K3", "4k3/8/8/8/8/8/8/R3K3 w - - 0 1"),
        ("4k3/8/8/8/8/8/8/R3K3 W KQk", "4k3/8/8/8/8/8/8/R3K3 w Q - 0 1"),
        ("4k3/8/8/4P3/8/8/8/4K3 w - d6 3 0", "4k3/8/8/4P3/8/8/8/4K3 w - - 3 1"),
        ("4k3/8/8/8/8/8/8/1R3K2 w B - 0 1", "4k3/8/8/8/8/8/8/1R3K2 w Q - 0 1"),
    ],
)
def test_a_loose_fen_is_tidied(text, read):
    assert parse_fen(text).fen(en_passant="fen") == read


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("8/8/8/8/8/8/8/4K3 w", "black has 0 kings"),
        ("4k3/4R3/8/8/8/8/8/4K3 w", "not to move is in check"),
        ("4k2P/8/8/8/8/8/8/4K3 w", "pawn"),
        ("4k3/8/8/8/8/8/8/4K3 w - - x 1", "counters"),
        ("4k3/8/8/8/8/8/4K3 w", "8 rows"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(PlumblineError, match=cause):
        parse_fen(text)


def test_the_engine_itself_refuses_an_unplayable_board(engine):
    with pytest.raises(PlumblineError, match="kings"):
        engine.search(chess.Board(None), Limits(depth=1))


@pytest.mark.parametrize("form", TYPED_AS)
def test_epd_and_pgn_as_people_save_them(tmp_path, form):
    path, skipped = tmp_path / "é f.txt", Skipped()
    path.write_bytes(TYPED_AS[form](f'{KIWIPETE} ;D1 48; id "Zoë"\n{MOST_MOVES}; d1 218\n'))
    lines = [line for _, line in read_records(path, lambda line: line, skipped)]
    assert [(x.board.fen(), perft_counts(x)) for x in lines] == [
        (KIWIPETE, {1: 48}),
        (MOST_MOVES, {1: 218}),
    ]
    assert lines[0].operations()["id"] == "Zoë"
    path.write_bytes(
        TYPED_AS[form]('[White "Zoë"]\n\n1. e4 {a\n[b "c"]\n} e5\n2. f4 *\n[White "B"]\n1. d4 *\n')
    )
    games = [(x.headers["White"], x.end().ply()) for x in read_games(path, skipped)]
    assert (games, skipped.count) == ([("Zoë", 3), ("B", 1)], 0)


@given(
    mutated(
        [f'{KIWIPETE} ;D1 48 hmvc 3;\n[FEN "{FENS[2]}"]\n1. e4 (1. d4) {{x}} e5 1-0\n'],
        '(){}[]";\n 1/k\0-$',
    )
)
def test_damaged_text_gives_records_or_a_sentence(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "damaged.txt"
    path.write_text(text, encoding="utf-8")
    for records in (read_records(path, perft_counts, Skipped()), read_games(path, Skipped())):
        try:
            assert list(records)
        except PlumblineError as error:
            assert str(path) in str(error)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"x" * (MAX_LINE_LENGTH + 1), ":1: over"),
        (bytes(range(256)) * 4, "not UTF-8 text.*--encoding$"),
        (gzip.compress(b"abc\n" * 999)[:-9], "cannot read"),
    ],
    ids=["long", "binary", "cut"],
)
def test_unreadable_files(tmp_path, contents, cause):
    (tmp_path / "f").write_bytes(contents)
    with pytest.raises(PlumblineError, match=cause):
        list(read_lines(tmp_path / "f"))


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "f").write_text("old")
    with pytest.raises(PlumblineError, match="No space"), replacing(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert [(x.name, x.read_text()) for x in tmp_path.iterdir()] == [("f", "old")]


@pytest.mark.parametrize(
    ("fen", "is_chess960", "rights"),
    [
        ("qbnnbrkr/pppppppp/8/8/8/8/PPPPPPPP/QBNNBRKR w KQkq", True, 4),
        ("r3k2r/8/8/8/8/8/8/R3K2R w KQkq", False, 4),
        ("r3k2r/8/8/8/8/8/8/R4RK1 w KQkq", False, 2),
    ],
)
def test_castling_rights_that_leave_no_doubt_decide_the_variant(fen, is_chess960, rights):
    board = parse_fen(fen)
    assert (board.chess960, board.castling_rights.bit_count()) == (is_chess960, rights)
    assert not parse_fen(fen, by_file_only=True).chess960


KING_ON_F1 = "r3k2r/8/8/8/8/8/8/R4K1R w KQkq - 0 1"


def test_rights_that_may_be_stale_or_chess960_are_refused_until_the_variant_is_named():
    with pytest.raises(PlumblineError, match="--chess960"):
        parse_fen(KING_ON_F1)
    for board in parse_fen(KING_ON_F1, True), parse_fen(KING_ON_F1.replace("KQ", "HA")):
        assert board.chess960 and board.castling_rights == chess.BB_CORNERS


@pytest.mark.parametrize(
    ("doubtful", "standard", "is_chess960"), [(1, 0, False), (3, 9, False), (9, 1, True)]
)
def test_a_file_is_chess960_only_if_most_of_its_rights_say_so(
    tmp_path, doubtful, standard, is_chess960
):
    fens = [KING_ON_F1] * doubtful + [KIWIPETE] * standard + ["4k3/8/8/8/8/8/8/4K3 w"]
    (path := tmp_path / "f").write_text("\n".join(fens))
    skipped = Skipped()
    found = [x for _, x in read_records(path, lambda x: x.board.chess960, skipped)]
    assert set(found) == {is_chess960} and skipped.count == (0 if is_chess960 else doubtful)


def test_a_game_with_doubtful_rights_needs_a_variant_tag(tmp_path):
    tags = ["", '[Variant "Standard"]', '[Variant "Chess960"]']
    games = [f'{tag}\n[FEN "{KING_ON_F1}"]\n\n1. Ra2 *' for tag in tags]
    games.append(f'[FEN "{KING_ON_F1.replace("R4K", "5K")}"]\n\n1. Rh2 *')
    (path := tmp_path / "f").write_text("\n\n".join(games))
    skipped = Skipped()
    boards = [game.board() for game in read_games(path, skipped)]
    rights = [(x.chess960, x.clean_castling_rights().bit_count()) for x in boards]
    assert rights == [(False, 2), (True, 4), (False, 2)] and "Variant" in skipped.causes[0]


def test_a_mistyped_path_is_not_a_fen_and_a_mistyped_fen_is_not_a_path():
    paths = ["/a/b/c/d/e/f/g/h", "home/me/chess/a/b/c/d/games", "1/2/3/4/5/6/7/8.pgn", "b/2", ""]
    fens = ["startpos", chess.STARTING_FEN.replace("q", "x", 1), "4k3/8/8/8/8/8/4K3 w"]
    assert not any(map(looks_like_fen, paths)) and all(map(looks_like_fen, fens))


@pytest.mark.parametrize(
    "fields", ["KQ-- - 0 1", "--kq - 0 1", "KQkq- 0 1", "KQ kq - 0 1", "d6 0 2"]
)
def test_a_malformed_field_is_not_taken_for_an_operation(fields):
    with pytest.raises(PlumblineError, match="castling rights and then"):
        parse_line(f"r3k2r/8/8/3pP3/8/8/8/R3K2R w {fields}")


@pytest.mark.parametrize(
    "table",
    ["id;fen\n1;{0}\n;{0}\n#3;{0}\n# A remark; no row\n", "#,FEN\n1,{0}\n2,{0}\n3,{0}\n# 4\n"],
)
def test_a_row_of_a_table_is_not_taken_for_a_comment(tmp_path, table):
    (path := tmp_path / "a.csv").write_text(table.format(KIWIPETE))
    skipped = Skipped()
    assert [n for n, _ in read_records(path, str, skipped)] == [2, 3, 4] and not skipped.count
