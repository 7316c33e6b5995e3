"""Claims of material are forced, causes are real, and every sentence fits the line beside it."""

import random
import re

import chess
import pytest

from engine.driver.limits import Limits
from engine.driver.report import Variation
from engine.search.scores import MATE
from plumbline.explain.candidate import Candidate
from plumbline.explain.causes import KINDS
from plumbline.explain.forced import forced_win
from plumbline.explain.ideas.attack import tempo
from plumbline.explain.ideas.step import DEFENCE, Step
from plumbline.explain.lines import Play, line_through, reply_in
from plumbline.explain.material import move_gain
from plumbline.explain.positional import QuietError
from plumbline.explain.probes import Probes
from plumbline.explain.tactics import win_in
from tests.plumbline.explain.line_claims import SAN
from tests.plumbline.explain.oracle import moved, profit
from tests.positions import game_positions

FRENCH = "rnbqkbnr/pp3ppp/4p3/2ppP3/3P4/8/PPP2PPP/RNBQKBNR w KQkq"
QUEEN_ATTACKED = "rn3rk1/pp3ppp/2pq4/4p2b/4P3/P2P1NBP/1P3PP1/R2Q1RK1 {}"


def moves_of(board, line):
    walker = board.copy()
    return [walker.push_san(san) for san in line.split()]


def purpose_of(explainer, board, move, best, reply):
    cause = explainer.cause(board, move, best, reply)
    return explainer.better_move(board, best, line_through(move, reply), cause)


def searched(engine, board, move=None, depth=9):
    engine.new_game()
    return engine.search(board, Limits(depth=depth, root_moves=(move,) if move else ())).best


@pytest.mark.parametrize(
    ("fen", "generous_line", "forced"),
    [
        (QUEEN_ATTACKED.format("w"), "Bxe5 Qxe5 Nxe5 Bg6 Nc4", 1),
        ("5rk1/5rbp/2p3p1/1nP1P1P1/pP1p1P1R/P3K3/1B5N/7R w", "Ke4 Bxe5 fxe5 Rf2 R4h3", 1),
        (FRENCH, "dxc5 Nc6 Nf3 Nge7 Bd3 Ng6", 0),
    ],
)
def test_no_more_is_claimed_than_the_best_defence_gives_up(engine, fen, generous_line, forced):
    board = chess.Board(fen)
    play = Play(board, moves_of(board, generous_line))
    assert win_in(play, board.turn).claimed > forced
    win = forced_win(Probes(engine.weights), play, board.turn, 100)
    assert (win.claimed if win else 0) <= forced


def test_no_piece_is_named_if_a_defence_loses_as_much_in_pawns(engine):
    board = chess.Board("r1bqkb1r/1pp2pp1/p6p/4P3/2B3n1/8/PP3PPP/RNBQ1RK1 w kq")
    play = Play(board, moves_of(board, "Bxf7+ Ke7 Qb3 Nxe5 Rd1 Nxf7 Rxd8 Nxd8 Nc3"))
    assert "queen" in win_in(play, board.turn).prize
    assert "queen" not in forced_win(Probes(engine.weights), play, board.turn, 300).prize


def test_a_capture_that_is_answered_elsewhere_claims_only_the_difference():
    board = chess.Board("5kr1/p4p2/1r5Q/2b1n3/8/2Pb1q2/PP1K1P1P/R1B3NR b")
    play = Play(board, moves_of(board, "Rxh6 Nxf3 Nxf3+ Kxd3 Bxf2 Bxh6+ Ke7"))
    for plies in (3, 4):
        win = win_in(Play(board, play.moves[:plies]), board.turn)
        assert not win or "queen" not in win.prize


def test_a_threat_names_the_least_that_it_wins(explainer):
    [threat] = explainer.explain(chess.Board(QUEEN_ATTACKED.format("b"))).tactics
    assert re.match(r"White threatens to win (at least )?a pawn with .xe5", threat.text)


def test_an_attack_on_a_pinned_piece_is_no_offer_to_trade(explainer):
    board = chess.Board("2r1k2r/p3bppp/2n5/4N3/Q7/8/5PPP/3R2K1 b k - 0 20")
    [threat] = explainer.explain(board).tactics
    assert threat.text.startswith("White threatens to win")


