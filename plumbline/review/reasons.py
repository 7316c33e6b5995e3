"""The reasons for a position's static score, as a review uses them."""

from engine.core import Engine
from plumbline.explain import explain
from plumbline.review.verdict import Explainer


def explainer(engine: Engine) -> Explainer:
    return lambda board: explain(engine, board).reasons
