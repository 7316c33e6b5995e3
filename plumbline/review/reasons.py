"""The reasons for a position's static score, as a review uses them."""

from engine.core import Engine
from plumbline.explain.explainer import Explainer


def explainer(engine: Engine) -> Explainer:
    return Explainer(engine.weights)