def test_a_pawn_that_is_regained_is_not_won(explainer):
    board = chess.Board(FRENCH)
    line = Variation(moves_of(board, "dxc5 Nc6 Nf3 Nge7 Bd3 Ng6"), 120, 10)
    assert "wins" not in explainer.explain(board, line).remark + explainer.purpose(board, line)


@pytest.mark.parametrize(
    ("fen", "san", "pattern"),
    [
        ("1r1qk2r/1pb2pp1/p1pnpnp1/P2p4/NP1P4/3QP1P1/2P2PBP/1RB1R1K1 w k", "e4", r"(loses a pawn to|leaves the pawn on e4 to be taken by) \.\.\.\w+xe4"),
        ("r4rk1/2p1qppp/2n2b2/pp2p1N1/3pP2P/PbPP4/1P1QBPP1/1NKR3R w", "Rdg1", r"(?!.*develop).* (the|a|on) "),
        ("r1bqkbnr/ppp2ppp/2n1p3/8/3P4/2N2N2/PPP2PPP/R1BQKB1R w KQkq", "Ne5", r"loses a pawn to \.\.\.[QN]xd4"),
    ],
)  # fmt: skip
def test_the_real_cause_is_given(engine, explainer, fen, san, pattern):
    board = chess.Board(fen)
    move = board.parse_san(san)
    best, reply = searched(engine, board, depth=12), reply_in(searched(engine, board, move, 12))
    assert re.match(pattern, explainer.cause(board, move, best, reply).text)


def test_the_fifty_move_rule_is_named(explainer):
    board = chess.Board("7k/8/8/8/8/8/P7/K5R1 w - - 99 80")
    best = Variation(moves_of(board, "a4"), 900, 8)
    cause = explainer.cause(board, board.parse_san("Rg2"), best, Variation([], 0))
    assert cause.text == "allows a draw by the fifty-move rule"


def test_a_perpetual_check_is_claimed_only_if_the_checks_begin_at_once(explainer):
    board = chess.Board("1r1qr1k1/2p2p1p/3p2p1/4b2n/4P3/2N1BP2/PP1Q1KPP/R4R2 w")
    move, *reply = moves_of(board, "Kg1 Qh4 g3 Nxg3 hxg3 Qxg3+ Kh1 Qh3+ Kg1 Qg3+")
    best = Variation(moves_of(board, "g3 Nf6"), 80, 10)
    assert "draw" not in explainer.cause(board, move, best, Variation(reply, 0, 10)).text


def test_a_change_in_the_result_of_an_ending_is_stated(explainer):
    board = chess.Board("8/6k1/7p/3K2pP/5rR1/8/8/8 w")
    move, *reply = moves_of(board, "Rg3 Rh4 Ke5 Rxh5 Kf5")
    error = board, move, Variation(moves_of(board, "Rxf4 gxf4 Ke4"), 0, 9), Variation(reply, 400, 9)
    assert explainer.cause(*error).text.endswith("turns a tenable ending into a losing one")
    assert "trades into a drawn pawn ending" in purpose_of(explainer, *error).text


def test_the_exchange_evaluation_agrees_with_playing_the_captures_out():
    for board in game_positions(3, every=7):
        assert all(move_gain(board, x) == profit(board, x) for x in board.generate_legal_captures())


def unsupported(board, text, moves):
    """Return the pieces that the text names which stand nowhere in the line that goes with it."""
    boards = [moved(board, *moves[:n]) for n in range(len(moves) + 1)]
    return [
        (name, square)
        for name, square in re.findall(
            r"\b(pawn|knight|bishop|rook|queen|king) on ([a-h][1-8])", text
        )
        if not any(
            x.piece_type_at(chess.parse_square(square)) == chess.PIECE_NAMES.index(name)
            for x in boards
        )
    ]


