"""What `match` and `spsa` both make of their options."""

import functools
from pathlib import Path

from engine.notation.epd import Skipped
from plumbline.cli.common import report_skipped
from plumbline.cli.progress import note
from tuning.games.openings import Book, read_openings


def choose_book(
    path: Path | None,
    chess960: bool,
    seed: int,
    encoding: str | None = None,
    pieces: str | None = None,
) -> Book:
    skipped, warn = Skipped(), functools.partial(note, f"Reading {path}; next time it is cached.")
    openings = read_openings(path, chess960, skipped, encoding, pieces, warn) if path else []
    report_skipped(skipped)
    return Book(openings, chess960, seed)
