import random
import statistics
from collections import Counter

import chess
import pytest

from engine.errors import PlumblineError
from engine.notation.players import Roster
from plumbline.explain.causes import KINDS
from plumbline.review.clocks import MovePace
from plumbline.review.findings import Played
from plumbline.review.habits import label_of
from plumbline.review.report import report_on
from plumbline.review.stages import opening_of
from tests.plumbline.review.reviewing import analysed, parsed

# In each, White makes two sound moves and then the error.
FORKS = ("5rk1/pp3ppp/8/8/3n4/8/PP3PPP/R3B1K1 w - - 0 30", "Rc1")
HANGS = ("3r2k1/pp3ppp/8/8/8/2N5/PP3PPP/2R3K1 w - - 0 30", "Nd5")


def game(number, position):
    """Ada has White in the odd games and Black in the even ones."""
    fen, error = position
    board = chess.Board(fen)
    moves = [board.push_san(x) for x in ("h3", "h6", "a3", "a6", error)]
    board, names = board.root(), ["Ada", f"Opponent {number}"]
    if number % 2 == 0:
        board, names = board.mirror(), names[::-1]
        moves = [chess.Move(x.from_square ^ 56, x.to_square ^ 56) for x in moves]
    tags = f'[White "{names[0]}"]\n[Black "{names[1]}"]\n[FEN "{board.fen()}"]'
    text = " ".join(board.san_and_push(move) for move in moves)
    return f"{tags}\n\n{text} *\n\n"


def test_a_habit_of_allowing_forks_comes_first_and_agrees_with_a_recount(tmp_path, capsys):
    text = "".join(game(n, FORKS if n <= 6 else HANGS) for n in range(1, 9))
    said = analysed(tmp_path, text, depth=5)
    report = said["report"]
    assert (report["name"], report["games"], "clock" in report) == ("Ada", 8, False)
    details = {x["kind"]: x for broad in report["habits"] for x in broad["details"]}
    assert report["habits"][0]["kind"] == "tactics_allowed"
    assert (details["fork"]["count"], details["hanging_piece"]["count"]) == (6, 2)
    screen = capsys.readouterr().out
    assert "forks allowed (6)" in screen and report["habits"][0]["advice"][:40] in screen
    own = [
        move | {"game": each["number"], "ply": ply, "opening": each["opening"]}
        for each in said["games"]
        for ply, move in enumerate(each["moves"], 1)
        if each["tags"][move["side"].capitalize()] == "Ada"
    ]
    own = [x | {"mark": None, "cause": None} if x["repeats"] else x for x in own]
    for habit in (details["fork"], details["hanging_piece"]):
        errors = [x for x in own if x["cause"] == habit["kind"]]
        found_by = statistics.fmean(x["found_by"] for x in errors)
        assert 0 < habit["found_by"] == pytest.approx(found_by, abs=0.001)
        assert habit["points"] == pytest.approx(sum(x["points"] for x in errors), abs=0.006)
        assert sorted((x["game"], x["ply"]) for x in habit["examples"]) == [
            (x["game"], x["ply"]) for x in errors
        ]
    names = {
        "phases": lambda x: x["phase"],
        "colours": lambda x: x["side"].capitalize(),
        "openings": lambda x: f"{x['opening']}, as {x['side'].capitalize()}",
    }
    for key, name in names.items():
        moves, errors = Counter(map(name, own)), Counter(name(x) for x in own if x["mark"])
        groups = {x["name"]: (x["moves"], x["errors"]) for x in report[key]["groups"]}
        assert groups == {x: (moves[x], errors[x]) for x in moves}


@pytest.mark.parametrize("pace", [MovePace.TIME_TROUBLE, MovePace.FAST])
def test_a_habit_of_the_clock_comes_before_the_habits_that_it_explains(pace):
    moves = []
    for number in range(8):
        sound = Played(number, 1, "1. e4", True, "A", "opening", MovePace.NORMAL)
        error = sound._replace(cause="hanging_piece", points=0.3)
        moves += [sound] * 5 + [error._replace(pace=pace) if number else error]
    report = report_on("Ada", moves).as_json()
    found = [(x["kind"], x["details"][0]["kind"], x["count"]) for x in report["habits"]]
    assert found == [("clock", pace, 7), ("loose_material", "hanging_piece", 8)]
    assert report["clock"]["finding"].startswith(f"Errors come from {report['habits'][0]['label']}")


