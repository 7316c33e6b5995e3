"""The entry point of the command. UCI mode starts without importing the subcommands."""

import contextlib
import io
import os
import signal
import sys
from typing import Any, BinaryIO

_GIL_SWITCH_SECONDS = 0.0002


def main() -> None:
    _prepare_standard_streams()
    arguments = sys.argv[1:]
    # UCI mode ends with `os._exit`, so that the process does not wait for search threads that are
    # in compiled code. UCI mode has nothing to save.
    if arguments in ([], ["--dev"]):
        _speak_uci(_take_standard_input(), dev=bool(arguments))
        os._exit(0)
    elif arguments[0].split()[:1] == ["genfens"]:
        # OpenBench gives this UCI command, and then `quit`, as arguments.
        command = " ".join(word for word in arguments if word != "quit")
        os._exit(0 if _speak_uci(io.BytesIO(os.fsencode(command)), dev=False) else 1)
    else:
        from plumbline.cli.app import run

        # By default SIGTERM ends Python at once, without stopping workers or releasing locks.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        sys.exit(run([*arguments[1:], "--help"] if arguments[0] == "help" else arguments))


def _prepare_standard_streams() -> None:
    """Reopen any standard stream that was closed, and let stdout print any character.

    Python sets a closed stream to `None`, and the next file to be opened would reuse its
    descriptor. Each closed stream is reopened on the null device, so stdin reads as empty and
    stderr discards its text. Stdout is opened read-only, so that writing a result still fails.
    """
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            access = os.O_WRONLY if name == "stderr" else os.O_RDONLY
            os.set_inheritable(descriptor := os.open(os.devnull, access), True)
            setattr(sys, name, os.fdopen(descriptor, mode, errors="backslashreplace"))
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        # Escape characters that the output encoding lacks, instead of raising an error.
        sys.stdout.reconfigure(errors="backslashreplace")


def _take_standard_input() -> BinaryIO:
    """Return a private copy of standard input, and replace the original with the null device.

    On Windows, importing numpy inspects standard input. If another thread were waiting there for a
    UCI command, the import would block until the client sent its next line.
    """
    commands = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return commands


def _speak_uci(commands: BinaryIO, dev: bool) -> bool:
    """Answer UCI commands until `quit` or their end. Return whether all of them succeeded."""
    from uci.formatting import GREETING
    from uci.loop import Loop

    # During a search, a Python thread computes explanations and holds the GIL. The threads that
    # answer `stop` with `bestmove` need the GIL too. By default they could wait 5 ms each time that
    # they ask for it, so the interval is shortened.
    sys.setswitchinterval(_GIL_SWITCH_SECONDS)
    # The first explanation imports numpy. Its OpenBLAS would start a busy-waiting thread for each
    # core, and those threads would take time from the search and delay the answer to `stop`.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if commands.isatty() and sys.stdout.isatty():
        print(*GREETING, sep="\n", flush=True)
    # Under `PYTHONUNBUFFERED`, `sys.stdout.buffer` is a raw file, which may write only some bytes.
    replies = os.fdopen(sys.stdout.fileno(), "wb", closefd=False)
    loop = Loop(commands, replies, _narrate, dev)
    with contextlib.suppress(KeyboardInterrupt):
        loop.run()
    return not loop.has_failed


def _narrate(*arguments: Any, **keywords: Any) -> list[str]:
    """Import the commentary code on first use, since it loads numpy, which a game does not need."""
    from plumbline.narrator import narrate

    return narrate(*arguments, **keywords)


if __name__ == "__main__":
    main()
