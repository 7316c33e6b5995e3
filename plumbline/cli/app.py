"""Registers the subcommands, and converts their exceptions to error messages and exit statuses."""

import contextlib
import importlib
import os
import sys
from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from engine.errors import PlumblineError
from engine.version import NAME, VERSION
from plumbline.cli.display import note

# Each subcommand is a function in the module of the same name.
COMMANDS = (
    *("compile", "play", "bench", "perft", "analyse", "explain", "tree", "suite", "match"),
    *("datagen", "tune", "train", "weights", "spsa"),
)
_INTERRUPTED = 130  # A shell gives this exit status after Ctrl-C.


@contextlib.contextmanager
def _naming_a_closed_pipe() -> Iterator[None]:
    """Turn a broken pipe into an error message, since typer would exit without any."""
    try:
        yield
    except BrokenPipeError as error:
        raise OSError(None, error.strerror, error.filename) from None


def _plumbline(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    dev: Annotated[
        bool,
        typer.Option("--dev", help="Speak UCI, declaring every search parameter as an option."),
    ] = False,
) -> None:
    """A chess engine. With no command it speaks UCI on standard input and output."""
    if version:
        print(NAME, VERSION)
        raise typer.Exit


def make_app(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    """Import the given subcommands, and return a command-line parser for them."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback(invoke_without_command=True)(_plumbline)
    for name in commands:
        command = getattr(importlib.import_module(f"plumbline.cli.{name}"), name)
        app.command()(_naming_a_closed_pipe()(command))
    return app


def run(arguments: list[str]) -> int:
    # Import only the requested subcommand. Importing all of them would double the start-up time,
    # which matters because the perftree debugger restarts this program for every perft count.
    app = make_app([name for name in arguments[:1] if name in COMMANDS] or COMMANDS)
    try:
        try:
            app(arguments, prog_name="plumbline")
        finally:
            sys.stdout.flush()
    except PlumblineError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("there is not enough memory")
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        # Redirect standard output to the null device. Otherwise Python would flush it again at
        # exit, and print a traceback if that failed too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _fail(f"{error.filename or 'the output'}: {error.strerror or error}")
    return 0


def _fail(message: str) -> int:
    note(f"plumbline: {message}")
    return 1
