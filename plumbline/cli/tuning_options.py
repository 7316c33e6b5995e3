"""The options that `datagen`, `tune` and `train` share."""

from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Option

from engine.files.skipped import Skipped
from plumbline.cli.options import TextOptions
from tuning.data.sources import Source
from tuning.datagen.rules import MAX_PLIES

Chess960Share = Annotated[
    float | None,
    Option(
        min=0,
        max=1,
        help="The share of games that are Chess960. [default: 0.1 if the engine plays it, else 0]",
    ),
]
EndingShare = Annotated[
    float, Option(min=0, max=1, help="The share of games that begin as random endings.")
]
RandomShare = Annotated[
    float,
    Option(min=0, max=1, help="The share of games that begin with random moves, not from a book."),
]
SAMPLE = Option(
    min=1,
    max=10**9,
    metavar="NODES",
    help="Take positions from inside Plumbline's search, about one in this many nodes.",
)
SampleNodes = Annotated[
    int, Option(min=1, max=10**12, help="Nodes per move in the games that are sampled.")
]
SamplePlies = Annotated[
    int, Option(min=1, max=MAX_PLIES, help="The most plies in a game that is sampled.")
]
Rate = Annotated[float, Option(min=0, help="The learning rate. It falls to zero during the fit.")]
Regularisation = Annotated[
    float,
    Option(min=0, help="How strongly rarely used weights are kept small and smooth."),
]


class LabelOptions(NamedTuple):
    side_to_move: Annotated[
        bool,
        Option(
            "--side-to-move", help="Read text labels from the mover's point of view, not White's."
        ),
    ] = False
    labels: Annotated[
        str | None,
        Option(
            metavar="KIND[,KIND]",
            help="What text labels mean. Scores: centipawns or pawns. Results: points, "
            "half-points, signs or probabilities. Point of view: white or mover. "
            "[default: judged from each file]",
        ),
    ] = None

    def source(self, path: Path, skipped: Skipped, text: TextOptions) -> Source:
        return Source(path, skipped, self.side_to_move, self.labels, text.encoding, text.pieces)
