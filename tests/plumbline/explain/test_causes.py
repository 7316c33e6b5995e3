"""The positions are made up, one for each definition."""

import re

import chess
import pytest

from engine.driver.limits import Limits
from engine.driver.report import Variation
from plumbline.explain.causes import KINDS
from plumbline.explain.lines import Play, line_through, reply_in
from plumbline.explain.material import after
from plumbline.explain.sacrifice import sacrifice_in
from plumbline.explain.tactics import win_in
from tests.plumbline.explain.line_claims import line_holds
from tests.plumbline.explain.oracle import moved

PETROSIAN = "3rq1k1/4rppp/2n3b1/pp2P3/2pP1QB1/P1P1R3/1B4PP/4R1K1 b - - 0 25"


def line_of(engine, board, san=None, depth=9):
    engine.new_game()
    moves = (board.parse_san(san),) if san else ()
    return engine.search(board, Limits(depth=depth, root_moves=moves)).best


@pytest.mark.parametrize(
    ("fen", "san", "kind", "why"),
    [
        ("rnbqkbnr/pppp1ppp/8/4p3/8/5P2/PPPPP1PP/RNBQKBNR w", "g4", "mate", "allows mate in 1 with ...Qh4#"),
        ("r3k3/pp3ppp/8/3N4/8/8/PP3PPP/4K3 b", "a6", "fork", r"loses the rook to the fork Nc7\+"),
        ("3rk3/pp3ppp/8/8/8/2N5/PP3PPP/4K2R w", "Nd5", "hanging_piece", "loses the knight to ...Rxd5, as the knight on d5 is undefended"),
        ("3qk3/pp3ppp/8/8/8/5N2/PP3PPP/5RK1 b", "Qe7", "pin", "loses the queen for a rook to Re1, as the queen on e7 is pinned to the king"),
        ("r7/p4ppp/8/3k4/8/6P1/P4P1P/5BK1 b", "h6", "skewer", r"loses the rook to the skewer Bg2\+"),
        ("2q3k1/pp3ppp/8/8/8/3B4/PP3PPP/3R2K1 b", "Qd7", "discovered_attack", r"loses the queen .*to the discovered attack Bxh7\+"),
        ("rnbqk2r/ppp2ppp/4p3/3n4/2PP4/P4N2/4PPPP/R1BQKB1R b", "Nc3", "trapped_piece", "loses .* as the knight on c3 is trapped"),
        ("4r1k1/pp3ppp/5n2/8/6b1/8/PB3PP1/2R3KR b", "Bh5", "removed_defender", "loses .* to Bxf6, which removes the defender of the bishop on h5"),
        ("1nb1rk2/pppp1ppp/1q3n2/8/8/8/5PPP/3R2K1 w", "Rd3", "back_rank", "allows mate in . on the back rank"),
        ("8/5k2/8/2P5/8/8/6p1/6K1 b", "Kg6", "promotion", "lets a pawn promote with c6"),
        ("4k3/pp3ppp/8/3r4/8/2N5/PP3PPP/4K3 w", "a3", "missed_hanging_piece", "misses the chance to win the rook(,|$)"),
        ("r3k3/pp3ppp/8/3N4/8/8/PP3PPP/4K3 w", "a3", "missed_fork", "misses a fork that wins"),
        ("7k/8/5K2/8/8/8/8/6Q1 w", "Qg6", "stalemate", "misses mate in 1 and gives stalemate"),
        # These errors hardly change the winning chances.
        ("6k1/5ppp/8/8/8/8/1PPPPPPP/RNBQKBNR w", "h3", "missed_back_rank", "misses mate in 1"),
        ("6k1/pp3pp1/6p1/8/8/8/PPP2PPP/RNBQKBNR w", "Qh5", "hanging_piece", "loses the queen( for a pawn)? to ...gxh5"),
    ],
)  # fmt: skip
def test_an_error_is_named(engine, explainer, fen, san, kind, why):
    board = chess.Board(fen)
    best, reply = line_of(engine, board), reply_in(line_of(engine, board, san))
    cause = explainer.cause(board, board.parse_san(san), best, reply)
    assert re.match(why, cause.text) and cause.kind == kind and kind in KINDS
    text = re.split(", and (?:turns|throws away) ", cause.text)[0]
    if told := re.fullmatch(r"(?:loses .*? to|lets .*? with|allows .*? with) (.*)", text):
        assert line_holds(moved(board, board.parse_san(san)), told[1])
    assert all(after(board, *cause.line).piece_at(square) for square in cause.squares)
    assert board.san(best.moves[0]) not in cause.text


