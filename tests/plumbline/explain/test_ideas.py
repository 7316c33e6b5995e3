"""Each idea is read from a given line, so these tests do not depend on the weights."""

import chess
import pytest

from plumbline.explain.ideas import ideas_of
from plumbline.explain.ideas.faults import FAULTS
from plumbline.explain.ideas.parries import Danger, Parry, rescues
from plumbline.explain.ideas.step import Step
from plumbline.explain.lines import Play

KINGS_INDIAN = "r1bq1rk1/ppp1npbp/3p1np1/3Pp3/2P1P3/2N5/PP2BPPP/R1BQNRK1 b"
ITALIAN = "r1bq1rk1/ppp2ppp/3p1n2/2b1p3/2B1P3/2N2Q1P/PPPP1PP1/R1B1R1K1 w"
QUEEN_OUT = "r2qkb1r/pbpp1ppp/1pn1pn2/8/2B1P3/2NP4/PPPB1PPP/R2QK1NR w KQkq"
ROOKS = "8/6k1/5r1p/3K2pP/6R1/8/8/8 b"


def step_of(fen, line):
    board = chess.Board(fen)
    walker = board.copy()
    return Step(Play(board, [walker.push_san(san) for san in line.split()]), 0)


@pytest.mark.parametrize(
    ("fen", "line", "words"),
    [
        (KINGS_INDIAN, "Nd7 Nd3 f5", "prepares the pawn break ...f5"),
        ("rnbqk1nr/pp1pppbp/6p1/2p5/4P3/2N2N2/PPPP1PPP/R1BQKB1R w", "d4", "challenges the pawn on c5 with a central break"),
        (KINGS_INDIAN, "c6 Be3", "strikes at the centre with a pawn break against d5"),
        ("r1b1k1nr/ppp2ppp/4p3/b3P3/8/2P5/PP3PPP/R1BNKB1R w", "Ne3 Bb6 Nc4", "reroutes the knight towards c4"),
        (ITALIAN, "Na4 Bb6 Nxb6 axb6", "aims to trade the knight for the bishop on c5"),
        ("r2q1rk1/pp3ppp/3pbn2/3Np3/4P3/8/PPP2PPP/R2QKB1R b", "Bxd5 exd5", "trades off White's strong knight on d5"),
        ("3q2k1/5ppp/8/8/8/2N5/5PPP/3Q2K1 w", "Qxd8+", "takes the queen on d8"),
        ("r2q2k1/5ppp/8/8/8/2N5/5PPP/R2Q2K1 w", "Qxd8+ Rxd8 h3", "trades queens while White is ahead in material"),
        ("rnbqkb1r/pp1p1ppp/4pn2/2p5/4P3/2N2N2/PPPP1PPP/R1BQKB1R w", "e5 Nd5", "drives the knight away from f6"),
        ("r1bqk2r/pppp1ppp/2n2n2/2b1p3/2B1P3/5N2/PPPP1PPP/RNBQ1RK1 w", "d3 d6", "defends the pawn on e4"),
        ("2k4r/Bpp2ppp/8/8/8/8/PPP2PPP/2K4R b", "b6 Re1", "cuts off the retreat of the bishop on a7"),
        ("r1b1k1nr/ppp1q1pp/4p1n1/3p3Q/7P/P1P5/2P2PP1/R1B1KBNR w", "Bd3 Qf6", "attacks the pinned knight on g6"),
        ("4r1k1/4bp1p/p2p2p1/1ppP4/8/1P6/P1b2PPP/R1B1R1K1 w", "Bg5 f6", "attacks the pinned bishop on e7"),
        ("rn1qk2r/ppp2ppp/4pn2/6B1/8/8/PPP2PPP/RN2KBbR b", "Qd5 h3", "unpins the knight on f6"),
        ("8/7p/5k2/5p2/4pP2/4K3/5N2/8 b", "Kg6 Nd1 Kh5 Kd4 Kg4", "sends the king towards the pawn on f4"),
        ("1r2r1k1/2p2p2/3p2pB/4b3/4P1Pq/2N5/PP1Q3P/1R3RK1 b", "Bxc3 bxc3 Rxb1 Rxb1 Rxe4 Bf4 Qxg4+ Bg3",
         "goes after the pawn on e4, as in bxc3 Rxb1 Rxb1 Rxe4"),
        ("5rk1/5pp1/1R2p2p/3p4/1P3P2/6P1/4r2P/3R2K1 b", "Rc8 h4 Rcc2", "prepares to double rooks on the seventh rank with ...Rcc2"),
        ("6k1/5ppp/8/8/2N5/3p4/5PPP/6K1 w", "Nd2 Kf8", "blockades the passed pawn on d3"),
        ("r1bqkb1r/pppp1ppp/2n2n2/4p3/2B1P3/2N2N2/PPPP1PPP/R1BQK2R b", "Nxe4 Nxe4 d5 Bd3 dxe4 Bxe4 Bd6",
         "is a temporary sacrifice that regains the material after Nxe4 d5"),
    ],
)  # fmt: skip
def test_a_plan_is_named(fen, line, words):
    step = step_of(fen, line)
    assert words in [idea.words for idea in (*ideas_of(step), *rescues(step))]


