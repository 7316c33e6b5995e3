"""The time that each move took and left, from `[%clk]`, `[%emt]` and the TimeControl tag."""

import itertools
import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

import chess.pgn

from engine.notation.pgn import comments_of

_PERIOD = re.compile(r"(?:([1-9]\d{0,3})/)?(\d{1,7}(?:\.\d+)?)(?:\+(\d{1,7}(?:\.\d+)?))?")
# Hours, minutes and seconds; or seconds alone, as FICS writes them. `1:30` is ambiguous.
_TIME = re.compile(r"\[%(clk|emt)\s+(?:(\d{1,4}):(\d\d?):)?(\d{1,6}(?:\.\d{0,9})?)\s*\]")
# Time trouble is the last tenth of the clock, within these bounds in seconds.
_TROUBLE_SHARE, _LEAST_TROUBLE, _MOST_TROUBLE = 0.1, 10.0, 300.0
# A move is fast if it takes under a quarter of what a game of forty moves would allow it.
_FAST_SHARE, _USUAL_MOVES = 0.25, 40
# In correspondence play the clock says nothing of how long the player thought.
_CORRESPONDENCE = 24 * 60 * 60


class MovePace(StrEnum):
    TIME_TROUBLE = "time_trouble"
    FAST = "fast"
    NORMAL = "normal"


class Timing(NamedTuple):
    """In seconds. Each is None where the game does not tell."""

    clock: float | None = None  # after the move
    seconds: float | None = None
    pace: MovePace | None = None


class _Period(NamedTuple):
    moves: int | None  # None for the rest of the game
    seconds: float
    increment: float


def timings(game: chess.pgn.Game) -> list[Timing]:
    """One for each move of the main line."""
    nodes, periods = list(game.mainline()), _periods(game.headers.get("TimeControl", ""))
    found = [Timing()] * len(nodes)
    for first in (0, 1):
        found[first::2] = _of_one_side(nodes[first::2], periods)
    return found


def _command(node: chess.pgn.ChildNode, name: str) -> float | None:
    for found, hours, minutes, seconds in _TIME.findall(" ".join(comments_of(node))):
        if found == name:
            return 3600 * int(hours or 0) + 60 * int(minutes or 0) + float(seconds)
    return None


def _periods(control: str) -> list[_Period]:
    """`40/5400+30:1800+30` is two periods. Anything that is not of this form is none."""
    matches = [_PERIOD.fullmatch(part) for part in control.replace(" ", "").split(":")]
    periods = [
        _Period(int(x[1]) if x[1] else None, float(x[2]), float(x[3] or 0)) for x in matches if x
    ]
    return periods if len(periods) == len(matches) else []


def _gains(periods: list[_Period]) -> Iterator[float]:
    """The time that each move adds to its player's clock. The last period repeats."""
    following = itertools.chain(periods[1:], itertools.repeat(periods[-1]))
    period = periods[0]
    while period.moves:
        yield from itertools.repeat(period.increment, period.moves - 1)
        increment, period = period.increment, next(following)
        yield increment + period.seconds
    yield from itertools.repeat(period.increment)


def _own_periods(periods: list[_Period], clocks: list[float]) -> list[_Period]:
    """The time control as one player's clock bears it out."""
    if not clocks:
        return periods
    if not periods:
        # A clock that rises has an increment, of a size that cannot be told from it.
        has_increment = any(a < b for a, b in itertools.pairwise(clocks))
        return [] if has_increment else [_Period(None, clocks[0], 0)]
    first = periods[0]
    if clocks[0] == first.seconds / 2:  # Lichess's berserk: half the time, and no increment.
        return [_Period(None, clocks[0], 0)]
    if clocks[0] > 30 * first.seconds > 0:  # The tag is in minutes, as in "90+30".
        return [period._replace(seconds=60 * period.seconds) for period in periods]
    return periods


def _of_one_side(nodes: Sequence[chess.pgn.ChildNode], periods: list[_Period]) -> list[Timing]:
    clocks = [_command(node, "clk") for node in nodes]
    known = [clock for clock in clocks if clock is not None]
    periods = _own_periods(periods, known)
    allowed = periods[0] if periods else _Period(None, max(known, default=0), 0)
    # A game that is set up in the middle may have any time left.
    is_whole = bool(periods and nodes) and nodes[0].ply() <= 2
    left = allowed.seconds if is_whole and not known else None
    gains = _gains(periods) if periods else itertools.repeat(None)
    found = []
    for node, clock, gain in zip(nodes, clocks, gains, strict=False):
        seconds = _command(node, "emt")
        if left is not None and gain is not None:
            if clock is None and seconds is not None:
                clock = max(round(left + gain - seconds, 2), 0)
            elif seconds is None and clock is not None and left + gain - clock > -1:
                # Clocks are rounded to a second. One that rose by more was given extra time.
                seconds = max(round(left + gain - clock, 2), 0)
        found.append(Timing(clock, seconds, _pace(clock, seconds, allowed)))
        left = clock
    return found


def _pace(clock: float | None, seconds: float | None, allowed: _Period) -> MovePace | None:
    moves = allowed.moves or _USUAL_MOVES
    usual = allowed.seconds / moves + allowed.increment
    if not usual or allowed.seconds >= _CORRESPONDENCE:
        return None
    trouble = max(_LEAST_TROUBLE, min(_TROUBLE_SHARE * allowed.seconds, _MOST_TROUBLE))
    if clock is not None and clock < trouble:
        return MovePace.TIME_TROUBLE
    if seconds is not None and seconds < _FAST_SHARE * usual:
        return MovePace.FAST
    return None if clock is None and seconds is None else MovePace.NORMAL
