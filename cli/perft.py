from pathlib import Path
from typing import Annotated

import chess
import typer

from cli import common
from cli.progress import await_build, progress
from engine.core import MAX_THREADS
from engine.counting import Counter
from engine.epd import Skipped, perft_counts, read_records
from engine.errors import PlumblineError
from engine.fen import parse_fen, push_moves


def perft(
    depth: Annotated[
        int | None, typer.Argument(min=0, help="Plies to count; with --suite, the most to check.")
    ] = None,
    fen: Annotated[str, typer.Argument(help="The position, in quotes.")] = "startpos",
    moves: Annotated[list[str] | None, typer.Argument(help="Moves to play first.")] = None,
    suite: Annotated[
        Path | None, typer.Option(help="Check the counts in a file of lines like 'FEN ;D1 20'.")
    ] = None,
    chess960: common.Chess960 = False,
    threads: Annotated[int, typer.Option(min=1, max=MAX_THREADS, help="Threads to use.")] = 1,
    hash: Annotated[int, typer.Option(min=0, help="Megabytes for remembering counts.")] = 0,
    bulk: Annotated[bool, typer.Option(help="Count the last ply without making its moves.")] = True,
) -> None:
    """Count the positions DEPTH plies ahead: a line for each move, a blank line and the total."""
    if depth is None and suite is None:
        raise PlumblineError("perft needs a depth or --suite")
    board = parse_fen(fen, chess960)
    push_moves(board, " ".join(moves or []).split())
    await_build()
    counter = Counter(threads, hash, bulk)
    if suite:
        _check_suite(counter, suite, depth, chess960)
    else:
        _divide(counter, board, depth or 0)


def _divide(counter: Counter, board: chess.Board, depth: int) -> None:
    total = 0 if depth else 1
    with progress("Counting", board.legal_moves.count()) as advance:
        for done, (move, count) in enumerate(counter.divide(board, depth) if depth else (), 1):
            print(move.uci(), count)
            total += count
            advance(done, f"{total:,} so far")
    print(f"\n{total}")


def _check_suite(counter: Counter, path: Path, most_depth: int | None, chess960: bool) -> None:
    skipped, checked, wrong = Skipped(), 0, 0
    cases = list(read_records(path, lambda x: (x.board, perft_counts(x)), skipped, chess960))
    with progress("Checking", len(cases)) as advance:
        for done, (line, (board, counts)) in enumerate(cases, 1):
            for depth, expected in counts.items():
                if most_depth is not None and depth > most_depth:
                    continue
                checked += 1
                if (count := counter.total(board, depth)) != expected:
                    wrong += 1
                    print(
                        f"line {line}: depth {depth} gives {count}, not {expected}: {board.fen()}"
                    )
            advance(done, f"{wrong} wrong")
    common.report_skipped(skipped)
    print(f"{checked - wrong} of {checked} counts right in {len(cases)} positions")
    if wrong or skipped.count or not checked:
        raise PlumblineError(
            f"{path}: {checked} checked, {wrong} wrong, {skipped.count} lines skipped"
        )
