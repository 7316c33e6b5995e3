"""Computes the time spent on each move and the time left after it.

The sources are `[%clk]`, `[%emt]` and the TimeControl tag. If they do not determine a time, the
value is None. It is never estimated.
"""

import itertools
import re
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

import chess
import chess.pgn

from engine.notation.pgn_game import comments_of
from plumbline.explain.words import side
from plumbline.review.clock_tags import Period, periods_of

# A time is h:mm:ss, or plain seconds as FICS writes them. `1:30` is ambiguous, so it is not read.
_TIME = re.compile(r"\[%(clk|emt)\s+(?:(\d{1,4}):(\d\d?):)?(\d{1,6}(?:\.\d{0,9})?)\s*\]")
# TCEC writes the time left and the move's time as h:mm:ss, or from season 12 in milliseconds.
_TCEC_TIME = re.compile(r"\b(tl|mt)=(?:(\d{1,4}):(\d\d):(\d\d)|(\d{1,9})),")
_TCEC_NAMES = {"tl": "clk", "mt": "emt"}
# A player is in time trouble with less than a tenth of the starting time left. That threshold is
# clamped between these two numbers of seconds.
_TROUBLE_SHARE, _MIN_TROUBLE, _MAX_TROUBLE = 0.1, 10.0, 300.0
# A move is fast if it takes less than a quarter of the average time available per move. The average
# assumes a game of forty moves, unless the time control gives a number of moves.
_FAST_SHARE, _USUAL_MOVES = 0.25, 40
# A game with more starting time than this is a correspondence game.
_MAX_LIVE_SECONDS = 8 * 60 * 60
# A tag such as "90+30" may be in minutes. No over-the-board game has more minutes than this, so a
# larger number is always read as seconds.
_MAX_MINUTES = 150
# To test whether a TimeControl tag is in seconds, assume that it is. The assumption is accepted if
# both players then make this many moves without running out of time.
_MOVES_TO_PROVE_SECONDS = 30

_LICHESS_GAME = re.compile(r"(?:https?://)?(?:\w+\.)?lichess\.org/\w{8}(?:\w{4}|/white|/black)?")
# A player in a Lichess tournament may choose "berserk", which cancels that player's increment. It
# also halves the starting time, unless that time is less than this many increments.
_INCREMENTS_TO_HALVE = 40
# If berserk would not halve the time, it can be detected only from the missing increment. Such an
# increment is large, so without berserk the clock almost always rises within this many moves.
_MOVES_TO_PROVE_BERSERK = 12


class MovePace(StrEnum):
    TIME_TROUBLE = "time_trouble"
    FAST = "fast"
    NORMAL = "normal"


class Timing(NamedTuple):
    clock: float | None = None  # This is the time left after the move, in seconds.
    seconds: float | None = None  # This is the time spent on the move, in seconds.
    pace: MovePace | None = None


class _Readings(NamedTuple):
    """One player's time data from the PGN. `clocks` and `elapsed` have an entry for each move."""

    color: chess.Color
    periods: list[Period]
    clocks: list[float | None]
    elapsed: list[float | None]
    first_move: int  # This is the full-move number of the player's first move.

    @property
    def known_clocks(self) -> list[float]:
        return [clock for clock in self.clocks if clock is not None]


def timings(game: chess.pgn.Game) -> list[Timing]:
    """Return a timing for each move of the main line."""
    nodes, start = list(game.mainline()), game.board()
    times = list(map(_times_at, nodes))
    sides = []
    for first, color in enumerate((start.turn, not start.turn)):
        clocks, elapsed = ([x.get(name) for x in times[first::2]] for name in ("clk", "emt"))
        periods, number = periods_of(game.headers, color), (start.ply() + first) // 2 + 1
        sides.append(_Readings(color, periods, clocks, elapsed, number))
    found = [Timing()] * len(nodes)
    for first, own in enumerate(_in_seconds(sides)):
        is_lichess = _is_lichess(game.headers, own)
        if is_lichess:
            own = own._replace(periods=_after_berserk(game.headers, own))
        # Lichess adds no increment for a move that ends the game.
        moved_last = len(nodes) % 2 != first
        ends_game = is_lichess and moved_last and game.end().board().is_game_over()
        found[first::2] = _timings_of(own, ends_game)
    return found


