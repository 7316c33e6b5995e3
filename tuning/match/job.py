"""The work of `plumbline match`: playing or resuming a tournament, and showing its progress."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from tuning.match.outputs import MatchOutputs
from tuning.match.run import Tournament
from tuning.match.summary import Results, brief_summary
from tuning.migration.runs import upgrade_match
from tuning.runs.display import Display
from tuning.runs.jobs import Workers
from tuning.runs.resuming import Start, journal_for, showing_resumption


@contextlib.contextmanager
def played(
    tournament: Tournament,
    workers: Workers,
    checkpoint: Path | None,
    start: Start,
    outputs: MatchOutputs,
    display: Display,
) -> Iterator[Results]:
    """Play the tournament, and yield its results.

    Report the results inside the `with` block, because a checkpoint file in the cache is deleted
    when the block ends.
    """
    entrants = [x._replace(player=x.player.with_files(workers)) for x in tournament.entrants]
    tournament = tournament._replace(entrants=entrants)
    with (
        journal_for(tournament.identity(), checkpoint, start, migrate=upgrade_match) as journal,
        showing_resumption(journal, display, games_per_entry=1),
    ):
        earlier_games = len(journal.entries)
        with display.progress("Playing", tournament.total_games) as advance:
            for scores in tournament.play(workers, journal, outputs):
                advance(len(journal.entries), brief_summary(Results(tournament, scores)))
        if earlier_games > sum(score.played for score in scores.matches.values()):
            journal.is_kept = True
            display.note(f"This run is shorter than the earlier one, kept in {journal.path}.")
        yield Results(tournament, scores, inherited=journal.plan.get("inherited", 0))
