import io
import itertools
import pickle
import random
import re
from pathlib import Path

import chess
import chess.pgn
import pytest
from hypothesis import given

from engine.errors import PlumblineError
from engine.files.skipped import Skipped
from engine.measuring.suite import read_problem
from engine.notation import pgn_tokens, san
from engine.notation.epd import parse_line, perft_counts, records_in
from engine.notation.pgn import read_games, read_passages, sample_games
from engine.notation.pgn_game import comments_of, parse_game, set_comments
from engine.notation.pgn_split import passages
from engine.notation.pgn_writer import game_text, passage_text
from engine.player.book import Book
from tests.messy import mutated
from tests.positions import KIWIPETE, freakish_positions, game_positions, random_game

OTHER = '[White "C"]\n[Result "*"]\n\n1. d4 d5 *\n'
ROOK_UP = "4k3/8/8/8/8/8/4P3/4K2R w K - 0 1"


def read(text, pieces=None):
    """The games, the complaints, and the text as `analyse` would give it back."""
    skipped = Skipped(99)
    found = list(read_passages(iter(text.split("\n")), Path("f"), skipped, pieces))
    written = "\n\n".join(game_text(x.game) if x else passage_text(p) for p, _, x, _ in found)
    return [x.parsed.game for x in found if x.parsed], skipped.causes, written


def moves(game):
    return " ".join(node.san() for node in game.mainline())


def tree(node):
    comment = " ".join(" ".join(comments_of(node)).split())
    return node.move, set(node.nags), comment, [tree(child) for child in node.variations]


LETTERS = ["KQRBN", "♔♕♖♗♘", "♚♛♜♝♞", "KDTLS", "RDTFC", "KHWGS"]
JUDGEMENTS = {
    1: ["!"],
    4: ["??", "⁇"],
    5: ["!?"],
    14: [" +=", "⩲"],
    17: [" ∓", " -/+"],
    18: [" +\u2212"],
}
COMMENTS = ["good", "1-0 (or not", '[White "x"] 2. e4 *', "50%; e.p. $1"]


