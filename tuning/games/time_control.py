"""Time controls, and the clocks that enforce them."""

import re
from typing import NamedTuple

import chess
import chess.engine

from engine.errors import PlumblineError, quoted

_NUMBER = r"[0-9]{1,6}(?:\.[0-9]+)?"
_TIME_CONTROL = re.compile(
    rf"(?:([1-9][0-9]{{0,3}})/)?(?:([0-9]{{1,4}}):)?({_NUMBER})(?:\+({_NUMBER}))?"
)


class TimeControl(NamedTuple):
    """A clock, or a limit for each move. Times are in seconds.

    A player may exceed its time by `margin` before it loses.
    """

    base: float | None = None
    increment: float = 0.0
    # This is the length of a period: in 40/60, `base` is added to the clock every 40 moves.
    moves: int | None = None
    move_time: float | None = None
    nodes: int | None = None
    margin: float = 0.1
    depth: int | None = None

    @property
    def is_timed(self) -> bool:
        return self.base is not None or self.move_time is not None

    def tag(self) -> str:
        """Return the value of PGN's TimeControl tag."""
        if self.base is None:
            return "-"
        period = f"{self.moves}/" if self.moves else ""
        return f"{period}{self.base:g}" + (f"+{self.increment:g}" if self.increment else "")


def parse_time_control(text: str) -> TimeControl:
    """Read `[MOVES/][MINUTES:]SECONDS[+INCREMENT]`, as in `8+0.08`, `40/60` and `2:30+1`."""
    match = _TIME_CONTROL.fullmatch(text.replace(" ", ""))
    if not match or (base := 60 * int(match[2] or 0) + float(match[3])) <= 0:
        raise PlumblineError(f"{quoted(text)} is not a time control such as 8+0.08 or 40/60")
    return TimeControl(base, float(match[4] or 0), int(match[1]) if match[1] else None)


def choose_time_control(
    time_control: str | None,
    movetime: int | None,
    nodes: int | None,
    depth: int | None,
) -> TimeControl | None:
    """Make a time control from a command's flags. Return `None` if none of them was given."""
    given = sum(choice is not None for choice in (time_control, movetime, nodes, depth))
    if given > 1:
        raise PlumblineError("give only one of --tc, --movetime, --nodes and --depth")
    if time_control is not None:
        return parse_time_control(time_control)
    if not given:
        return None
    return TimeControl(move_time=movetime and movetime / 1000, nodes=nodes, depth=depth)


DEFAULT_TIME_CONTROL = parse_time_control("1+0.01")


class Clocks:
    def __init__(self, white: TimeControl, black: TimeControl) -> None:
        self._controls = {chess.WHITE: white, chess.BLACK: black}
        self._left = {color: control.base or 0.0 for color, control in self._controls.items()}
        self._moves = dict.fromkeys(chess.COLORS, 0)

    def limit(self, color: chess.Color) -> chess.engine.Limit:
        control = self._controls[color]
        if control.base is None:
            return chess.engine.Limit(
                time=control.move_time, nodes=control.nodes, depth=control.depth
            )
        # Engines expect two clocks, so an opponent without a clock is given a copy of the mover's.
        white, black = (color if self._controls[x].base is None else x for x in chess.COLORS)
        return chess.engine.Limit(
            white_clock=self._left[white],
            black_clock=self._left[black],
            white_inc=self._controls[white].increment,
            black_inc=self._controls[black].increment,
            remaining_moves=control.moves and control.moves - self._moves[color] % control.moves,
        )

    def allowance(self, color: chess.Color) -> float | None:
        """Return the most seconds that the next move may take, or `None` if it is not timed."""
        control = self._controls[color]
        seconds = control.move_time if control.base is None else self._left[color]
        return None if seconds is None else seconds + control.margin

    def charge(self, color: chess.Color, seconds: float) -> bool:
        """Take a move's time off the clock, and return whether the move was made in time."""
        control, allowed = self._controls[color], self.allowance(color)
        if control.base is not None:
            self._moves[color] += 1
            new_period = control.moves is not None and self._moves[color] % control.moves == 0
            left = max(self._left[color] - seconds, 0)
            self._left[color] = left + control.increment + control.base * new_period
        return allowed is None or seconds <= allowed
