"""The CPU time and memory that `--openings` takes for a large PGN book.

Usage: openings.py BOOK.pgn GAMES     The book is repeated until it has that many games.
"""

import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from engine.notation.epd import Skipped
from tuning.games.openings import OpeningBook, read_openings


def main() -> None:
    sample, games = Path(sys.argv[1]), int(sys.argv[2])
    repeats = -(-games // len(read_openings(sample, False, Skipped())))
    with tempfile.TemporaryDirectory() as folder:
        with open(path := Path(folder) / "book.pgn", "wb") as file:
            file.writelines([sample.read_bytes()] * repeats)
        os.environ["PLUMBLINE_CACHE"] = folder
        for turn in ("first", "second"):
            start = time.process_time()
            OpeningBook(read_openings(path, False, Skipped()), False, 1).identity()
            seconds = time.process_time() - start
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
            print(f"{turn} reading of {path.stat().st_size:,} bytes: {seconds:.1f} s, {peak} MB")


if __name__ == "__main__":
    main()