def _times_at(node: chess.pgn.ChildNode) -> dict[str, float]:
    """Return the times in the move's comments, under the names "clk" and "emt"."""
    text, times = " ".join(comments_of(node)), dict[str, float]()
    for name, hours, minutes, seconds in _TIME.findall(text):
        times.setdefault(name, 3600 * int(hours or 0) + 60 * int(minutes or 0) + float(seconds))
    for name, hours, minutes, seconds, milliseconds in _TCEC_TIME.findall("".join(text.split())):
        whole = 3600 * int(hours or 0) + 60 * int(minutes or 0) + int(seconds or 0)
        times.setdefault(_TCEC_NAMES[name], whole + int(milliseconds or 0) / 1000)
    return times


def _in_seconds(sides: list[_Readings]) -> list[_Readings]:
    """Convert the time control to seconds if it is in minutes. Discard it if its unit is unclear.

    The PGN standard specifies seconds, but people write "90+30" for 90 minutes.
    """
    timed = [own for own in sides if own.periods and own.clocks]
    if not timed or not 0 < (period := timed[0].periods[0]).seconds <= _MAX_MINUTES:
        return sides
    if first_clocks := [clock for own in timed for clock in own.known_clocks[:1]]:
        is_minutes = max(first_clocks) > 10 * period.seconds + period.increment
    else:
        # Assume minutes only if a player used more than twice the allowed time. A small excess may
        # be lag, or a loss on time that nobody claimed.
        is_minutes = max(map(_share_used, timed)) > 2
        # An increment that is large compared with the base time, as in "90+30" or "3+2", is common
        # when the base time is in minutes, and rare when it is in seconds.
        looks_like_minutes = 20 * (period.increment + period.delay) > period.seconds
        moves = min(sum(x is not None for x in own.elapsed) for own in timed)
        is_proven = moves >= _MOVES_TO_PROVE_SECONDS and max(map(_share_used, timed)) <= 1
        if looks_like_minutes and not is_minutes and not is_proven:
            return [own._replace(periods=[]) for own in sides]
    if is_minutes:
        return [own._replace(periods=[x.in_minutes() for x in own.periods]) for own in sides]
    return sides


def _share_used(own: _Readings) -> float:
    """Return the maximum, over the player's moves, of time used divided by time allowed so far."""
    allowed, used, largest = own.periods[0].seconds, 0.0, 0.0
    for seconds, (period, added) in zip(own.elapsed, _schedule(own), strict=False):
        used += max((seconds or 0) - period.delay, 0)
        allowed += period.increment + added
        largest = max(largest, used / max(allowed, 1))
    return largest


def _is_lichess(tags: Mapping[str, str], own: _Readings) -> bool:
    """Return whether the game was played on Lichess.

    Lichess does not run the clock for the first move. A game without a Site tag therefore counts
    if the first clock reading equals the starting time, or half of it (berserk).
    """
    if not own.periods or not own.clocks or own.periods[0].moves:
        return False
    if site := tags.get("Site", "").strip("? "):
        return bool(_LICHESS_GAME.fullmatch(site)) or site.lower() == "lichess.org"
    return own.clocks[0] in (own.periods[0].seconds, own.periods[0].seconds / 2)


def _after_berserk(tags: Mapping[str, str], own: _Readings) -> list[Period]:
    """Return the player's real time control on Lichess, or no periods if it is unknown."""
    period, clocks = own.periods[0], own.known_clocks
    is_halved = period.seconds >= _INCREMENTS_TO_HALVE * period.increment
    berserk = Period(None, period.seconds / 2 if is_halved else period.seconds)
    if tags.get(f"{side(own.color)}Berserk", "").lower() == "true":
        return [berserk]
    has_risen = any(before < after for before, after in itertools.pairwise(clocks))
    if own.clocks[0] != berserk.seconds or not berserk.seconds or has_risen:
        return own.periods
    if is_halved:
        return [berserk]
    # An Event such as "Rated Blitz game" means that the game was not in a tournament, so berserk
    # was not possible.
    if tags.get("Event", "").lower().endswith(" game"):
        return own.periods
    return [berserk] if len(clocks) >= _MOVES_TO_PROVE_BERSERK else []


