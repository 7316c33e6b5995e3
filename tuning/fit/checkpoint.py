"""A fit's state between epochs, and the file from which it resumes."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from engine.errors import PlumblineError
from engine.files import naming_failures, replacing
from tuning.fit.dataset import Floats

FORMAT, VERSION = "plumbline-fit", 1
_ARRAYS = ("weights", "momentum", "variance", "best")


@dataclass
class FitState:
    weights: Floats
    momentum: Floats
    variance: Floats
    best: Floats  # the weights with the lowest validation loss so far
    steps: int = 0
    losses: list[tuple[float, float]] = field(default_factory=list)  # training and validation

    @property
    def best_epoch(self) -> int:
        """Epoch 0 is the start."""
        return int(np.argmin([validation for _, validation in self.losses]))


def save_state(state: FitState, job: str, path: Path) -> None:
    arrays = {name: getattr(state, name) for name in _ARRAYS}
    with replacing(path) as file:
        header = np.array([FORMAT, str(VERSION), job])
        np.savez(file, header=header, steps=state.steps, losses=np.array(state.losses), **arrays)


def load_state(job: str, path: Path) -> FitState | None:
    if not path.exists():
        return None
    try:
        with naming_failures("read", path), np.load(path) as saved:
            if list(saved["header"]) != [FORMAT, str(VERSION), job]:
                raise PlumblineError(f"{path} is of a fit with other data or settings; remove it")
            weights, momentum, variance, best = (saved[name] for name in _ARRAYS)
            losses = [(float(training), float(held)) for training, held in saved["losses"]]
            return FitState(weights, momentum, variance, best, int(saved["steps"]), losses)
    except PlumblineError:
        raise
    except Exception:  # A damaged archive can fail in any way at all.
        raise PlumblineError(f"{path} is not the checkpoint of a fit; remove it") from None
