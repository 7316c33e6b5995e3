"""Recognise tactical patterns: fork, pin, skewer and others.

The search determines what material is won. Each function in `_PATTERNS` examines one capture in the
line, and tests one reason why the captured piece (the victim) could not be saved. A pattern is
reported only if the line uses it.
"""

from collections.abc import Callable, Iterator

from plumbline.explain.lines import Play
from plumbline.explain.patterns.attacks import discovery, fork, hanging, mate_threat, skewer, trap
from plumbline.explain.patterns.capture import Capture, Pattern
from plumbline.explain.patterns.defenders import lost_guard, unanswered, weak_back_rank
from plumbline.explain.patterns.pins import pinned_guard, pinned_victim

# If several patterns fit, the first in this list is named.
_PATTERNS: tuple[Callable[[Capture], Iterator[Pattern]], ...] = (
    hanging,
    discovery,
    skewer,
    fork,
    pinned_victim,
    trap,
    weak_back_rank,
    pinned_guard,
    lost_guard,
    unanswered,
    mate_threat,
)


def patterns_of(play: Play, first: int, ply: int) -> Iterator[Pattern]:
    """Yield the patterns that explain the capture at `ply`.

    `first` is the ply of the capturing side's first move in the line.
    """
    capture = Capture(play, first, ply)
    return (pattern for find in _PATTERNS for pattern in find(capture))