class Writer:
    """Makes a random game, and writes it in a random dress without python-chess's exporter."""

    def __init__(self, rng, letters):
        self.rng, self.letters = rng, str.maketrans("KQRBN", letters)
        self.castle = rng.choice("Oo0"), rng.choice("-\u2013\u2014\u2011")
        self.dot, self.capture = rng.choice([". ", ".", " . "]), rng.choice(["x", "x", ":", "\xd7"])

    def game(self, name):
        game, rng = chess.pgn.Game(), self.rng
        game.setup(
            rng.choice([chess.STARTING_FEN, KIWIPETE, "4k3/PP4pp/8/8/8/8/pp4PP/4K3 b - - 0 40"])
        )
        game.headers.update(White=name, Result=rng.choice(["1-0", "0-1", "1/2-1/2", "*"]))
        tags = rng.choice(["\n", "\n", " ", "", "\n\n"]).join(
            f'[{k} "{v}"]' for k, v in game.headers.items()
        )
        result = (
            game.headers["Result"]
            .replace("1/2", rng.choice(["1/2", "½"]))
            .replace("-", self.castle[1])
        )
        words = [
            tags,
            *self.line(game, rng.choice([0, 1, 9, 30])),
            *[result] * (rng.random() < 0.8),
        ]
        return game, "".join(word + rng.choice([" ", " ", "\n", "\t", "\n\n"]) for word in words)

    def line(self, node, plies):
        rng, board = self.rng, node.board()
        for _ in range(plies):
            if not (legal := list(board.legal_moves)):
                return
            special = [
                x for x in legal if board.is_castling(x) or board.is_en_passant(x) or x.promotion
            ]
            node = node.add_variation(
                rng.choice(special if special and rng.random() < 0.5 else legal)
            )
            word = self.spelt(board, node.move)
            if rng.random() < 0.2:
                node.nags.add(nag := rng.choice(list(JUDGEMENTS)))
                word += rng.choice([*JUDGEMENTS[nag], f" ${nag}"])
            yield word
            if rng.random() < 0.2:
                set_comments(node, [comment := rng.choice(COMMENTS)])
                yield rng.choice(["{%s}", "{ %s\n\n}", "; %s\n"]) % comment
            if plies > 2 and rng.random() < 0.15:
                yield from ["(", *self.line(node.parent, plies // 3), ")"]
            board.push(node.move)

    def spelt(self, board, move):
        san = board.san(move).translate(self.letters).replace("x", self.capture)
        san = (
            san.replace("O", self.castle[0])
            .replace("-", self.castle[1])
            .replace("=", self.rng.choice(["=", ""]))
        )
        number = (
            f"{board.fullmove_number}{self.dot}"
            if board.turn
            else self.rng.choice(["", f"{board.fullmove_number}... "])
        )
        return number + san + " e.p." * board.is_en_passant(move)


@pytest.mark.parametrize("seed", range(60))
def test_random_games_in_random_dress_read_back(seed, monkeypatch):
    rng, letters = random.Random(seed), LETTERS[seed % len(LETTERS)]
    monkeypatch.setattr(pgn_tokens, "_BATCH_CHARACTERS", rng.choice([1, 50, 1 << 16]))
    made = [Writer(rng, letters).game(f"player {n}") for n in range(4)]
    text = "".join(
        text + rng.choice(["", "\n", "\n\nRound 2 was in hall b4\n"]) for _, text in made
    )
    wanted = [(dict(game.headers), tree(game)) for game, _ in made]
    games, causes, written = read(text, letters if letters.isascii() else None)
    assert {x.headers.pop("PieceLetters", "") for x in games} <= {"", "KQRBN"}
    assert ([(dict(x.headers), tree(x)) for x in games], causes) == (wanted, [])
    stream = io.StringIO(written)
    assert [tree(chess.pgn.read_game(stream)) for _ in made] == [x for _, x in wanted]
    if letters in ("KDTLS", "KHWGS"):  # Untold, a language is found or doubted, but not mistaken.
        lines = {x.headers["White"]: moves(x) for x, _ in made}
        assert all(moves(x) == lines[x.headers["White"]] for x in read(text + "\n" + OTHER)[0][:-1])


@given(
    mutated(
        [f'[FEN "{ROOK_UP}"]\n1. e4! {{a}} (1. Rh7 Kd8) Kd7 ; b\n2. O-O += 1-0\nc\n{OTHER}'],
        '(){}[]";\n 1.*-$%♘,',
    )
)
def test_no_character_is_lost_in_splitting(text):
    found = "".join(x.text for x in passages(iter(text.split("\n")), Path("f")))
    assert re.sub(r"[\s,]", "", found) == re.sub(r"[\s,]", "", text)
    assert read(OTHER + text)[0]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("1. d4 d5 2. Sf3 Sf6 3. Lf4 *", ["d4 d5 Nf3 Nf6 Bf4"]),
        ("1. e4 e5 2. Cf3 Cc6 3. Fb5 Re7", ["e4 e5 Nf3 Nc6 Bb5 Ke7"]),
        ("1. \u04354 e5 2. \u041af3 \u041a\u0440e7 3. \u0421\u04414", ["e4 e5 Nf3 Ke7 Bc4"]),
        ("1. e4 e5 2. nf3 nc6 3. bb5 b6", ["e4 e5 Nf3 Nc6 Bb5 b6"]),
        ("1. E4 D5 2. EXD5 NF6 3. BC4 B5", ["e4 d5 exd5 Nf6 Bc4 b5"]),
        ("1 e2-e4, e7e5 2 Ng1-f3 2 ... Pd6 3.-- a6", ["e4 e5 Nf3 d6 -- a6"]),
        ("e4 e5 Nf3", ["e4 e5 Nf3"]),
        ("d4! {solid} (e4 e5) d5 {too} c4 *\ne4 1-0", ["d4 d5 c4", "e4"]),
        (f"[pgn]\n{OTHER}[/pgn] or [PGN height=300]1. e4 c5[/PGN] b4 that", ["d4 d5", "e4 c5"]),
        ('See:\n```pgn\n[White "A"]\ne4 e5\n```\n<pgn>{Or} c4 c5</pgn>', ["e4 e5", "c4 c5"]),
        (
            '[FEN "1n2k3/P7/8/8/8/8/p7/4K3 w"]\n1. axb8 = Q+ Kd7 2. Kd2 a1 =N',
            ["axb8=Q+ Kd7 Kd2 a1=N"],
        ),
        ("1. e4 e5 3. Nf3 Nc6 3. Bb5", ["e4 e5 Nf3 Nc6 Bb5"]),
        ("1. e4 e5\n1. d4\n1. c4 1-0 1. f4 1 - 0", ["e4 e5", "d4", "c4", "f4"]),
        ("1. e4 {a {b} c} e5 {:-{ } 2. d4 (2. f4 1-0) d5", ["e4 e5 d4 d5"]),
        (f'[White "A"]\n[FEN "{ROOK_UP}"]\n\n[Event "x"]\n{OTHER}', ["", "d4 d5"]),
        (f'[FEN "{ROOK_UP}\n"]\n1. Rh7 *[Event "d4"]{OTHER}', ["Rh7", "d4 d5"]),
        (f'[Event "The "Big" one"]\n[Site "C:\\"]\n[fen “{ROOK_UP}”]\n23. O-O', ["O-O"]),
        (f'[White "A]\n[FEN {ROOK_UP}]\n1. Rh7', ["Rh7"]),
        ('[FEN "4k3/P7/8/8/8/8/8/4K3 W"]\n1. a8(N)', ["a8=N"]),
        (f'[Result "0-0"]\n0-0\n[FEN ""]\n{OTHER}', ["", "d4 d5"]),
    ],
)
def test_games_as_people_write_them(text, lines):
    games, causes, _ = read(text)
    assert (list(map(moves, games)), causes) == (lines, [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1. e4 e5\n2. Xf3 Nc6 3. Ne5", "f:3: game 1: 'Xf3' has an unknown piece letter"),
        ("1. e4 e5 2. Sf3 Nc6 3. Bb5", "'Sf3'"),
        ("1. e4 e5 2. Sf3 Sc6 3. Lb5 Xf6", "'Xf6'"),
        ("1. e4 e5 2. Hf3", "'Hf3' means different moves in two languages"),
        ("1. e4 e5 2. N f3 Nc6", "'N' is not a move"),
        ("1. e4 e5 2. Nf33 Nc6", "'Nf33' is not a move"),
        ("1. e4 e5 2. Re2 Ke7", "'Re2' is not a legal move"),
        ("1. b3 e5 2. e3 nc6 3. a3 d5 4. c4 dxc4 5. bxc4", "'bxc4' could be more than one"),
        ("1. e4 e5 3. Bb5 a6 4. Ba4", "'3.' comes where White's move 2 is due"),
        ("1. e4 2. Nf3 Nc6", "'2.' comes where Black's move 1 is due"),
        ("1. e4 e5 ) 2. Nf3", "')' closes no variation"),
        ('[Result "1-0"] 1. e4 0-1', "contradicts the Result tag"),
        ('[Variant "Atomic"] 1. e4', "is not chess or Chess960"),
        ('[FEN "8/8/8/8/8/8/8/8 w - - 0 1"] *', "0 kings"),
    ],
)
def test_a_broken_game_is_named_by_its_own_fault_and_given_back(text, cause):
    games, causes, written = read(f'[White "A"]\n{text}\n{OTHER}')
    assert list(map(moves, games)) == ["d4 d5"] and len(causes) == 1 and cause in causes[0]
    assert text in written


