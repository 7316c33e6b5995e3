"""What one player keeps getting wrong, and where."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import chess

from plumbline.explain.causes import LABELS
from plumbline.explain.words import side
from plumbline.review.clocks import MovePace
from plumbline.review.findings import ENOUGH_GAMES, Group, Played, finding, stands_out
from plumbline.review.player import colors_of
from plumbline.review.record import GameRecord
from plumbline.review.stages import PHASES

LEADING_HABITS = 5
# Errors that have no named cause give a player nothing to practise, so they come last.
_UNNAMED = "position"
_PACE_NAMES = {
    MovePace.TIME_TROUBLE: "in time trouble",
    MovePace.FAST: "played fast",
    MovePace.NORMAL: "played with time",
}
_CLOCK_HABITS = {MovePace.TIME_TROUBLE: "time trouble", MovePace.FAST: "moving too fast"}


class Habit(NamedTuple):
    kind: str  # a cause, or a pace
    label: str
    errors: list[Played]  # the costliest first

    @property
    def points(self) -> float:
        return sum(x.points for x in self.errors)

    @property
    def games(self) -> int:
        return len({x.game for x in self.errors})

    @property
    def tally(self) -> str:
        """The games are counted too, since one chance that is missed at each move is no habit."""
        if (count := len(self.errors)) == 1:
            return f"once, {self.points:.1f} points"
        return f"{count} times, {self.points:.1f} points, in {_plural(self.games, 'game')}"

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "label": self.label,
            "count": len(self.errors),
            "games": self.games,
            "points": round(self.points, 2),
            "examples": [{"game": x.game, "ply": x.ply} for x in self.errors],
        }


class ReportTable(NamedTuple):
    """The player's moves, sorted in one way."""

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
        text = f"{_plural(errors, 'error')} in {_plural(games, 'game')}"
        text += f", which cost {self.overall.points:.1f} points." if errors else "."
        return text + " So few games cannot show a habit." * (games < ENOUGH_GAMES)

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
    """All that a report needs of a game, which is far less than its record."""
    colors = colors_of(player, game.tags)
    return [
        Played.of(game, ply, move)
        for ply, move in enumerate(game.moves, 1)
        if move.played.color in colors and move.played.move
    ]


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
    rushed = [
        x for x in _CLOCK_HABITS if stands_out(paces[x], paces[MovePace.NORMAL], len(_CLOCK_HABITS))
    ]
    if timed := [Group(_PACE_NAMES[pace], x.moves) for pace, x in paces.items() if x.moves]:
        breakdowns["clock"] = ReportTable("Clock", timed, _clock_finding(paces, rushed))
    overall = Group(player, moves)
    return PlayerReport(player, overall, _habits(overall.errors, rushed), breakdowns)


def _plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _grouped(
    moves: list[Played], name_of: Callable[[Played], str], order: Iterable[str] = ()
) -> list[Group]:
    groups: dict[str, list[Played]] = defaultdict(list, {name: [] for name in order})
    for move in moves:
        groups[name_of(move)].append(move)
    return [Group(name, found) for name, found in groups.items() if found]


def _habits(errors: list[Played], rushed: list[MovePace]) -> list[Habit]:
    """The costliest first, but a habit of the clock goes before any cause that it accounts for."""
    errors = sorted(errors, key=lambda x: -x.points)
    causes = [Habit(x.name, LABELS[x.name], x.moves) for x in _grouped(errors, lambda x: x.cause)]
    ranks = {habit.kind: -1 if habit.kind == _UNNAMED else habit.points for habit in causes}
    of_the_clock = [Habit(x, _CLOCK_HABITS[x], [e for e in errors if e.pace == x]) for x in rushed]
    for habit in of_the_clock:
        explained = (
            cause.points
            for cause in causes
            if sum(x.points for x in cause.errors if x.pace == habit.kind) > cause.points / 2
        )
        ranks[habit.kind] = max([habit.points, *explained])
    return sorted(of_the_clock + causes, key=lambda habit: -ranks[habit.kind])


def _clock_finding(paces: dict[MovePace, Group], rushed: list[MovePace]) -> str:
    timed = Group("", [move for group in paces.values() for move in group.moves])
    if timed.games < ENOUGH_GAMES:
        return "Too few games have clocks to say."
    if not rushed:
        return "Errors are not clearly more frequent in time trouble, or in moves played fast."
    usual = paces[MovePace.NORMAL].rate
    return " ".join(
        f"Errors come from {_CLOCK_HABITS[pace]}: {paces[pace].rate:.0f} in 100 moves "
        f"{_PACE_NAMES[pace]}, against {usual:.0f} {_PACE_NAMES[MovePace.NORMAL]}."
        for pace in rushed
    )