def test_every_sentence_fits_the_line_that_goes_with_it(engine, explainer):
    rng, reasons = random.Random(1), []
    for board in (x for x in game_positions(4, every=5) if x.legal_moves.count() > 1):
        best = searched(engine, board, depth=5)
        move = rng.choice([x for x in board.legal_moves if x != best.moves[0]])
        reply = reply_in(searched(engine, board, move, 5))
        if best.score + reply.score < 60:
            continue
        error = board, move, best, reply
        for cause in (explainer.cause(*error), explainer.quick_cause(*error)):
            assert cause.kind in KINDS and cause.moves[: len(cause.line)] == cause.line
            assert re.fullmatch(r"[a-z](?!.*\w\. ).*", cause.text)
            sans = {moved(board, *cause.moves[:n]).san(x) for n, x in enumerate(cause.moves)}
            before_threat = re.split("threat|prepares", cause.text)[0]
            assert (
                set(re.findall(rf"(?<![\w-]){SAN}", before_threat)) - set(chess.SQUARE_NAMES)
                <= sans
            )
            assert "threat" in cause.text or not unsupported(board, cause.text, cause.moves)
            reasons.append(cause.kind != "position")
        purpose = purpose_of(explainer, *error)
        assert not purpose.text or purpose.moves[0] == best.moves[0]
        assert "threat" in purpose.text or not unsupported(board, purpose.text, purpose.moves)
    assert len(reasons) > 40 and sum(reasons) >= 0.95 * len(reasons)


def test_a_blunder_at_the_end_of_a_line_is_not_quoted(explainer):
    board = chess.Board("rnbqkb1r/pppp1pp1/7p/4N3/2B1n3/8/PPPP1PPP/RNBQK2R w KQkq")
    moves = moves_of(board, "Bxf7+ Ke7 Qf3 Nf6 Ng6+ Kd6 Nxh8 Qe7+ Kd1")
    assert "Ng6+" in win_in(Play(board, moves), chess.WHITE).how  # ...Kxf7 refutes it.
    assert "Ng6+" not in explainer.purpose(board, Variation(moves, 400, 12))


def error_in(fen, played, better, drop):
    """Make the arguments of `cause` from given lines, which no change of weights can alter."""
    board = chess.Board(fen)
    move, *reply = moves_of(board, played)
    return board, move, Variation(moves_of(board, better), 0), Variation(reply, drop)


MATED_IN_ONE = MATE - 1


@pytest.mark.parametrize(
    ("fen", "played", "better", "drop", "purpose"),
    [
        ("8/1pR4p/2b2pk1/2P5/p7/P1R3PP/1P3P1K/3r4 w", "b4 Rh1#", "Rxc6 bxc6 Rc2 h5", MATED_IN_ONE,
         "removes the bishop on c6, to stop ...Rh1#"),
        ("r3r1k1/5pp1/1p3np1/3p2N1/2bP4/8/P4RPP/1R4K1 w", "Rxb6 Re1+ Rf1 Rxf1#", "Rc1 b5", MATE - 3,
         "keeps e1 guarded against the mating attack ...Re1+"),
        ("4r1k1/1p3pp1/1n6/8/3P3B/5Q2/4N3/rb1K3R w", "Qc3 Bc2+ Kxc2 Rxh1 Ng3 Rh2+", "Nc1 Nc4", 300,
         "blocks the rook on a1, to stop the discovered check ...Bc2+"),
        ("r1bq1rk1/ppp2ppp/3p1n2/4p1N1/8/3Q4/PPB2PPP/R4RK1 b", "Nd5 Qxh7#", "g6 h3", MATED_IN_ONE,
         "blocks the queen on d3, to stop Qxh7#"),
    ],
)  # fmt: skip
def test_the_better_move_is_said_to_stop_the_tactic(explainer, fen, played, better, drop, purpose):
    assert purpose in purpose_of(explainer, *error_in(fen, played, better, drop)).text


def test_a_piece_that_is_given_away_is_the_cause_even_if_another_could_be_won(explainer):
    fen = "r2q1b1r/pppbkBpp/3p1n2/Q3p3/4P3/2P2P2/PP1P2PP/RNB1K1NR b"
    error = error_in(fen, "Bb5 Qxb5 Kxf7 d4 Be7 Ne2 Re8", "Kxf7 d4 Be7 Ne2 Rf8", 450)
    assert explainer.cause(*error).text == "leaves the bishop on b5 to be taken by Qxb5"