@pytest.mark.parametrize(
    ("text", "line", "kept"),
    [
        ("1. e4 e5 (1... Ke7) 2. Nf3 *", "e4 e5 Nf3", "(1... Ke7)"),
        (
            "1. e4 e5 (1... c5 2. c3 (so {they} say) d5) 2. Nf3",
            "e4 e5 Nf3",
            "(so (they) say) } 2... d5",
        ),
        ("1. e4 e5 (1... c5 2. Nf3 *", "e4 e5", "(1... c5 2. Nf3"),
        ("1. e4 e5 2. Ke4 1-0", "e4 e5", "e5 { 2. Ke4 } 1-0"),
        ("1. e4 e5 2. Kd4 {hm} Kd5 3. Ke4", "e4 e5", "{ 2. Kd4 (hm) Kd5 3. Ke4 } *"),
        ("1. e4 {good e5 *", "e4", "good e5"),
        ("1. e4 {good e5 2. Nf3 {fine} Nc6 *", "e4", "good e5 2. Nf3 (fine) Nc6"),
        ("1. e4 e5 1-0 2. Nf3", "e4 e5", "2. Nf3"),
        ("1. e4 e5 *\nGame 2: 1. c4 c5", "e4 e5", "% Game 2: 1. c4 c5"),
        ("1. e4 " + "(1. d4 " * 500 + ")" * 500 + " e5", "e4 e5", "1. d4"),
    ],
)
def test_a_flaw_costs_no_more_than_itself(text, line, kept):
    games, causes, written = read(f"{text}\n{OTHER.replace('d5', '{note} d5')}")
    assert (list(map(moves, games)), len(causes)) == ([line, "d4 d5"], 1)
    assert kept in " ".join(written.split())


