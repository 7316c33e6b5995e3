"""Reviewed games as one web page that needs no network."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import chess
import chess.svg

from plumbline.review.record import GameRecord
from plumbline.review.summary import Summary, game_as_json
from plumbline.review.verdict import Explainer

_MOST_REASONS = 5


def page_for(games: Sequence[GameRecord], summary: Summary, explain: Explainer) -> str:
    """Users' text reaches the page only as JSON, which its script sets as text and never parses."""
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    review = {
        "games": [_with_reasons(game_as_json(game), explain) for game in games],
        "players": [player.as_json() for player in summary.players],
    }
    title = games[0].title if len(games) == 1 else f"{len(games)} games"
    return templates.get_template("page.html").render(
        title=title, review=review, pieces=chess.svg.PIECES.values()
    )


def _with_reasons(game: dict[str, Any], explain: Explainer) -> dict[str, Any]:
    for position in (game["start"], *game["moves"]):
        reasons = explain.reasons(chess.Board(position["fen"], chess960=True))[:_MOST_REASONS]
        position["reasons"] = [
            {"text": x.text, "cp": x.cp, "squares": list(map(chess.square_name, x.squares))}
            for x in reasons
        ]
    return game
