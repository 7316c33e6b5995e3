"""The `perft` command."""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import chess
from typer import Argument, Option

from engine.core import MAX_HASH_MEGABYTES, MAX_THREADS
from engine.errors import PlumblineError
from engine.files.skipped import Skipped
from engine.measuring.perft_counter import PerftCounter, check_depth
from engine.notation.epd import read_records
from engine.notation.fen import parse_fen
from engine.notation.moves import push_moves
from plumbline.cli.display import await_build, note, progress
from plumbline.cli.groups import with_option_groups
from plumbline.cli.options import Chess960, Encoding
from uci.client.perft import fen_command, fen_of, open_generator
from uci.client.perft_check import GeneratorCheck, MovesDiffer
from uci.client.perft_suite import SuiteCheck, suite_case
from uci.client.process import split_command

_TABLE_WIDTH = 250  # On a narrower terminal, rich would drop digits to make the table fit.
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


class CounterOptions(NamedTuple):
    threads: Annotated[
        int | None,
        Option(
            min=1, max=MAX_THREADS, help="Threads to use. [default: every core, for a large count]"
        ),
    ] = None
    hash: Annotated[
        int | None,
        Option(
            min=0,
            max=MAX_HASH_MEGABYTES,
            help="Megabytes for the hash table; 0 turns it off. [default: up to 1024, as needed]",
        ),
    ] = None
    bulk: Annotated[bool, Option(help="Count the last plies without making every move.")] = True


class OtherProgramOptions(NamedTuple):
    against: Annotated[
        str | None,
        Option(
            metavar="COMMAND",
            help="Find the fault in this UCI engine or perftree script. With no depth or suite, "
            "test it on every rule.",
        ),
    ] = None
    timeout: Annotated[
        float, Option(min=0.1, max=1e6, help="Seconds that the other program may take for a count.")
    ] = 60


@with_option_groups
def perft(
    depth: Annotated[
        int | None, Argument(min=0, help="Plies to count. With --suite, the deepest to check.")
    ] = None,
    fen: Annotated[str, Argument(help="The position, in quotes.")] = "startpos",
    moves: Annotated[list[str] | None, Argument(help="Moves to play first.")] = None,
    *,
    suite: Annotated[
        Path | None, Option(help="Check the counts in a file of lines like 'FEN ;D1 20'.")
    ] = None,
    program: OtherProgramOptions,
    stats: Annotated[
        bool, Option("--stats", help="Count captures, checks and so on, at each depth.")
    ] = False,
    chess960: Chess960 = False,
    encoding: Encoding = None,
    counting: CounterOptions,
) -> None:
    """Count the positions DEPTH plies ahead, to test a move generator.

    It prints each move with its count, a blank line and the total.
    """
    against = None if program.against is None else split_command(program.against)
    if depth is None and suite is None and not against:
        raise PlumblineError("perft needs a depth, --suite or --against")
    if stats and (suite or against or not depth):
        raise PlumblineError("--stats needs a depth of 1 or more, and no --suite or --against")
    if suite and (fen != "startpos" or moves):
        raise PlumblineError("--suite has its own positions, so it takes no FEN or moves")
    if against and not suite and depth is not None:
        check_depth(depth)
    board = parse_fen(fen, chess960)
    push_moves(board, " ".join(moves or []).split())
    skipped = Skipped()
    cases = list(read_records(suite, suite_case, skipped, chess960, encoding)) if suite else []
    skipped.report(note)
    await_build()
    counter = PerftCounter(*counting)
    checking = _checking(counter, against, program.timeout) if against else contextlib.nullcontext()
    with checking as other:
        if suite:
            are_right = SuiteCheck(counter, other, print).run(cases, depth, progress)
            _report_suite(suite, are_right, len(cases), skipped)
        elif other and depth is None:
            _check_every_rule(other, chess960 or other.generator.plays_chess960)
        elif other:
            other.compare(board, depth or 1)
            print(f"The counts agree at depth {depth or 1}.")
            note("That is one position. With no depth, --against tests every rule.")
        elif stats:
            _break_down(counter, board, depth or 1)
        else:
            _divide(counter, board, depth or 0)


