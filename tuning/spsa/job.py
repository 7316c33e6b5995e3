"""The work of `plumbline spsa`: running or resuming the tuning, and saving the parameters."""

import functools
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tuning.games.parameter_file import save_parameters, with_current_names
from tuning.migration.runs import upgrade_spsa
from tuning.runs.display import Display
from tuning.runs.jobs import Workers
from tuning.runs.journal import Entry, Journal
from tuning.runs.resuming import Start, journal_for, showing_resumption
from tuning.spsa.parameters import TunedParameter, choose_parameters, values_set
from tuning.spsa.run import Spsa, SpsaState


class SpsaJob(NamedTuple):
    spsa: Spsa
    declared: dict[str, TunedParameter]  # These are all the parameters that the engine has.
    out: Path
    command: str  # This command line is recorded in the parameter file.
    checkpoint: Path | None
    begun_by: str | None  # This is the release that wrote the checkpoint, if the user named it.

    def run(self, workers: Workers, start: Start, display: Display) -> dict[str, tuple[int, int]]:
        """Write the parameter file, and return the first and last value of each tuned parameter."""
        spsa = self.spsa._replace(base=self.spsa.base.with_files(workers))

        def plan() -> Entry:
            """Choose the parameters of a new run. A resumed run reads them from its checkpoint."""
            chosen = choose_parameters(spsa.base, self.declared, spsa.names, spsa.steps)
            return spsa.plan(chosen, workers)

        migrate = functools.partial(upgrade_spsa, spsa, self.begun_by)
        with (
            journal_for(spsa.identity(), self.checkpoint, start, plan, migrate) as journal,
            showing_resumption(journal, display, games_per_entry=2),
        ):
            return self._save(_tune(spsa, workers, journal, display))

    def _save(self, state: SpsaState) -> dict[str, tuple[int, int]]:
        """Save the tuned values, together with the other parameters that the user set."""
        base, declared = self.spsa.base, self.declared
        tuned = with_current_names(state.rounded(), declared)
        given = base._replace(options=with_current_names(base.options, declared))
        save_parameters(values_set(given, declared) | tuned, self.command, self.out)
        parameters = with_current_names(state.parameters, declared)
        return {name: (parameter.start, tuned[name]) for name, parameter in parameters.items()}


def _tune(spsa: Spsa, workers: Workers, journal: Journal, display: Display) -> SpsaState:
    """Play the games. Show the first forfeit of each kind at once, and their numbers at the end."""
    shown = set[str]()
    with display.progress("Tuning", spsa.pairs) as advance:

        def on_pair(pairs: int, forfeits: list[tuple[str, str]]) -> None:
            advance(pairs, f"{2 * pairs} games")
            for kind, message in forfeits:
                if kind not in shown:
                    shown.add(kind)
                    display.note(f"A game was forfeited ({message}).")

        state = spsa.tune(workers, journal, on_pair)
    if counts := Counter(kind for entry in journal.entries for kind in entry.get("forfeits", ())):
        listed = ", ".join(f"{kind} {count}" for kind, count in counts.most_common())
        display.note(f"Forfeits in {2 * spsa.pairs} games, counted by their results: {listed}.")
    return state
