"""The work of `plumbline spsa`: running or resuming the tuning, and saving the parameters."""

import functools
from pathlib import Path
from typing import NamedTuple

from tuning.games.parameter_file import save_parameters, with_current_names
from tuning.migration.runs import upgrade_spsa
from tuning.runs.display import Display
from tuning.runs.jobs import Workers
from tuning.runs.journal import Entry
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
            with display.progress("Tuning", spsa.pairs) as advance:
                state = spsa.tune(workers, journal, lambda n: advance(n, f"{2 * n} games"))
            return self._save(state)

    def _save(self, state: SpsaState) -> dict[str, tuple[int, int]]:
        """Save the tuned values, together with the other parameters that the user set."""
        base, declared = self.spsa.base, self.declared
        tuned = with_current_names(state.rounded(), declared)
        given = base._replace(options=with_current_names(base.options, declared))
        save_parameters(values_set(given, declared) | tuned, self.command, self.out)
        parameters = with_current_names(state.parameters, declared)
        return {name: (parameter.start, tuned[name]) for name, parameter in parameters.items()}