@pytest.mark.parametrize("prose", ["Round 2", "; Round 2", "% Round 2", "{Round 2}"])
def test_prose_between_games_is_kept_without_becoming_a_game(prose):
    written = read(f"{prose}\n\n{OTHER}\n{prose}\n\n{OTHER}\n{prose}\n")[2]
    stream = io.StringIO(written)
    games = iter(lambda: chess.pgn.read_game(stream), None)
    assert [moves(game) for game in games] == ["d4 d5"] * 2
    assert written.count("Round 2") == 3 and read(written)[2] == written


def test_a_spaced_sign_in_the_middle_does_not_end_a_game():
    games, [cause], _ = read(f'[Result "1-0"] 1. e4 + / -\n1... e5 1-0\n\n{OTHER}')
    assert [moves(x) for x in games] == ["d4 d5"] and "+ / -" in cause


def test_castling_after_a_move_number_is_no_double_forfeit():
    [game], causes, _ = read('[Result "0-0"] 1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 4. 0-0')
    assert moves(game).endswith("O-O") and not causes


@pytest.mark.parametrize(
    ("text", "result", "nags"),
    [
        ('[Result "0-1/2"] 1. e4 0-1/2', "0-1/2", set()),
        ("1. e4 ½ - 0", "1/2-0", set()),
        ('[Result "0-½"] 1. e4 *', "0-1/2", set()),
        ('[Result "+/-"] 1. e4 +/-', "+/-", set()),
        ('[Result "-/+"] 1. e4 -/+ {came late}', "-/+", set()),
        ('[Result "+--"] +--', "+--", set()),
        ('[Result "-:+"] -:+', "-:+", set()),
        ('[White "A"] -/-', "-/-", set()),
        ('[Result "+ - -"] 1. e4 + - -', "+ - -", set()),
        ('[White "A"] - : +', "- : +", set()),
        ('[Result "0 : 0"] 1. e4 0 : 0 {both absent}', "0 : 0", set()),
        ('[White "A"] 1. e4 0.5-0.5', "1/2-1/2", set()),
        ('[Result "1/2-1/2"] 1. e4 0,5 : 0,5', "1/2-1/2", set()),
        ('[White "A"] 1. e4 0-0,5', "0-1/2", set()),
        ('[Result "1-0"] +/-', "1-0", set()),
        ('[Result "1-0"] 1. e4 +/-', "1-0", {16}),
    ],
)
def test_results_that_arbiters_give(text, result, nags):
    text += f"\n\n{OTHER}"
    for _ in range(2):
        [game, other], causes, text = read(text)
        assert (game.headers["Result"], set(game.end().nags), causes) == (result, nags, [])
        assert moves(other) == "d4 d5"


@pytest.mark.parametrize(
    "name", ["wild/fr", "Chess-960", "Fischer Random", "FRC", "Freestyle Chess", "Odds Chess"]
)
def test_other_names_for_chess_and_chess960(name):
    rooks = "r3k2r/8/8/8/8/8/8/R3K2R" if "Odds" in name else "4rkr1/4p3/8/8/8/8/8/4RKR1"
    _, causes, written = read(f'[Variant "{name}"]\n[FEN "{rooks} w KQkq - 0 1"]\n1. O-O-O *')
    game = chess.pgn.read_game(io.StringIO(written))
    assert (moves(game), causes, game.board().chess960) == ("O-O-O", [], "Odds" not in name)
    assert name in game.headers.values() and game.headers["SetUp"] == "1"


