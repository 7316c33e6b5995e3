"""The `weights` command: convert a set of weights to another form."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from engine.files import check_outputs
from engine.weights import load_weights
from tuning.fit.source_arrays import save_weights_or_source


def weights(
    out: Annotated[
        Path,
        Option(
            help="The file to write: packed if it ends in .weights, else JSON. "
            "Plain weights can also be written as source code: .h, .rs or .py."
        ),
    ],
    source: Annotated[
        str, Argument(help="'material' or a weights file. [default: the shipped one]")
    ] = "",
) -> None:
    """Convert a set of weights to JSON, to the packed form or to source code."""
    check_outputs([out], [source])
    save_weights_or_source(load_weights(source), out)
