"""The command line of another program, as a user types it."""

import os
import shlex
import shutil

from engine.errors import PlumblineError, quoted


def split_command(text: str) -> tuple[str, ...]:
    """No shell is involved. A path with spaces needs no quotes if it is the whole command."""
    try:
        words = [text] if shutil.which(text) else shlex.split(text, posix=os.name != "nt")
    except ValueError as error:
        raise PlumblineError(f"cannot read the command {quoted(text)}: {error}") from None
    if not words:
        raise PlumblineError("the engine's command is empty")
    return tuple(word.strip('"') for word in words)
