"""The cells of the people model's features that particular moves select."""

import chess
import numpy as np
import pytest

from engine.driver.conversion import encode
from engine.people import features
from engine.people.choice import Choice
from engine.people.move_scores import MoveScores
from engine.people.predicting import predict_moves
from engine.people.softmax import Probabilities
from engine.player.model import shipped_model
from engine.player.prediction import _recall
from tests.engine.player.test_prediction import after


def cells(engine, board, san, feature):
    """Return the indices of each cell of a contextual feature that the move selects."""
    scores, choice = (MoveScores * 513)(), Choice()
    engine.look_ahead(board, scores)
    _recall(choice, board)
    predict_moves(choice, scores, 1500, shipped_model().load_weights(), Probabilities())
    code = encode(board, board.parse_san(san))
    group = choice.first_move_group + list(choice.moves.moves).index(code)
    start, end = choice.contextual.starts[group : group + 2]
    inside = [x - feature.first for x in choice.contextual.cells[start:end]]
    return [np.unravel_index(x, feature.shape) for x in inside if 0 <= x < feature.size]


@pytest.mark.parametrize(
    ("moves", "san", "count"),
    [
        ("e4 e5 Nf3 Nc6 d4 exd4 Nxd4 Nf6", "Nb5", 1),
        ("e4 e5 Nf3 Nc6 Bc4 Bc5 O-O d6", "Kh1", 1),
        ("e4 e5 Nf3 Nc6", "Bc4", 0),
    ],
)
def test_only_the_movers_own_last_move_counts_as_moving_again(engine, moves, san, count):
    assert len(cells(engine, after(moves), san, features.MOVES_AGAIN)) == count


@pytest.mark.parametrize(
    ("moves", "san", "turns"),
    [
        ("e4 e5 Nf3 Nc6 Bc4 Bc5 d3 d6 c3 Nf6", "O-O", 2),
        ("e4 a6 e5 h6 a3 a5 h3 d5", "exd6", 0),
        ("Nf3 a6 a3 h6 Ne5 h5", "f4", 0),
        ("Nf3 a6 a3 h6 Ne5 h5", "d4", 3),
    ],
)
def test_the_turns_for_which_a_move_has_been_possible(engine, moves, san, turns):
    [cell] = cells(engine, after(moves), san, features.WAITING)
    assert cell[0] == turns


def test_a_double_push_can_chase_a_piece(engine):
    [(_, _, when_chased, _)] = cells(engine, after("e4 e5"), "Bc4", features.CHASEABLE)
    assert when_chased == 0


def test_a_move_without_a_threat_does_not_count_as_threatening_a1(engine):
    board = chess.Board(after("b3 g6 h3 a6 d4 h6 d5").fen())
    as_black = cells(engine, board, "Bg7", features.RIVALS_IN_THREAT)
    assert as_black and as_black == cells(engine, board.mirror(), "Bg2", features.RIVALS_IN_THREAT)
