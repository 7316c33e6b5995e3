"""How likely a person of a given rating is to play each move."""

import ctypes
from typing import Any, NamedTuple

import chess

from engine.board.moves import MAX_MOVES
from engine.core import EngineCore
from engine.driver.conversion import decode, encode, position_of
from engine.people.choice import TACTICS, Choice
from engine.people.describing import HIGHEST_RATING, LOWEST_RATING
from engine.people.move_scores import MoveScores
from engine.people.predicting import predict_moves, set_recent_moves
from engine.people.recent import RECENT_PLIES
from engine.people.softmax import Probabilities
from engine.player.model import PeopleModel, shipped_model

# In the opening, the model's prediction is mixed with counts of the moves that people have played
# in the position. The prediction weighs as much as this many games.
_MODEL_GAMES = 12


class Prediction(NamedTuple):
    """The probability of each legal move, and a shallow search's best score and node count."""

    probabilities: dict[chess.Move, float]
    score: int = 0
    nodes: int = 0


def predict(
    engine: EngineCore, board: chess.Board, elo: int, model: PeopleModel | None = None
) -> Prediction:
    """Predict the move of a person with this rating, from the position and its last moves.

    The engine must not be searching. Its hash table is neither read nor changed.
    """
    model, elo = model or shipped_model(), max(LOWEST_RATING, min(elo, HIGHEST_RATING))
    scores: Any = (MoveScores * (MAX_MOVES + 1))()
    count, nodes = engine.look_ahead(board, scores)
    if count == 0:
        return Prediction({})
    choice, found = Choice(), Probabilities()
    _recall(choice, board)
    predict_moves(choice, scores, elo, model.load_weights(), found)
    games = model.openings.games_by_move(board, elo)
    shares = {
        decode(code, board.chess960): games.get(code, 0) + _MODEL_GAMES * probability
        for _, code, probability in zip(range(count), choice.moves.moves, found.by_move)  # noqa: B905
    }
    total = sum(shares.values())
    probabilities = {move: share / total for move, share in shares.items()}
    return Prediction(probabilities, choice.scores.best[TACTICS], nodes)


def _recall(choice: Choice, board: chess.Board) -> None:
    earlier, codes = board.copy(stack=RECENT_PLIES), []
    while earlier.move_stack and earlier.peek():  # Moves before a null move are ignored.
        move = earlier.pop()
        codes.append(encode(earlier, move))
    moves: Any = (ctypes.c_uint16 * RECENT_PLIES)(*reversed(codes))
    set_recent_moves(choice, position_of(earlier), moves, len(codes))


def move_probabilities(engine: EngineCore, board: chess.Board, elo: int) -> dict[chess.Move, float]:
    """Return the probability of each legal move, by the shipped model."""
    return predict(engine, board, elo).probabilities


def is_common_opening_move(board: chess.Board, move: chess.Move) -> bool:
    """Test whether people often play this legal move here. A common move may still be bad."""
    return shipped_model().openings.is_common(board, encode(board, move))
