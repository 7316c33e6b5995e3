"""The results of a match or tournament as text."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from engine.errors import printable
from tuning.match.ratings import Rating, fit_ratings
from tuning.match.run import Tournament
from tuning.match.score import MatchScore, PlayerLog, Scoreboard
from tuning.match.statistics import (
    Sprt,
    elo_with_margin,
    likelihood_of_superiority,
    normalised_elo_with_margin,
)

SPRT_RESULTS = {True: "passed", False: "failed", None: "undecided"}


class Results(NamedTuple):
    tournament: Tournament
    scores: Scoreboard
    anchors: Mapping[int, float] = {}  # These are the fixed ratings, by player index.
    inherited: int = 0  # This counts the games resumed from an earlier release's checkpoint.

    @property
    def names(self) -> list[str]:
        return [entrant.player.name for entrant in self.tournament.entrants]

    @property
    def only_match(self) -> MatchScore | None:
        """Return the score of the one match, if there are just two players."""
        return self.scores.matches[0, 1] if len(self.names) == 2 else None

    def ratings(self) -> list[Rating]:
        pairs = {opponents: score.pairs for opponents, score in self.scores.matches.items()}
        return fit_ratings(len(self.names), pairs, self.anchors)


def brief_summary(results: Results) -> str:
    """Return one line for the progress display."""
    if score := results.only_match:
        parts = [_games(score), _elo(score)]
        parts += [_sprt(test, score)] if (test := results.tournament.sprt) else []
    else:
        first = _record(*results.scores.results_of(0))
        parts = [f"Games: {results.scores.games}", f"{results.names[0]}: {first}"]
    logs = zip(results.names, results.scores.logs, strict=True)
    return "; ".join(parts + [_forfeits(name, log) for name, log in logs if log.forfeits])


def summary(results: Results) -> str:
    if score := results.only_match:
        lines = _match_lines(results, score)
        lines += ["", *_rating_lines(results, results.ratings()), ""] if results.anchors else []
    else:
        lines = _tournament_lines(results)
    if results.scores.repeats:
        lines.append(
            f"Repeated games, not counted: {results.scores.repeats}. "
            "More games need more openings: give a larger book, or none."
        )
    if results.inherited:
        lines.append(f"Games played under an earlier release of Plumbline: {results.inherited}")
    return "\n".join(map(printable, lines + _log_lines(results)))


def _match_lines(results: Results, score: MatchScore) -> list[str]:
    lead, margin = normalised_elo_with_margin(score.pairs)
    lines = [
        " against ".join(results.names),
        _games(score),
        f"Pairs scoring 0 to 2: {score.pairs}",
        _elo(score),
        f"Normalised Elo (nElo): {lead:+.1f} +/- {margin:.1f}",
        f"Likelihood of superiority: {likelihood_of_superiority(score.pairs):.1%}",
    ]
    if test := results.tournament.sprt:
        lines.append(_sprt(test, score))
        lines.append(f"The bounds are in {'normalised' if test.normalised else 'logistic'} Elo.")
    return lines


def _tournament_lines(results: Results) -> list[str]:
    kind = "Gauntlet" if results.tournament.is_gauntlet else "Round robin"
    title = f"{kind} of {len(results.names)} players, {results.scores.games} games"
    ratings = results.ratings()
    return [title, "", *_crosstable(results, ratings), "", *_rating_lines(results, ratings), ""]


def _ranking(ratings: Sequence[Rating]) -> list[int]:
    return sorted(range(len(ratings)), key=lambda player: -ratings[player].elo)


def _crosstable(results: Results, ratings: Sequence[Rating]) -> list[str]:
    """Return the crosstable. Each cell has the row player's points against the column player."""
    order = _ranking(ratings)
    rows = [["", "Player", *(str(rank) for rank in range(1, len(order) + 1))]]
    for rank, player in enumerate(order, 1):
        cells = [_points(*results.scores.results_of(player, opponent)) for opponent in order]
        rows.append([str(rank), results.names[player], *cells])
    return _aligned(rows)


def _rating_lines(results: Results, ratings: Sequence[Rating]) -> list[str]:
    rows = [["", "Player", "Elo", "+/-", "Points", "Won", "Drawn", "Lost"]]
    for rank, player in enumerate(_ranking(ratings), 1):
        (elo, margin), record = ratings[player], results.scores.results_of(player)
        figures = [str(round(elo)), "anchor" if player in results.anchors else f"{margin:.0f}"]
        rows.append(
            [str(rank), results.names[player], *figures, _points(*record), *map(str, record)]
        )
    lines = _aligned(rows)
    if not results.anchors:
        lines.append("Ratings are relative to the average. --anchor NAME=RATING fixes the scale.")
    if any(math.isinf(rating.margin) for rating in ratings):
        lines.append(
            "A margin is inf where one side won every game. Such a rating is fitted with one "
            "draw added, and only a closer opponent can measure it."
        )
    return lines


def _aligned(rows: list[list[str]]) -> list[str]:
    """Lay out a table whose second column holds names, and whose other columns hold numbers."""
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join((x.ljust if n == 1 else x.rjust)(widths[n]) for n, x in enumerate(row))
        for row in rows
    ]


def _log_lines(results: Results) -> list[str]:
    logs = list(zip(results.names, results.scores.logs, strict=True))
    lines = [_forfeits(name, log) for name, log in logs if log.forfeits or results.only_match]
    lines = lines or ["Forfeits: none"]
    for (name, log), entrant in zip(logs, results.tournament.entrants, strict=True):
        if log.ponder_searches:
            lines.append(f"Ponder hits by {name}: {log.ponder_hits} of {log.ponder_searches}")
        elif entrant.ponders:
            lines.append(f"{name} did not ponder: it has no Ponder option, or gave no ponder move")
    for name, log in logs:
        for kind, (count, example) in sorted(log.info_faults.items()):
            lines += [f"Warnings for {name}: {kind} {count}", f"  The first: {example}"]
    reports = [report for _, log in logs for report in log.reports.values()]
    return lines + [line for report in reports for line in ["", *report.split("\n")]]


def _points(wins: int, draws: int, losses: int) -> str:
    games = wins + draws + losses
    return f"{wins + draws / 2:.1f}/{games}" if games else "-"


def _record(wins: int, draws: int, losses: int) -> str:
    return f"+{wins} ={draws} -{losses}"


def _games(score: MatchScore) -> str:
    return f"Games: {len(score.half_points)} ({_record(*score.wins_draws_losses())})"


def _elo(score: MatchScore) -> str:
    lead, margin = elo_with_margin(score.pairs)
    return f"Elo: {lead:+.1f} +/- {margin:.1f}"


def _sprt(test: Sprt, score: MatchScore) -> str:
    ratio = f"LLR {test.log_likelihood_ratio(score.pairs):.2f} of +/-{test.bounds[1]:.2f}"
    return f"SPRT [{test.elo0:g}, {test.elo1:g}]: {ratio}, {SPRT_RESULTS[test.result(score.pairs)]}"


def _forfeits(name: str, log: PlayerLog) -> str:
    counts = ", ".join(f"{kind} {count}" for kind, count in log.forfeits.items())
    return f"Forfeits by {name}: {counts or 'none'}"
