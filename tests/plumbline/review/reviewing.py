"""Reviews for the tests of this folder."""

import json
from pathlib import Path

from engine.driver.limits import Limits
from engine.files.skipped import Skipped
from engine.notation.pgn import games_in
from plumbline.cli.analyse import analyse
from plumbline.explain.explainer import Explainer
from plumbline.review.earlier_analysis import forget_analysis
from plumbline.review.reviewer import Reviewer


def parsed(text):
    [(_, found)] = games_in(iter(text.split("\n")), Path("f"), Skipped())
    return found.game


def record_of(engine, game, depth=7):
    forget_analysis(game)
    return Reviewer(engine, Limits(depth=depth), Explainer(engine.weights)).review(game)


def analysed(folder, text, **flags):
    """The JSON of the command."""
    (path := folder / "games.pgn").write_text(text, encoding="utf-8")
    analyse(str(path), out=folder / "review.json", hash=1, **flags)
    return json.loads((folder / "review.json").read_text())