@pytest.mark.parametrize("seed", range(20))
def test_written_games_fit_79_columns_and_are_written_again_alike(seed):
    rng = random.Random(seed)
    words = ["%", "[%eval 0.25]", '[Event "x"]', "word", "1.", "w" * 40, "\x1b[2J", "\n", "\n\n"]
    game, _ = Writer(rng, "KQRBN").game("\x1b]0;title\x07")
    game.headers.pop("SetUp", None)
    for node in game, *game.mainline():
        set_comments(node, [" ".join(rng.choices(words, k=rng.randrange(40))).strip()])
    text = game_text(game)
    assert all(len(x) <= 79 and x.isprintable() and x[:1] != "%" for x in text.split("\n"))
    assert ('[SetUp "1"]\n[FEN' in text) == ("FEN" in game.headers) and read(text)[2] == text
    found = chess.pgn.read_game(io.StringIO(text))
    assert str(tree(found)).replace("\\\\", "\\") == str(tree(game))


@pytest.mark.parametrize("form", ['[White "A"]\n[Black "B"]\n\n1. {}\n{} *\n', "1. {} {}"])
@pytest.mark.parametrize("size", [10, 500])
def test_a_sample_has_whole_games_from_all_over_a_book(form, size):
    board, pairs = chess.Board(), []
    for first in list(board.legal_moves):
        board.push(first)
        pairs += [(first, reply) for reply in board.legal_moves]
        board.pop()
    lines = "\n".join(form.format(*pair) for pair in pairs).split("\n")
    games = sample_games(iter(lines), Path("f"), size, random.Random(1), Skipped())
    places = {pairs.index(tuple(game.end.move_stack)) for game in games}
    assert len(places) == len(games) >= min(size * 0.8, 400) and max(places) - min(places) > 200


def test_a_plus_is_a_check_only_if_the_move_gives_one():
    [game], _, _ = read("1. e4+= f6+- 2. Qh5+= g6")
    assert [set(node.nags) for node in game.mainline()] == [{14}, {18}, {10}, set()]


def test_a_tag_stays_text():
    [game], _, written = read(r'[Event "a \"] \\ b"] *')
    assert game.headers["Event"] == 'a "] \\ b' == read(written)[0][0].headers["Event"]


def test_clean_public_games_read_as_python_chess_reads_them(public_data):
    for path in (public_data / "pgn").iterdir():
        with open(path, encoding="utf-8-sig") as file:
            wanted = [
                (dict(x.headers), tree(x)) for x in iter(lambda: chess.pgn.read_game(file), None)
            ]
        assert [(dict(x.headers), tree(x)) for x in read_games(path, Skipped())] == wanted


@pytest.mark.parametrize(
    "rest",
    [
        "Q d6 - bm 1.exd6 e.p.;",
        "- Q d6 bm 1. exd6ep",
        "Q d6 - 0 1 - bm exd6e.p.!",
        "Q - d6 0 1 bm 1.e:d6 Kd7 2.O\u2013O\u2013O;",
    ],
)
def test_loose_epd(rest):
    problem = read_problem(parse_line(f"4k3/8/8/3pP3/8/8/8/R3K3 w {rest}"))
    assert (problem.board.epd().split(" w ")[1], problem.wanted()) == ("Q d6", "exd6")


@pytest.mark.parametrize(
    ("rest", "name", "wanted"),
    [
        ('bm c8=R dm 2 id "bm Kb5"', "bm Kb5", "c8=R #2"),
        ('id first bm c8 = R c8 =B am Kb5 c0 "a" c1 "b"', "first", "c8=R c8=B not Kb5"),
        ("id Essen am Rhein; bm c8 Q;", "Essen am Rhein", "c8=Q"),
        ("bm Kb5, DM -15", "", "Kb5 #-15"),
        ("dm #-15;", "", "#-15"),
    ],
)
def test_epd_operations_without_their_punctuation(rest, name, wanted):
    problem = read_problem(parse_line(f"8/k1P5/2K5/8/8/8/8/8 w - - {rest}"))
    assert (problem.name, problem.wanted()) == (name, wanted)


