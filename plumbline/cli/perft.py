import contextlib
from pathlib import Path
from typing import Annotated

import chess
import typer

from engine.board.perft import MAX_PERFT_DEPTH
from engine.errors import PlumblineError
from engine.measuring.counting import Counter
from engine.notation.epd import EpdLine, Skipped, perft_counts, read_records
from engine.notation.fen import parse_fen
from engine.notation.moves import push_moves
from plumbline.cli import common
from plumbline.cli.progress import await_build, note, progress
from uci.client.descent import find_difference
from uci.client.engine import position_command
from uci.client.perft import Rival, meet_rival
from uci.client.process import split_command

Case = tuple[chess.Board, dict[int, int]]

_COLUMNS = {
    "nodes": "Nodes",
    "captures": "Captures",
    "en_passant": "E.p.",
    "castles": "Castles",
    "promotions": "Promotions",
    "checks": "Checks",
    "discovered_checks": "Discovered",
    "double_checks": "Double",
    "mates": "Mates",
}


def perft(
    depth: Annotated[
        int | None, typer.Argument(min=0, help="Plies to count; with --suite, the most to check.")
    ] = None,
    fen: Annotated[str, typer.Argument(help="The position, in quotes.")] = "startpos",
    moves: Annotated[list[str] | None, typer.Argument(help="Moves to play first.")] = None,
    suite: Annotated[
        Path | None, typer.Option(help="Check the counts in a file of lines like 'FEN ;D1 20'.")
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="ENGINE", help="Find where this UCI engine's perft goes wrong."),
    ] = None,
    stats: Annotated[
        bool, typer.Option("--stats", help="Count captures, checks and so on, at each depth.")
    ] = False,
    timeout: Annotated[
        float, typer.Option(min=0.1, max=1e6, help="Seconds after which that engine has hung.")
    ] = 60,
    chess960: common.Chess960 = False,
    encoding: common.Encoding = None,
    threads: common.Threads = 1,
    hash: Annotated[int, typer.Option(min=0, help="Megabytes for remembering counts.")] = 0,
    bulk: Annotated[
        bool, typer.Option(help="Count the last plies without making every move.")
    ] = True,
) -> None:
    """Count the positions DEPTH plies ahead, to test a move generator.

    Prints each move with its count, a blank line and the total.
    """
    if depth is None and suite is None:
        raise PlumblineError("perft needs a depth or --suite")
    if stats and (suite or against or not depth):
        raise PlumblineError("--stats needs a depth of 1 or more, and no --suite or --against")
    board = parse_fen(fen, chess960)
    push_moves(board, " ".join(moves or []).split())
    skipped = Skipped()
    cases = list(read_records(suite, _case, skipped, chess960, encoding)) if suite else []
    common.report_skipped(skipped)
    await_build()
    counter = Counter(threads, hash, bulk)
    with _meet(against, timeout) if against else contextlib.nullcontext() as rival:
        if suite:
            checked, wrong = _check_suite(counter, rival, cases, depth)
            print(f"{checked - wrong} of {checked} counts right in {len(cases)} positions")
            if wrong or skipped.count or not checked:
                tally = f"{checked} checked, {wrong} wrong, {skipped.count} lines skipped"
                raise PlumblineError(f"{suite}: {tally}")
        elif rival:
            _compare(counter, rival, board, depth or 1)
        elif stats:
            _break_down(counter, board, depth or 1)
        else:
            _divide(counter, board, depth or 0)


def _meet(command: str, timeout: float) -> Rival:
    rival = meet_rival(split_command(command), timeout)
    if rival.dialect and not rival.dialect.lists_moves:
        note(f"{rival.name} answers `{rival.dialect.command} N` with a total only.")
    return rival


def _break_down(counter: Counter, board: chess.Board, most_depth: int) -> None:
    if most_depth > MAX_PERFT_DEPTH:
        raise PlumblineError(f"the perft depth must be from 1 to {MAX_PERFT_DEPTH}")
    print("Depth", *(f"{title:>12}" for title in _COLUMNS.values()))
    for depth in range(1, most_depth + 1):
        totals = dict.fromkeys(_COLUMNS, 0)
        with progress(f"Depth {depth}", board.legal_moves.count()) as advance:
            for done, counts in enumerate(counter.break_down(board, depth), 1):
                totals = {kind: total + getattr(counts, kind) for kind, total in totals.items()}
                advance(done, f"{totals['nodes']:,} so far")
        print(f"{depth:5}", *(f"{total:12}" for total in totals.values()), flush=True)


def _divide(counter: Counter, board: chess.Board, depth: int) -> None:
    total = 0 if depth else 1
    with progress("Counting", board.legal_moves.count()) as advance:
        for done, (move, count) in enumerate(counter.divide(board, depth) if depth else (), 1):
            print(move.uci(), count)
            total += count
            advance(done, f"{total:,} so far")
    print(f"\n{total}")


def _compare(counter: Counter, rival: Rival, board: chess.Board, depth: int) -> None:
    if (difference := find_difference(counter, rival, board, depth, note)) is None:
        print(f"The counts agree at depth {depth}.")
        return
    found = difference.board
    print(f"FEN: {found.fen()}\nReached by: {position_command(found, by_fen=True)}")
    if not (difference.missing or difference.extra):
        legal = sorted(move.uci() for move in found.legal_moves)
        print(f"It counts {difference.their_count} moves, not these {len(legal)}:", *legal)
    for kind, moves in (("Missing", difference.missing), ("Extra", difference.extra)):
        if moves:
            print(f"{kind}: {' '.join(moves)}")
    raise PlumblineError("the other engine's moves differ")


def _case(line: EpdLine) -> Case:
    return line.board, perft_counts(line)


def _check_suite(
    counter: Counter, rival: Rival | None, cases: list[tuple[int, Case]], most_depth: int | None
) -> tuple[int, int]:
    """How many counts were checked, and how many were wrong."""
    verdicts: list[bool] = []
    with progress("Checking", len(cases)) as advance:
        for done, (line, (board, counts)) in enumerate(cases, 1):
            for depth, expected in sorted(counts.items()):
                if most_depth is None or depth <= most_depth:
                    verdicts.append(_check(counter, rival, line, board, depth, expected))
            advance(done, f"{verdicts.count(False)} wrong")
    return len(verdicts), verdicts.count(False)


def _check(
    counter: Counter, rival: Rival | None, line: int, board: chess.Board, depth: int, expected: int
) -> bool:
    """A rival's wrong count is followed down to its cause, which ends the run."""
    count = rival.count(board, depth).total if rival else counter.total(board, depth)
    if count != expected:
        print(f"line {line}: depth {depth} gives {count}, not {expected}: {board.fen()}")
        if rival and count != counter.total(board, depth):
            _compare(counter, rival, board, depth)
        elif rival:
            print("Plumbline counts the same, so suspect the file.")
    return count == expected
