import itertools
import math
import random
import statistics

import chess
import pytest

from engine.driver.limits import Limits
from engine.driver.report import Report, Variation
from engine.notation.pgn_writer import game_text
from engine.search.scores import MATE
from plumbline.explain.explainer import Explainer
from plumbline.review.annotation import annotate
from plumbline.review.earlier_analysis import forget_analysis
from plumbline.review.game_search import SearchedMove
from plumbline.review.marking import judge, mark_of
from plumbline.review.reviewer import Reviewer
from plumbline.review.scale import Mark, Score, mark_for, move_accuracy, winning_chances
from plumbline.review.summary import Summary, game_as_json
from tests.plumbline.review.reviewing import parsed, record_of

SMOTHERED = '[FEN "4r2k/pp4pp/7N/3Q4/8/4q3/PP4PP/5R1K w - - 0 1"]\n1. Qg8+ Rxg8 2. Nf7#'


def reviewed(engine, text, depth=7):
    game = parsed(text)
    annotate(game, record := record_of(engine, game, depth))
    return record, game_text(game)


def movetext(game):
    return " ".join(game_text(game).split("\n\n", 1)[1].split())


def win_percent(cp):
    return 50 + 50 * (2 / (1 + math.exp(-0.00368208 * cp)) - 1)


def test_the_curves_are_those_that_lichess_publishes():
    for cp in range(-1000, 1001, 125):
        assert 100 * winning_chances(cp) == pytest.approx(win_percent(cp))
    marks = [mark_for(Score(0, None), Score(-cp, None)) for cp in (54, 55, 110, 111, 168, 169)]
    assert marks == [None, *[Mark.INACCURACY] * 2, *[Mark.MISTAKE] * 2, Mark.BLUNDER]
    changes = [(0, 0), (0, -2), (0, -110), (3000, 1000), (1000, -1000)]
    found = [round(move_accuracy(Score(a, None), Score(b, None))) for a, b in changes]
    assert found == [100, 100, 65, 100, 0]


