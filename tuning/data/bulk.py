"""Packed training positions as numpy arrays, and the check that compiled code can read them."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.native.build import build_of
from engine.search.sampling import Sampler
from tuning.data import kernels
from tuning.data.samples import PackedSample

Samples = NDArray[Any]
DTYPE = np.dtype(PackedSample)


def address(values: NDArray[Any]) -> Any:
    return values.ctypes.data


def as_samples(records: bytes) -> Samples:
    return np.frombuffer(records, DTYPE)


def sampled_records(sampler: Sampler) -> bytes:
    build_of(kernels.PROGRAM).wait()
    samples = np.empty(sampler.count, DTYPE)
    kernels.pack_positions(sampler.positions, sampler.count, address(samples))
    return samples.tobytes()


def fens_of(samples: Samples) -> list[str]:
    """Return each sample's FEN without move counters, or "" if it is in check or stalemate."""
    build_of(kernels.PROGRAM).wait()
    letters: Any = ctypes.create_string_buffer(kernels.MAX_FEN_BYTES * len(samples))
    length = kernels.write_fens(address(samples), len(samples), letters)
    return str(letters.raw[:length].decode()).splitlines()


def are_safe(samples: Samples) -> bool:
    """Return whether all samples are valid positions.

    Compiled code does not check its input, and a file's checksums only detect accidental damage.
    """
    build_of(kernels.PROGRAM).wait()
    return kernels.count_positions(address(samples), len(samples)) == len(samples)
