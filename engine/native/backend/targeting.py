"""The target processor for which a kernel (a compiled function) is being lowered.

Lowering (translating to LLVM IR) takes most of the compile time. For most kernels the IR is the
same on every target, so they are lowered only once. A kernel is lowered again for each target only
if its lowering calls `current_target`.
"""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass

from engine.native.target import Target


@dataclass
class TargetUse:
    target: Target
    was_asked_for: bool = False


_use: ContextVar[TargetUse] = ContextVar("target")


def current_target() -> Target:
    """Return the target processor. Call this while emitting code, and never cache the result."""
    use = _use.get()
    use.was_asked_for = True
    return use.target


@contextlib.contextmanager
def lowering_for(target: Target) -> Iterator[TargetUse]:
    token = _use.set(use := TargetUse(target))
    try:
        yield use
    finally:
        _use.reset(token)
