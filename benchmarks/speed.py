"""Measure Plumbline and any other UCI engines in turn, on the same positions.

    python -m benchmarks.speed "stockfish,Use NNUE=false" plumbline

Give each engine as its command followed by any UCI options, separated by commas. The output has the
median of each measurement, and its ratio to the first engine's median.
"""

import argparse
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable

from engine.measuring.bench import POSITIONS

START, KIWIPETE = POSITIONS[:2]


class Pipe:
    """Talks to an engine through bare pipes, so that nothing but the engine is timed."""

    def __init__(self, engine: str, **options: int) -> None:
        command, *settings = engine.split(",")
        self._process = subprocess.Popen(
            shlex.split(command), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.ask("uci", "uciok")
        for name, value in [setting.split("=") for setting in settings] + list(options.items()):
            self.send(f"setoption name {name} value {value}")
        self.ask("isready", "readyok")

    def __enter__(self) -> "Pipe":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate("quit\n")

    def send(self, text: str) -> None:
        print(text, file=self._process.stdin, flush=True)

    def ask(self, text: str, closing: str) -> tuple[list[str], float]:
        """Send a command. Return the reply up to its closing line, and the seconds that it took."""
        start, lines = time.perf_counter(), []
        self.send(text)
        for line in self._process.stdout or ():
            lines.append(line)
            if line.startswith(closing):
                return lines, time.perf_counter() - start
        raise SystemExit(f"{self._process.args!s} ended without saying {closing}")


def _last(lines: list[str], field: str) -> int:
    words = next(line for line in reversed(lines) if f" {field} " in line).split()
    return int(words[words.index(field) + 1])


def search_speed(engine: str, threads: int = 1, megabytes: int = 16) -> float:
    """Return millions of nodes a second, by the engine's own count and clock."""
    nodes = milliseconds = 0
    with Pipe(engine, Threads=threads, Hash=megabytes) as pipe:
        for fen in POSITIONS:
            pipe.ask("ucinewgame\nisready" if megabytes == 16 else "isready", "readyok")
            lines, _ = pipe.ask(f"position fen {fen}\ngo movetime 160", "bestmove")
            nodes, milliseconds = nodes + _last(lines, "nodes"), milliseconds + _last(lines, "time")
    return nodes / milliseconds / 1000


def perft_speed(engine: str, fen: str, depth: int) -> float:
    """Return millions of positions a second."""
    with Pipe(engine) as pipe:
        lines, seconds = pipe.ask(f"position fen {fen}\ngo perft {depth}", "Nodes searched")
    return int(lines[-1].split()[-1]) / seconds / 1e6


def start_time(engine: str) -> float:
    start = time.perf_counter()
    with Pipe(engine) as pipe:
        pipe.ask("position startpos\ngo depth 1", "bestmove")
        return time.perf_counter() - start


def new_game_time(engine: str) -> float:
    with Pipe(engine, Hash=4096) as pipe:
        pipe.ask("position startpos\ngo movetime 500", "bestmove")
        return pipe.ask("ucinewgame\nisready", "readyok")[1]


def analysis_speed(engine: str) -> float:
    """Return millions of nodes a second in three seconds of `go infinite` on a new engine."""
    with Pipe(engine) as pipe:
        pipe.send(f"position fen {KIWIPETE}\ngo infinite")
        time.sleep(3)
        lines, _ = pipe.ask("stop", "bestmove")
    return _last(lines, "nodes") / _last(lines, "time") / 1000


def first_info_time(engine: str) -> float:
    with Pipe(engine) as pipe:
        return 1000 * pipe.ask(f"position fen {KIWIPETE}\ngo infinite", "info depth")[1]


def stop_time(engine: str) -> float:
    """Return the longest wait for `bestmove`, in milliseconds, of six analyses on a new engine.

    Each analysis is stopped just after half a second, while Plumbline is computing its commentary.
    """
    waits = []
    with Pipe(engine) as pipe:
        for number, fen in enumerate(POSITIONS[:6]):
            pipe.send(f"position fen {fen}\ngo infinite")
            time.sleep(0.56 - 0.01 * number)
            waits.append(pipe.ask("stop", "bestmove")[1])
    return 1000 * max(waits)


MEASURES: dict[str, tuple[str, Callable[[str], float]]] = {
    "search": ("million nodes/s", search_speed),
    "perft-start": ("million/s at depth 6", lambda engine: perft_speed(engine, START, 6)),
    "perft-kiwipete": ("million/s at depth 5", lambda engine: perft_speed(engine, KIWIPETE, 5)),
    "start": ("s to first bestmove", start_time),
    "analysis": ("million nodes/s in go infinite", analysis_speed),
    "first-info": ("ms to the first info line", first_info_time),
    "stop": ("ms from stop to bestmove, at worst", stop_time),
    "threads": ("x speed with two", lambda engine: search_speed(engine, 2) / search_speed(engine)),
    "big-hash": ("million nodes/s, Hash 4096", lambda engine: search_speed(engine, 1, 4096)),
    "new-game": ("s for ucinewgame, Hash 4096", new_game_time),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("engines", nargs="+", metavar="COMMAND[,OPTION=VALUE...]")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    arguments = parser.parse_args()
    for name in arguments.only:
        unit, measure = MEASURES[name]
        rounds = [
            [measure(engine) for engine in arguments.engines] for _ in range(arguments.rounds)
        ]
        medians = [statistics.median(results) for results in zip(*rounds, strict=True)]
        print(f"{name} ({unit})")
        for engine, median in zip(arguments.engines, medians, strict=True):
            print(f"  {median:9.3f} {median / medians[0]:6.2f}x  {engine}", flush=True)


if __name__ == "__main__":
    main()