def test_the_wing_of_castling_in_chess960_does_not_depend_on_the_rooks_file():
    board = chess.Board("6k1/5ppp/8/8/8/8/PPP3PP/1KR1N3 w C - 0 1", chess960=True)
    walker = board.copy()
    step = Step(Play(board, [walker.push_san(san) for san in ("Nd3", "h6", "O-O")]), 0)
    assert "prepares to castle kingside" in [idea.words for idea in ideas_of(step)]


@pytest.mark.parametrize(
    ("fen", "line", "absent"),
    [
        (KINGS_INDIAN, "a6 Nd3 Nd7 Be3 f5", "prepares"),  # ...a6 does nothing for ...f5.
        (ITALIAN, "Bb5 c6 Ba4", "reroutes"),  # The bishop is chased.
        (ITALIAN, "Bb3 a5", "develops"),
    ],
)
def test_a_plan_that_the_move_does_not_serve_is_not_named(fen, line, absent):
    assert not [idea for idea in ideas_of(step_of(fen, line)) if absent in idea.words]


def test_a_piece_that_is_given_away_with_check_is_not_rescued():
    assert not list(rescues(step_of("6k1/5pp1/8/6b1/7R/8/5PP1/6K1 w", "Rh8+ Kxh8")))


@pytest.mark.parametrize(
    ("fen", "played", "better", "words"),
    [
        (QUEEN_OUT, "Qf3 Nd4 Qd1", "Nf3 Be7", "puts the queen where ...Nd4 drives it back with gain of time"),
        (QUEEN_OUT, "Kf1 Be7", "Nf3 Be7", "gives up the right to castle"),
        ("2b1n1k1/pp3ppp/4p3/8/2P5/3PB3/PP2NPPP/6K1 b - - 0 40", "h5 Kf1", "e5 Kf1", None),
        (QUEEN_OUT, "Kf1 Be7", "Ke2 Be7", None),  # The other move gives it up too.
        ("r1b2rk1/ppp2ppp/1qp2n2/8/3PP3/8/PPP2PPP/RNBQ1RK1 w", "e5 Nd5", "Qd3 Rd8",
         "gives up control of d5, and lets the knight in with ...Nd5"),
        (ROOKS, "Rf4 Rxf4 gxf4 Ke4", "Rf5+ Ke4 Rf1", "allows a trade into a pawn ending after Rxf4 gxf4"),
    ],
)  # fmt: skip
def test_a_fault_is_one_that_the_better_move_avoids(fen, played, better, words):
    faults = [x.words for find in FAULTS for x in find(step_of(fen, played), step_of(fen, better))]
    assert words in faults if words else not faults


@pytest.mark.parametrize(
    ("fen", "played", "better", "name", "words"),
    [
        ("8/1pR4p/2b2pk1/2Pr4/p7/P5PP/1P3P2/2R3K1 w", "Rc3 Rd1+ Kh2 Rh1#", "Re7 Rd2", "the mate ...Rd1+",
         ["keeps d1 guarded against the mate ...Rd1+"]),
        ("r1b4k/p3B1p1/1p2p1Qp/3p1rN1/7P/P1qB4/2P2PP1/R4RK1 b", "Rxg5 Qh7#", "hxg5 h5", "Qh7#",
         ["keeps the rook on f5, where it blocks the bishop on d3"]),
        ("3r2k1/2R2ppp/8/8/8/4P3/5PPP/6K1 w", "Ra7 Rd1#", "h3 g6", "...Rd1#",
         ["gives the king a flight square on h2, to stop ...Rd1#"]),
        ("r3k3/pp3ppp/8/3N4/8/8/PP3PPP/4K3 b", "a6 Nc7+ Kd7 Nxa8", "Kd7 h3", "the fork Nc7+",
         ["takes the king out of the way of the fork Nc7+"]),
        ("r2qkbnr/3bp1pp/p7/2p2p2/4Q3/2PP4/PP3PPP/RNB1K1NR w", "Qd5 e6", "Qe2 Nf6", "...e6",
         ["moves the attacked queen to a square that is safe from ...e6"]),
        ("rn1qkb1r/1p3ppp/2pp2bn/p3p1N1/2B1P1P1/3P3P/PPP2P2/RNBQ1RK1 w", "Qf3 b5", "a4 Be7", "...b5",
         ["prevents ...b5"]),
        (QUEEN_OUT, "Qf3 Nd4", "a3 Be7", "...Nd4", []),
    ],
)  # fmt: skip
def test_a_parry_names_what_stops_the_line(fen, played, better, name, words):
    moves = step_of(fen, played).play.moves[: len(played.split())]
    danger = Danger(tuple(moves), name, 50, squares=(moves[0].to_square,))
    assert [x.words for x in Parry(step_of(fen, better), danger).ideas()] == words
