"""The work of `plumbline tune`: reading the data, running or resuming a fit, and saving it."""

from pathlib import Path
from typing import NamedTuple

from engine.errors import PlumblineError
from engine.files import check_outputs, naming_failures
from engine.weights import load_weights
from engine.weights.wdl import WdlModel
from tuning.data import kernels as data_kernels
from tuning.data.sources import Source
from tuning.fit import kernels, plain, source_arrays
from tuning.fit.checkpoint import path_beside
from tuning.fit.dataset import Dataset, load_dataset
from tuning.fit.fitter import Fitter
from tuning.fit.settings import PICTURES, Settings, as_flags
from tuning.runs.display import Display
from tuning.runs.resuming import Start


class FitSummary(NamedTuple):
    positions: int
    scale: float
    first_loss: float  # This is the validation loss of the starting weights.
    loss: float  # This is the validation loss after `epoch`, which is the best epoch.
    epoch: int


class FitJob(NamedTuple):
    sources: list[Source]
    label_flags: list[str]  # These options say how to read the labels. The output records them.
    held_out: float  # This share of the games is kept for validation.
    start: str
    settings: Settings
    out: Path

    def fit_weights(
        self, report: Path | None, threads: int, start: Start, display: Display
    ) -> FitSummary:
        """Fit and save the weights. If `report` is given, draw pictures in that folder."""
        checkpoint, terms = path_beside(self.out), self.settings.terms
        if not self.held_out > 0:
            raise PlumblineError("--held-out must be above 0, because those games choose the epoch")
        self._check_outputs([checkpoint], report)
        first = plain.starting_weights(load_weights(self.start), terms)
        data = self._read(display)
        display.await_build(kernels.PROGRAM)
        fit = Fitter(data, first, self.settings, threads)
        with (
            display.advising_on_interrupt(checkpoint.exists),
            display.progress("Fitting", self.settings.epochs) as advance,
        ):
            for epochs in fit.run(checkpoint, start):
                advance(epochs, f"validation loss {fit.state.losses[-1][1]:.6f}")
        origin = {"command": self._command()} | source_arrays.reading_guide(first, terms)
        source_arrays.save_weights_or_source(weights := fit.result(origin), self.out)
        if report:
            from tuning.fit.report import write_report  # This imports matplotlib, which is slow.

            write_report(fit, weights, report)
        checkpoint.unlink(missing_ok=True)
        losses = fit.state.losses[0][1], weights.origin["validation_loss"]
        return FitSummary(len(data.samples), fit.scale, *losses, fit.state.best_epoch)

    def fit_wdl(self, display: Display) -> WdlModel:
        from tuning.fit.wdl import fit_wdl, save_wdl

        self._check_outputs([], None)
        data = self._read(display)
        save_wdl(model := fit_wdl(data), {"data": data.origins}, self.out)
        return model

    def _check_outputs(self, others: list[Path], report: Path | None) -> None:
        source_arrays.check_output(self.out, is_plain=bool(self.settings.terms))
        if report:
            with naming_failures("make the folder", report):
                report.mkdir(parents=True, exist_ok=True)
        pictures = [report / name for name in PICTURES] if report else []
        check_outputs([self.out, *others, *pictures], [*(x.path for x in self.sources), self.start])

    def _read(self, display: Display) -> Dataset:
        display.await_build(data_kernels.PROGRAM)
        display.note(f"Reading {', '.join(source.path.name for source in self.sources)}.")
        try:
            return load_dataset(self.sources, self.held_out, self.settings.seed)
        finally:  # Skipped input is reported even on failure, since it may be the cause.
            for skipped in dict.fromkeys(source.skipped for source in self.sources):
                skipped.report(display.note)

    def _command(self) -> str:
        """Return a command line with exactly the settings that affect the weights.

        The command is stored in the weights file. Other settings, such as the number of threads,
        are left out so that the same fit always gives an identical file.
        """
        values = {"start": Path(self.start).name, **self.settings._asdict()}
        flags = as_flags(values | {"held_out": self.held_out})
        names = [source.path.name for source in self.sources]
        return " ".join(["plumbline tune", *names, *flags, *self.label_flags])
