"""The options that many commands share."""

from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Option

from engine.errors import PlumblineError
from tuning.runs.resuming import Start

Chess960 = Annotated[bool, Option("--chess960", help="Use the castling rules of Chess960.")]
Seed = Annotated[int, Option(min=0, help="The seed for every random choice.")]
Weights = Annotated[Path | None, Option(help="A weights file. [default: the shipped one]")]
Json = Annotated[bool, Option("--json", help="Give the result as JSON.")]
EngineSettings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Set an option of the engine. May be repeated."),
]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="The encoding of text input, such as cp1251. [default: detected]"),
]


class TextOptions(NamedTuple):
    encoding: Encoding = None
    pieces: Annotated[
        str | None,
        Option(
            metavar="LETTERS",
            help="The language of PGN moves, such as de, or its letters for KQRBN. "
            "[default: detected]",
        ),
    ] = None


class ResumeOptions(NamedTuple):
    resume: Annotated[
        bool,
        Option(
            "--resume",
            help="Continue an unfinished run. Needed with an outside engine, or after an upgrade.",
        ),
    ] = False
    fresh: Annotated[bool, Option("--fresh", help="Start again instead of resuming.")] = False

    def choice(self) -> Start:
        if self.resume and self.fresh:
            raise PlumblineError("give only one of --resume and --fresh")
        return Start.RESUME if self.resume else Start.FRESH if self.fresh else Start.UNSPECIFIED
