"""The settings of a fit. `plumbline tune --help` and `plumbline train --help` explain each."""

from collections.abc import Mapping
from typing import NamedTuple

PICTURES = ("loss.png", "calibration.png", "piece-squares.png")


class Settings(NamedTuple):
    seed: int = 1
    result_share: float = 0.15
    regularisation: float = 1.0
    epochs: int = 16
    patience: int = 5
    rate: float = 2.0  # This is roughly the size of the first steps, in centipawns.
    # The fitted weights are scaled so that a pawn is worth this much. With 0, they keep the scale
    # of the labels.
    pawn: int = 100
    terms: tuple[str, ...] = ()  # These are the names given to `--terms`. A full fit has none.


class StreamSettings(NamedTuple):
    positions: int = 10_000_000
    rate: float = 1.5
    regularisation: float = 1.0
    skip: int = 0  # The starting weights have already been trained on this much of the run.


def as_flags(values: Mapping[str, object]) -> list[str]:
    """Format settings as command-line flags, for the `origin` record of a weights file."""
    spelt = {name: ",".join(x) if isinstance(x, tuple) else x for name, x in values.items()}
    return [f"--{name.replace('_', '-')} {x}" for name, x in spelt.items() if x != ""]