@pytest.mark.parametrize(
    ("fen", "line", "words"),
    [
        ("r5k1/1p3ppp/8/n7/8/8/1P3PPP/R1R3K1 w", "Rxa5 Re8 g3", "Rxa5, as taking back allows mate on the back rank"),
        ("6k1/3q1pp1/7p/5n2/n7/7B/5PPP/R5K1 w", "Bxf5 Qxf5 Rxa4 g6", "Bxf5 Qxf5 Rxa4, as the queen on d7 is overloaded"),
        ("5rk1/5ppp/2n5/8/8/8/1B3PPP/4Q1K1 w", "Qc3 f6 Qxc6 h6", "Qc3, which threatens mate"),
        # The trapped knight is captured only after it has recaptured on d1.
        ("rnbqk2r/ppp2ppp/4p3/8/2PP4/P1n2N2/4PPPP/R1BQKB1R w", "Qc2 e5 dxe5 Qd1+ Qxd1 Nxd1 Kxd1 Nc6", "Qc2, as the knight on c3 is trapped"),
        # The knight attacks king and rook, but the line does not use it.
        ("r3k3/pp3ppp/8/3N4/8/8/PP3PPP/4K3 w", "Nc7+ Kd7 Nd5 Kd6", None),
    ],
)  # fmt: skip
def test_a_pattern_is_read_from_the_line(fen, line, words):
    board = chess.Board(fen)
    moves = [after.push_san(san) for after in [board.copy()] for san in line.split()]
    win = win_in(Play(board, moves), board.turn)
    assert (win and win.how) == words and (not win or line_holds(board, win.how))


def test_a_quiet_error_names_what_it_concedes(explainer):
    board = chess.Board("rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2")
    best, reply = (Variation([chess.Move.from_uci(x)], y) for x, y in (("g1f3", 30), ("g8f6", 90)))
    cause = explainer.cause(board, board.parse_san("Ke2"), best, reply)
    assert cause.text.startswith("gives up the right to castle")
    assert (cause.kind, cause.squares) == ("king_safety", (chess.E2,))


def test_a_line_and_its_reply_agree_on_the_distance_to_mate(engine):
    board = chess.Board("5r1k/6pp/7N/3Q4/8/8/6PP/7K w")
    line = line_of(engine, board, "Qg8+")
    assert (line.mate, reply_in(line).mate, reply_in(reply_in(line)).mate) == (2, -1, 1)
    assert line_through(line.moves[0], reply_in(line))[:2] == line[:2]


@pytest.mark.parametrize(
    ("fen", "san", "given"),
    [
        (PETROSIAN, "Re6", "the exchange"),
        (PETROSIAN, "Rb8", None),
        ("5r1k/6pp/7N/3Q4/8/8/6PP/7K w", "Qg8+", "the queen"),
        ("r1bqkbnr/1ppp1ppp/p1n5/1B2p3/4P3/5N2/PPPP1PPP/RNBQK2R w KQkq", "Bxc6", None),
        ("r1bqkb1r/pppp1ppp/2n2n2/4p3/2B1P3/2N2N2/PPPP1PPP/R1BQK2R b KQkq", "Nxe4", None),
    ],
)
def test_a_sacrifice_is_material_that_does_not_come_straight_back(engine, fen, san, given):
    found = sacrifice_in(board := chess.Board(fen), line_of(engine, board, san))
    assert (found and found.given) == given


@pytest.mark.parametrize(
    ("fen", "moves", "sentence"),
    [
        (PETROSIAN, "Re6 Rb8", r"\.\.\.Re6 sacrifices the exchange: after Bxe6 .*light squares"),
        ("5r1k/6pp/7N/3Q4/8/8/6PP/7K w", "Qg8+ h3", r"Qg8\+ sacrifices the queen and mates in 2"),
        (
            "r4k2/pp3ppp/4p3/8/8/4P3/PP3PPP/2R3K1 w",
            "Rc7 Rb1",
            "Rc7 is better: it brings a rook to the seventh",
        ),
        (
            "r3k3/pp3ppp/8/3N4/8/8/PP3PPP/4K3 w",
            "a3 Nc7+",
            r"Nc7\+ wins the .* by forking the king and the rook",
        ),
        ("r5k1/p4ppp/8/1Pp5/8/8/P4PPP/R5K1 w - c6 0 20", "bxc6 h4", "bxc6 .*the pawn on c5"),
    ],
)
def test_a_comparison_leads_with_one_sentence(engine, explainer, fen, moves, sentence):
    board = chess.Board(fen)
    lines = [line_of(engine, board, san, depth=12) for san in moves.split()]
    assert re.match(sentence, explainer.compare(board, *lines).sentence)


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_a_fork_names_all_its_targets_for_either_colour(engine, explainer, is_mirrored):
    board = chess.Board("6k1/pp3ppp/8/8/1n6/4Q3/PP3PPP/R3K3 b")
    board = board.mirror() if is_mirrored else board
    purpose = explainer.purpose(board, line_of(engine, board))
    assert purpose.endswith("by forking the king, the queen and the rook")
