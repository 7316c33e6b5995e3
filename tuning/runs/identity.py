"""What tells one run from another, so that a checkpoint is resumed only by the run that made it."""

import functools
import hashlib
import json
import re
from pathlib import Path

from engine.evaluation.weighing import STEPS_PER_CENTIPAWN
from engine.weights import WeightSet, load_weights
from engine.weights.sets import PHASES, REGIONS

_FIRST_WEIGHTS = Path(__file__).with_name("past_weights") / "1.2.json"


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def fingerprint(*settings: object) -> str:
    """Weights count by their digest, which new terms do not change."""
    return _hashed(repr(settings))


def first_fingerprint(*settings: object) -> str:
    """As release 1.2 had it, with each set of weights spelt out."""
    spelt = {repr(weights): _spelt_out(weights) for weights in _weights_in(settings)}
    return _hashed(re.sub(r"WeightSet\(\w+\)", lambda x: spelt.get(x[0], x[0]), repr(settings)))


def past_weights(weights: WeightSet | None) -> WeightSet | None:
    """What the same words meant to release 1.2: `self` had the weights that it shipped with."""
    return load_weights(_FIRST_WEIGHTS) if weights == load_weights() else weights


@functools.cache
def _first_terms() -> list[str]:
    return list(json.loads(_FIRST_WEIGHTS.read_bytes())["terms"])


def first_slots() -> list[int]:
    """Where each slot of release 1.2 is now."""
    terms = (REGIONS[name].term for name in _first_terms())
    return [slot for term in terms for slot in range(term.first, term.first + term.size)]


def _weights_in(value: object) -> list[WeightSet]:
    if isinstance(value, tuple | list):
        return [weights for item in value for weights in _weights_in(item)]
    return [value] if isinstance(value, WeightSet) else []


def _spelt_out(weights: WeightSet) -> str:
    middlegame, endgame = (
        [x // STEPS_PER_CENTIPAWN for name in _first_terms() for x in weights.column(name, phase)]
        for phase in PHASES
    )
    return f"WeightSet({middlegame=}, {endgame=}, origin={weights.origin!r})"