@contextlib.contextmanager
def _checking(
    counter: PerftCounter, command: Sequence[str], timeout: float
) -> Iterator[GeneratorCheck]:
    """Start the move generator under test. If the block raises `MovesDiffer`, print the details."""
    with contextlib.closing(open_generator(command, timeout)) as generator:
        if not generator.lists_moves:
            note(f"{generator.name} answers with a total only, and no count for each move.")
        try:
            yield GeneratorCheck(counter, generator, note)
        except MovesDiffer as difference:
            _print_difference(difference)
            raise


def _print_difference(difference: MovesDiffer) -> None:
    fault, diagnosis = difference.fault, difference.diagnosis
    print(f"FEN: {fen_of(fault.board)}\nReached by: {fen_command(fault.board)}")
    if fault.board.chess960:
        print("With: setoption name UCI_Chess960 value true")
    if move := diagnosis.made_wrongly:
        print(f"Made wrongly: {move}. From the FEN after it, the moves are right.")
    if diagnosis.simplest:
        print(f"With fewer pieces: {fen_of(diagnosis.simplest)}")
    for rule in diagnosis.rules:
        print(f"{'Rule' if diagnosis.is_certain else 'Possible rule'}: {rule}")
    if not (fault.missing or fault.extra):
        legal = sorted(move.uci() for move in fault.board.legal_moves)
        print(f"It counts {len(legal) + fault.surplus} moves, not these {len(legal)}:", *legal)
    for kind, moves in (("Missing", fault.missing), ("Extra", fault.extra)):
        if moves:
            print(f"{kind}: {' '.join(moves)}")


def _break_down(counter: PerftCounter, board: chess.Board, max_depth: int) -> None:
    # Import rich only here, to keep start-up fast. The perftree debugger restarts this program for
    # every count.
    from rich.console import Console
    from rich.table import Column, Table

    check_depth(max_depth)
    table = Table(*(Column(x, justify="right") for x in ("Depth", *_COLUMNS.values())), box=None)
    try:
        for depth in range(1, max_depth + 1):
            totals = Counter[str]()
            with progress(f"Depth {depth}", board.legal_moves.count()) as advance:
                for done, counts in enumerate(counter.break_down(board, depth), 1):
                    totals.update(counts)
                    advance(done, f"{totals['nodes']:,} so far")
            table.add_row(str(depth), *(str(totals[kind]) for kind in _COLUMNS))
    finally:  # An interrupted run still shows the depths that it finished.
        Console(width=_TABLE_WIDTH).print(table)


def _divide(counter: PerftCounter, board: chess.Board, depth: int) -> None:
    total = 0 if depth else 1
    with progress("Counting", board.legal_moves.count()) as advance:
        for done, (move, count) in enumerate(counter.divide(board, depth) if depth else (), 1):
            print(move.uci(), count)
            total += count
            advance(done, f"{total:,} so far")
    print(f"\n{total}")


def _check_every_rule(other: GeneratorCheck, chess960: bool) -> None:
    positions, nodes, depth = other.check_every_rule(chess960, progress)
    print(f"The counts agree in {positions} positions: {nodes:,} nodes, to depth {depth}.")
    print("Chess960 was tested too." if chess960 else "Chess960 was not offered, so not tested.")


def _report_suite(suite: Path, are_right: list[bool], positions: int, skipped: Skipped) -> None:
    checked, wrong = len(are_right), are_right.count(False)
    print(f"{checked - wrong} of {checked} counts right in {positions} positions")
    if wrong or skipped.count or not checked:
        raise PlumblineError(
            f"{suite}: {checked} checked, {wrong} wrong, {skipped.count} lines skipped"
        )
