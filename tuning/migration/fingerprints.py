"""The hash that stood for a run's settings in releases 1.2 and 1.3."""

import functools
import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from engine.evaluation.weighing import STEPS_PER_CENTIPAWN
from engine.weights import WeightSet, load_weights
from engine.weights.sets import PHASES, REGIONS

RELEASES = ("1.3", "1.2")
WEIGHTS_1_2 = Path(__file__).with_name("weights-1.2.json")
_DIGEST_OF_WEIGHTS_1_3 = "874dbccdf1531a2ca37a9462890acd3edd2d0fdba26e2349fa85d0b7c4857840"


class Verbatim(NamedTuple):
    """Stands in for an object of a class that has changed since."""

    text: str

    def __repr__(self) -> str:
        return self.text


def fingerprint(*settings: object) -> str:
    return hashlib.sha256(repr(settings).encode()).hexdigest()[:16]


def spelt(class_name: str, /, **fields: object) -> Verbatim:
    """As a named tuple prints itself."""
    return Verbatim(f"{class_name}({', '.join(f'{key}={x!r}' for key, x in fields.items())})")


def spelt_weights(weights: WeightSet, release: str) -> Verbatim:
    """The weights that are shipped now stand for those that the release was shipped with."""
    is_shipped = weights == load_weights()
    if release == "1.3":
        return Verbatim(f"WeightSet({_DIGEST_OF_WEIGHTS_1_3 if is_shipped else weights.digest})")
    weights = load_weights(WEIGHTS_1_2) if is_shipped else weights
    middlegame, endgame = (
        [x // STEPS_PER_CENTIPAWN for name in _terms_1_2() for x in weights.column(name, phase)]
        for phase in PHASES
    )
    return spelt("WeightSet", middlegame=middlegame, endgame=endgame, origin=weights.origin)


def past_fits(data: list[str], count: int, start: WeightSet, settings: dict[str, Any]) -> list[str]:
    """What each release called this fit in its checkpoint."""
    names = "seed", "result_share", "regularisation", "epochs", "patience", "rate", "pawn"
    chosen = spelt("Settings", **{name: settings[name] for name in names})
    return [fingerprint(data, count, spelt_weights(start, x), chosen) for x in RELEASES]


def slots_1_2() -> list[int]:
    """Where each slot of release 1.2's weights is now."""
    terms = (REGIONS[name].term for name in _terms_1_2())
    return [slot for term in terms for slot in range(term.first, term.first + term.size)]


@functools.cache
def _terms_1_2() -> list[str]:
    return list(json.loads(WEIGHTS_1_2.read_bytes())["terms"])
