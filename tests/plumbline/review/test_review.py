import math
import re
from pathlib import Path

import chess
import chess.pgn
import pytest

from engine.driver.limits import Limits
from engine.driver.report import Variation
from engine.notation.epd import Skipped
from engine.notation.pgn import game_text, games_in
from plumbline.review.annotation import annotate
from plumbline.review.reasons import explainer
from plumbline.review.record import record_game, search_backwards
from plumbline.review.scale import Mark, Score, mark_for, move_accuracy, winning_chances
from plumbline.review.stale import forget_analysis
from plumbline.review.summary import Summary


def parsed(text):
    [(_, found)] = games_in(iter(text.split("\n")), Path("f"), Skipped())
    return found


def reviewed(engine, text, depth=7):
    game, end, _ = parsed(text)
    engine.new_game()
    lines = list(
        search_backwards(end, lambda board: engine.search(board, Limits(depth=depth)).best)
    )
    forget_analysis(game)
    annotate(game, record := record_game(game, lines[::-1], explainer(engine)))
    return record, game_text(game)


def movetext(game):
    return " ".join(game_text(game).split("\n\n", 1)[1].split())


def test_the_curves_are_those_that_lichess_publishes():
    for cp in range(-1000, 1001, 125):
        assert 100 * winning_chances(cp) == pytest.approx(
            50 + 50 * (2 / (1 + math.exp(-0.00368208 * cp)) - 1)
        )
    assert [round(move_accuracy(x)) for x in (0, 0.1, 1)] == [100, 64, 0]
    marks = [mark_for(Score(0, None), Score(-cp, None)) for cp in (54, 55, 110, 111, 168, 169)]
    assert marks == [None, *[Mark.INACCURACY] * 2, *[Mark.MISTAKE] * 2, Mark.BLUNDER]


@pytest.mark.parametrize(
    ("fen", "move", "why"),
    [
        (
            "rnbqkbnr/pppp1ppp/8/4p3/8/5P2/PPPPP1PP/RNBQKBNR w KQkq - 0 2",
            "g4",
            "allows mate in 1 with ...Qh4#",
        ),
        ("r3k3/pp3ppp/8/3N4/8/8/PP3PPP/4K3 b - - 0 1", "a6", "loses the rook to N"),
        ("3rk3/pp3ppp/8/8/8/2N5/PP3PPP/4K2R w - - 0 1", "Nd5", "loses the knight to ...Rxd5"),
        ("4k3/pp3ppp/8/3r4/8/2N5/PP3PPP/4K3 w - - 0 1", "a3", "misses the chance to win the rook"),
        ("7k/8/5K2/8/8/8/8/6Q1 w - - 0 1", "Qg6", "misses mate in 1 and gives stalemate"),
        # The rest hardly change anyone's chances.
        ("6k1/5ppp/8/8/8/8/1PPPPPPP/RNBQKBNR w - - 0 1", "h3", "misses mate in 1"),
        (
            "1nb1rk2/pppp1ppp/1q3n2/8/8/8/5PPP/3R2K1 w - - 0 1",
            "Rd3",
            "allows mate in 1 with ...Re1#",
        ),
        (
            "6k1/pp3pp1/6p1/8/8/8/PPP2PPP/RNBQKBNR w - - 0 1",
            "Qh5",
            "loses the queen( for a pawn)? to ...gxh5",
        ),
    ],
)
def test_a_marked_move_says_why(engine, fen, move, why):
    [record] = reviewed(engine, f'[FEN "{fen}"]\n{move}')[0].moves
    assert record.mark and re.match(why, record.why)
    assert record.better[0].san != move


def test_a_sacrifice_that_mates_is_not_marked(engine):
    record, _ = reviewed(
        engine, '[FEN "5r1k/6pp/7N/3Q4/8/8/6PP/7K w - - 0 1"]\n1. Qg8+ Rxg8 2. Nf7#'
    )
    assert [(x.mark, x.centipawns_lost, round(x.accuracy)) for x in record.moves] == [
        (None, 0, 100)
    ] * 3


def test_a_quiet_error_names_what_changes_in_the_position(engine):
    game = parsed("1. e4 e5 2. Ke2").game
    moves = [["e2e4"], ["e7e5"], ["g1f3", "b8c6"], ["g8f6"]]
    lines = [
        Variation(list(map(chess.Move.from_uci, x)), s)
        for x, s in zip(moves, [30, -30, 30, 90], strict=True)
    ]
    last = record_game(game, lines, explainer(engine)).moves[-1]
    assert last.mark == Mark.MISTAKE and last.why.startswith("allows ...Nf6")
    assert re.search(r"when .+ \(-\d\.\d\d\)|after Nf3, .+ \(\+\d\.\d\d\)", last.why)
    assert last.centipawns_lost == 120 and [x.san for x in last.better] == ["Nf3", "Nc6"]


def test_a_summary_follows_each_name_across_colours(engine):
    summary = Summary()
    for white, black in ("AB", "BA", "AC"):
        summary.add(reviewed(engine, f'[White "{white}"][Black "{black}"] 1. e4 e5 2. Ba6', 4)[0])
    assert [(x.name, x.games, x.moves, x.marks[Mark.BLUNDER]) for x in summary.players] == [
        ("A", 3, 5, 2),
        ("B", 2, 3, 1),
        ("C", 1, 1, 0),
    ]
    assert summary.players[0].accuracy < summary.players[2].accuracy


def test_our_own_analysis_comes_out_whole_and_goes_back_the_same(engine):
    text = "{mine} 1. f3 {Blunder: loses face. e4 was better.} e5 2. g4?? Ke7! 3. h4 d5 4. Rh3 (4. d4) *"
    record, once = reviewed(engine, text)
    assert sum(bool(move.mark) for move in record.moves) >= 3
    assert reviewed(engine, once)[1] == once
    forget_analysis(game := parsed(once).game)
    assert movetext(game) == movetext(parsed(text).game)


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
        ('[Site "https://lichess.org/abcd1234"] 1. f3?! { [%eval -0.7] } *', "1. f3 *"),
        (
            '[Site "https://lichess.org/study/ab/cd"] 1. f3?! { [%eval -0.7] Mistake. } *',
            "1. f3?! {Mistake.} *",
        ),
    ],
)
def test_older_analysis_goes_and_peoples_notes_stay(analysed, clean):
    forget_analysis(game := parsed(analysed).game)
    assert movetext(game) == movetext(parsed(clean).game)