def lichess_accuracy(game, side):
    """From the JSON's scores alone, in Lichess's own units."""

    def percent(x):
        cp = x["score"] if x["mate"] is None else 1000 if x["chances"] > 0.5 else -1000
        return win_percent(max(-1000, min(cp, 1000)))

    wins = [percent(x) for x in (game["start"], *game["moves"])]
    size = min(max(len(game["moves"]) // 10, 2), 8)
    windows = [wins[:size]] * (size - 2) + [wins[i : i + size] for i in range(len(wins) - size + 1)]
    figures, weights = [], []
    for move, before, after, window in zip(game["moves"], wins, wins[1:], windows, strict=False):
        if move["side"] == side:
            lost = before - after if side == "white" else after - before
            raw = 103.1668 * math.exp(-0.04354 * lost) - 3.1669 + 1
            figures.append(100 if lost <= 0 else min(max(raw, 0), 100))
            weights.append(min(max(statistics.pstdev(window), 0.5), 12))
    weighted = sum(x * w for x, w in zip(figures, weights, strict=True)) / sum(weights)
    return (weighted + len(figures) / sum(1 / max(x, 1) for x in figures)) / 2


def random_game(plies):
    board, rng = chess.Board(), random.Random(plies)
    while len(board.move_stack) < plies and not board.is_game_over():
        board.push(rng.choice(list(board.legal_moves)))
    return chess.Board().variation_san(board.move_stack)


@pytest.mark.parametrize("plies", [2, 29, 30, 59])
def test_a_games_accuracy_is_lichesss(engine, plies):
    game = game_as_json(reviewed(engine, random_game(plies), 2)[0])
    for side, player in game["players"].items():
        assert player["accuracy"] == pytest.approx(lichess_accuracy(game, side), abs=0.06)


def test_a_null_move_counts_for_nothing(engine):
    game = game_as_json(reviewed(engine, "1. e4 e5 2. Ba6 -- 3. Be2 Nc6", 4)[0])
    null, black = game["moves"][3], game["players"]["black"]
    assert (null["accuracy"], null["loss"], null["mark"]) == (None, 0, None)
    assert black["moves"] == 2 and black["accuracy"] > 80 and black["average_loss"] < 50


@pytest.mark.parametrize(
    ("text", "credits"),
    [
        (SMOTHERED, ["sacrifice", None, None]),
        (
            '[FEN "r3k3/pp3ppp/8/3N4/8/8/PP3PPP/4K3 w - - 0 1"]\n1. Nc7+ Kd7 2. Nxa8',
            ["only_move", None, None],
        ),
        ('[FEN "6k1/5ppp/8/8/1R6/8/p4PPP/6K1 w - - 0 1"]\n1. Rb8#', [None]),
        ("1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Bxc6 dxc6", [None] * 8),
    ],
)
def test_credit_is_for_what_is_not_obvious(engine, text, credits):
    record, pgn = reviewed(engine, text)
    assert [move.credit and move.credit.kind for move in record.moves] == credits
    assert not record.moves[0].mark
    assert ("$1" in pgn) == any(credits) and reviewed(engine, pgn)[1] == pgn
    forget_analysis(game := parsed(pgn))
    assert movetext(game) == movetext(parsed(text))


def test_a_summary_follows_each_name_across_colours(engine):
    summary = Summary()
    for white, black in ("AB", "Ba", "AC"):
        summary.add(reviewed(engine, f'[White "{white}"][Black "{black}"] 1. e4 e5 2. Ba6', 4)[0])
    assert [(x.name, x.games, x.moves, x.marks[Mark.BLUNDER]) for x in summary.players] == [
        ("A", 3, 5, 2),
        ("B", 2, 3, 1),
        ("C", 1, 1, 0),
    ]
    assert summary.players[0].accuracy < summary.players[2].accuracy


def test_every_kind_of_remark_is_replaced_by_the_next_review(engine):
    record, once = reviewed(engine, random_game(70), 2)
    assert len({move.error.cause.kind for move in record.moves if move.error}) > 6
    assert reviewed(engine, once, 2)[1] == once


def test_our_own_analysis_comes_out_whole_and_goes_back_the_same(engine):
    text = "{mine} 1. f3 {Blunder: loses face. e4 was better.} e5 2. g4?? Ke7! 3. h4 d5 4. Rh3 (4. d4) *"
    record, once = reviewed(engine, text)
    assert sum(bool(move.mark) for move in record.moves) >= 3
    assert reviewed(engine, once)[1] == once
    forget_analysis(game := parsed(once))
    assert movetext(game) == movetext(parsed(text))


@pytest.mark.parametrize(
    ("analysed", "clean"),
    [
        (
            "1. f3 $6 { [%eval -0.7] Inaccuracy: e4 was\nbetter. } { me } (1. e4 e5) (1. d4) *",
            "1. f3 {me} (1. d4) *",
        ),
        (
            "1. f3 $3 { [%eval -0.7] Blunder: e4 was better. } (1. e4 {I knew}) *",
            "1. f3!! (1. e4 {I knew}) *",
        ),
        (
            "1. f3?! { (0.18 → -0.76) Inaccuracy. e4 was best. } { [%eval -0.76] [%clk 0:01:00] } (1. e4 c5) *",
            "1. f3 {[%clk 0:01:00]} *",
        ),
        ("1. f3?? { Checkmate is now unavoidable. e4 was best. Oops } (1. e4) *", "1. f3 {Oops} *"),
        ("1. f3? { (0.2 → Mate in 3) Mistake. The best move was e4. } (1. e4) *", "1. f3 *"),
        ('[Site "https://lichess.org/abcd1234"] 1. f3?! { [%eval -0.7] me } *', "1. f3?! {me} *"),
        (
            "1. f3 { [%eval 31,20] [%eval #-3] [%eval 0.3 I doubt it] } *",
            "1. f3 {[%eval 0.3 I doubt it]} *",
        ),
        (
            "1. f3?? { [%eval -1] Blunder: hangs. I was tired. e4 was better. } *",
            "1. f3?? {Blunder: hangs. I was tired. e4 was better.} *",
        ),
        (
            '[Site "https://lichess.org/study/ab/cd"] 1. f3?! { [%eval -0.7] Mistake. } *',
            "1. f3?! {Mistake.} *",
        ),
    ],
)
def test_older_analysis_goes_and_peoples_notes_stay(analysed, clean):
    forget_analysis(game := parsed(analysed))
    assert movetext(game) == movetext(parsed(clean))


def test_the_authors_text_and_drawings_reach_every_output(engine):
    comment = (
        "[%eval 0.1] one\n\ntwo [%eval so unclear] [%clk 0:01:00] [%cal Ge2e4, Rd2d4][%csl Yd5]"
    )
    record, pgn = reviewed(engine, f"1. e4 {{{comment}}} *", 2)
    [move] = game_as_json(record)["moves"]
    assert (
        move["comment"] == "one two [%eval so unclear]" and "one\n\ntwo [%eval so unclear]" in pgn
    )
    assert move["drawings"] == ["Ge2e4", "Rd2d4", "Yd5"]


QUEEN_UP = "1. e4 e5 2. Nf3 Qh4 3. Nxh4 d6 4. Nf3 Nf6 5. Nh4 Ng8 6. Nf3 Nf6 7. Nh4 Ng8"


@pytest.mark.parametrize(
    "text", [QUEEN_UP, '[FEN "4k3/8/8/8/8/8/8/R3K3 w - - 99 90"]\n90. Ra2', f"{QUEEN_UP} 8. d4"]
)
def test_a_position_that_is_drawn_by_rule_scores_nothing(engine, text):
    record, _ = reviewed(engine, text)
    scores = [move.score.centipawns for move in record.moves]
    if text.endswith("d4"):  # Nobody claimed the draw.
        assert scores.pop() > 500
    assert scores[-1] == 0


@pytest.mark.parametrize("before", [-350, -650, -1500, 1500])
def test_giving_the_queen_away_is_at_least_a_mistake(before):
    board = chess.Board("rnbqkb1r/pppp1ppp/5n2/4p3/4P3/3P4/2P2PPP/1NBQKBNR w Kkq - 0 8")
    played, taken, best = map(chess.Move.from_uci, ("d1h5", "f6h5", "g1f3"))
    mark = mark_of(board, played, Variation([best], before), Variation([taken], 500 - before))
    assert mark in (Mark.MISTAKE, Mark.BLUNDER)


class Scripted:
    """An engine whose score for each first move depends on the depth."""

    def __init__(self, best, scores):
        self.best, self.scores, self.depths = itertools.cycle(best), scores, {}

    def new_game(self):
        pass

    def search(self, board, limits):
        if not board.move_stack:
            return Report([Variation([chess.Move.from_uci(next(self.best))], 100, 8)])
        move = board.peek().uci()
        self.depths[move] = depth = limits.depth or 9 + (move == "a2a3")
        return Report([Variation([chess.Move.from_uci("e7e5")], -self.scores[move], depth)])


@pytest.mark.parametrize(
    ("scores", "best", "mark"),
    [
        ({"e2e4": 100, "d2d4": 0}, "e4", Mark.INACCURACY),
        ({"e2e4": 10, "d2d4": 0}, "e4", None),
        ({"e2e4": -50, "d2d4": -10}, "a3", None),
        ({"e2e4": 10, "d2d4": 200}, "d4", Mark.BLUNDER),
    ],
)
def test_an_error_is_confirmed_at_one_depth(engine, scores, best, mark):
    searcher = Scripted(["e2e4", "d2d4"], scores | {"a2a3": 0})
    reviewer = Reviewer(searcher, Limits(nodes=1), Explainer(engine.weights))
    [move] = reviewer.review(parsed("1. a3 *")).moves
    assert (move.best, move.mark) == (best, mark)
    assert searcher.depths["a2a3"] == searcher.depths["e2e4"]


@pytest.mark.parametrize(
    ("line", "drop", "mark", "kind"),
    [
        ("e4 e5 f4 exf4", 130, None, None),
        ("e4 e5 f4 exf4", 300, Mark.BLUNDER, "gambit"),
        ("e4 e5 a3 Nf6 a4 Nxe4", 130, Mark.MISTAKE, "hanging_pawn"),
    ],
)
def test_a_common_gambit_is_not_a_hanging_pawn(engine, line, drop, mark, kind):
    board = chess.Board()
    *_, played, taken = map(board.push_san, line.split())
    board.pop(), board.pop()
    best = Variation([board.parse_san("Nc3")], 30)
    found = judge(board, played, best, Variation([taken], drop - 30), Explainer(engine.weights))
    assert (found and found.mark, found and found.cause.kind) == (mark, kind)


@pytest.mark.parametrize(
    ("plies", "before", "mark"),
    [(1, -1500, Mark.INACCURACY), (5, -1500, Mark.INACCURACY), (9, -1500, None), (1, -2500, None)],
)
def test_a_short_mate_that_is_allowed_is_marked_unless_the_game_is_hopeless(plies, before, mark):
    board = chess.Board()
    best, reply = Variation([board.parse_san("e4")], before), Variation([], MATE - plies)
    assert mark_of(board, board.parse_san("f3"), best, reply) == mark


@pytest.mark.parametrize(("before", "after"), [(900, 550), (550, 400)])
@pytest.mark.parametrize(("better", "mark"), [("Nxd5", Mark.INACCURACY), ("Re8+", None)])
def test_an_inaccuracy_in_a_won_game_must_cost_a_piece(better, mark, before, after):
    board = chess.Board("6k1/pp3pp1/7p/3r4/8/2N5/PP3PPP/4R1K1 w")
    best, reply = Variation([board.parse_san(better)], before), Variation([], -after)
    assert mark_of(board, board.parse_san("h3"), best, reply) == mark


@pytest.mark.parametrize(
    ("before", "after", "is_close"),
    [(70, 0, True), (130, 0, False), (-300, -500, True), (500, 300, True), (-300, -900, False)],
)
def test_a_small_error_or_one_in_a_lopsided_game_is_a_close_call(before, after, is_close):
    assert SearchedMove(Variation([], before), Variation([], -after)).is_close_call == is_close


@pytest.mark.parametrize(("better", "mark"), [("Nxd5", Mark.MISTAKE), ("Re8+", None)])
def test_a_mistake_in_a_lost_game_must_cost_a_piece(better, mark):
    board = chess.Board("6k1/pp3pp1/7p/3r4/8/2N5/PP3PPP/4R1K1 w")
    best, reply = Variation([board.parse_san(better)], -400), Variation([], 700)
    assert mark_of(board, board.parse_san("h3"), best, reply) == mark


@pytest.mark.parametrize(("after", "mark"), [(1200, Mark.INACCURACY), (2500, None)])
def test_a_short_mate_that_is_missed_is_marked_unless_the_lead_is_overwhelming(after, mark):
    board = chess.Board()
    best, reply = Variation([board.parse_san("e4")], MATE - 3), Variation([], -after)
    assert mark_of(board, board.parse_san("f3"), best, reply) == mark
