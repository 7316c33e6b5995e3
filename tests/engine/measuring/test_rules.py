import chess
import pytest

from engine.measuring.perft_positions import perft_positions
from engine.measuring.rules import rule_of_making, rules_broken


@pytest.mark.parametrize(
    ("fen", "extra", "rule"),
    [
        (chess.STARTING_FEN, "a1a3", "rook moves: the rook may not pass"),
        (chess.STARTING_FEN, "g1a3", "knight moves: the knight cannot move"),
        (chess.STARTING_FEN, "d1d2", "captures"),
        (chess.STARTING_FEN, "e7e5", "piece moves"),
        (chess.STARTING_FEN, "e2e2", "piece moves"),
        (chess.STARTING_FEN, "e2f3", "pawn captures"),
        (chess.STARTING_FEN, "e2e3q", "promotion"),
        ("4k3/P7/8/8/8/8/8/4K3 w", "a7a8", "promotion"),
        ("4k3/P7/8/8/8/8/8/4K3 w", "a7a8k", "promotion"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w", "e5d6", "en passant: it is possible only"),
        ("2b4k/8/8/3pP3/6K1/8/8/8 w - d6", "e5d6", "en passant in check"),
        ("4r2k/8/8/3pP3/8/8/8/4K3 w - d6", "e5d6", "pin"),
        ("7k/8/8/K2pP2r/8/8/8/8 w - d6", "e5d6", "en passant that exposes"),
        ("4k3/8/8/8/8/8/8/R3K2R w Q", "e1g1", "castling rights"),
        ("4k3/8/8/8/8/8/r7/1N2K2r w", "b1c3", "check evasion"),
        ("4k3/8/8/8/8/8/8/qR1K3R w HB", "d1b1", "castling into check"),
        ("4k3/8/8/8/8/8/8/1R2K2R w HB", "e1g1", "castling notation"),
        ("4k3/8/8/8/8/8/8/RR2K2R w HB", "e1a1", "castling rights"),
    ],
)
def test_an_illegal_move_is_given_the_rule_that_it_breaks(fen, extra, rule):
    (found,) = rules_broken(chess.Board(fen, chess960="HB" in fen), [], [extra])
    assert found.startswith(rule)


def test_every_move_that_a_generator_could_name_has_a_rule():
    for board in perft_positions(chess960=True)[::9]:
        legal = [move.uci() for move in board.legal_moves]
        own = chess.SquareSet(board.occupied_co[board.turn])
        anywhere = [chess.square_name(x) + y for x in own for y in chess.SQUARE_NAMES]
        making = [rule_of_making(board, move) for move in board.legal_moves]
        for rule in [*rules_broken(board, legal, []), *rules_broken(board, [], anywhere), *making]:
            assert all(rule.partition(": "))