def test_a_miss_that_repeats_counts_once(tmp_path):
    text = '[White "Ada"][WhiteElo "1234"][FEN "6k1/pp3pp1/7p/3r4/8/2N5/PP3PPP/4R1K1 w - - 0 30"]'
    said = analysed(tmp_path, f"{text}\n\n30. h3 a6 31. a3 b6 32. b3 *", depth=5, player="Ada")
    own = said["games"][0]["moves"][::2]
    assert [(x["best"], x["repeats"]) for x in own] == [("Nxd5", False), *[("Nxd5", True)] * 2]
    assert own[0]["rating"] == 1234 and own[0]["found_by"] > 0.5
    assert said["report"]["errors"] == said["report"]["habits"][0]["count"] == 1
    assert said["report"]["points"] == pytest.approx(max(x["points"] for x in own), abs=0.006)


def test_all_errors_fall_under_at_most_eight_habits():
    causes = [*KINDS, "hanging_pawn", "missed_hanging_pawn", "gambit"]
    assert [x for x in causes if label_of(x) == label_of("position")] == ["position"]
    errors = [
        Played(game, 1, text, True, "A", phase, MovePace.FAST, cause, 0.1)
        for game, cause in enumerate(causes)
        for text, phase in (("9. h4", "opening"), ("9. Nh4", "middlegame"), ("9. Kh4", "endgame"))
    ]
    sound = [x._replace(cause="", pace=MovePace.NORMAL) for x in errors]
    clock, *habits = report_on("Ada", errors + sound).habits
    assert (clock.label, len(habits)) == ("moving too fast", 7) and all(x.advice for x in habits)
    assert sum(len(detail.errors) for x in habits for detail in x.details) == len(errors)


def careless(games, seed, chance):
    """A player whose chance of an error depends on the move alone."""
    rng = random.Random(seed)
    for number in range(games):
        opening = rng.choice("ABC")
        for ply in range(40):
            phase, pace = (
                ("opening", "middlegame", "endgame")[ply // 14],
                rng.choice(list(MovePace)),
            )
            move = Played(number, ply, "1. e4", number % 2 == 0, opening, phase, pace)
            yield move._replace(cause="fork", points=0.2) if rng.random() < chance(move) else move


def conclusions(moves):
    found = (x.finding for x in report_on("Ada", list(moves)).breakdowns.values())
    return [text for text in found if text.startswith("Errors come")]


def test_conclusions_need_evidence():
    assert sum(bool(conclusions(careless(30, seed, lambda _: 0.1))) for seed in range(60)) <= 5

    def in_endings(move):
        return 0.4 if move.phase == "endgame" else 0.05

    assert conclusions(careless(5, 1, in_endings)) == []
    assert "in the endgame" in conclusions(careless(12, 1, in_endings))[0]


def test_the_player_is_the_one_in_nearly_every_game_or_the_one_named():
    def roster(*pairs):
        found = Roster()
        for white, black in pairs:
            found.add({"White": white, "Black": black})
        return found

    club = roster(
        ("Tal, M.", "A"), ("B", "TAL,M"), ("Tal M", "?"), ("C Tal", "Tal, M."), ("A", "B")
    )
    assert club.usual() == club.find("m tal") == "Tal, M." and club.find("a") == "A"
    assert (
        roster("AB", "BA").usual()
        is roster("??", "??").usual()
        is roster("AB", "AC", "DE").usual()
        is None
    )
    for wanted, cause in ("tal", "could be any of"), ("Petrosian", "commonest names are 'Tal"):
        with pytest.raises(PlumblineError, match=cause):
            club.find(wanted)


@pytest.mark.parametrize(
    ("tag", "name"),
    [
        ('Opening "Sicilian Defense: Najdorf Variation"', "Sicilian Defense"),
        (
            'ECOUrl "https://www.chess.com/openings/Sicilian-Defense-Bowdler-Attack"',
            "Sicilian Defense",
        ),
        ('ECO "B21"', "1. e4 c5 (B20-B29)"),
        ('Opening "?"', "1. e4 c5"),
    ],
)
def test_an_opening_is_named_by_its_tags_or_its_moves(tag, name):
    assert opening_of(parsed(f"[{tag}]\n\n1. e4 c5 2. Bc4 *")) == name
