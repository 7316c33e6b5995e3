"""The report on one player: their habits, and the kinds of position in which they err most."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import chess

from engine.notation.players import colors_of
from plumbline.explain.words import side
from plumbline.review.clocks import MovePace
from plumbline.review.findings import ENOUGH_GAMES, Group, Played, finding, stands_out
from plumbline.review.habits import CLOCK, CLOCK_ADVICE, HabitKind, habit_of, label_of
from plumbline.review.record import GameRecord
from plumbline.review.stages import PHASES
from plumbline.review.summary import plural

_PACE_NAMES = {
    MovePace.TIME_TROUBLE: "in time trouble",
    MovePace.FAST: "played fast",
    MovePace.NORMAL: "played with time",
}
_UNNAMED_CAUSE = "position"
_RATING_STEP = 50
_RUSHED = MovePace.TIME_TROUBLE, MovePace.FAST


class Habit(NamedTuple):
    """A category of errors, such as overlooked tactics, or one of its subcategories (`details`).

    The `kind` of a subcategory is the cause of its errors, or a `MovePace` for the clock category.
    """

    kind: str
    label: str
    # An error comes before the others if players of this rating often find its better move. Apart
    # from that, the most costly errors come first.
    errors: list[Played]
    rating: int  # This is the player's median rating, rounded. All habits in a report share it.
    advice: str = ""
    details: tuple["Habit", ...] = ()

    @property
    def points(self) -> float:
        return sum(x.points for x in self.errors)

    @property
    def games(self) -> int:
        return len({x.game for x in self.errors})

    @property
    def found_by(self) -> float:
        """The average fraction of players with the same rating who would play the better move."""
        return statistics.fmean(x.found_by for x in self.errors)

    @property
    def tally(self) -> str:
        if (count := len(self.errors)) == 1:
            return f"once, {self.points:.1f} points"
        return f"{count} times, {self.points:.1f} points, in {plural(self.games, 'game')}"

    @property
    def findability(self) -> str:
        """A sentence on how often players of the same rating find the better move."""
        share = f"{self.found_by:.0%} of the time"
        return f"Players rated about {self.rating} would find the better move {share}."

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "label": self.label,
            "advice": self.advice,
            "count": len(self.errors),
            "games": self.games,
            "points": round(self.points, 2),
            "found_by": round(self.found_by, 3),
            "examples": [{"game": x.game, "ply": x.ply} for x in self.errors],
            "details": [detail.as_json() for detail in self.details],
        }


class ReportTable(NamedTuple):
    """The player's moves, grouped by game phase, colour, opening or use of the clock."""

    title: str
    groups: list[Group]
    finding: str


class PlayerReport(NamedTuple):
    player: str
    overall: Group
    habits: list[Habit]
    breakdowns: dict[str, ReportTable]

    @property
    def headline(self) -> str:
        games, errors = self.overall.games, len(self.overall.errors)
        text = f"{plural(errors, 'error')} in {plural(games, 'game')}"
        text += f", which cost {self.overall.points:.1f} points." if errors else "."
        return text + " That is too few games to show a habit." * (games < ENOUGH_GAMES)

    def as_json(self) -> dict[str, Any]:
        return {
            **self.overall.as_json(),
            "name": self.player,
            "habits": [habit.as_json() for habit in self.habits],
            **{
                key: {"groups": [group.as_json() for group in x.groups], "finding": x.finding}
                for key, x in self.breakdowns.items()
            },
        }


def played_by(player: str, game: GameRecord) -> list[Played]:
    """Return the player's moves.

    If consecutive moves repeat the same oversight, only the first counts as an error. It is given
    the largest loss among those moves.
    """
    colors, found = colors_of(player, game.tags), list[Played]()
    # This maps each side to the index in `found` of its latest error that was not a repeat.
    latest_error: dict[chess.Color, int] = {}
    for ply, move in enumerate(game.moves, 1):
        if (color := move.played.color) not in colors or not move.played.move:
            continue
        place = game.number, ply, str(move.played)
        played = Played(*place, color, game.opening, move.phase, move.timing.pace)
        if (error := move.error) and error.repeats:
            first = found[latest_error[color]]
            found[latest_error[color]] = first._replace(points=max(first.points, error.points))
        elif error:
            latest_error[color] = len(found)
            played = played._replace(
                cause=error.cause.kind,
                points=error.points,
                better=move.best,
                found_by=error.found_by,
                is_findable=error.is_findable,
                rating=error.rating,
                has_queens=bool(chess.Board(move.played.fen).queens),
            )
        found.append(played)
    return found


