"""The `origin` record, which says how a file was made.

Users share these files, so folder names are removed from the recorded commands.
"""

import re
import shlex
from typing import Any

# One argument may hold several paths, for example an engine command or a list of tablebase folders.
_NEXT_PATH = re.compile(r"""(\s+(?=["']?(?:[-/~.\\]|[A-Za-z]:[/\\]))|[:;](?=[/~][^/])|;)""")
_FOLDERS = re.compile(r"""[^\s="']*[/\\](?:.*[/\\])?(?=[^/\\])""")
_TIME_CONTROL = re.compile(r"(?:--[\w-]+=)?[0-9]+/[0-9][0-9.:+]*")


def without_folders(words: list[str]) -> str:
    """Join the words of a command, with each path cut down to its file name."""
    return shlex.join(
        word
        if _TIME_CONTROL.fullmatch(word)
        else "".join(_FOLDERS.sub("", part) for part in _NEXT_PATH.split(word))
        for word in words
    )


def shareable(origin: Any, key: str = "") -> Any:
    """Return a copy of the record of how a file was made, with no folders in its commands."""
    if isinstance(origin, dict):
        return {name: shareable(value, name) for name, value in origin.items()}
    if isinstance(origin, list):
        return [shareable(value, key) for value in origin]
    if key not in ("command", "commands") or not isinstance(origin, str):
        return origin
    try:
        return without_folders(shlex.split(origin))
    except ValueError:  # A command that was written by hand may have a stray quote.
        return without_folders(origin.split())
