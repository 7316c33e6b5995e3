"""The whole fit, from people's games to a model that predicts their moves."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from engine.errors import PlumblineError
from engine.notation.pgn_game import ParsedGame
from engine.player.model import PeopleModel
from tuning.people.descent import Accuracy, Descent
from tuning.people.examples import Examples, choose_plies, hide_some_histories, score_examples
from tuning.people.games import RatedGame, rated_games
from tuning.people.openings import count_openings
from tuning.runs.display import Display

_MOST_VALIDATION_POSITIONS = 40_000


class Settings(NamedTuple):
    player: str | None  # Only this person's moves are learnt.
    positions: int  # At most this many positions are learnt from.
    held_out: float  # This share of the games is kept for validation.
    seed: int


class Fitted(NamedTuple):
    model: PeopleModel
    games: int
    positions: int
    unrated_sides: int
    mean_rating: int
    before: Accuracy | None  # Both accuracies are on the held-out games, if there are any.
    after: Accuracy | None


def is_held_out(number: int, share: float) -> bool:
    """Return whether this game is kept for validation. Games are numbered from 1.

    With a `share` of 0.1, every tenth game is kept.
    """
    return share > 0 and number % round(1 / share) == 0


def fit_people(
    parsed: Iterable[ParsedGame],
    start: PeopleModel | None,
    settings: Settings,
    origin: Mapping[str, Any],
    threads: int,
    display: Display,
) -> Fitted:
    """Fit a model to the games, from the weights of `start` or from zero.

    `origin` says where the games and the start came from. It is recorded in the model.
    """
    games = rated_games(parsed, settings.player)
    if not games:
        raise PlumblineError("there is no game with moves to learn from")
    training, held = list[RatedGame](), list[RatedGame]()
    for number, game in enumerate(games, 1):
        (held if is_held_out(number, settings.held_out) else training).append(game)
    rng = np.random.default_rng(settings.seed)

    def scored(title: str, some: Sequence[RatedGame], most: int) -> Examples:
        with display.progress(title, 1) as advance:
            plies = choose_plies(some, most, rng)
            return score_examples(some, plies, threads, lambda share: advance(share, ""))

    examples = scored("Looking ahead", training, settings.positions)
    if len(examples.rows) == 0:
        raise PlumblineError("the games have no position in which there was a move to choose")
    validation = scored("Validating", held, _MOST_VALIDATION_POSITIONS) if held else None
    descent = Descent(start)

    def accuracy() -> Accuracy | None:
        return descent.accuracy(validation.rows) if validation and len(validation.rows) else None

    before = accuracy()
    hide_some_histories(examples.rows, rng)
    with display.progress("Fitting", 1) as advance:
        descent.run(examples.rows, rng, lambda share: advance(share, ""))
    origin = {**origin, **settings._asdict(), "games": len(training)}
    model = PeopleModel(descent.tables(), count_openings(training), origin)
    unrated, rating = sum(x.unrated_sides for x in games), round(examples.rows["elo"].mean())
    return Fitted(model, len(training), len(examples.rows), unrated, rating, before, accuracy())
