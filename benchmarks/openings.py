"""Measure the processor time and memory that `--openings` takes before the first game.

Usage: python -m benchmarks.openings BOOK
"""

import resource
import sys
import time
from pathlib import Path

from engine.files.skipped import Skipped
from tuning.games.book_files import read_openings
from tuning.games.openings import OpeningBook


def main() -> None:
    path, start = Path(sys.argv[1]), time.process_time()
    openings = read_openings(path, False, Skipped())
    OpeningBook(openings, False, 1).opening(0)
    seconds = time.process_time() - start
    size = len(openings) if isinstance(openings, list) else openings.size
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{path.name}: {size:,} entries, {seconds:.2f} s, {peak} MB")


if __name__ == "__main__":
    main()