def test_a_piece_that_is_lost_to_a_pin_is_not_called_a_pawn(explainer):
    fen = "3r1rk1/1b2bp1p/p3pnp1/1p5q/8/1PNBB2P/P1Q2PP1/R3R1K1 w"
    error = error_in(fen, "Kh2 Rc8 Bd2 b4 Bc4 bxc3 Bxc3 Qg5 g3", "Bf1 Bd6", 300)
    assert re.match(
        r"loses (material|.*(knight|piece)).* to .* pinned", explainer.cause(*error).text
    )


def test_breaking_the_symmetry_creates_no_weakness_of_the_other_side():
    board = chess.Board("7k/pp1b1q2/2n4p/3p1pp1/3P4/3N2P1/PP1Q2P1/4R2K b")
    play = Play(board, moves_of(board, "Kg7 Ne5"))
    before, after = (
        [x.instance for x in play.facts(ply) if x.color and x.definition.kind == "broken_shelter"]
        for ply in (0, 1)
    )
    assert before == after != []


def test_a_move_is_said_to_attack_only_what_the_moved_piece_attacks():
    for board in game_positions(6, every=5):
        for move in board.legal_moves:
            after = moved(board, move)
            for idea in tempo(Step(Play(board, [move]), 0)):
                if idea.words.startswith("attacks") and "no safe square" not in idea.words:
                    assert set(idea.squares[1:]) <= set(after.attacks(move.to_square)), idea


def test_castling_can_be_the_defence_that_was_missed(explainer):
    fen = "r1b1k2r/pp3ppp/2n1pn2/q2p4/3P4/2P1PN2/P2N1PPP/R2QK2R w KQkq"
    board, move, best, reply = error_in(fen, "h3 h6", "O-O h6", 100)
    prices, probes = explainer.prices, Probes(explainer.engine.weights)
    better = Candidate(prices, probes, Play(board, best.moves), best)
    better.ideas = [better.step.idea("meets the threat", 90, DEFENCE)]  # It marks no square.
    played = better.alternative(line_through(move, reply))
    assert "not the best way" in QuietError(better, played, True).reason().idea.words


BISHOPS_IN_LINE = "2rqr1k1/pb3pp1/1p1p1b1p/1Pp5/P1BP1P2/R3B1P1/2P4P/3QRK2 w"
SPANISH = "r1bq{}/2ppbppp/p1n2n2/1p2p{}/4P3/1BN{}/PPPP1PPP/R1BQK2R w KQ{}"


@pytest.mark.parametrize(
    ("fen", "played", "better", "drop", "words"),
    [
        (SPANISH.format("k2r", 3, "2N2", "kq"), "Ng5 O-O d3 d6 Nf3 h6", "d3 d6", 70,
         "...O-O meets its attack on the pawn on f7 and the knight later goes back"),
        (SPANISH.format("1rk1", "1N1", 5, ""), "Bxf7+ Rxf7 Nxf7 Kxf7 O-O d6", "d3 d6", 110,
         "gives a bishop and a knight for a rook and a pawn"),
        ("r3r1k1/p1q2ppp/2p2n2/2ppbP2/6P1/1P3Q1P/PBPN1P2/3RR1K1 w", "c3 h6", "Bxe5 Rxe5", 100,
         "shuts in the bishop on b2"),
        ("4b3/4B3/6p1/pk2p1Kp/2nbP3/5P1P/R5P1/8 w", "Bd8 Kb4 g4 a4", "Rc2 a4", 100,
         "gives up control of b4, and lets the king in with ...Kb4"),
        ("r7/6p1/2p2p1p/1kBp1P1P/1P3PP1/2PK4/8/8 w", "Be3 Ra2 Bc5 Rg2 Kd4 Rxg4 Ke3 Kc4", "g5 Ka4", 190,
         "allows ...Ra2, which goes after the pawn on g4"),
        ("r1bq1rk1/ppppbpp1/5n1p/1P6/2BpP3/P7/2PPNPPP/R1BQ1RK1 b", "Bc5 Ng3 d6", "Nxe4 Nxd4 d5", 90,
         "gives White time for Ng3, which defends the pawn on e4"),
        (BISHOPS_IN_LINE, "c3 cxd4 Bxf7+ Kxf7 cxd4 Qd7 d5", "dxc5 bxc5", 430,
         "loses the bishop for a pawn to the discovered attack ...cxd4"),
        ("2kr4/1pp2N2/p3p1p1/2Pp3p/1n6/1P2P3/PBr4P/R2K3R b", "Rf8 Ba3 Rxf7 Bxb4 Rg2",
         "Rxb2 Nxd8 Kxd8 h4 Nxa2 e4 dxe4 Rh3", 230, "a bishop and a knight for a rook"),
        ("8/pR4R1/2p4k/4p3/4P3/3P2P1/PP5K/4q3 b", "Qe3 Rh7+ Kg5", "Qe2+ Kh3 Qh5+ Kg2 Qe2+ Kh3", 130,
         "misses a draw by perpetual check"),
    ],
)  # fmt: skip
def test_the_harm_of_a_move_is_named(explainer, fen, played, better, drop, words):
    assert words in explainer.cause(*error_in(fen, played, better, drop)).text


