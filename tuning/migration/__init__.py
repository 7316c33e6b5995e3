"""Opening the checkpoints of matches, SPSA runs and fits that releases 1.2 and 1.3 stored.

This folder also holds the weights of 1.2, and the search parameters of both releases. Each
parameter is stored as its default, minimum, maximum and step. New releases do not change these
files.
"""

import json
from pathlib import Path

from engine.weights.sets import REGIONS

WEIGHTS_1_2 = Path(__file__).with_name("weights-1.2.json")


def slots_1_2() -> list[int]:
    """For each weight in a fit checkpoint of release 1.2, return its feature's current index."""
    terms = (REGIONS[name].term for name in json.loads(WEIGHTS_1_2.read_bytes())["terms"])
    return [slot for term in terms for slot in range(term.first, term.first + term.size)]
