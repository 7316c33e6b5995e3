import pytest

from engine.weights import load_weights
from plumbline.explain.explainer import Explainer


@pytest.fixture(scope="session")
def explainer():
    return Explainer(load_weights())