def _schedule(own: _Readings) -> Iterator[tuple[Period, float]]:
    """For each of the player's moves, yield its period and the seconds added for a new period.

    The added time is 0 except on the last move of a period.
    """

    def from_move_one() -> Iterator[tuple[Period, float]]:
        periods = itertools.chain(own.periods, itertools.repeat(own.periods[-1]))
        for period, following in itertools.pairwise(periods):
            if period.moves:
                yield from itertools.repeat((period, 0.0), period.moves - 1)
            yield period, following.seconds if period.moves else 0.0

    return itertools.islice(from_move_one(), own.first_move - 1, None)


def _timings_of(own: _Readings, ends_game: bool) -> list[Timing]:
    """Return the timing of each move. If `ends_game` is true, the last move has no increment."""
    clocks, is_from_start = own.known_clocks, own.first_move == 1
    start = own.periods[0] if own.periods else Period(None, max(clocks, default=0))
    if start.seconds > _MAX_LIVE_SECONDS:
        # In Chess.com's daily games, `[%clk]` is the time left in some exports and a tenth of the
        # time taken in others. Also, a correspondence clock does not show how long a player
        # thought. The clock readings are therefore ignored.
        return [Timing(seconds=seconds) for seconds in own.elapsed]
    if not own.periods:
        # Without the increment and delay, a move's time cannot be computed from the clocks. The
        # largest reading is used as the starting time, unless the game starts after move 1.
        limit = start if is_from_start and clocks else None
        pairs = zip(own.clocks, own.elapsed, strict=True)
        return [Timing(clock, seconds, _pace(clock, seconds, limit)) for clock, seconds in pairs]
    before, found = start.seconds if is_from_start and not clocks else None, list[Timing]()
    for clock, seconds, (period, added) in zip(
        own.clocks, own.elapsed, _schedule(own), strict=False
    ):
        if ends_game and len(found) == len(own.clocks) - 1:
            period = period._replace(increment=0)
        if before is not None and clock is None and seconds is not None:
            clock = round(before + period.increment + added - max(seconds - period.delay, 0), 2)
            # A clearly negative clock means that the TimeControl tag is wrong.
            clock = max(clock, 0) if clock > -_MIN_TROUBLE else None
        elif before is not None and clock is not None and seconds is None:
            seconds = _time_taken(before, clock, period, added)
        found.append(Timing(clock, seconds, _pace(clock, seconds, start)))
        before = clock
    return found


def _time_taken(before: float, after: float, period: Period, added: float) -> float | None:
    """Work out a move's time from the clock before and after it."""
    if added and after <= before + period.increment:
        # This move ends a period, but the clock did not gain the next period's time. Many clocks
        # add it only when the current period's time runs out, so the move's time is left unknown.
        return None
    used = before + period.increment + added - after
    if period.delay:
        # A move that is made within the delay does not change the clock, so its time is unknown.
        return round(used + period.delay, 2) if used > 0 else None
    # Readings are rounded to a second, so `used` can be slightly negative. A value of -1 or less
    # means that the player was given extra time, so the move's time is unknown.
    return max(round(used, 2), 0) if used > -1 else None


def _pace(clock: float | None, seconds: float | None, start: Period | None) -> MovePace | None:
    if start is None:
        return None
    usual = start.seconds / (start.moves or _USUAL_MOVES) + start.increment + start.delay
    trouble = max(_MIN_TROUBLE, min(_TROUBLE_SHARE * start.seconds, _MAX_TROUBLE))
    if usual and clock is not None and clock < trouble:
        return MovePace.TIME_TROUBLE
    if not usual or seconds is None:
        return None
    return MovePace.FAST if seconds < _FAST_SHARE * usual else MovePace.NORMAL