def report_on(player: str, moves: list[Played]) -> PlayerReport:
    phases = _grouped(moves, lambda x: x.phase, PHASES)
    colours = _grouped(moves, lambda x: side(x.color), map(side, chess.COLORS))
    openings = _grouped(moves, lambda x: f"{x.opening}, as {side(x.color)}")
    openings.sort(key=lambda group: (-group.games, -group.points))
    breakdowns = {
        "phases": ReportTable("Phase", phases, finding(phases, "in the {}", "phase")),
        "colours": ReportTable("Colour", colours, finding(colours, "with {}", "colour")),
        "openings": ReportTable("Opening", openings, finding(openings, "in {}", "opening")),
    }
    paces = {pace: Group(pace, [x for x in moves if x.pace == pace]) for pace in MovePace}
    rushed = [x for x in _RUSHED if stands_out(paces[x], paces[MovePace.NORMAL], len(_RUSHED))]
    if timed := [Group(_PACE_NAMES[pace], x.moves) for pace, x in paces.items() if x.moves]:
        breakdowns["clock"] = ReportTable("Clock", timed, _clock_finding(paces, rushed))
    overall = Group(player, moves)
    return PlayerReport(player, overall, _habits(overall.errors, rushed), breakdowns)


def _grouped(
    moves: list[Played], name_of: Callable[[Played], str], order: Iterable[str] = ()
) -> list[Group]:
    groups: dict[str, list[Played]] = defaultdict(list, {name: [] for name in order})
    for move in moves:
        groups[name_of(move)].append(move)
    return [Group(name, found) for name, found in groups.items() if found]


def _habits(errors: list[Played], rushed: list[MovePace]) -> list[Habit]:
    """Group the errors into categories (habits), with the most costly first.

    `rushed` lists the paces (time trouble, fast moves) with a significantly higher error rate. If
    there are any, a habit for misusing the clock is added. The clock habit is ranked above a more
    costly habit if moves at those paces account for more than half of that other habit's cost.
    """
    if not errors:
        return []
    rating = round(statistics.median(x.rating for x in errors) / _RATING_STEP) * _RATING_STEP
    errors = sorted(errors, key=lambda x: (not x.is_findable, -x.points))
    groups = _grouped(errors, lambda error: habit_of(error).kind)
    habits = [_habit(habit_of(x.moves[0]), x.moves, rating, lambda e: e.cause) for x in groups]
    habits.sort(key=lambda habit: -habit.points)
    if rushed:
        clock = _habit(
            CLOCK, [x for x in errors if x.pace in rushed], rating, lambda e: str(e.pace)
        )
        if len(rushed) == 1:
            clock = clock._replace(label=label_of(rushed[0]), advice=CLOCK_ADVICE[rushed[0]])
        outranked = (
            at
            for at, habit in enumerate(habits)
            if habit.points <= clock.points
            or sum(x.points for x in habit.errors if x.pace in rushed) > habit.points / 2
        )
        habits.insert(next(outranked, len(habits)), clock)
    return habits


def _habit(
    kind: HabitKind, errors: list[Played], rating: int, detail_of: Callable[[Played], str]
) -> Habit:
    """Return a category of errors, with its subcategories.

    The most frequent subcategory comes first. Errors with no specific cause come last.
    """
    groups = _grouped(errors, detail_of)
    groups.sort(key=lambda group: (group.name == _UNNAMED_CAUSE, -len(group.moves), -group.points))
    details = tuple(Habit(x.name, label_of(x.name), x.moves, rating) for x in groups)
    return Habit(kind.kind, kind.label, errors, rating, kind.advice, details)


def _clock_finding(paces: dict[MovePace, Group], rushed: list[MovePace]) -> str:
    if not rushed and paces[MovePace.NORMAL].games < ENOUGH_GAMES:
        return "Too few games give the times of their moves to judge by."
    if not rushed:
        return "Errors are not clearly more frequent in time trouble, or in moves played fast."
    usual = paces[MovePace.NORMAL].rate
    return " ".join(
        f"Errors come from {label_of(pace)}: {paces[pace].rate:.0f} in 100 moves "
        f"{_PACE_NAMES[pace]}, against {usual:.0f} {_PACE_NAMES[MovePace.NORMAL]}."
        for pace in rushed
    )