def test_perft_counts_in_blocks():
    text = f"# title\nid d4 test\nepd {ROOK_UP}\nperft 1 16\n\nPERFT 2 71\n\nid x\nepd {KIWIPETE}\nperft 1 48"
    lines = iter(f"{text}\n{ROOK_UP}\nperft 1 16x\n{ROOK_UP}\nD3: 1287".split("\n"))
    found = list(records_in(lines, Path("f"), perft_counts, skipped := Skipped()))
    assert found == [(3, {1: 16, 2: 71}), (9, {1: 48}), (13, {3: 1287})] and skipped.count == 1


def test_a_folder_is_not_a_book(tmp_path):
    with pytest.raises(PlumblineError, match="is a folder"):
        Book(tmp_path)


def exported_game(seed):
    """A random game with comments, NAGs and variations, as python-chess writes it."""
    rng, game = random.Random(seed), chess.pgn.Game.from_board([*random_game(seed, 60)][-1])
    set_comments(game, ["A comment before the first move"] * (seed % 3 == 0))
    for node in list(game.mainline())[2::7]:
        set_comments(node, [rng.choice(COMMENTS)])
        node.nags.add(rng.randrange(1, 20))
        node.parent.add_variation(rng.choice(list(node.parent.board().legal_moves)))
    return game, game.accept(chess.pgn.StringExporter(columns=rng.choice([None, 60])))


def test_a_game_in_export_format_is_cut_out_whole_and_read_as_the_scanner_reads_it(monkeypatch):
    games, texts = zip(*map(exported_game, range(12)), strict=True)
    lines = "\n\n".join(texts).split("\n")
    quick = [pickle.loads(pickle.dumps(x)) for x in passages(iter(lines), Path("f"))]
    assert not any(passage.scanned for passage in quick)
    assert [tree(parse_game(x).game) for x in quick] == list(map(tree, games))
    monkeypatch.setattr(pgn_tokens, "_PLAIN_GAME", re.compile("(?!)"))
    for one, other in zip(quick, passages(iter(lines), Path("f")), strict=True):
        assert (one.text, one.line, one.tags) == (other.text, other.line, other.tags)
        assert one.tokens[1:] == other.tokens[1:]


def test_an_obvious_move_is_the_move_that_python_chess_reads():
    words = [piece + square for piece in ["", "c", "f", *"KQRBN"] for square in chess.SQUARE_NAMES]
    routes, settled = {word: route for word in words if (route := san.route_of(word))}, 0
    for board in [*game_positions(3), *freakish_positions(60)]:
        for word, route in routes.items():
            if move := san.obvious_move(board, route):
                assert move == board.parse_san(word)
                settled += 1
    assert settled > 1000


def test_the_first_game_comes_before_the_rest_of_the_file_is_read():
    endless = itertools.cycle(OTHER.split("\n"))
    assert moves(next(read_passages(endless, Path("f"), Skipped())).parsed.game) == "d4 d5"


def test_a_tag_name_of_two_words_does_not_split_the_game():
    [game], complaints, _ = read('[White "Ann"]\n[White Elo "1800"]\n\n1. e4 e5 *')
    assert (game.headers["White"], game.headers["WhiteElo"], complaints) == ("Ann", "1800", [])


def test_a_move_that_is_numbered_as_blacks_is_not_played_by_white():
    [game], [complaint], written = read("1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 4. d3 (4... O-O) d6 *")
    assert "White is to move" in complaint and "4... O-O" in written
    assert all(len(node.variations) < 2 for node in game.mainline())
    with pytest.raises(PlumblineError, match="White is to move"):
        read('[FEN "3r2k1/5ppp/8/8/8/8/5PPP/3R2K1"]\n\n1... Rd5 2. Rxd5 *')


def test_a_comment_that_swallows_the_result_is_reported():
    _, [complaint], _ = read("1. e4 {best by test e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0 {Mate}")
    assert "never closed" in complaint
