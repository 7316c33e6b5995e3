"""A fit's state, and the file from which it resumes.

The weights are stored by the name of their evaluation term, so a checkpoint still loads after a
term has been added.
"""

import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from engine.errors import PlumblineError
from engine.evaluation.declaration import TERMS
from engine.files import STANDARD_STREAM, naming_failures, replacing
from engine.files.cache import cache_folder
from engine.version import VERSION as RELEASE
from engine.weights.sets import REGIONS
from tuning.fit.dataset import Floats
from tuning.fit.kernels import FIRST_FAMILY_ROW, FIRST_SHARED_ROW, WIDTH
from tuning.runs.identity import digest
from tuning.runs.resuming import Start, require_choice

FORMAT, VERSION = "plumbline-fit", 2
_BY_ROW = ("own", "variance", "best")
_SPANS = {name: slice(x.rows.start // WIDTH, x.rows.stop // WIDTH) for name, x in REGIONS.items()}
_SPANS["families"] = slice(FIRST_FAMILY_ROW, FIRST_SHARED_ROW)
_SPANS |= {
    f"shared/{x.name}": slice(FIRST_SHARED_ROW + x.first, FIRST_SHARED_ROW + x.first + x.size)
    for x in TERMS
}


@dataclass
class FitState:
    own: Floats  # This array and the next two are views of the arrays in the `Model`.
    variance: Floats
    basis: Floats
    # This is the result so far: the best epoch of `tune`, or the running average of `train`.
    best: Floats
    seen: int = 0  # This counts the positions seen in this epoch, or in the whole run of `train`.
    error: float = 0.0  # This is the summed loss of this epoch.
    # Each entry holds a training loss and a validation loss.
    losses: list[tuple[float, float]] = field(default_factory=list)

    @property
    def best_epoch(self) -> int:
        """The epoch with the lowest validation loss. Epoch 0 stands for the starting weights."""
        return int(np.argmin([validation for _, validation in self.losses]))


class FirstFormat(NamedTuple):
    """The contents of a version 1 checkpoint, which has two tapered weights per feature."""

    weights: Floats
    best: Floats
    losses: list[tuple[float, float]]


def path_beside(out: Path) -> Path:
    """Return the checkpoint's path: next to `out`, or in the cache if `out` is a device or pipe."""
    if out != STANDARD_STREAM and (out.is_file() or not out.exists()):
        return out.with_name(out.name + ".checkpoint")
    with naming_failures("write", folder := cache_folder() / "jobs"):
        folder.mkdir(parents=True, exist_ok=True)
    words = [word for word in sys.argv[1:] if word not in ("--resume", "--fresh")]
    return folder / f"{digest(words, Path.cwd())}.checkpoint"


def save_state(state: FitState, job: str, path: Path) -> None:
    arrays = {
        f"{x}/{name}": getattr(state, x)[span] for x in _BY_ROW for name, span in _SPANS.items()
    }
    with replacing(path) as file:
        header, counts = np.array([FORMAT, str(VERSION), job]), np.array([state.seen, state.error])
        arrays |= {"release": np.array(RELEASE), "losses": np.array(state.losses)}
        np.savez(file, header=header, counts=counts, basis=state.basis, **arrays)


def load_state(state: FitState, path: Path, job: str, start: Start) -> FirstFormat | None:
    """Load the checkpoint into `state`, or return its contents if it is of version 1.

    `job` is the digest of this fit's data and settings. Another release may compute a different
    digest for the same fit.
    """
    try:
        with naming_failures("read", path), np.load(path) as saved:
            kind, version, saved_job = saved["header"]
            if kind != FORMAT or version not in ("1", str(VERSION)):
                raise PlumblineError(f"{path} needs another version of Plumbline")
            if saved_job != job:
                if str(saved.get("release")) == RELEASE:
                    raise PlumblineError(
                        f"{path} holds a fit with other data or settings; --fresh starts again"
                    )
                require_choice(start, path, "another release of Plumbline began it")
            losses = [(float(training), float(held)) for training, held in saved["losses"]]
            if version == "1":
                return FirstFormat(saved["weights"], saved["best"], losses)
            state.losses = losses
            _restore(state, saved)
            return None
    except PlumblineError:
        raise
    except Exception:  # A damaged archive can fail in any way at all.
        raise PlumblineError(f"{path} is not the checkpoint of a fit; remove it") from None


def _restore(state: FitState, saved: Any) -> None:
    state.seen, state.error = int(saved["counts"][0]), float(saved["counts"][1])
    state.basis[:] = saved["basis"]
    for array in _BY_ROW:
        for name, span in _SPANS.items():
            if f"{array}/{name}" in saved:
                getattr(state, array)[span] = saved[f"{array}/{name}"]