@pytest.mark.parametrize(
    ("fen", "played", "better", "words"),
    [
        ("r3k2r/pbppnpp1/np3q2/3P2p1/4Q3/P1N2N2/1PP1BPPP/R4RK1 w kq", "Rfe1 O-O-O", "Bxa6 Bxa6 d6 Rb8",
         "meets ...Bxa6 with d6, which makes a discovered attack on the rook on a8"),
        ("2r2r2/pb3pk1/1pn1pqp1/3p3p/3P4/2P3P1/PP1N1PBP/R2QR1K1 w", "Qf3 Qxf3 Bxf3 Ba6", "h4 Na5",
         "keeps the queens on"),
    ],
)  # fmt: skip
def test_the_purpose_looks_beyond_the_first_move(explainer, fen, played, better, words):
    assert words in purpose_of(explainer, *error_in(fen, played, better, 100)).text


def test_a_piece_that_returns_home_in_the_line_is_not_undeveloped(explainer):
    board = chess.Board("3Qkbnr/pP3ppp/8/2p1Pb2/6q1/2N1BN2/PPP2PPP/R3KB1R b KQk - 0 10")
    line = Variation(moves_of(board, "Kxd8 b8=Q+ Bc8 Qxa7 Ke8"), -1500, 5)
    found = explainer.explain(board, line)
    assert found.line and not any("c8" in x.text and "developed" in x.text for x in found.reasons)


def test_unpinning_an_attacker_is_no_discovered_attack():
    board = chess.Board("r1br2k1/pp2pp1p/6p1/4b3/3P4/4B2P/P2KBPP1/R6R w")
    ideas = tempo(Step(Play(board, moves_of(board, "Kc3 Bg7")), 0))
    assert [idea.words for idea in ideas] == ["threatens the bishop on e5"]


def test_no_move_is_said_to_stop_a_tactic_that_only_the_error_creates(explainer):
    fen = "rn3rk1/pbp2ppp/1p1bpq2/6n1/1P1P4/P3PN1P/1B1NBPP1/R2QK2R b KQ"
    error = error_in(fen, "e5 dxe5 Bxe5 Nxe5 Bxg2 Rg1 Bb7", "Nxf3+ Bxf3 Bxf3 Nxf3 Qf5", 450)
    assert "fork" in explainer.cause(*error).text
    assert "fork" not in purpose_of(explainer, *error).text


def test_a_trade_on_two_squares_is_not_told_as_a_piece_left_to_be_taken(explainer):
    fen = "1r1r4/5k2/8/p2NpPp1/4n3/PP6/2P3R1/2KR4 w"
    error = error_in(
        fen, "Re1 Rxd5 Rxe4 Kf6 Rge2 Kxf5 R4e3", "Re2 Nf6 Rxe5 Nxd5 Rexd5 Rxd5 Rxd5", 120
    )
    assert "to be taken" not in explainer.cause(*error).text
