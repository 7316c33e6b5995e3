"""How well a player played, in one game or over many."""

from collections import Counter
from typing import Any

import chess

from engine.notation.players import name_key
from plumbline.review.record import GameRecord, score_as_json
from plumbline.review.scale import Mark, game_accuracy, volatilities

PLURALS = {Mark.INACCURACY: "inaccuracies", Mark.MISTAKE: "mistakes", Mark.BLUNDER: "blunders"}
HEADINGS = ("Games", "Accuracy", "Avg. loss", *(x.capitalize() for x in PLURALS.values()))


class Performance:
    """One player's statistics. Accuracy is averaged over games, and centipawn loss over moves."""

    def __init__(self, name: str) -> None:
        self.name, self.games, self.moves = name, 0, 0
        self.marks: Counter[Mark] = Counter()
        self._accuracy, self._centipawns = 0.0, 0

    def add(self, game: GameRecord, color: chess.Color) -> None:
        own = [
            (move, move.accuracy, weight)
            for move, weight in zip(game.moves, volatilities(game.scores), strict=True)
            if move.played.color == color and move.accuracy is not None
        ]
        if own:
            moves, accuracies, weights = zip(*own, strict=True)
            self.games, self.moves = self.games + 1, self.moves + len(moves)
            self.marks.update(move.mark for move in moves if move.mark)
            self._accuracy += game_accuracy(accuracies, weights)
            self._centipawns += sum(move.centipawns_lost for move in moves)

    @property
    def accuracy(self) -> float:
        return self._accuracy / self.games

    @property
    def average_loss(self) -> float:
        return self._centipawns / self.moves

    def cells(self) -> list[str]:
        """Return the table cells for the columns in `HEADINGS`.

        Both the terminal output and the HTML review page use them.
        """
        figures = [str(self.games), f"{self.accuracy:.0f}%", f"{self.average_loss:.0f}"]
        return figures + [str(self.marks[mark]) for mark in PLURALS]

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
    """The statistics of every player in a file of games."""

    def __init__(self) -> None:
        self._players: dict[str, Performance] = {}

    def add(self, game: GameRecord) -> None:
        for color in chess.COLORS:
            name = game.name_of(color)
            self._players.setdefault(name_key(name), Performance(name)).add(game, color)

    @property
    def players(self) -> list[Performance]:
        return sorted((x for x in self._players.values() if x.moves), key=lambda x: -x.games)


def performances(game: GameRecord) -> dict[chess.Color, Performance]:
    """Return the statistics of each side that made a move."""
    found = {color: Performance(game.name_of(color)) for color in chess.COLORS}
    for color, performance in found.items():
        performance.add(game, color)
    return {color: performance for color, performance in found.items() if performance.moves}


def game_as_json(game: GameRecord) -> dict[str, Any]:
    notes = {
        "comment": " ".join(game.comments),
        "comments": game.comments,
        "drawings": game.drawings,
    }
    return {
        "number": game.number,
        "tags": game.tags,
        "opening": game.opening,
        "start": {"fen": game.start.fen(), **score_as_json(game.scores[0]), **notes},
        "players": {chess.COLOR_NAMES[c]: x.as_json() for c, x in performances(game).items()},
        "moves": [move.as_json() for move in game.moves],
    }


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
