"""How well a player played, in one game or over many."""

from collections import Counter
from typing import Any

import chess

from plumbline.review.record import GameRecord, score_as_json
from plumbline.review.scale import Mark, game_accuracy, volatilities

PLURALS = {Mark.INACCURACY: "inaccuracies", Mark.MISTAKE: "mistakes", Mark.BLUNDER: "blunders"}


class Showing:
    """Accuracy is averaged over games, and loss over moves."""

    def __init__(self, name: str) -> None:
        self.name, self.games, self.moves = name, 0, 0
        self.marks: Counter[Mark] = Counter()
        self._accuracy, self._centipawns = 0.0, 0

    def add(self, game: GameRecord, color: chess.Color) -> None:
        weights = volatilities([score.chances for score in game.scores])
        own = [at for at, move in enumerate(game.moves) if move.played.color == color]
        if moves := [game.moves[at] for at in own]:
            self.games, self.moves = self.games + 1, self.moves + len(moves)
            self.marks.update(move.mark for move in moves if move.mark)
            self._accuracy += game_accuracy([x.accuracy for x in moves], [weights[x] for x in own])
            self._centipawns += sum(move.centipawns_lost for move in moves)

    @property
    def accuracy(self) -> float:
        return self._accuracy / self.games

    @property
    def average_loss(self) -> float:
        return self._centipawns / self.moves

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "games": self.games,
            "moves": self.moves,
            "accuracy": round(self.accuracy, 1),
            "average_loss": round(self.average_loss, 1),
            **{plural: self.marks[mark] for mark, plural in PLURALS.items()},
        }


class Summary:
    """Of a file of games, by the players' names."""

    def __init__(self) -> None:
        self._players: dict[str, Showing] = {}

    def add(self, game: GameRecord) -> None:
        for color in chess.COLORS:
            name = name_of(game, color)
            self._players.setdefault(name, Showing(name)).add(game, color)

    @property
    def players(self) -> list[Showing]:
        return sorted((x for x in self._players.values() if x.moves), key=lambda x: -x.games)


def name_of(game: GameRecord, color: chess.Color) -> str:
    side = chess.COLOR_NAMES[color].capitalize()
    return game.tags[side] if game.tags[side].strip("? ") else side


def showings(game: GameRecord) -> dict[chess.Color, Showing]:
    """Of each side that made a move."""
    found = {color: Showing(name_of(game, color)) for color in chess.COLORS}
    for color, showing in found.items():
        showing.add(game, color)
    return {color: showing for color, showing in found.items() if showing.moves}


def game_as_json(game: GameRecord) -> dict[str, Any]:
    return {
        "tags": game.tags,
        "start": {"fen": game.fen, **score_as_json(game.score), "comment": game.comment},
        "players": {chess.COLOR_NAMES[c]: x.as_json() for c, x in showings(game).items()},
        "moves": [move.as_json() for move in game.moves],
    }
